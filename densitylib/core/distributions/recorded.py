"""The distribution of a value as it is written down: rounded, and heaped on favourite numbers."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from densitylib.core.arrays import Array, Interval
from densitylib.core.caching import cached_property
from densitylib.core.data.grid import Grid
from densitylib.core.distributions.integration import Function
from densitylib.core.distributions.univariate import UnivariateDensity
from densitylib.core.distributions.wrappers import Wrapper


@dataclass(frozen=True, eq=False)
class Summed(Wrapper):
    """A wrapper with too many jumps for quadrature. Its integrals use the midpoint rule."""

    def curve(self) -> UnivariateDensity:
        return self.inner.curve()

    def tail_indices(self) -> Interval:
        return self.inner.tail_indices()

    @cached_property
    def _nodes(self) -> tuple[Array, Array]:
        return self._midpoint_rule(np.empty(0))

    def _integrate(self, f: Function, low: float, high: float) -> float:
        x, probabilities = self._nodes
        held = (low < x) & (x <= high) & (probabilities > 0)
        return float(probabilities[held] @ np.broadcast_to(f(x[held]), held.sum()))


@dataclass(frozen=True, eq=False)
class OnGrid(Summed, kind="on_grid"):
    """`inner`, rounded to a grid but for the strays. `pdf` is the curve before rounding."""

    grid: Grid

    def _repr_details(self) -> list[str]:
        return [f"step={self.grid.step:g}"]

    @property
    def discrete(self) -> bool:
        return self.grid.whole

    @property
    def _lattice(self) -> Grid | None:
        return None if self.grid.strays else self.grid

    def length_scale(self, x: Array) -> Array | float:
        return self.inner.length_scale(x)

    def support(self) -> Interval:
        inward = np.array([1, -1]) * self.grid.step * 1e-6  # an end may be the edge of a cell
        low, high = self.grid.nearest(np.array(self.inner.support()) + inward)
        return float(low), float(high)

    @cached_property
    def _support(self) -> Interval:
        return self.support()

    def _logpdf(self, x: Array) -> Array:
        if not self.discrete:
            return self.inner._logpdf(x)
        whole = self.grid.nearest(x)
        return np.log(self.inner.probability(whole - 0.5, whole + 0.5))

    def _cdf(self, x: Array) -> Array:
        return self._level(self.inner.cdf, x)

    def _sf(self, x: Array) -> Array:
        return self._level(self.inner.sf, x)

    def _level(self, tail: Any, x: Array) -> Array:
        rounded, strays = tail(self.grid.edge_above(x)), self.grid.strays
        if not strays:
            return rounded
        low, high = np.array(self._support) - self.grid.noise  # strays keep within the end values
        exact = tail(np.where(x < low, -np.inf, np.where(x < high, x, np.inf)))
        return (1 - strays) * rounded + strays * exact

    def _ppf(self, p: Array) -> Array:
        grid = self.grid
        index = grid.index(self.inner._ppf(p))
        if not grid.strays:  # the inner quantile may have erred across the edge of a cell
            before, through = self.cdf(grid.value(index + np.array([[-1], [0]])))
            return grid.value(index - (p <= before) + (p > through)).clip(*self._support)
        x = grid.value(index).clip(*self._support)
        before, through = self.cdf([np.nextafter(x - grid.noise, -np.inf), x])
        if (stray := (p <= before) | (p > through)).any():  # it lies between the grid's values
            x[stray] = super()._ppf(p[stray])
        return x

    def _isf(self, p: Array) -> Array:
        return self.grid.denoised(super()._isf(p))

    def _sample(self, size: int, rng: np.random.Generator) -> Array:
        x = self.inner._sample(size, rng)
        stray = rng.random(size) < self.grid.strays
        return np.where(stray, x, self.grid.nearest(x)).clip(*self._support)

    def _breakpoints(self) -> Array:
        peak = self.grid.index(np.array([self.inner.mode()]))
        return np.append(self._support, self.grid.value(peak + np.arange(-1, 2)))

    def _midpoint_rule(self, cuts: Array) -> tuple[Array, Array]:
        grid, (between, exact) = self.grid, self.inner._midpoint_rule(cuts)
        cells = grid.index(np.append(between, cuts))
        edges = np.union1d(cells - 0.5, cells + 0.5)
        ends, middles = grid.origin + grid.step * edges, (edges[:-1] + edges[1:]) / 2
        x = np.where(middles % 1, grid.origin + grid.step * middles, grid.value(middles))
        rounded = self.inner.probability(ends[:-1], ends[1:])
        probabilities = np.append(rounded * (1 - grid.strays), exact * grid.strays)
        return np.append(x, between).clip(*self._support), probabilities


@dataclass(frozen=True, eq=False)
class Heaped(Summed, kind="heaped"):
    """Given probabilities at the `knots` and in the gaps between them, each shaped like `inner`.

    A knot with no probability only divides two gaps. `pdf` spreads each heap over its cell.
    """

    knots: Array
    heaps: Array  # the probability at each knot
    gaps: Array  # one longer: the probability below the first knot, up to that above the last
    grid: Grid

    def _repr_details(self) -> list[str]:
        return [f"heaps={np.count_nonzero(self.heaps)}"]

    @property
    def holds_data(self) -> bool:
        return True

    @property
    def has_heaps(self) -> bool:
        return True

    @property
    def _lattice(self) -> Grid | None:
        return self.inner._lattice

    def support(self) -> Interval:
        ends = np.append(self.inner.support(), self.knots[self.heaps > 0])
        return float(ends.min()), float(ends.max())

    @cached_property
    def _ends(self) -> Array:
        """(2, gaps): each is (low, high]."""
        return gap_ends(self.knots, self.grid.noise)

    @cached_property
    def _inner_levels(self) -> Array:
        return self.inner.cdf(self._ends)

    @cached_property
    def _ratios(self) -> Array:
        """Each gap's probability over that which `inner` gives it."""
        masses = self.inner.probability(*self._ends)
        return np.divide(self.gaps, masses, out=np.zeros(len(masses)), where=masses > 0)

    @cached_property
    def _starts(self) -> Array:
        """The CDF at the start of each gap."""
        return np.append(0, np.cumsum(self.gaps[:-1] + self.heaps))

    def _gap(self, x: Array) -> Any:
        return np.searchsorted(self.knots - self.grid.noise, x, "right")

    def _cdf(self, x: Array) -> Array:
        at = self._gap(x)
        within = self._ratios[at] * (self.inner._cdf(x) - self._inner_levels[0, at])
        return self._starts[at] + within.clip(0, self.gaps[at])

    def _sf(self, x: Array) -> Array:
        last = self._gap(x) == len(self.knots)
        return np.where(last, self._ratios[-1] * self.inner._sf(x), 1 - self._cdf(x))

    def _ppf(self, p: Array) -> Array:
        at = np.maximum(np.searchsorted(self._starts, p) - 1, 0)
        within, x = p - self._starts[at], self.knots[np.minimum(at, len(self.knots) - 1)]
        if (in_gap := (within <= self.gaps[at]) & (self.gaps[at] > 0)).any():
            at = at[in_gap]
            levels = self._inner_levels[0, at] + within[in_gap] / self._ratios[at]
            low, high = self._ends[:, at]
            x[in_gap] = self.inner.ppf(np.minimum(levels, 1 - 1e-16)).clip(low, high)
        return x

    def _logpdf(self, x: Array) -> Array:
        grid, cells = self.grid, self.grid.index(x)
        logs = np.log(self._ratios[self._gap(x)]) + self.inner._logpdf(x)
        if (heaped := np.isin(cells, grid.index(self.knots[self.heaps > 0]))).any():
            ends = grid.origin + grid.step * (cells[heaped] + np.array([[-0.5], [0.5]]))
            logs[heaped] = np.log(self.probability(*ends) / grid.step)
        return logs

    def _breakpoints(self) -> Array:
        return np.append(self.inner._breakpoints(), self.knots)

    def _midpoint_rule(self, cuts: Array) -> tuple[Array, Array]:
        x, probabilities = self.inner._midpoint_rule(np.append(cuts, self.knots))
        probabilities = probabilities * self._ratios[self._gap(x)] * ~np.isin(x, self.knots)
        return np.append(x, self.knots), np.append(probabilities, self.heaps)


def gap_ends(knots: Array, noise: float) -> Array:
    """(2, gaps): the intervals (low, high] that the knots leave."""
    before = np.nextafter(knots - noise, -np.inf)
    return np.array([np.append(-np.inf, knots), np.append(before, np.inf)])
