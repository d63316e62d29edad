"""A smooth increasing map from a column to its normal score z = inverse Phi(F(x)).

It is Gregory and Delbourgo's rational quadratic spline, continued straight past its ends. Its
slope and inverse are exact, so a density built on it is normalised whatever the knots are.
"""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from pydantic import Field

from densitylib.core.arrays import Array, Interval
from densitylib.core.caching import cached_property
from densitylib.core.distributions.wrappers import Wrapper


@dataclass(frozen=True, eq=False)
class RationalQuadraticSpline:
    knots: Array
    scores: Array
    slopes: Array
    n_params: Annotated[float, Field(alias="free")]

    def forward(self, x: Array) -> tuple[Array, Array]:
        """z, and log dz/dx."""
        inside = x.clip(self.knots[0], self.knots[-1])
        start, width, base, rise, left, right = self._pieces(self.knots, inside)
        t = (inside - start) / width
        bump = t * (1 - t)
        below = 1 + (left + right - 2) * bump
        slope = rise / width * (right * t**2 + 2 * bump + left * (1 - t) ** 2) / below**2
        return base + rise * (t**2 + left * bump) / below + slope * (x - inside), np.log(slope)

    def inverse(self, z: Array) -> Array:
        inside = z.clip(self.scores[0], self.scores[-1])
        start, width, base, rise, left, right = self._pieces(self.scores, inside)
        fraction = (inside - base) / rise
        linear = left - fraction * (left + right - 2)
        t = (
            2
            * fraction
            / (linear + np.sqrt(np.maximum(linear**2 + 4 * (1 - linear) * fraction, 0)))
        )
        return start + width * t + (z - inside) / np.where(z < inside, *self.slopes[[0, -1]])

    def _pieces(self, edges: Array, at: Array) -> Array:
        return self._table.take(np.searchsorted(edges[1:-1], at), axis=1)

    @cached_property
    def _table(self) -> Array:
        """For each piece: its start and length in x and in z, and its end slopes over its mean."""
        widths, rises = np.diff(self.knots), np.diff(self.scores)
        left, right = self.slopes[:-1] * widths / rises, self.slopes[1:] * widths / rises
        return np.array([self.knots[:-1], widths, self.scores[:-1], rises, left, right])


@dataclass(frozen=True, eq=False)
class SplineTransformed(Wrapper, kind="unwarped"):
    """p(x) = inner(z) dz/dx, where z is the column's normal score."""

    warp: RationalQuadraticSpline

    @property
    def parameter_count(self) -> float:
        return self.inner.parameter_count + self.warp.n_params

    def support(self) -> Interval:
        low, high = self.warp.inverse(np.array(self.inner.support()))
        return float(low), float(high)

    def tail_indices(self) -> Interval:
        """The spline is linear beyond its knots, so the tails keep their form."""
        return self.inner.tail_indices()

    def _breakpoints(self) -> Array:
        return np.union1d(self.warp.knots, self.warp.inverse(self.inner._breakpoints()))

    def _logpdf(self, x: Array) -> Array:
        scores, log_jacobian = self.warp.forward(x)
        return self.inner.logpdf(scores) + log_jacobian

    def _cdf(self, x: Array) -> Array:
        return self.inner.cdf(self.warp.forward(x)[0])

    def _sf(self, x: Array) -> Array:
        return self.inner.sf(self.warp.forward(x)[0])

    def _ppf(self, p: Array) -> Array:
        return self.warp.inverse(self.inner._ppf(p))

    def _sample(self, size: int, rng: np.random.Generator) -> Array:
        return self.warp.inverse(self.inner._sample(size, rng))
