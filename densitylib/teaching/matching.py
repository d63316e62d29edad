"""Maximum likelihood as KL matching, for a Normal with mean m and standard deviation s.

KL(p || q) = -H(p) - E_p[log q], and only the last term depends on q. Averaging log q over the rows
in place of p turns the smallest divergence into the largest likelihood.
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
    likeliest: tuple[float, float]  # and `estimated`: the maximum-likelihood fit
    closest_divergence: float
    likeliest_divergence: float


def cross_entropy(rows: Observations, mean: Array | float, sd: Array | float) -> Array:
    """-E[log N(x; mean, sd)], which depends on the rows through two moments only."""
    misfit = rows.sd**2 + np.square(rows.mean - np.asarray(mean))
    return np.log(2 * np.pi * sd**2) / 2 + misfit / (2 * sd**2)


def matching(truth: Truth, sample: Observations) -> Matching:
    law, entropy = truth.nodes, truth.entropy
    reach = max(law.sd, 1.3 * abs(sample.mean - law.mean))
    means = law.mean + reach * np.linspace(-1, 1, POINTS)
    sds = np.linspace(min(0.5 * law.sd, 0.8 * sample.sd), max(2 * law.sd, 1.2 * sample.sd), POINTS)
    exact, estimated = (cross_entropy(r, means, sds[:, None]) - entropy for r in (law, sample))
    closest, likeliest = (law.mean, law.sd), (sample.mean, sample.sd)
    gaps = (max(float(cross_entropy(law, *fit)) - entropy, 0.0) for fit in (closest, likeliest))
    return Matching(means, sds, exact, estimated, closest, likeliest, *gaps)
