"""Sampling distributions of estimators, simulated and exact. Rows are x = theta + N(0, 1)."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats

from densitylib.core.arrays import Array
from densitylib.core.distributions.univariate import UnivariateDensity
from densitylib.estimators.parametric.density import ParametricDensity, distribution
from densitylib.teaching.truth import Truth

REPEATS = 4000  # a simulated probability then has a standard error under 0.01
CONSISTENCY_ROWS = np.unique(np.geomspace(1, 500, 20).round().astype(int))


@dataclass(frozen=True, eq=False)
class SamplingDistribution:
    """One estimate from each repeated sample, and their exact sampling distribution."""

    name: str
    values: Array
    exact: ParametricDensity
    target: float

    def errors(self) -> dict[str, tuple[float, float]]:
        """Simulated and exact."""
        mean, sd = self.exact.mean(), self.exact.std()
        bias = np.array([self.values.mean(), mean]) - self.target
        variance = np.array([self.values.var(), sd**2])
        errors = {"Bias": bias, "Variance": variance, "Mean squared error": bias**2 + variance}
        return {name: (float(pair[0]), float(pair[1])) for name, pair in errors.items()}

    def error_probability(self, tolerance: float) -> tuple[float, float]:
        """The probability of an error beyond the tolerance: simulated and exact."""
        tails = self.exact.cdf(self.target - tolerance) + self.exact.sf(self.target + tolerance)
        return float(np.mean(np.abs(self.values - self.target) > tolerance)), float(tails)


def samples(theta: float, rows: int, seed: int) -> Array:
    """(repeats, rows). More rows extend the same samples."""
    return theta + np.random.default_rng(seed).normal(size=(rows, REPEATS)).T


def _weighted_sum(name: str, x: Array, weight: float, theta: float) -> SamplingDistribution:
    rows = x.shape[1]
    exact = distribution("normal", mean=weight * rows * theta, sd=weight * rows**0.5)
    return SamplingDistribution(name, weight * x.sum(axis=1), exact, theta)


def first_value(x: Array, theta: float) -> SamplingDistribution:
    return _weighted_sum("First value", x[:, :1], 1.0, theta)


def mean(x: Array, theta: float) -> SamplingDistribution:
    return _weighted_sum("Mean (ML)", x, 1 / x.shape[1], theta)


def map_estimate(x: Array, theta: float, prior_sd: float) -> SamplingDistribution:
    """The MAP estimate under the prior N(0, prior_sd^2)."""
    return _weighted_sum("MAP", x, 1 / (x.shape[1] + prior_sd**-2), theta)


def variances(x: Array) -> list[SamplingDistribution]:
    """The unbiased and the ML variance. The sum of squares is chi-squared with N - 1 df."""
    rows = x.shape[1]
    squares = rows * x.var(axis=1)
    return [
        SamplingDistribution(
            name, squares / by, distribution("gamma", shape=(rows - 1) / 2, rate=by / 2), 1.0
        )
        for name, by in (("Divided by N − 1", rows - 1), ("Divided by N (ML)", rows))
    ]


def consistency(theta: float, prior_sd: float, tolerance: float, seed: int) -> pd.DataFrame:
    """rows, name, simulated, exact: P(|estimate - theta| > tolerance)."""
    everything, table = samples(theta, CONSISTENCY_ROWS[-1], seed), []
    for rows in CONSISTENCY_ROWS:
        x = everything[:, :rows]
        for each in (first_value(x, theta), mean(x, theta), map_estimate(x, theta, prior_sd)):
            table.append((rows, each.name, *each.error_probability(tolerance)))
    return pd.DataFrame(table, columns=["rows", "name", "simulated", "exact"])


def standardised_means(truth: Truth, rows: int, seed: int) -> SamplingDistribution:
    """sqrt(n) (mean - mu) / sigma, which is standard Normal only in the limit."""
    means = truth.density.rvs(REPEATS * rows, seed).reshape(REPEATS, rows).mean(axis=1)
    scores = (means - truth.nodes.mean) * rows**0.5 / truth.nodes.sd
    return SamplingDistribution("Means", scores, distribution("normal", mean=0, sd=1), 0.0)


def kolmogorov_distance(values: Array, exact: UnivariateDensity) -> float:
    """The largest difference between the empirical CDF and the exact one."""
    return float(stats.kstest(values, exact.cdf).statistic)


def critical_distance() -> float:
    """The 5% critical value of that distance, for `REPEATS` values."""
    return float(stats.kstwobign.isf(0.05) / REPEATS**0.5)
