"""A weighted average of densities."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np
from numpy.typing import ArrayLike

from densitylib.core.arrays import Array, Interval, Mask
from densitylib.core.distributions.density import AnyDensity, Density
from densitylib.core.distributions.integration import Function
from densitylib.core.distributions.joint import JointDensity
from densitylib.core.distributions.joint_mixture import JointMixture
from densitylib.core.distributions.univariate import (
    NestedDensity,
    UnivariateDensity,
    pooled_variance,
)
from densitylib.core.distributions.weighted import WeightedAverage


@dataclass(frozen=True, eq=False)
class MixtureDensity(WeightedAverage, UnivariateDensity, kind="blend"):
    members: tuple[NestedDensity, ...]

    @property
    def discrete(self) -> bool:
        return all(member.discrete for member in self.members)

    def support(self) -> Interval:
        lows, highs = self._of_members(lambda member: member.support()).T
        return float(lows.min()), float(highs.max())

    def tail_indices(self) -> Interval:
        lower, upper = self._of_members(lambda member: member.tail_indices()).min(axis=0)
        return float(lower), float(upper)

    def length_scale(self, x: Array) -> Array | float:
        return reduce(np.minimum, (member.length_scale(x) for member in self.members))

    def smooth_between(self, low: Array, high: Array) -> Mask:
        return np.all([member.smooth_between(low, high) for member in self.members], axis=0)

    def _cdf(self, x: Array) -> Array:
        return self.weights @ [member._cdf(x) for member in self.members]

    def _sf(self, x: Array) -> Array:
        return self.weights @ [member._sf(x) for member in self.members]

    def _breakpoints(self) -> Array:
        return np.concatenate([member._breakpoints() for member in self.members])

    def _integrate(self, f: Function, low: float, high: float) -> float:
        parts = self._of_members(lambda member: member._integrate(f, low, high))
        return float(self.weights[self.weights > 0] @ parts)

    def _mean(self) -> float:
        return float(self.weights[self.weights > 0] @ self._of_members(lambda m: m._mean()))

    def _var(self) -> float:
        means, variances = self._of_members(lambda member: (member._mean(), member._var())).T
        return pooled_variance(self.weights[self.weights > 0], means, variances)

    def _of_members(self, value: Callable[[UnivariateDensity], ArrayLike]) -> Array:
        """A value of each member that has any weight."""
        return np.array([value(self.members[at]) for at in np.flatnonzero(self.weights)])

    def _after_loading(self) -> Density:
        return mixture_of(self.members, self.weights, self.names)


def mixture_of(members: Sequence[AnyDensity], weights: Array, names: tuple[str, ...]) -> AnyDensity:
    """Of the same kind as its members."""
    kind = JointMixture if isinstance(members[0], JointDensity) else MixtureDensity
    return kind(tuple(members), weights, names)
