"""Rows as weighted intervals, so that rounding, counts and censoring are one case."""

import math
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, Self, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from densitylib.core.arrays import Array, Indices, Interval, Mask
from densitylib.core.caching import cached_property
from densitylib.core.data import compression
from densitylib.core.data.column_spec import ColumnSpec, SetAside
from densitylib.core.data.compression import Mergeable, Runs
from densitylib.core.data.grid import Grid
from densitylib.core.errors import DataError

T = TypeVar("T")
NORMAL_IQR = 1.349  # the interquartile range of the standard normal
EXPAND_UP_TO = 2_000_000  # rows that counts may be expanded to, for the sake of memory
_NO_SPEC = ColumnSpec()


@dataclass(frozen=True, eq=False, repr=False)
class Observations:
    """Rows of data, each an interval with a weight.

    Build them with `from_values` or `from_bounds`. `dl.fit` and `dl.compare` take them as data.

    Attributes
    ----------
    low, high : ndarray of shape (rows,) or (rows, columns)
        The recorded values, which are equal unless the row is censored.
    weights : ndarray
        Counts, or survey weights scaled to add up to Kish's effective sample size.
    specs : tuple of ColumnSpec
        The name of each column, and how it was recorded. `spec` is that of the only column.
    positions : ndarray
        The position of each row in the input, from 0.
    inputs : DataFrame or None
        Other variables of each row. Like `positions`, they are lost when rows are merged.
    """

    low: Array
    high: Array
    weights: Array
    specs: tuple[ColumnSpec, ...]
    set_aside: tuple[SetAside, ...] = ()
    survey: bool = False
    jittered: Array | None = None  # several rounded columns, with noise over their resolution
    inputs: pd.DataFrame | None = None
    # The selections that led from the input to these rows; None once rows have been merged.
    selections: tuple[Mask | Indices, ...] | None = ()
    kept: Mask | None = None  # which rows of the input were complete; None until it is described
    in_order: bool = False  # sorted, with equal rows merged

    @classmethod
    def from_values(
        cls, values: ArrayLike, weights: Array | None = None, specs: Sequence[ColumnSpec] = ()
    ) -> Self:
        """Rows that are not censored.

        Parameters
        ----------
        values : array_like of shape (rows,) or (rows, columns)
        weights : ndarray, optional
            The count of each row. By default, 1.
        specs : sequence of ColumnSpec, optional
            One for each column. By default the values are exact and unbounded.

        Examples
        --------
        >>> dl.Observations.from_values([2.5, 3.1, 4.0])
        <Observations: 3 rows of 1 column>
        """
        x = np.asarray(values, float)
        weights = compression.unit_weights(len(x)) if weights is None else weights
        return cls(x, x, weights, tuple(specs) or (ColumnSpec(),) * math.prod(x.shape[1:]))

    @classmethod
    def from_bounds(cls, low: ArrayLike, high: ArrayLike) -> Self:
        """Censored rows, each of which lies in (low, high].

        Parameters
        ----------
        low, high : array_like of shape (rows,)
            Equal for a value that was observed, and infinite or NaN at an open end.

        Examples
        --------
        >>> dl.Observations.from_bounds([5, 8, 12], [5, 8, np.inf])
        <Observations: 3 rows of 1 column, 1 censored>
        """
        low, high = np.asarray(low, float), np.asarray(high, float)
        if low.shape != high.shape or low.ndim != 1:
            raise DataError("The lower and upper bounds must be two columns of equal length.")
        if (backwards := np.flatnonzero(low > high)).size:
            raise DataError(f"In row {backwards[0] + 1} the lower bound is above the upper bound.")
        low, high = np.where(np.isnan(low), -np.inf, low), np.where(np.isnan(high), np.inf, high)
        return replace(cls.from_values(low), high=low if np.array_equal(low, high) else high)

    def with_values(self, values: Array, names: Sequence[str] = ()) -> Self:
        """The same rows and weights with other values. With `names` they are new, exact columns."""
        rows = replace(self, low=values, high=values, jittered=None, in_order=False)
        if not names:
            return rows
        specs = (ColumnSpec(name=name, textbook=self.specs[0].textbook) for name in names)
        return replace(rows, set_aside=()).with_specs(*specs)

    def with_specs(self, *specs: ColumnSpec) -> Self:
        """The same rows, described by one spec for each column."""
        rows = replace(self, specs=specs)
        if "sorted" in self._cache:  # large data is sorted once
            rows._cache["sorted"] = self.ordered.with_specs(*specs)
        return rows

    def select(self, columns: Sequence[int]) -> Self:
        """The columns at these positions, of several."""
        low = self.low[:, columns]
        jittered = None if self.jittered is None else self.jittered[:, columns]
        rows = replace(self, low=low, high=low, jittered=jittered, set_aside=())
        return rows.with_specs(*(self.specs[at] for at in columns))

    def kish_rescaled(self) -> Self:
        """With survey weights that add up to Kish's effective size, (sum w)^2 / sum w^2."""
        if not self.survey:
            return self
        return replace(self, weights=self.weights * (self.n_eff / (self.weights @ self.weights)))

    def __len__(self) -> int:
        return len(self.low)

    def __repr__(self) -> str:
        columns = f"{self.dimensions} column{'s' * (self.dimensions != 1)}"
        if self.names:
            columns = ", ".join(map(repr, self.names[:5])) + ", ..." * (len(self.names) > 5)
        notes = [f"{len(self):,} rows of {columns}"]
        if self.censored:
            notes.append(f"{np.count_nonzero(self.low < self.high):,} censored")
        if not compression.is_unit(self.weights):
            notes.append(f"{'effective size' if self.survey else 'total count'} {self.n_eff:,.0f}")
        return f"<Observations: {', '.join(notes)}>"

    def __getstate__(self) -> dict[str, Any]:
        """The fields, without cached results or unit weights."""
        state = {own.name: getattr(self, own.name) for own in fields(self)}
        return state | ({"weights": None} if compression.is_unit(self.weights) else {})

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if state["weights"] is None:
            vars(self)["weights"] = compression.unit_weights(len(self))

    def cached(self, key: Hashable, compute: Callable[[], T]) -> T:
        """A result that several models share, kept for as long as these rows are."""
        if key not in self._cache:
            self._cache[key] = compute()
        return self._cache[key]

    @cached_property
    def _cache(self) -> dict[Hashable, Any]:
        return {}

    @property
    def dimensions(self) -> int:
        return 1 if self.low.ndim == 1 else self.low.shape[1]

    @property
    def spec(self) -> ColumnSpec:
        """That of the only column. Several columns have no bounds or point masses in common."""
        return self.specs[0] if self.low.ndim == 1 else _NO_SPEC

    @property
    def names(self) -> tuple[str, ...]:
        """Empty if no column has one."""
        names = tuple(spec.name for spec in self.specs)
        return names if any(names) else ()

    @cached_property
    def positions(self) -> Indices:
        """Worked out on demand, so that taking rows costs nothing more."""
        if self.selections is None:
            raise ValueError("Rows that were sorted or merged have no positions in the input.")
        first, *later = self.selections or (np.arange(len(self)),)
        positions = np.flatnonzero(first) if first.dtype == bool else first.astype(np.intp)
        for selection in later:
            positions = positions[selection]
        return positions

    @cached_property
    def censored(self) -> bool:
        """Whether some row is an interval. One array for both ends needs no comparison."""
        return self.low is not self.high and not np.array_equal(self.low, self.high)

    @cached_property
    def n_eff(self) -> float:
        """The effective sample size: the total weight."""
        return float(len(self) if compression.is_unit(self.weights) else self.weights.sum())

    @cached_property
    def values(self) -> Array:
        """What models see: with the jitter, and for a censored row its middle or finite end."""
        if not self.censored:
            return self.low if self.jittered is None else self.jittered
        low = np.where(np.isinf(self.low), self.high, self.low)
        return low / 2 + np.where(np.isinf(self.high), low, self.high) / 2

    @cached_property
    def cells(self) -> tuple[Array, Array]:
        """The interval that each row stands for. No other exact row touches a mass's cell."""
        column = self.spec
        half = np.where(self.low == self.high, column.resolution / 2, 0.0)
        low, high = self.low - half, self.high + half
        if self.censored and column.grid:
            ends = _censored_cells(self.low, self.high, column.grid, column.exclusive_limits)
            low, high = np.where(self.low < self.high, ends, [low, high])
        for mass in column.point_masses:
            start, end = mass - column.mass_width / 2, mass + column.mass_width / 2
            # At the lower bound, a mass is recorded as such, so no censored row lies on it.
            above = (self.low >= mass) | (mass <= column.bounds[0])
            below = (self.high < mass) | (self.high == mass) & np.isinf(self.low)
            on = self.on_mass(mass)
            low = np.where(on, start, np.where(above, np.maximum(low, end), low))
            high = np.where(on, end, np.where(below, np.minimum(high, start), high))
        if column.windowed and not column.counts:
            low, high = (np.clip(end, *column.truncation) for end in (low, high))
        return low, high

    def take(self, rows: Mask | Indices) -> Self:
        """Some of the rows, with all that belongs to each."""

        def pick(array: Array) -> Array:
            return array.compress(rows, axis=0) if rows.dtype == bool else array[rows]

        low, unit = pick(self.low), compression.is_unit(self.weights)
        return replace(
            self,
            low=low,
            high=pick(self.high) if self.censored else low,
            weights=compression.unit_weights(len(low)) if unit else pick(self.weights),
            jittered=None if self.jittered is None else pick(self.jittered),
            inputs=None if self.inputs is None else self.inputs.iloc[rows],
            selections=None if self.selections is None else (*self.selections, rows),
            in_order=self.in_order and rows.dtype == bool,
        )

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
        return self if self.in_order or self.dimensions > 1 else self.cached("sorted", self._sort)

    def _sort(self) -> Self:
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
        return self._merged(low, high, weights)

    def _merged(self, low: Array, high: Array, weights: Array, in_order: bool = True) -> Self:
        """Rows that each stand for several of these."""
        return replace(
            self,
            low=low,
            high=high,
            weights=weights,
            inputs=None,
            selections=None,
            in_order=in_order,
        )

    def quantile(self, levels: ArrayLike) -> Array:
        """The smallest value with at least each of these fractions of the weight at or below it."""
        rows = self.ordered
        return rows.values[compression.index_at(rows.weights, np.asarray(levels, float))]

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
        """A robust, positive scale: IQR / 1.349, the sd of a normal with these quartiles."""
        lower, upper = self.quantile([0.25, 0.75])
        fallback = self.spec.resolution or abs(lower) or 1.0
        return float(upper - lower) / NORMAL_IQR or self.sd or float(fallback)

    @property
    def precision(self) -> float:
        """About the standard error of a mean or a median."""
        return self.without_masses.spread / self.n_eff**0.5

    @cached_property
    def trimmed_range(self) -> Interval:
        """The range without outliers: those over three central 98% ranges beyond that range."""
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

    def on_mass(self, mass: float) -> Mask:
        on = self.spec.on_mass(self.values, mass)
        return on & (self.low == self.high) if self.censored else on

    @property
    def without_masses(self) -> Self:
        """The rows that are not on a point mass."""
        return self._split_at_masses[0] if self.spec.point_masses else self

    @property
    def mass_weights(self) -> Array:
        """The weight on each point mass."""
        return self._split_at_masses[1] if self.spec.point_masses else np.empty(0)

    @cached_property
    def _split_at_masses(self) -> tuple[Self, Array]:
        from densitylib.core.data.empirical import mass_shares  # that module imports this one

        rows = self.ordered
        on = np.array([rows.on_mass(mass) for mass in self.spec.point_masses])
        if not rows.censored:
            return rows.take(on.sum(axis=0) == 0), np.array([rows.weights[own].sum() for own in on])
        shares = np.maximum(on, mass_shares(rows))
        left = 1 - shares.sum(axis=0)
        return replace(rows, weights=rows.weights * left).take(left > 1e-9), shares @ rows.weights

    def compress(self, size: int, mergeable: Mergeable | None = None) -> Self:
        """About `size` sorted, weighted rows that fit and score like all of them.

        There are more wherever uncensored neighbours are too far apart to be `mergeable`.
        """
        rows = self.ordered
        if len(rows) <= size or self.dimensions > 1:
            return rows
        if mergeable and not (rows.censored or mergeable(*rows._runs(size).spans).all()):
            return rows._compress_plain(size, mergeable)
        compress = rows._compress_censored if rows.censored else rows._compress_plain
        return rows.cached(("compressed", size), lambda: compress(size))

    def _runs(self, size: int) -> Runs:
        def cut() -> Runs:
            starts = compression.runs_by_rank(self.low, self.weights, size // 2)
            for mass in self.spec.point_masses:  # a mass is a run of its own
                cell = mass + np.array([-0.5, 0.5]) * self.spec.mass_width
                starts = np.union1d(starts, self.low.searchsorted(cell).clip(max=len(self) - 1))
            return Runs(self.low, self.weights, starts)

        return self.cached(("runs", size), cut)

    def _compress_plain(self, size: int, mergeable: Mergeable | None = None) -> Self:
        nodes, weights = self._runs(size).merged(mergeable)
        nodes = np.round(nodes) if self.spec.counts else nodes
        return self._merged(nodes, nodes, weights)

    def _compress_censored(self, size: int) -> Self:
        plain = self.take(self.low == self.high).compress(size)
        rest = self.take(self.low < self.high)
        merged = compression.merge_censored(rest.low, rest.high, rest.weights, size)
        low, high, weights = map(np.append, (plain.low, plain.high, plain.weights), merged)
        return self._merged(low, high, weights, in_order=False).ordered


def _censored_cells(low: Array, high: Array, grid: Grid, exclusive: bool) -> Array:
    """(2, rows). Where a limit is also a recorded value, their cells must not overlap."""
    if not exclusive:  # "5 or more" then holds a count of 5
        return np.array([np.nextafter(low, -np.inf), high])
    upper = np.where(np.isinf(low), grid.edge_below(high), grid.edge_above(high))
    ends = np.where(grid.holds(np.array([low, high])), [grid.edge_above(low), upper], [low, high])
    return np.where(ends[0] < ends[1], ends, [low, high])


def concatenate(parts: Sequence[Observations]) -> Observations:
    """Rows of the same columns, end to end."""
    first = parts[0]

    def join(name: str) -> Any:
        return np.concatenate([getattr(part, name) for part in parts])

    low, merged = join("low"), any(part.selections is None for part in parts)
    unit = all(compression.is_unit(part.weights) for part in parts)
    inputs = [part.inputs for part in parts if part.inputs is not None]
    return replace(
        first,
        low=low,
        high=join("high") if any(part.censored for part in parts) else low,
        weights=compression.unit_weights(len(low)) if unit else join("weights"),
        jittered=None if first.jittered is None else join("values"),
        inputs=pd.concat(inputs) if len(inputs) == len(parts) else None,
        selections=None if merged else (join("positions"),),
        in_order=False,
    )
