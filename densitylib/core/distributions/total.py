"""The density of a sum of draws, whose number is fixed or random."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from densitylib.core.arrays import Array, Interval
from densitylib.core.caching import cached_property
from densitylib.core.data.grid import Grid
from densitylib.core.distributions import convolution
from densitylib.core.distributions.univariate import NestedDensity, UnivariateDensity
from densitylib.core.errors import DataError

MOST_DRAWS = 10**9  # more than any lattice resolves


@dataclass(frozen=True, eq=False)
class Total(UnivariateDensity, kind="total"):
    """The sum of `n` independent draws of `term`, or of as many as one draw of `count` gives."""

    term: NestedDensity
    n: int = 0
    count: NestedDensity | None = None

    def __post_init__(self) -> None:
        if self.count is None and not 1 <= self.n <= MOST_DRAWS:
            raise DataError(f"The number of draws must be from 1 to {MOST_DRAWS:,}.")
        if self.count and not (self.count.discrete and self.count.support()[0] >= 0):
            raise DataError("The number of draws needs a density of counts, such as a Poisson.")

    def __repr__(self) -> str:
        return f"Total({self.term!r}, n={self.count or self.n!r})"

    @property
    def params(self) -> dict[str, Any]:
        return self.term.params | {"mean number of draws": self._mean_count}

    @property
    def parameter_count(self) -> float:
        return self.term.parameter_count + (self.count.parameter_count if self.count else 0)

    @property
    def discrete(self) -> bool:
        return self.term.discrete

    @property
    def holds_data(self) -> bool:
        return self.term.holds_data or bool(self.count and self.count.holds_data)

    @cached_property
    def _sum_grid(self) -> Grid | None:
        grid = self.term._lattice
        if not grid or (self.count and grid.origin):
            return None
        return Grid(grid.step, round(self.n * grid.origin, 12), grid.noise)

    def support(self) -> Interval:
        counts = self.count.support() if self.count else (self.n,)
        corners = [n * end if n and end else 0.0 for n in counts for end in self.term.support()]
        return float(min(corners)), float(max(corners))

    def tail_indices(self) -> Interval:
        """A sum's tail is that of one draw, or that of the count if it is heavier."""
        of_count = self.count.tail_indices()[1] if self.count else np.inf
        indices = np.minimum(self.term.tail_indices(), of_count)
        lower, upper = np.where(np.isinf(self.support()), indices, np.inf)
        return float(lower), float(upper)

    @property
    def _mean_count(self) -> float:
        return self.count.mean() if self.count else self.n

    def _mean(self) -> float:
        return self._mean_count * self.term._mean()

    def _var(self) -> float:
        from_count = self.count.var() * self.term._mean() ** 2 if self.count else 0.0
        return self._mean_count * self.term._var() + from_count

    @cached_property
    def _table(self) -> convolution.SumTable:
        fixed = np.array([float(self.n)]), np.ones(1)
        counts = convolution.count_probabilities(self.count) if self.count else fixed
        with np.errstate(all="ignore"):
            table = convolution.tabulate_sum(self.term, *counts)
        (low, high), margin = self.support(), self._sum_grid.step / 2 if self._sum_grid else 0
        return table._replace(edges=table.edges.clip(low - margin, high + margin))

    def _breakpoints(self) -> Array:
        return np.append(self._table.edges[[0, -1]], 0.0)

    def _cdf(self, x: Array) -> Array:
        zero, edges, levels = self._table
        grid = self._sum_grid
        return zero * (x >= 0) + np.interp(grid.edge_above(x) if grid else x, edges, levels)

    def _ppf(self, p: Array) -> Array:
        x = super()._ppf(p)
        return self._sum_grid.nearest(x) if self._sum_grid else x

    def _sf(self, x: Array) -> Array:
        return np.where(x < self._table.edges[-1], 1 - self._cdf(x), 0.0)

    def _logpdf(self, x: Array) -> Array:
        if self.discrete:
            whole = np.ceil(x - 0.5)
            return np.log(self.probability(whole - 1, whole))
        zero, edges, levels = self._table
        after = edges.searchsorted(x, "right").clip(1, len(edges) - 1)
        masses = levels[after] - levels[after - 1] + zero * (x == 0)
        inside = (edges[0] <= x) & (x < edges[-1])
        return np.where(inside, np.log(masses / (edges[after] - edges[after - 1])), -np.inf)
