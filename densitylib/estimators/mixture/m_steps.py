"""M-steps for one column. Each maps sufficient statistics (sums of 1, z, z^2) to parameters."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import digamma, gammaln

from densitylib.core.arrays import Array
from densitylib.estimators.kde.kernels import LOG_ROOT_TWO_PI

# The prior sd of each of K components is this / K, in standard units. The 1 / K follows Fraley
# and Raftery (2007); the factor is a heuristic that leaves room for narrow components.
PRIOR_SD = 0.3
POOLING = 3  # chosen by simulation, for a low KL divergence from known densities


class Update(NamedTuple):
    """Arrays are (..., components), in standard units."""

    weights: Array
    means: Array
    variances: Array
    dfs: Array | None
    coefficients: Array  # (..., components, 3), for the E-step
    log_prior: Array  # (...): the objective less the E-step's log-likelihood


def _moments(stats: Array) -> tuple[Array, Array, Array]:
    counts = stats[..., 0] + 1e-12
    means = stats[..., 1] / counts
    # The floor is the size of the rounding error in the subtraction.
    return (
        counts,
        means,
        np.maximum(stats[..., 2] - counts * means**2, 1e-11 * np.abs(stats[..., 2])),
    )


def _coefficients(log_constants: Array, means: Array, precisions: Array) -> Array:
    coefficients = np.empty((*means.shape, 3))
    coefficients[..., 1] = linear = precisions * means
    coefficients[..., 0] = log_constants - LOG_ROOT_TWO_PI - linear * means / 2
    coefficients[..., 2] = precisions / -2
    return coefficients


@dataclass(frozen=True)
class MapMStep:
    """MAP, with `pseudo_count` rows of small variance in each component. With 0 it is ML.

    Each also gets `POOLING` times as many rows of a variance that all share, so that a few close
    rows do not make a spike. That variance is fitted too: it is the harmonic mean of theirs.
    """

    pseudo_count: float

    def __call__(self, stats: Array, min_variance: Array) -> Update:
        counts, means, scatter = _moments(stats)
        prior_variance, pooled = (PRIOR_SD / stats.shape[-2]) ** 2, POOLING * self.pseudo_count
        scatter, rows = scatter + self.pseudo_count * prior_variance, counts + self.pseudo_count
        variances = np.maximum(scatter / rows, min_variance)
        for _ in range(2):
            shared = stats.shape[-2] / (1 / variances).sum(axis=-1, keepdims=True)
            variances = np.maximum((scatter + pooled * shared) / (rows + pooled), min_variance)
        weights = counts / counts.sum(axis=-1, keepdims=True)
        logs = np.log(variances)
        coefficients = _coefficients(np.log(weights) - logs / 2, means, 1 / variances)
        penalties = self.pseudo_count * (logs + prior_variance / variances)
        penalties += pooled * (logs - np.log(shared) + shared / variances - 1)
        log_prior = -penalties.sum(axis=-1) / 2
        return Update(weights, means, variances, None, coefficients, log_prior)


@dataclass(frozen=True)
class VariationalMStep:
    """Mean-field variational Bayes, with the hierarchical prior of Richardson and Green (1997).

    weights ~ Dirichlet(1), mean ~ N(0, MEAN_VARIANCE), precision ~ Gamma(SHAPE, rate), and one
    rate ~ Gamma(RATE_SHAPE, RATE_RATE). The constants are weakly informative for data in standard
    units. The objective is the evidence lower bound.
    """

    MEAN_VARIANCE = 4.0
    SHAPE = 1.0
    RATE_SHAPE = 0.5
    RATE_RATE = 0.5

    def __call__(self, stats: Array, min_variance: Array) -> Update:
        counts, centres, scatter = _moments(stats)
        size = stats.shape[-2]
        scatter = np.maximum(scatter, counts * min_variance)
        shape, shared_shape = self.SHAPE + counts / 2, self.RATE_SHAPE + size * self.SHAPE
        precisions = shape / (scatter / 2 + 1e-3)
        for _ in range(2):
            shared_rate = self.RATE_RATE + precisions.sum(axis=-1, keepdims=True)
            mean_variance = 1 / (1 / self.MEAN_VARIANCE + counts * precisions)
            means = mean_variance * counts * precisions * centres
            half_squares = (scatter + counts * ((centres - means) ** 2 + mean_variance)) / 2
            rate = shared_shape / shared_rate + half_squares
            precisions = shape / rate
        total = counts.sum(axis=-1, keepdims=True) + size
        log_weights, log_precisions = (
            digamma(counts + 1) - digamma(total),
            digamma(shape) - np.log(rate),
        )
        log_constants = log_weights + (log_precisions - precisions * mean_variance) / 2
        per_component = (
            gammaln(counts + 1)
            - counts * log_weights
            + (
                np.log(mean_variance / self.MEAN_VARIANCE)
                + 1
                - (means**2 + mean_variance) / self.MEAN_VARIANCE
            )
            / 2
            + gammaln(shape)
            - shape * (np.log(rate) - 1)
            - counts / 2 * log_precisions
        )
        # The shared rate is integrated out, and the K! labellings count as one model.
        shared = self.RATE_SHAPE * np.log(self.RATE_RATE) - gammaln(self.RATE_SHAPE)
        shared += (
            gammaln(shared_shape) - size * gammaln(self.SHAPE) + gammaln(size) + gammaln(size + 1)
        )
        log_prior = per_component.sum(axis=-1) + shared - gammaln(total[..., 0])
        log_prior -= shared_shape * np.log(self.RATE_RATE + precisions.sum(axis=-1))
        coefficients = _coefficients(log_constants, means, precisions)
        return Update(
            (counts + 1) / total,
            means,
            1 / precisions + mean_variance,
            2 * shape,
            coefficients,
            log_prior,
        )
