"""p(x) = sum of weight_i N(x | centre_i, H): many centres that share one covariance H."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from densitylib.core.arrays import Array, Indices
from densitylib.core.caching import cached_property
from densitylib.core.distributions.joint import JointDensity
from densitylib.core.distributions.univariate import UnivariateDensity
from densitylib.estimators.joint.elliptical import condition_components, whitening
from densitylib.estimators.joint.standardize import (
    RIDGE,
    Standardized,
    regularize_covariance,
    shrink_covariance,
)
from densitylib.estimators.kde.density import KdeDensity

BLOCK = 100_000  # pairs of a row and a centre that stay in the processor's cache
SCORED_ROWS = 600  # whose leave-one-out likelihood chooses H, for speed
EM_STEPS = 6
FIRST_SHRINKAGE = 0.1  # of the correlations in Scott's rule, from which EM starts
SMALLEST_VARIANCE = 1e-4  # of Scott's; repeated values would otherwise drive a bandwidth to zero


@dataclass(frozen=True, eq=False)
class KernelMixture(JointDensity, kind="joint_kernels"):
    weights: Array
    centres: Array  # (centres, columns)
    covariance: Array

    @property
    def dimensions(self) -> int:
        return self.centres.shape[1]

    @property
    def params(self) -> dict[str, Any]:
        """The bandwidth is the kernel's sd: one number, or one for each column."""
        sds = np.sqrt(np.diag(self.covariance))
        return {
            "bandwidth": sds.tolist() if np.ptp(sds) else float(sds[0]),
            "bandwidth matrix": self.covariance.tolist(),
            "centres": len(self.centres),
        }

    @cached_property
    def parameter_count(self) -> float:
        """The trace of the smoother: how much of the density at each centre is its own."""
        some = slice(None, None, len(self.centres) // 200 + 1)
        own = np.log(self.weights[some]) + self._white[3] - self._logpdf(self.centres[some])
        return float(np.exp(own).mean() * len(self.centres))

    @property
    def holds_data(self) -> bool:
        return True

    @cached_property
    def _white(self) -> tuple[Array, Array, Array, float]:
        """The origin, the whitener, each centre's linear terms, and the kernel's log height."""
        origin = np.median(self.centres, axis=0)
        whitener, log_determinant = whitening(self.covariance)
        white = whitener @ (self.centres - origin).T
        terms = np.vstack([white, np.log(self.weights) - np.vecdot(white.T, white.T) / 2])
        height = float(log_determinant) - self.dimensions / 2 * np.log(2 * np.pi)
        return origin, whitener.T, terms, height

    def log_joints(self, x: Array) -> Iterator[tuple[slice, Array, Array]]:
        """Blocks of rows. A row's log of weight times kernel is (rows, centres) plus (rows,)."""
        origin, whitener, terms, height = self._white
        white = (x - origin) @ whitener
        offsets = height - np.vecdot(white, white) / 2
        white = np.column_stack([white, np.ones(len(x))])
        length = max(BLOCK // len(self.centres), 8)
        for rows in (slice(start, start + length) for start in range(0, len(x), length)):
            yield rows, white[rows] @ terms, offsets[rows]

    def _logpdf(self, x: Array) -> Array:
        result = np.empty(len(x))
        for rows, logs, offsets in self.log_joints(x):
            top, odds = _exp_in_place(logs)
            result[rows] = offsets + top + np.log(odds.sum(axis=1))
        return result

    def _sample(self, size: int, rng: np.random.Generator) -> Array:
        noise = rng.normal(size=(size, self.dimensions)) @ np.linalg.cholesky(self.covariance).T
        return self.centres[rng.choice(len(self.centres), size, p=self.weights)] + noise

    def _marginal(self, columns: Sequence[int]) -> JointDensity:
        covariance = self.covariance[np.ix_(columns, columns)]
        return KernelMixture(self.weights, self.centres[:, columns], covariance)

    def _condition(self, x: Array) -> tuple[UnivariateDensity, float]:
        weights, centres, sds, evidence = condition_components(
            self.weights, self.centres, self.covariance[None], None, x
        )
        order = np.argsort(centres)
        return KdeDensity(centres[order], weights[order], sds, float(sds[0])), evidence


def _exp_in_place(logs: Array) -> tuple[Array, Array]:
    """Each row's maximum, and exp(logs - maximum) in place: `log_sum_exp` is slower here."""
    top = logs.max(axis=1)
    logs -= top[:, None]
    return top, np.exp(np.maximum(logs, -700, out=logs), out=logs)  # exp is slow in underflow


def fit_kernels(
    rows: Standardized, centres: Array, owners: Indices, diagonal: bool
) -> KernelMixture:
    """Kernels in standard units, whose H maximises the leave-one-out likelihood, by EM.

    Centre i comes from row `owners[i]`, takes its weight, and is left out when it is scored.
    """
    weights = rows.weights[owners] / rows.weights[owners].sum()
    scored = np.arange(0, len(rows.z), -(-len(rows.z) // SCORED_ROWS))
    z, row_weights = rows.z[scored], rows.weights[scored] / rows.weights[scored].sum()
    scott = len(rows.z) ** (-2 / (rows.columns + 4))
    bandwidth = scott * shrink_covariance(rows.covariance, 1.0 if diagonal else FIRST_SHRINKAGE)
    for _ in range(EM_STEPS):
        neighbour_means, centre_weights = np.empty_like(z), np.zeros(len(centres))
        for block, logs, _ in KernelMixture(weights, centres, bandwidth).log_joints(z):
            logs[scored[block, None] == owners] = -np.inf
            odds = _exp_in_place(logs)[1]
            factors = row_weights[block] / odds.sum(axis=1)
            neighbour_means[block] = odds @ centres * factors[:, None]
            centre_weights += factors @ odds
        cross = z.T @ neighbour_means
        scatter = (z.T * row_weights) @ z - cross - cross.T + (centres.T * centre_weights) @ centres
        scatter = np.diag(np.diag(scatter)) if diagonal else scatter
        bandwidth = regularize_covariance(scatter, len(z))
        bandwidth += (RIDGE + SMALLEST_VARIANCE * scott) * np.eye(rows.columns)
    return KernelMixture(weights, centres, bandwidth)
