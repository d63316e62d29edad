"""A weighted average of densities of several columns."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from densitylib.core.arrays import Array
from densitylib.core.distributions.joint import JointDensity, NestedJoint, posterior_weights
from densitylib.core.distributions.univariate import UnivariateDensity
from densitylib.core.distributions.weighted import WeightedAverage


@dataclass(frozen=True, eq=False)
class JointMixture(WeightedAverage, JointDensity):
    kind = "blend"  # shared with `MixtureDensity`, which loads both
    members: tuple[NestedJoint, ...]

    @property
    def dimensions(self) -> int:
        return self.members[0].dimensions

    def _marginal(self, columns: Sequence[int]) -> JointDensity:
        return replace(self, members=tuple(member._marginal(columns) for member in self.members))

    def _condition(self, x: Array) -> tuple[UnivariateDensity, float]:
        # That module imports this one, to load the stored kind that both classes share.
        from densitylib.core.distributions.mixture import MixtureDensity

        fits, evidences = zip(*(member._condition(x) for member in self.members), strict=True)
        kept, weights, evidence = posterior_weights(np.log(self.weights) + evidences)
        names = tuple(self.names[at] for at in kept)
        return MixtureDensity(tuple(fits[at] for at in kept), weights, names), evidence
