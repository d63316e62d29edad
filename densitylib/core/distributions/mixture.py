"""A weighted average of densities."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np

from densitylib.core.arrays import Array, Mask, log_sum_exp
from densitylib.core.distributions.density import AnyDensity, Density
from densitylib.core.distributions.joint import JointDensity, NestedJoint
from densitylib.core.distributions.univariate import NestedDensity, UnivariateDensity


@dataclass(frozen=True, eq=False)
class _Weighted(Density):
    members: tuple[Any, ...]
    weights: Array
    names: tuple[str, ...]  # members may share one, such as a mixture of two sizes

    @property
    def params(self) -> dict[str, Any]:
        """The total weight of each name, largest first."""
        totals = dict.fromkeys(self.names, 0.0)
        for name, weight in zip(self.names, self.weights, strict=True):
            totals[name] += float(weight)
        return dict(sorted(totals.items(), key=lambda item: -item[1]))

    @property
    def parameter_count(self) -> float:
        return sum(member.parameter_count for member in self.members) + len(self.members) - 1

    @property
    def holds_data(self) -> bool:
        return any(member.holds_data for member in self.members)

    def _logpdf(self, x: Array) -> Array:
        logs = np.array([member.logpdf(x) for member in self.members])
        return log_sum_exp((logs.T + np.log(self.weights)).T)

    def _sample(self, size: int, rng: np.random.Generator) -> Array:
        shares = zip(self.members, rng.multinomial(size, self.weights), strict=True)
        return rng.permutation(np.concatenate([m._sample(count, rng) for m, count in shares]))


@dataclass(frozen=True, eq=False)
class MixtureDensity(_Weighted, UnivariateDensity, kind="blend"):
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


@dataclass(frozen=True, eq=False)
class JointMixture(_Weighted, JointDensity):
    kind = MixtureDensity.kind
    members: tuple[NestedJoint, ...]

    @property
    def dimensions(self) -> int:
        return self.members[0].dimensions


def mixture_of(members: Sequence[AnyDensity], weights: Array, names: tuple[str, ...]) -> AnyDensity:
    """Of the same kind as its members."""
    kind = JointMixture if isinstance(members[0], JointDensity) else MixtureDensity
    return kind(tuple(members), weights, names)
