"""M-steps for one column. Each maps components' sums of 1, z and z^2 to the next components."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import digamma, gammaln

from densitylib.core.arrays import Array
from densitylib.estimators.kde.kernels import LOG_ROOT_TWO_PI


class Update(NamedTuple):
    """Arrays are (..., components), in standard units."""

    weights: Array
    means: Array
    variances: Array
    dfs: Array | None
    coefficients: Array  # (..., components, 3), for the E-step
    bonus: Array  # (...): the prior's part of the objective


def _moments(sums: Array) -> tuple[Array, Array, Array]:
    counts = sums[..., 0] + 1e-12
    means = sums[..., 1] / counts
    # The last term is what rounding error can do to the first two.
    return counts, means, np.maximum(sums[..., 2] - counts * means**2, 1e-11 * np.abs(sums[..., 2]))


def _coefficients(log_heights: Array, means: Array, precisions: Array) -> Array:
    coefficients = np.empty((*means.shape, 3))
    coefficients[..., 1] = pull = precisions * means
    coefficients[..., 0] = log_heights - LOG_ROOT_TWO_PI - pull * means / 2
    coefficients[..., 2] = precisions / -2
    return coefficients


@dataclass(frozen=True)
class Map:
    """The posterior mode, if each component also had `rows` rows of a small variance.

    With no such rows it is maximum likelihood.
    """

    rows: float

    def __call__(self, sums: Array, least_variance: Array) -> Update:
        counts, means, scatter = _moments(sums)
        guess = (0.3 / sums.shape[-2]) ** 2
        variances = np.maximum((scatter + self.rows * guess) / (counts + self.rows), least_variance)
        weights = counts / counts.sum(axis=-1, keepdims=True)
        logs = np.log(variances)
        coefficients = _coefficients(np.log(weights) - logs / 2, means, 1 / variances)
        bonus = -self.rows / 2 * (logs + guess / variances).sum(axis=-1)
        return Update(weights, means, variances, None, coefficients, bonus)


@dataclass(frozen=True)
class Variational:
    """Mean-field posteriors, with Richardson and Green's prior, which learns the typical width.

    weights ~ Dirichlet(1), mean ~ N(0, MEAN_VARIANCE), precision ~ Gamma(SHAPE, rate), and one
    rate ~ Gamma(RATE_SHAPE, RATE_RATE). The objective is the evidence lower bound.
    """

    MEAN_VARIANCE = 4.0
    SHAPE = 1.0
    RATE_SHAPE = 0.5
    RATE_RATE = 0.5

    def __call__(self, sums: Array, least_variance: Array) -> Update:
        counts, centres, scatter = _moments(sums)
        size = sums.shape[-2]
        scatter = np.maximum(scatter, counts * least_variance)
        shape, shared_shape = self.SHAPE + counts / 2, self.RATE_SHAPE + size * self.SHAPE
        precisions = shape / (scatter / 2 + 1e-3)
        for _ in range(2):
            shared_rate = self.RATE_RATE + precisions.sum(axis=-1, keepdims=True)
            doubt = 1 / (1 / self.MEAN_VARIANCE + counts * precisions)  # the mean's variance
            means = doubt * counts * precisions * centres
            misfit = (scatter + counts * ((centres - means) ** 2 + doubt)) / 2
            rate = shared_shape / shared_rate + misfit
            precisions = shape / rate
        total = counts.sum(axis=-1, keepdims=True) + size
        log_weights, log_precisions = (
            digamma(counts + 1) - digamma(total),
            digamma(shape) - np.log(rate),
        )
        log_heights = log_weights + (log_precisions - precisions * doubt) / 2
        each = (
            gammaln(counts + 1)
            - counts * log_weights
            + (np.log(doubt / self.MEAN_VARIANCE) + 1 - (means**2 + doubt) / self.MEAN_VARIANCE) / 2
            + gammaln(shape)
            - shape * (np.log(rate) - 1)
            - counts / 2 * log_precisions
        )
        # The shared rate is integrated out, and the components' size! orders are one model.
        shared = self.RATE_SHAPE * np.log(self.RATE_RATE) - gammaln(self.RATE_SHAPE)
        shared += (
            gammaln(shared_shape) - size * gammaln(self.SHAPE) + gammaln(size) + gammaln(size + 1)
        )
        bonus = each.sum(axis=-1) + shared - gammaln(total[..., 0])
        bonus -= shared_shape * np.log(self.RATE_RATE + precisions.sum(axis=-1))
        coefficients = _coefficients(log_heights, means, precisions)
        return Update(
            (counts + 1) / total, means, 1 / precisions + doubt, 2 * shape, coefficients, bonus
        )
