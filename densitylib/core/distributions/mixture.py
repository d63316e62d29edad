"""A weighted average of densities."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np

from densitylib.core.arrays import Array, Mask
from densitylib.core.distributions.density import AnyDensity, Density
from densitylib.core.distributions.joint import JointDensity
from densitylib.core.distributions.joint_mixture import JointMixture
from densitylib.core.distributions.univariate import NestedDensity, UnivariateDensity
from densitylib.core.distributions.weighted import WeightedAverage


@dataclass(frozen=True, eq=False)
class MixtureDensity(WeightedAverage, UnivariateDensity, kind="blend"):
    members: tuple[NestedDensity, ...]

    def length_scale(self, x: Array) -> Array | float:
        return reduce(np.minimum, (member.length_scale(x) for member in self.members))

    def smooth_between(self, low: Array, high: Array) -> Mask:
        return np.all([member.smooth_between(low, high) for member in self.members], axis=0)

    def _cdf(self, x: Array) -> Array:
        return self.weights @ [member._cdf(x) for member in self.members]

    def _sf(self, x: Array) -> Array:
        return self.weights @ [member._sf(x) for member in self.members]

    def _after_loading(self) -> Density:
        return mixture_of(self.members, self.weights, self.names)


def mixture_of(members: Sequence[AnyDensity], weights: Array, names: tuple[str, ...]) -> AnyDensity:
    """Of the same kind as its members."""
    kind = JointMixture if isinstance(members[0], JointDensity) else MixtureDensity
    return kind(tuple(members), weights, names)
