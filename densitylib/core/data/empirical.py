"""The empirical distribution function, and Turnbull's estimate of it under censoring."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from densitylib.core.arrays import Array, Indices, Mask, sums_by
from densitylib.core.data.compression import weight_below
from densitylib.core.data.observations import Observations

TURNBULL_NODES = 2000  # size of the compressed sample, where there is no closed form
MAX_ITERATIONS, TOLERANCE = 1000, 1e-8


@dataclass(frozen=True, eq=False)
class Empirical:
    """Sorted values, and the empirical CDF at each. Censoring can leave it short of 1."""

    values: Array
    levels: Array  # one longer than `values`: it starts with the probability below them all
    # For each level, the fraction of the rows that it is worth. None if no row is censored.
    worth: Array | None = None

    @classmethod
    def from_observations(cls, data: Observations) -> "Empirical":
        rows = data.ordered
        if rows.censored:
            return rows.cached("turnbull", lambda: _turnbull(rows))
        return cls(rows.values, np.append(0, np.cumsum(rows.weights)) / rows.n_eff)

    def cdf(self, x: ArrayLike) -> Array:
        levels = self.levels[np.searchsorted(self.values, x, "right")]
        return np.where(np.isinf(x), np.greater(x, 0), levels.clip(0, 1))

    def precision(self, x: Array) -> Array:
        """A plain sample's variance of the CDF at x, over Greenwood's."""
        at = np.searchsorted(self.values, x, "right")
        return np.ones(len(x)) if self.worth is None else self.worth[at]

    def ppf(self, p: ArrayLike) -> Array:
        """NaN where censoring hides the quantile."""
        at = np.searchsorted(self.levels, np.asarray(p) * (1 - 1e-12)) - 1
        identified = (at >= 0) & (at < len(self.values))
        return np.append(self.values, np.nan)[np.where(identified, at, -1)]


def mass_shares(rows: Observations) -> Array:
    """(masses, rows): the chance that a censored row lies on each point mass."""
    empirical, masses = Empirical.from_observations(rows), np.array(rows.spec.point_masses)[:, None]
    low, high = rows.cells
    inside = (rows.low < rows.high) & (low < masses) & (masses < high)
    jumps = empirical.cdf(masses) - empirical.cdf(np.nextafter(masses, -np.inf))
    held = empirical.cdf(rows.high) - empirical.cdf(rows.low)
    return np.divide(jumps, held, out=np.zeros(inside.shape), where=inside & (held > 0))


def _turnbull(rows: Observations) -> Empirical:
    """The nonparametric MLE (Turnbull, 1976). With right censoring it is Kaplan and Meier's."""
    closed_form = ((rows.low == rows.high) | np.isinf(rows.high)).all()
    rows = rows if closed_form else rows.compress(TURNBULL_NODES)
    low = np.where(rows.low == rows.high, np.nextafter(rows.low, -np.inf), rows.low)
    high = np.where(np.isinf(low), np.nextafter(rows.high, -np.inf), rows.high)  # <4 excludes 4
    if (bound := rows.spec.bounds[0]) in rows.spec.point_masses:  # and a zero is recorded as 0
        low = np.where(np.isinf(low) & (high > bound), bound, low)
    ends = np.unique(np.append(low, high))
    # Probability can lie only between a lower end and the upper end that follows it.
    innermost = np.isin(ends[:-1], low) & np.isin(ends[1:], high)
    starts, stops = ends[:-1][innermost], ends[1:][innermost]
    first, last = np.searchsorted(starts, low), np.searchsorted(stops, high, "right")
    shares = rows.weights / rows.n_eff
    if closed_form:
        masses = _product_limit(first, np.isinf(high), shares, len(starts))
    else:
        masses = _self_consistent(first, last, shares, len(starts))
    values = np.where(np.nextafter(starts, np.inf) == stops, stops, starts / 2 + stops / 2)
    finite = np.isfinite(values)
    levels = masses[np.isneginf(values)].sum() + np.append(0, np.cumsum(masses[finite]))
    return Empirical(values[finite], levels, _worth(rows, values[finite], levels))


def _product_limit(first: Indices, running: Mask, shares: Array, size: int) -> Array:
    """A row that is still running was last at risk in the interval before its `first`."""
    events = sums_by(first[~running], shares[~running], size)
    leaving = events + sums_by(first[running], shares[running], size + 1)[1:]
    at_risk = np.cumsum(leaving[::-1])[::-1]
    survival = np.cumprod(1 - events[:-1] / at_risk[:-1])
    return -np.diff(np.concatenate([[1], survival, [0]]))


def _self_consistent(first: Indices, last: Indices, shares: Array, size: int) -> Array:
    """By EM, for rows that each cover the intervals from `first` up to `last`."""
    masses = np.full(size, 1 / size)
    for _ in range(MAX_ITERATIONS):
        levels = np.append(0, np.cumsum(masses))
        ratios = shares / (levels[last] - levels[first])
        steps = sums_by(first, ratios, size + 1) - sums_by(last, ratios, size + 1)
        before, masses = masses, masses * np.cumsum(steps)[:-1]
        if np.abs(masses - before).sum() < TOLERANCE:
            break
    return masses


def _worth(rows: Observations, values: Array, levels: Array) -> Array:
    """F (1 - F) over Greenwood's variance, per row."""
    before = weight_below(rows.values, rows.weights, np.nextafter(values, -np.inf))
    at_risk, survival = np.maximum(1 - before / rows.n_eff, 1e-12), np.maximum(1 - levels, 1e-12)
    greenwood = np.cumsum(np.diff(levels) / survival[1:] / at_risk)
    odds = (levels[1:] - levels[0]) / survival[1:]
    return np.append(1, np.clip(odds / np.maximum(greenwood, 1e-300), 1e-6, 1))
