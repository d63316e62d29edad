"""Maximum likelihood as KL matching, for a Normal with mean m and standard deviation s.

KL(p || q) = -H(p) - E_p[log q], and only the last term depends on q. With the sample average in
place of E_p, minimising the divergence is maximising the likelihood.
"""

from dataclasses import dataclass

import numpy as np

from densitylib.core.arrays import Array
from densitylib.core.data.observations import Observations
from densitylib.teaching.truth import Truth

POINTS = 50


@dataclass(frozen=True, eq=False)
class Matching:
    means: Array
    sds: Array
    exact: Array  # (sds, means): the divergence of each Normal from the truth
    estimated: Array  # the same, with the rows' average log-likelihood for the expectation
    closest: tuple[float, float]  # the mean and sd that minimise `exact`
    mle: tuple[float, float]  # and `estimated`: the maximum-likelihood fit
    closest_divergence: float
    mle_divergence: float


def cross_entropy(rows: Observations, mean: Array | float, sd: Array | float) -> Array:
    """-E[log N(x; mean, sd)], which depends on the rows through two moments only."""
    mean_square = rows.sd**2 + np.square(rows.mean - np.asarray(mean))
    return np.log(2 * np.pi * sd**2) / 2 + mean_square / (2 * sd**2)


def matching(truth: Truth, sample: Observations) -> Matching:
    population, entropy = truth.nodes, truth.entropy
    half_width = max(population.sd, 1.3 * abs(sample.mean - population.mean))
    means = population.mean + half_width * np.linspace(-1, 1, POINTS)
    sds = np.linspace(
        min(0.5 * population.sd, 0.8 * sample.sd), max(2 * population.sd, 1.2 * sample.sd), POINTS
    )
    exact, estimated = (
        cross_entropy(r, means, sds[:, None]) - entropy for r in (population, sample)
    )
    closest, mle = (population.mean, population.sd), (sample.mean, sample.sd)
    divergences = (
        max(float(cross_entropy(population, *fit)) - entropy, 0.0) for fit in (closest, mle)
    )
    return Matching(means, sds, exact, estimated, closest, mle, *divergences)
