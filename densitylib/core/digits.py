"""How numbers are written for people: with the digits that their uncertainty warrants."""

import math

DEFAULT_DIGITS = 4  # significant, where no uncertainty is known
FEWEST_DIGITS = 3  # so that the small end of a wide interval is not written as 0
MOST_DIGITS = 15  # all that a float holds
PLAIN_RANGE = (1e-4, 1e15)  # sizes that are easier to read without an exponent


def decimals(uncertainty: float) -> int:
    """The decimal places that give `uncertainty` two significant digits."""
    return 1 - _exponent(float(f"{uncertainty:.1e}"))


def number(value: float, uncertainty: float = 0.0, digits: int = DEFAULT_DIGITS) -> str:
    """To two digits of `uncertainty`; without one, to `digits` significant digits."""
    if not math.isfinite(value):
        return "none" if math.isnan(value) else "∞" if value > 0 else "−∞"
    if not 0 < uncertainty < math.inf:
        return _without_zeros(_rounded(value, digits - 1 - _exponent(value)))
    places = max(decimals(uncertainty), FEWEST_DIGITS - 1 - _exponent(value))
    written = _rounded(value, places)
    return _without_zeros(written) if round(value, places) == value else written


def exact(value: float) -> str:
    """A value that was recorded or typed. The last digits of a float are only noise."""
    return number(value, digits=MOST_DIGITS - 1)


def with_error(value: float, error: float) -> str:
    """Such as "1,000.350 ± 0.044"."""
    if not (math.isfinite(value) and 0 < error < math.inf):
        return number(value)
    return " ± ".join(_rounded(part, decimals(error)) for part in (value, error))


def interval(low: float, high: float) -> str:
    return f"{number(low, high - low)} to {number(high, high - low)}"


def percent(probability: float, uncertainty: float = 0.0) -> str:
    """Keeps two digits of the distance from 0% or 100%, and one of a smaller `uncertainty`."""
    if probability in (0, 1):
        return f"{probability:.0%}"
    nearest = min(probability, 1 - probability)
    if nearest <= 1e-8:
        return "under 0.000001%" if probability < 0.5 else "over 99.999999%"
    needed = decimals(max(uncertainty, 1e-8)) - 3 if uncertainty > 0 else 1
    return f"{probability:.{max(1, decimals(nearest) - 2, needed)}%}"


def ratio(nats: float) -> str:
    """A gain in log-likelihood as the words before "probable"."""
    more = math.expm1(min(nats, 20))
    return f"{number(100 * more, digits=2)}% more" if more < 0.99 else f"{more + 1:,.1f} times as"


def _exponent(value: float) -> int:
    return math.floor(math.log10(abs(value))) if value else 0


def _rounded(value: float, places: int) -> str:
    places = min(places, MOST_DIGITS - 1 - _exponent(value))
    value = round(float(value), max(places, 0)) + 0.0  # no negative zero
    if value and not PLAIN_RANGE[0] <= abs(value) < PLAIN_RANGE[1]:
        written = f"{value:.{max(places + _exponent(value), 0)}e}"
    else:
        written = f"{value:,.{max(places, 0)}f}"
    return written.replace("-", "−", written.startswith("-"))


def _without_zeros(written: str) -> str:
    mantissa, e, exponent = written.partition("e")
    return (mantissa.rstrip("0").rstrip(".") if "." in mantissa else mantissa) + e + exponent
