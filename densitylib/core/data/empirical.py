"""The empirical distribution function, and Turnbull's estimate of it under censoring."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from densitylib.core.arrays import Array
from densitylib.core.data.observations import Observations

TURNBULL_NODES = 600  # size of the compressed sample
MAX_ITERATIONS, TOLERANCE = 1000, 1e-8


@dataclass(frozen=True, eq=False)
class Empirical:
    """Sorted values, and the empirical CDF at each. Censoring can leave it short of 1."""

    values: Array
    levels: Array  # one longer than `values`: it starts with the probability below them all

    @classmethod
    def from_observations(cls, data: Observations) -> "Empirical":
        if data.censored:
            return _turnbull(data.compress(TURNBULL_NODES))
        rows = data.ordered
        return cls(rows.values, np.append(0, np.cumsum(rows.weights)) / rows.n_eff)

    def cdf(self, x: ArrayLike) -> Array:
        return self.levels[np.searchsorted(self.values, x, "right")]

    def ppf(self, p: ArrayLike) -> Array:
        """NaN where censoring hides the quantile."""
        at = np.searchsorted(self.levels, np.asarray(p) * (1 - 1e-12)) - 1
        identified = (at >= 0) & (at < len(self.values))
        return np.where(identified, self.values[np.clip(at, 0, len(self.values) - 1)], np.nan)


def _turnbull(rows: Observations) -> Empirical:
    """The nonparametric MLE, by EM (Turnbull, 1976). With right censoring it is Kaplan-Meier."""
    low = np.where(rows.low == rows.high, np.nextafter(rows.low, -np.inf), rows.low)
    ends = np.unique(np.append(low, rows.high))
    # Probability can lie only between a lower end and the upper end that follows it.
    innermost = np.isin(ends[:-1], low) & np.isin(ends[1:], rows.high)
    starts, stops = ends[:-1][innermost], ends[1:][innermost]
    first, last = np.searchsorted(starts, low), np.searchsorted(stops, rows.high, "right")
    masses = np.full(len(starts), 1 / len(starts))
    for _ in range(MAX_ITERATIONS):
        levels = np.append(0, np.cumsum(masses))
        ratios = rows.weights / rows.n_eff / (levels[last] - levels[first])
        steps = np.bincount(first, ratios, len(levels)) - np.bincount(last, ratios, len(levels))
        before, masses = masses, masses * np.cumsum(steps)[:-1]
        if np.abs(masses - before).sum() < TOLERANCE:
            break
    values = np.where(np.nextafter(starts, np.inf) == stops, stops, starts / 2 + stops / 2)
    finite = np.isfinite(values)
    below = masses[np.isneginf(values)].sum()
    return Empirical(values[finite], below + np.append(0, np.cumsum(masses[finite])))
