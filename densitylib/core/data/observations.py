"""Rows as weighted intervals, so that rounding, counts and censoring are one case."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from densitylib.core.arrays import Array, Indices, Interval, Mask
from densitylib.core.caching import cached_property
from densitylib.core.data import compression
from densitylib.core.data.column_spec import ColumnSpec
from densitylib.core.data.compression import Mergeable, Runs
from densitylib.core.errors import DataError

NORMAL_IQR = 1.349
EXPAND_UP_TO = 2_000_000


@dataclass(frozen=True, eq=False)
class Observations:
    """`low` and `high` are (rows,) or (rows, columns), and one array unless rows are censored."""

    low: Array
    high: Array
    weights: Array  # counts, or survey weights scaled to add up to Kish's effective size
    spec: ColumnSpec = field(default_factory=ColumnSpec)
    survey: bool = False
    names: tuple[str, ...] = ()
    kept: Mask | None = None  # which rows of the input these are; None until it is described
    in_order: bool = False  # sorted, with equal rows merged

    @classmethod
    def from_bounds(cls, low: ArrayLike, high: ArrayLike) -> Self:
        """Each row lies in (low, high]: equal for a plain value, infinite or empty where open."""
        low, high = np.asarray(low, float), np.asarray(high, float)
        if low.shape != high.shape or low.ndim != 1:
            raise DataError("The lower and upper bounds must be two columns of equal length.")
        if (backwards := np.flatnonzero(low > high)).size:
            raise DataError(f"In row {backwards[0] + 1} the lower bound is above the upper bound.")
        low, high = np.where(np.isnan(low), -np.inf, low), np.where(np.isnan(high), np.inf, high)
        return cls(
            low, low if np.array_equal(low, high) else high, compression.unit_weights(len(low))
        )

    def __len__(self) -> int:
        return len(self.low)

    @property
    def dimensions(self) -> int:
        return 1 if self.low.ndim == 1 else self.low.shape[1]

    @property
    def censored(self) -> bool:
        return self.low is not self.high

    @cached_property
    def n_eff(self) -> float:
        """How many rows the data is worth."""
        return float(len(self) if compression.is_unit(self.weights) else self.weights.sum())

    @cached_property
    def values(self) -> Array:
        """One number a row. For a censored row, its middle or its one finite end."""
        if not self.censored:
            return self.low
        low = np.where(np.isinf(self.low), self.high, self.low)
        return low / 2 + np.where(np.isinf(self.high), low, self.high) / 2

    @cached_property
    def cells(self) -> tuple[Array, Array]:
        """The interval that each row stands for. Only a point mass's rows touch its cell."""
        column = self.spec
        half = np.where(self.low == self.high, column.resolution / 2, 0.0)
        low, high = self.low - half, self.high + half
        if column.counts and self.censored:  # a censored count may equal either end
            low, high = np.ceil(self.low) - 0.5, np.floor(self.high) + 0.5
        for mass in column.point_masses:
            start, end = mass - column.mass_width / 2, mass + column.mass_width / 2
            on = column.on_mass(self.values, mass)
            low = np.where(on, start, np.where(self.values > mass, np.maximum(low, end), low))
            high = np.where(on, end, np.where(self.values < mass, np.minimum(high, start), high))
        if column.windowed and not column.counts:
            low, high = (np.clip(end, *column.truncation) for end in (low, high))
        return low, high

    def take(self, rows: Mask | Indices) -> Self:
        low = self.low.compress(rows, axis=0) if rows.dtype == bool else self.low[rows]
        high = self.high[rows] if self.censored else low
        unit = compression.is_unit(self.weights)
        weights = compression.unit_weights(len(low)) if unit else self.weights[rows]
        in_order = self.in_order and rows.dtype == bool
        return replace(self, low=low, high=high, weights=weights, in_order=in_order)

    def subsample(self, most: int) -> Self:
        """At most this many rows, always the same ones, with their own weights."""
        if len(self) <= most:
            return self
        return self.take(np.sort(np.random.default_rng(0).choice(len(self), most, replace=False)))

    def expand_counts(self) -> Self:
        """Counts as repeated rows, so that both give the same result, unless they are too many."""
        if self.survey or compression.is_unit(self.weights) or self.n_eff > EXPAND_UP_TO:
            return self
        rows = self.take(np.repeat(np.arange(len(self)), self.weights.astype(np.intp)))
        return replace(rows, weights=compression.unit_weights(len(rows)))

    @property
    def ordered(self) -> Self:
        """The rows sorted, equal ones merged. Several columns stay as they are."""
        return self if self.in_order or self.dimensions > 1 else self._sorted

    @cached_property
    def _sorted(self) -> Self:
        if compression.is_unit(self.weights) and not self.censored:
            low = high = np.sort(self.low)
            weights = self.weights
        else:
            keys = (self.high, self.low, self.values)
            order = np.lexsort(keys) if self.censored else np.argsort(self.low)
            low, high, weights = self.low[order], self.high[order], self.weights[order]
        differs = low[1:] != low[:-1]
        if self.censored:
            differs |= high[1:] != high[:-1]
        if not differs.all():
            starts = np.append(0, np.flatnonzero(differs) + 1)
            low, high, weights = low[starts], high[starts], np.add.reduceat(weights, starts)
        high = high if self.censored else low
        return replace(self, low=low, high=high, weights=weights, in_order=True)

    def quantile(self, shares: ArrayLike) -> Array:
        rows = self.ordered
        return rows.values[compression.index_at(rows.weights, np.asarray(shares, float))]

    @cached_property
    def mean(self) -> float:
        return self._average(self.values)

    @cached_property
    def median(self) -> float:
        return float(self.quantile(0.5))

    @cached_property
    def sd(self) -> float:
        """The maximum-likelihood standard deviation, with divisor n."""
        offsets = self.values - self.mean
        return float(np.sqrt(self._average(np.square(offsets, out=offsets))))

    @cached_property
    def spread(self) -> float:
        """A positive scale that far rows do not move: the sd of a normal with these quartiles."""
        lower, upper = self.quantile([0.25, 0.75])
        fallback = self.spec.resolution or abs(lower) or 1.0
        return float(upper - lower) / NORMAL_IQR or self.sd or float(fallback)

    @property
    def precision(self) -> float:
        """About the standard error of a mean or a median."""
        return self.without_masses.spread / self.n_eff**0.5

    @cached_property
    def trimmed_range(self) -> Interval:
        """The range of the values, less those far beyond all but a hundredth of them."""
        values = self.ordered.values
        trim = min(max(0.01, 1.5 / self.n_eff), 0.25)
        low, high = self.quantile([trim, 1 - trim])
        reach = 3 * max(high - low, self.spread)
        near = np.searchsorted(values, [low - reach, high + reach])
        return float(values[near[0]]), float(values[near[1] - 1])

    @cached_property
    def mode(self) -> float:
        return float(self.ordered.values[self.ordered.weights.argmax()])

    def _average(self, terms: Array) -> float:
        unit = compression.is_unit(self.weights)
        return float(terms.sum() if unit else (terms * self.weights).sum()) / self.n_eff

    @property
    def without_masses(self) -> Self:
        """The rows that are not on a point mass."""
        return self._off_masses if self.spec.point_masses else self

    @cached_property
    def _off_masses(self) -> Self:
        rows = self.ordered
        on_mass = [self.spec.on_mass(rows.values, mass) for mass in self.spec.point_masses]
        return rows.take(~np.any(on_mass, axis=0))

    @cached_property
    def mass_weights(self) -> Array:
        """The weight on each point mass."""
        rows, column = self.ordered, self.spec
        return np.array(
            [rows.weights[column.on_mass(rows.values, mass)].sum() for mass in column.point_masses]
        )

    def compress(self, size: int, mergeable: Mergeable | None = None) -> Self:
        """About `size` sorted, weighted rows that fit and score like all of them.

        There are more wherever uncensored neighbours are too far apart to be `mergeable`.
        """
        rows = self.ordered
        if len(rows) <= size or self.dimensions > 1:
            return rows
        if mergeable and not (rows.censored or mergeable(*rows._runs(size).spans).all()):
            return rows._plain_summary(size, mergeable)
        if size not in self._summaries:
            summarise = rows._censored_summary if rows.censored else rows._plain_summary
            self._summaries[size] = summarise(size)
        return self._summaries[size]

    @cached_property
    def _summaries(self) -> dict[int, Self]:
        return {}

    @cached_property
    def _runs_by_size(self) -> dict[int, Runs]:
        return {}

    def _runs(self, size: int) -> Runs:
        if size not in self._runs_by_size:
            starts = compression.runs_by_rank(self.low, self.weights, size // 2)
            for mass in self.spec.point_masses:  # a mass is a run of its own
                cell = mass + np.array([-0.5, 0.5]) * self.spec.mass_width
                starts = np.union1d(starts, self.low.searchsorted(cell).clip(max=len(self) - 1))
            self._runs_by_size[size] = Runs(self.low, self.weights, starts)
        return self._runs_by_size[size]

    def _plain_summary(self, size: int, mergeable: Mergeable | None = None) -> Self:
        nodes, weights = self._runs(size).merged(mergeable)
        nodes = np.round(nodes) if self.spec.counts else nodes
        return replace(self, low=nodes, high=nodes, weights=weights)

    def _censored_summary(self, size: int) -> Self:
        plain = self.take(self.low == self.high)
        plain = replace(plain, high=plain.low).compress(size)
        rest = self.take(self.low < self.high)
        merged = compression.merge_censored(rest.low, rest.high, rest.weights, size)
        low, high, weights = map(np.append, (plain.low, plain.high, plain.weights), merged)
        return replace(self, low=low, high=high, weights=weights, in_order=False).ordered
