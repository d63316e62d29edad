"""Model-free probabilities and quantiles of one column, with their intervals."""

from dataclasses import dataclass

import numpy as np

from densitylib.core.arrays import Array, Interval
from densitylib.core.caching import cached_property
from densitylib.core.data.empirical import Empirical
from densitylib.core.data.observations import Observations

WITHIN_CELL = (np.arange(32) + 0.5) / 32 - 0.5  # even points across a cell of width 1
CENSORED_NODES = 2000


def finite_ends(data: Observations) -> Array:
    """The only values at which censored rows tell how many lie below."""
    rows = data.compress(CENSORED_NODES)
    ends = np.union1d(rows.low, rows.high)
    return ends[np.isfinite(ends)]


@dataclass(frozen=True, eq=False)
class Sample:
    data: Observations

    @cached_property
    def _empirical(self) -> Empirical:
        return Empirical.from_observations(self.data.without_masses)

    def cdf(self, x: Array, step: float = 0.0) -> Array:
        """The fraction of rows at or below x, with each row spread over a cell of width `step`."""
        data, offsets = self.data, step * WITHIN_CELL if step else np.zeros(1)
        smooth = self._empirical.cdf(x[:, None] + offsets).mean(axis=1) * data.without_masses.n_eff
        masses = (x[:, None] >= np.array(data.spec.point_masses)) @ data.mass_weights
        return np.minimum((smooth + masses) / data.n_eff, 1).round(14)

    def ppf(self, levels: Array) -> Array:
        """NaN where censoring hides the quantile, or less than one row lies beyond it."""
        data = self.data
        found = (
            Empirical.from_observations(data).ppf(levels)
            if data.censored
            else data.quantile(levels)
        )
        return np.where(np.minimum(levels, 1 - levels) * data.n_eff < 1 - 1e-9, np.nan, found)

    @cached_property
    def range(self) -> Interval:
        """Where rows are known to lie."""
        data = self.data
        values = finite_ends(data) if data.censored else data.ordered.values
        half = 0.0 if data.spec.counts else data.spec.resolution / 2
        # Rows written as <4 are known to be at most the value before 4.
        below = (
            data.spec.recorded_step
            if data.spec.exclusive_limits and np.isinf(data.low).any()
            else half
        )
        return float(values[0] - below), float(values[-1] + half)
