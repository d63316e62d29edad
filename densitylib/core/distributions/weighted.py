"""What mixtures of one column and of several have in common."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from densitylib.core.arrays import Array, log_sum_exp
from densitylib.core.distributions.density import Density


@dataclass(frozen=True, eq=False)
class WeightedAverage(Density):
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
        counts = zip(self.members, rng.multinomial(size, self.weights), strict=True)
        return rng.permutation(np.concatenate([m._sample(count, rng) for m, count in counts]))
