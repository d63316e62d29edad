"""Percentiles and probabilities, each beside the empirical answer and those of the close models."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from densitylib.comparison.leaderboard import Leaderboard
from densitylib.core import digits
from densitylib.core.arrays import EVERYWHERE, Array, Interval
from densitylib.core.distributions.recorded import OnGrid
from densitylib.core.distributions.univariate import UnivariateDensity
from densitylib.core.errors import DataError
from densitylib.core.progress import Progress, no_progress
from densitylib.inference.bootstrap import HORIZON, Bootstrap, central
from densitylib.inference.replicates import recorded_grid

Region = tuple[Interval, ...]  # disjoint pieces, each (low, high]
# A model conflicts with the rows if it lies outside their 99% interval. At 95%, a table of ten
# answers would often raise a false alarm.
CONFLICT_TAIL = 0.005


class Answer(NamedTuple):
    question: str
    value: float
    interval: Interval
    empirical: float  # NaN where the rows cannot tell
    close_models: Interval  # the range of their answers
    is_probability: bool = False
    extrapolated: bool = False
    conflicts: bool = False

    @property
    def unlimited(self) -> str:
        """In words, on which sides the data do not limit the answer. Empty if they do."""
        sides = [
            side
            for side, end in zip(("lower", "upper"), self.interval, strict=True)
            if np.isinf(end)
        ]
        return f"The data set no {' or '.join(sides)} limit" if sides else ""

    def written(self, *values: float) -> str:
        """One value or a range, with enough digits to tell the interval's ends apart."""
        if np.isnan(values).any():
            return "–"
        low, high = self.interval
        # The nearer end sets the digits, since the other may be very far.
        width = 2 * min(
            (gap for gap in (self.value - low, high - self.value) if 0 < gap < np.inf), default=0
        )
        write = digits.percent if self.is_probability else digits.number
        exact = not (width or self.is_probability or self.unlimited)
        return " to ".join(
            dict.fromkeys(
                "no limit" if np.isinf(v) else digits.exact(v) if exact else write(v, width)
                for v in values
            )
        )


def close_models(board: Leaderboard, progress: Progress = no_progress) -> list[UnivariateDensity]:
    labels, models = board.table.model[board.table.close_to_best], []
    for done, (key, label) in enumerate(labels.items()):
        progress(done / len(labels), label)
        with suppress(DataError):  # a family that fitted each training set may fail on all rows
            models.append(board.models[key])
    return models or [board.best]


def above(x: float) -> Region:
    return ((x, np.inf),)


def below(x: float) -> Region:
    return ((-np.inf, np.nextafter(x, -np.inf)),)


def between(low: float, high: float) -> Region:
    """Both ends count, which matters for counts and point masses."""
    return ((np.nextafter(low, -np.inf), high),)


def span(values: Array) -> Interval:
    return float(np.min(values)), float(np.max(values))


def percentiles(
    bootstrap: Bootstrap, rivals: Sequence[UnivariateDensity], levels: Array
) -> list[Answer]:
    draws = bootstrap.evaluate(lambda density: density.ppf(levels))
    values, lows, highs = draws.estimate()
    others = np.array([rival.ppf(levels) for rival in _alike(bootstrap, rivals)])
    others = np.where(
        np.abs(others) > HORIZON**2 * bootstrap.scale, np.copysign(np.inf, others), others
    )
    empirical, (least, most) = bootstrap.sample.ppf(levels), central(draws.resamples, CONFLICT_TAIL)
    return [
        Answer(
            f"{ordinal(100 * level)} percentile",
            float(values[at]),
            (float(lows[at]), float(highs[at])),
            float(empirical[at]),
            span(others[:, at]),
            extrapolated=bool(np.isnan(empirical[at])) or _beyond(bootstrap, values[at]),
            conflicts=not (np.isnan(empirical[at]) or least[at] <= values[at] <= most[at]),
        )
        for at, level in enumerate(levels)
    ]


def probabilities(
    bootstrap: Bootstrap, rivals: Sequence[UnivariateDensity], regions: Mapping[str, Region]
) -> list[Answer]:
    ends = np.concatenate(list(regions.values())).T
    if (grid := bootstrap.data.spec.grid) and grid.noise:  # a typed 0.3 means its noisy rows too
        sides = np.where(ends < grid.nearest(ends), -2, 2)
        ends = np.where(grid.holds(ends), grid.nearest(ends) + sides * grid.noise, ends)
    low, high = ends
    firsts = np.cumsum([0, *map(len, regions.values())])[:-1]

    def chances(density: UnivariateDensity) -> Array:
        return np.add.reduceat(density.probability(low, high), firsts).clip(0, 1)

    draws, sample = bootstrap.evaluate(chances), bootstrap.sample
    (values, lows, highs), (least, most) = draws.estimate(), central(draws.resamples, CONFLICT_TAIL)
    others = np.array([chances(rival) for rival in _alike(bootstrap, rivals)])
    empirical = np.add.reduceat(sample.cdf(high) - sample.cdf(low), firsts)
    least, most = np.minimum(least, empirical), np.maximum(most, empirical)
    answers = []
    for at, (question, region) in enumerate(regions.items()):
        beyond = any(_beyond(bootstrap, end) for end in np.ravel(region) if np.isfinite(end))
        answers.append(
            Answer(
                question,
                float(values[at]),
                (float(lows[at]), float(highs[at])),
                np.nan if beyond and bootstrap.data.censored else float(empirical[at]),
                span(others[:, at]),
                is_probability=True,
                extrapolated=beyond,
                conflicts=not beyond and not least[at] - 1e-9 <= values[at] <= most[at] + 1e-9,
            )
        )
    return answers


def _alike(bootstrap: Bootstrap, rivals: Sequence[UnivariateDensity]) -> list[UnivariateDensity]:
    """Rounded if the model is, so that they differ from it only by their shape."""
    grid = recorded_grid(bootstrap.density, bootstrap.data)
    return [
        OnGrid(own, grid) if grid and not recorded_grid(own, bootstrap.data) else own
        for own in rivals
    ]


def _beyond(bootstrap: Bootstrap, x: float) -> bool:
    """Whether x lies outside the rows, where declared bounds do not settle the matter."""
    (first, last), spec = bootstrap.sample.range, bootstrap.data.spec
    low, high = spec.bounds if "bounds" in spec.declared else EVERYWHERE
    return bool(low < x < high and not np.nextafter(first, -np.inf) <= x <= last)


def ordinal(number: float) -> str:
    written = f"{number:.10g}"
    regular = "." in written or written[-2:] in ("11", "12", "13")
    return written + ("th" if regular else {"1": "st", "2": "nd", "3": "rd"}.get(written[-1], "th"))
