"""A weighted average of densities of several columns."""

from dataclasses import dataclass

from densitylib.core.distributions.joint import JointDensity, NestedJoint
from densitylib.core.distributions.weighted import WeightedAverage


@dataclass(frozen=True, eq=False)
class JointMixture(WeightedAverage, JointDensity):
    kind = "blend"  # shared with `MixtureDensity`, which loads both
    members: tuple[NestedJoint, ...]

    @property
    def dimensions(self) -> int:
        return self.members[0].dimensions
