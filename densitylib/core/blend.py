"""A weighted average of densities."""

from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np

from densitylib.core.arrays import Array, Mask, log_sum_exp
from densitylib.core.density import Density, Part


@dataclass(frozen=True, eq=False)
class Blend(Density, kind="blend"):
    members: tuple[Part, ...]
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

    def grain(self, x: Array) -> Array | float:
        return reduce(np.minimum, (member.grain(x) for member in self.members))

    def smooth_between(self, low: Array, high: Array) -> Mask:
        return np.all([member.smooth_between(low, high) for member in self.members], axis=0)

    def logpdf(self, x: Any) -> Array:
        logs = np.array([member.logpdf(x) for member in self.members])
        return log_sum_exp((logs.T + np.log(self.weights)).T)

    _logpdf = logpdf  # members check the shape of x, so a blend serves several columns too

    def _cdf(self, x: Array) -> Array:
        return self.weights @ [member._cdf(x) for member in self.members]

    def _sf(self, x: Array) -> Array:
        return self.weights @ [member._sf(x) for member in self.members]

    def _sample(self, size: int, rng: np.random.Generator) -> Array:
        shares = zip(self.members, rng.multinomial(size, self.weights), strict=True)
        return rng.permutation(np.concatenate([m._sample(count, rng) for m, count in shares]))
