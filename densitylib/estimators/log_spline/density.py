"""A density whose logarithm is a linear spline."""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from pydantic import Field
from scipy.special import exprel

from densitylib.core.arrays import EVERYWHERE, Array, Interval
from densitylib.core.caching import cached_property
from densitylib.core.distributions.univariate import UnivariateDensity


@dataclass(frozen=True, eq=False)
class LogSplineDensity(UnivariateDensity, kind="log_spline"):
    """Log density `heights` at the `knots`, and exponential tails of mass `tails` beyond them."""

    knots: Array
    heights: Array
    tails: Array
    edf: Annotated[float, Field(alias="bends")]  # effective degrees of freedom

    @property
    def params(self) -> dict[str, Any]:
        return {"knots": len(self.knots)}

    @property
    def parameter_count(self) -> float:
        return self.edf

    @cached_property
    def _decays(self) -> Array:
        return np.exp(self.heights[[0, -1]]) / self.tails

    @cached_property
    def _levels(self) -> Array:
        return self.tails[0] + np.append(0, np.cumsum(areas(self.knots, self.heights)))

    def support(self) -> Interval:
        low, high = np.where(self.tails > 0, EVERYWHERE, self.knots[[0, -1]])
        return float(low), float(high)

    def tail_indices(self) -> Interval:
        return np.inf, np.inf

    def _breakpoints(self) -> Array:
        return self.knots

    def length_scale(self, x: Array) -> Array:
        rises = np.abs(np.diff(self.heights)) + 1
        return (np.diff(self.knots) / rises)[np.searchsorted(self.knots[1:-1], x)]

    def _beyond(self, x: Array) -> tuple[Array, Array]:
        """How many decay lengths each point lies below the first knot, and above the last."""
        below, above = self.knots[0] - x, x - self.knots[-1]
        return np.maximum(below, 0) * self._decays[0], np.maximum(above, 0) * self._decays[1]

    def _logpdf(self, x: Array) -> Array:
        below, above = self._beyond(x)
        return np.interp(x, self.knots, self.heights) - below - above

    def _cdf(self, x: Array) -> Array:
        inside = np.minimum(np.maximum(x, self.knots[0]), self.knots[-1])
        at = np.searchsorted(self.knots, inside, "right") - 1
        rise = np.interp(inside, self.knots, self.heights) - self.heights[at]
        partial = np.exp(self.heights[at]) * (inside - self.knots[at]) * exprel(rise)
        below, above = self._beyond(x)
        return self._levels[at] * np.exp(-below) + partial - self.tails[1] * np.expm1(-above)

    def _sf(self, x: Array) -> Array:
        above = self._beyond(x)[1]
        return np.where(above > 0, self.tails[1] * np.exp(-above), 1 - self._cdf(x))

    def _ppf(self, p: Array) -> Array:
        at = np.clip(np.searchsorted(self._levels, p) - 1, 0, len(self.knots) - 2)
        # The distance from the knot, if the density stayed constant.
        flat = (p - self._levels[at]) * np.exp(-self.heights[at])
        growth = flat * (np.diff(self.heights) / np.diff(self.knots))[at]
        inside = self.knots[at] + flat * np.where(growth == 0, 1, np.log1p(growth) / growth)
        below = self.knots[0] + np.log(p / self.tails[0]) / self._decays[0]
        above = self.knots[-1] - np.log((1 - p) / self.tails[1]) / self._decays[1]
        return np.where(p < self._levels[0], below, np.where(p > self._levels[-1], above, inside))


def areas(knots: Array, heights: Array) -> Array:
    rises = heights[..., 1:] - heights[..., :-1]
    return (knots[..., 1:] - knots[..., :-1]) * np.exp(heights[..., :-1]) * exprel(rises)
