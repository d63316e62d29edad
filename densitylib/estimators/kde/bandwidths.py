"""Rules that give a Gaussian kernel's bandwidth without holding rows out."""

import numpy as np
from scipy import fft, optimize

from densitylib.core.data import compression
from densitylib.core.data.observations import NORMAL_IQR, Observations
from densitylib.core.errors import DataError

SILVERMAN_FACTOR = 0.9  # Silverman (1986), as in R's bw.nrd0
BRACKET_STEPS = 60  # doublings or cuts by a third: ten orders of magnitude or more


def normal_rule(data: Observations) -> float:
    """(4 sd^5 / 3n)^(1/5), about 1.06 sd n^(-1/5): the best bandwidth if the data is normal."""
    return (4 / (3 * data.n_eff)) ** 0.2 * (_sample_sd(data) or data.spread)


def silverman(data: Observations) -> float:
    """0.9 min(sd, IQR / 1.34) n^(-1/5)."""
    return SILVERMAN_FACTOR * _scale(data, NORMAL_IQR / 1.34) * data.n_eff**-0.2


def sheather_jones(data: Observations) -> float:
    """Solve h = (R(K) / (n psi4(g(h))))^(1/5), with the curvature psi4 estimated from the data.

    The method is that of Sheather and Jones (1991), with the pilot constants of R's bw.SJ.
    """
    n, scale = data.n_eff, _scale(data)
    distances, pairs = _pair_counts(data, scale)

    def psi(order: int, pilot: float) -> float:
        near = np.searchsorted(distances, 8 * pilot)
        z2 = (distances[:near] / pilot) ** 2
        hermite = z2 * (z2 - 6) + 3 if order == 4 else z2 * (z2 * (z2 - 15) + 45) - 15
        total = pairs[:near] @ (hermite * np.exp(-z2 / 2))
        return abs(total) / (n * max(n - 1, 1) * pilot ** (order + 1) * np.sqrt(2 * np.pi))

    factor = 1.357 * (psi(4, 1.24 * n ** (-1 / 7)) / psi(6, 1.23 * n ** (-1 / 9))) ** (1 / 7)

    def excess(h: float) -> float:
        return (2 * np.sqrt(np.pi) * n * psi(4, factor * h ** (5 / 7))) ** -0.2 - h

    # Heavy ties add roots near zero, so the search comes down from an oversmoothed bandwidth.
    high = 3 * n**-0.2
    for _ in range(BRACKET_STEPS):
        if excess(high) > 0:
            high *= 2
        elif excess(high / 1.5) >= 0:
            return scale * optimize.brentq(excess, high / 1.5, high, rtol=1e-4)
        else:
            high /= 1.5
    raise DataError("The Sheather-Jones equation has no solution for these rows.")


def _pair_counts(data: Observations, scale: float) -> tuple[np.ndarray, np.ndarray]:
    """Distances in units of `scale`, and how many ordered pairs of rows lie that far apart."""
    rows = data.ordered
    low, high = data.trimmed_range
    step = max(scale * data.n_eff**-0.2 / 25, (high - low) / 2**15)
    edges = low + step * (np.arange((high - low) // step + 3) - 0.5)
    counts = np.diff(compression.weight_below(rows.values, rows.weights, edges))
    size = fft.next_fast_len(2 * len(counts), real=True)
    pairs = fft.irfft(np.abs(fft.rfft(counts, size)) ** 2, size)[: len(counts)]
    pairs[1:] *= 2
    pairs[0] += data.n_eff - counts.sum()  # an outlier pairs only with itself
    return np.arange(len(counts)) * step / scale, pairs


def _sample_sd(data: Observations) -> float:
    return data.sd * (data.n_eff / max(data.n_eff - 1, 1)) ** 0.5


def _scale(data: Observations, iqr_factor: float = 1.0) -> float:
    """The smaller of the sd and that implied by the quartiles, interpolated as in R."""
    ranks = np.array([0.25, 0.75]) * (data.n_eff - 1) + 1
    below, above = (data.quantile(rank / data.n_eff) for rank in (np.floor(ranks), np.ceil(ranks)))
    lower, upper = below + (ranks % 1) * (above - below)
    by_quartiles = iqr_factor * float(upper - lower) / NORMAL_IQR
    return min(_sample_sd(data), by_quartiles) or data.spread


RULES = {"normal_rule": normal_rule, "silverman": silverman, "sheather_jones": sheather_jones}
