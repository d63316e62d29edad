"""A mixture of one column: p(x) = sum of weight_k N(x | mean_k, sd_k^2), or of Student t."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import special

from densitylib.core.arrays import EVERYWHERE, Array, Interval, log_sum_exp
from densitylib.core.distributions.univariate import UnivariateDensity, pooled_variance
from densitylib.estimators.kde.kernels import LOG_ROOT_TWO_PI

BLOCK = 16_384  # points at a time, which bounds the memory


@dataclass(frozen=True, eq=False)
class GaussianMixtureDensity(UnivariateDensity, kind="mixture"):
    weights: Array
    means: Array
    sds: Array
    dfs: Array | None = None  # with degrees of freedom, `sds` are the scales of t components

    @property
    def params(self) -> dict[str, Any]:
        named = {"weights": self.weights, "means": self.means, "sds": self.sds}
        return {"components": len(self.weights)} | {k: v.tolist() for k, v in named.items()}

    @property
    def parameter_count(self) -> float:
        return 3 * len(self.weights) - 1

    def support(self) -> Interval:
        return EVERYWHERE

    def tail_indices(self) -> Interval:
        index = np.inf if self.dfs is None else float(self.dfs.min())
        return index, index

    def _mean(self) -> float:
        return float(self.weights @ self.means)

    def _var(self) -> float:
        inflation = 1 if self.dfs is None else 1 / (1 - 2 / self.dfs)
        return pooled_variance(self.weights, self.means, self.sds**2 * inflation)

    def length_scale(self, x: Array) -> Array:
        """A narrow component matters only within a few of its own widths."""
        return np.maximum(self.sds[:, None], np.abs(x - self.means[:, None]) / 8).min(axis=0)

    def log_joint(self, x: Array) -> Array:
        """(components, points): log of weight times density."""
        squares = np.square(self._standard(x))
        heights = np.log(self.weights / self.sds)
        if self.dfs is None:
            return (heights - LOG_ROOT_TWO_PI)[:, None] - squares / 2
        heights += -special.betaln(0.5, self.dfs / 2) - np.log(self.dfs) / 2
        return heights[:, None] - (self.dfs[:, None] + 1) / 2 * np.log1p(
            squares / self.dfs[:, None]
        )

    def _standard(self, x: Array) -> Array:
        return (x - self.means[:, None]) / self.sds[:, None]

    def _logpdf(self, x: Array) -> Array:
        blocks = (x[start : start + BLOCK] for start in range(0, len(x), BLOCK))
        return np.concatenate([log_sum_exp(self.log_joint(block)) for block in blocks])

    def _below(self, z: Array) -> Array:
        levels = special.ndtr(z) if self.dfs is None else special.stdtr(self.dfs[:, None], z)
        return self.weights @ levels

    def _cdf(self, x: Array) -> Array:
        return self._below(self._standard(x))

    def _sf(self, x: Array) -> Array:
        return self._below(-self._standard(x))

    def _sample(self, size: int, rng: np.random.Generator) -> Array:
        chosen = rng.choice(len(self.weights), size, p=self.weights)
        noise = rng.normal(size=size) if self.dfs is None else rng.standard_t(self.dfs[chosen])
        return self.means[chosen] + self.sds[chosen] * noise
