"""Densities made from another: cut to a window, given point masses, or rounded to counts."""

from dataclasses import dataclass, replace
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from densitylib.core.arrays import Array, Interval, Mask
from densitylib.core.caching import cached_property
from densitylib.core.data.grid import Grid
from densitylib.core.distributions.density import AnyDensity
from densitylib.core.distributions.integration import Function
from densitylib.core.distributions.joint import JointWrapper
from densitylib.core.distributions.univariate import (
    FEW_DIGITS,
    UPPER_TAIL,
    NestedDensity,
    UnivariateDensity,
    pooled_variance,
)

SMALLEST_PROBABILITY = 1e-300  # of a window, so that dividing by it is safe
LARGEST_COUNT = 1e12  # beyond it, the CDF at neighbouring counts differs by rounding error
LOWEST_ACCEPTANCE = 0.2  # below it, inverting the CDF is quicker than rejection sampling
REJECTION_ROUNDS = 8  # each leaves about the square root of the draws that were missing


@dataclass(frozen=True, eq=False)
class Wrapper(UnivariateDensity):
    inner: NestedDensity

    @property
    def params(self) -> dict[str, Any]:
        return self.inner.params

    @property
    def parameter_count(self) -> float:
        return self.inner.parameter_count

    @property
    def discrete(self) -> bool:
        return self.inner.discrete

    @property
    def holds_data(self) -> bool:
        return self.inner.holds_data

    @property
    def has_heaps(self) -> bool:
        return self.inner.has_heaps

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join([repr(self.inner), *self._repr_details()])})"

    def _repr_details(self) -> list[str]:
        return []

    def smooth_between(self, low: Array, high: Array) -> Mask:
        return self.inner.smooth_between(low, high)


def innermost(density: AnyDensity) -> AnyDensity:
    return innermost(density.inner) if isinstance(density, Wrapper | JointWrapper) else density


@dataclass(frozen=True, eq=False)
class Truncated(Wrapper, kind="restricted"):
    """`inner`, given that the value lies in one of the window's intervals."""

    window: tuple[Interval, ...]

    def _repr_details(self) -> list[str]:
        return [" or ".join(f"{low:g} to {high:g}" for low, high in self.window)]

    @cached_property
    def _ends(self) -> Array:
        return np.array(self.window).T

    @cached_property
    def _below(self) -> Array:
        return self.inner.cdf(self._ends)

    @cached_property
    def _above(self) -> Array:
        return self.inner.sf(self._ends)

    @cached_property
    def _masses(self) -> Array:
        return self.inner.probability(*self._ends)

    @cached_property
    def window_probability(self) -> float:
        """How much of `inner` lies in the window."""
        return max(float(self._masses.sum()), SMALLEST_PROBABILITY)

    def length_scale(self, x: Array) -> Array | float:
        return np.minimum(
            self.inner.length_scale(x), np.abs(x[:, None] - self._ends.ravel()).min(axis=1)
        )

    def support(self) -> Interval:
        starts, ends = self._ends[:, self._masses > 0] if self._masses.any() else self._ends
        low, high = starts[0], ends[-1]
        if self.discrete:
            low, high = np.floor(low) + 1, np.floor(high)
        inner_low, inner_high = self.inner.support()
        return float(max(low, inner_low)), float(min(high, inner_high))

    def tail_indices(self) -> Interval:
        lower, upper = np.where(np.isinf(self.support()), self.inner.tail_indices(), np.inf)
        return float(lower), float(upper)

    def _breakpoints(self) -> Array:
        return np.append(self.inner._breakpoints(), self._ends)

    def _integrate(self, f: Function, low: float, high: float) -> float:
        pieces = self._ends.clip(low, high).T
        return (
            sum(self.inner._integrate(f, start, end) for start, end in pieces)
            / self.window_probability
        )

    def _inside(self, x: Array) -> Mask:
        return ((x[:, None] >= self._ends[0]) & (x[:, None] <= self._ends[1])).any(axis=1)

    def _logpdf(self, x: Array) -> Array:
        return np.where(
            self._inside(x), self.inner._logpdf(x) - np.log(self.window_probability), -np.inf
        )

    def _cdf(self, x: Array) -> Array:
        if self._below[0, 0] > UPPER_TAIL:  # the window lies far out in the upper tail
            return self._accumulate(self._above[0] - self.inner._sf(x)[:, None], x, start=0)
        return self._accumulate(self.inner._cdf(x)[:, None] - self._below[0], x, start=0)

    def _sf(self, x: Array) -> Array:
        if self._above[1, -1] > UPPER_TAIL:
            return self._accumulate(self._below[1] - self.inner._cdf(x)[:, None], x, start=1)
        return self._accumulate(self.inner._sf(x)[:, None] - self._above[1], x, start=1)

    def _ppf(self, p: Array) -> Array:
        below, mass = self._below[0, 0], self.window_probability
        if (
            len(self.window) > 1
            or self.discrete
            or np.minimum(p, 1 - p).min(initial=1) * mass < FEW_DIGITS * below
        ):
            return super()._ppf(p)
        return self.inner._ppf(np.minimum(below + p * mass, 1 - 1e-16)).clip(*self.window[0])

    def _accumulate(self, from_start: Array, x: Array, start: int) -> Array:
        """Add up each interval's probability between its `start` end and x."""
        sign = 1 - 2 * start
        begun = sign * x[:, None] > sign * self._ends[start]
        passed = sign * x[:, None] >= sign * self._ends[1 - start]
        partial = np.clip(from_start, 0, self._masses) * begun
        return np.where(passed, self._masses, partial).sum(axis=1) / self.window_probability

    def _sample(self, size: int, rng: np.random.Generator) -> Array:
        kept = np.empty(0)
        for _ in range(REJECTION_ROUNDS if self.window_probability >= LOWEST_ACCEPTANCE else 0):
            draws = self.inner._sample(int((size - len(kept)) / self.window_probability) + 16, rng)
            kept = np.append(kept, draws[self._inside(draws)])
            if len(kept) >= size:
                return kept[:size]
        return np.append(kept, super()._sample(size - len(kept), rng))


@dataclass(frozen=True, eq=False)
class Inflated(Wrapper, kind="with_masses"):
    """Point masses at `values`, with `inner` for the rest. `pdf` spreads each over its cell."""

    values: Array
    probabilities: Annotated[Array, Field(alias="shares")]
    width: float

    @property
    def params(self) -> dict[str, Any]:
        pairs = zip(self.values, self.probabilities, strict=True)
        return self.inner.params | {f"share at {value:g}": float(share) for value, share in pairs}

    @property
    def parameter_count(self) -> float:
        return self.inner.parameter_count + len(self.values)

    def _repr_details(self) -> list[str]:
        return [f"P({x:g})={p:.4g}" for x, p in zip(self.values, self.probabilities, strict=True)]

    @property
    def _lattice(self) -> Grid | None:
        grid = self.inner._lattice
        return grid if grid and grid.holds(self.values).all() else None

    def curve(self) -> UnivariateDensity:
        return self if (inner := self.inner.curve()) is self.inner else replace(self, inner=inner)

    @property
    def inner_weight(self) -> float:
        return 1 - float(self.probabilities.sum())

    def length_scale(self, x: Array) -> Array | float:
        return np.minimum(self.inner.length_scale(x), np.abs(x[:, None] - self.values).min(axis=1))

    def support(self) -> Interval:
        ends = np.append(self.values, self.inner.support())
        return float(ends.min()), float(ends.max())

    def tail_indices(self) -> Interval:
        return self.inner.tail_indices()

    def _breakpoints(self) -> Array:
        return np.append(self.inner._breakpoints(), self.values)

    def _integrate(self, f: Function, low: float, high: float) -> float:
        total = self.inner_weight * self.inner._integrate(f, low, high)
        if (held := (low < self.values) & (self.values <= high)).any():
            total += (self.probabilities[held] * f(self.values[held])).sum()
        return total

    def _mean(self) -> float:
        return float(self.probabilities @ self.values) + self.inner_weight * self.inner._mean()

    def _var(self) -> float:
        return pooled_variance(
            np.append(self.probabilities, self.inner_weight),
            np.append(self.values, self.inner._mean()),
            np.append(np.zeros(len(self.values)), self.inner._var()),
        )

    def _logpdf(self, x: Array) -> Array:
        spread = (
            (np.abs(x[:, None] - self.values) < self.width / 2) @ self.probabilities / self.width
        )
        return np.logaddexp(np.log(spread), np.log(self.inner_weight) + self.inner._logpdf(x))

    def _cdf(self, x: Array) -> Array:
        return (
            x[:, None] >= self.values
        ) @ self.probabilities + self.inner_weight * self.inner._cdf(x)

    def _sf(self, x: Array) -> Array:
        return (x[:, None] < self.values) @ self.probabilities + self.inner_weight * self.inner._sf(
            x
        )

    def _ppf(self, p: Array) -> Array:
        through = self._cdf(self.values)
        taken = np.clip(p[:, None] - (through - self.probabilities), 0, self.probabilities)
        covered = (taken > 0) & (p[:, None] <= through)
        x, rest = self.values[covered.argmax(axis=1)], ~covered.any(axis=1)
        if rest.any():
            levels = (p - taken.sum(axis=1))[rest] / self.inner_weight
            x[rest] = self.inner._ppf(levels.clip(1e-300, 1 - 1e-16))
        return x

    def _sample(self, size: int, rng: np.random.Generator) -> Array:
        which = np.searchsorted(np.cumsum(self.probabilities), rng.random(size), "right")
        draws = np.append(self.values, np.nan)[which]
        rest = np.isnan(draws)
        draws[rest] = self.inner._sample(int(rest.sum()), rng)
        return draws


@dataclass(frozen=True, eq=False)
class Rounded(Wrapper, kind="rounded"):
    """`inner`, rounded to whole numbers."""

    @property
    def discrete(self) -> bool:
        return True

    def support(self) -> Interval:
        low, high = self.inner.support()
        return float(np.floor(low + 0.5)), float(np.ceil(high - 0.5)) + 0.0

    def tail_indices(self) -> Interval:
        return self.inner.tail_indices()

    def _breakpoints(self) -> Array:
        return np.round(self.inner._breakpoints())

    def _logpdf(self, x: Array) -> Array:
        whole, which = np.unique(np.ceil(x - 0.5), return_inverse=True)
        logs = np.log(self.inner.probability(whole - 0.5, whole + 0.5))
        if (huge := np.abs(whole) > LARGEST_COUNT).any():
            logs[huge] = self.inner._logpdf(whole[huge])
        return logs[which]

    def _cdf(self, x: Array) -> Array:
        return self.inner._cdf(np.floor(x) + 0.5)

    def _sf(self, x: Array) -> Array:
        return self.inner._sf(np.floor(x) + 0.5)

    def _sample(self, size: int, rng: np.random.Generator) -> Array:
        return np.round(self.inner._sample(size, rng)) + 0.0  # no negative zero
