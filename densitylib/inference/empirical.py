"""The distribution of the rows themselves, against which a model is drawn and tested."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from densitylib.core.arrays import Array
from densitylib.core.data.observations import Observations


@dataclass(frozen=True, eq=False)
class Empirical:
    """Sorted values, and the share of rows at or below each. Censoring can leave it short of 1."""

    values: Array
    levels: Array  # one longer than `values`: it starts with the share below them all

    @classmethod
    def of(cls, data: Observations) -> "Empirical":
        if data.censored:
            return _turnbull(data.compress(600))
        rows = data.ordered
        return cls(rows.values, np.append(0, np.cumsum(rows.weights)) / rows.n_eff)

    def cdf(self, x: ArrayLike) -> Array:
        return self.levels[np.searchsorted(self.values, x, "right")]

    def ppf(self, p: ArrayLike) -> Array:
        """NaN where censoring hides the quantile."""
        at = np.searchsorted(self.levels, np.asarray(p) * (1 - 1e-12)) - 1
        known = (at >= 0) & (at < len(self.values))
        return np.where(known, self.values[np.clip(at, 0, len(self.values) - 1)], np.nan)


def _turnbull(rows: Observations) -> Empirical:
    """The nonparametric maximum likelihood estimate; with right censoring, Kaplan and Meier's."""
    low = np.where(rows.low == rows.high, np.nextafter(rows.low, -np.inf), rows.low)
    ends = np.unique(np.append(low, rows.high))
    # Probability can lie only between a lower end and the upper end that follows it.
    innermost = np.isin(ends[:-1], low) & np.isin(ends[1:], rows.high)
    starts, stops = ends[:-1][innermost], ends[1:][innermost]
    first, last = np.searchsorted(starts, low), np.searchsorted(stops, rows.high, "right")
    shares = np.full(len(starts), 1 / len(starts))
    for _ in range(1000):
        levels = np.append(0, np.cumsum(shares))
        pull = rows.weights / rows.n_eff / (levels[last] - levels[first])
        steps = np.bincount(first, pull, len(levels)) - np.bincount(last, pull, len(levels))
        before, shares = shares, shares * np.cumsum(steps)[:-1]
        if np.abs(shares - before).sum() < 1e-8:
            break
    values = np.where(np.nextafter(starts, np.inf) == stops, stops, starts / 2 + stops / 2)
    finite = np.isfinite(values)
    below = shares[np.isneginf(values)].sum()
    return Empirical(values[finite], below + np.append(0, np.cumsum(shares[finite])))
