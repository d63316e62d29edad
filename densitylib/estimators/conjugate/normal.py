"""Normal and lognormal data, with normal and inverse-gamma priors."""

from dataclasses import dataclass

import numpy as np
from scipy.special import gammaln

from densitylib.core.data.observations import Observations
from densitylib.core.distributions.transforms import Transform
from densitylib.core.settings import ANY_NUMBER, POSITIVE, setting
from densitylib.estimators.conjugate.base import (
    Conjugate,
    ConjugatePosterior,
    pin,
    prior_weight,
    sufficient_stats,
)
from densitylib.estimators.parametric.density import distribution


@dataclass(frozen=True)
class NormalMean(Conjugate):
    """x ~ N(mean, sd^2) with sd known, and mean ~ N(prior_mean, prior_sd^2)."""

    family = "normal"
    sd: float = setting(None, "Known sd", "The standard deviation of the data.", range=POSITIVE)
    prior_mean: float = setting(None, "Prior mean", "Where you expect the mean.", range=ANY_NUMBER)
    prior_sd: float = setting(
        None, "Prior sd", "The uncertainty of the prior mean.", range=POSITIVE
    )

    def weak_prior(self, data: Observations) -> dict[str, float]:
        sd = data.sd or data.spread
        return {"sd": sd, "prior_mean": float(data.quantile(0.5)), "prior_sd": 2 * sd}

    def posterior(self, data: Observations) -> ConjugatePosterior:
        n, mean, squares = sufficient_stats(data)
        variance = 1 / (1 / self.prior_sd**2 + n / self.sd**2)
        centre = self.prior_mean + variance * n / self.sd**2 * (mean - self.prior_mean)
        mahalanobis = squares / self.sd**2 + n * (mean - self.prior_mean) ** 2 / (
            self.sd**2 + n * self.prior_sd**2
        )
        evidence = (
            np.log(variance / self.prior_sd**2) - n * np.log(2 * np.pi * self.sd**2) - mahalanobis
        )
        return ConjugatePosterior(
            {"mean": distribution("normal", mean=centre, sd=variance**0.5)},
            distribution("normal", mean=centre, sd=(variance + self.sd**2) ** 0.5),
            distribution("normal", mean=centre, sd=self.sd),
            evidence / 2,
        )


def _normal_inverse_gamma(
    data: Observations, mean0: float, sd: float, n0: float
) -> ConjugatePosterior:
    """variance ~ InvGamma(n0 / 2, n0 sd^2 / 2), and mean ~ N(mean0, variance / n0)."""
    n, mean, squares = sufficient_stats(data)
    weight, prior_scale = n0 + n, n0 * sd**2 / 2
    centre, shape = mean0 + n * (mean - mean0) / weight, weight / 2
    scale = prior_scale + (squares + n0 * n / weight * (mean - mean0) ** 2) / 2
    evidence = gammaln(shape) - gammaln(n0 / 2) + n0 / 2 * np.log(prior_scale)
    evidence += (np.log(n0 / weight) - n * np.log(2 * np.pi)) / 2 - shape * np.log(scale)
    mean_scale2 = scale / shape / weight
    predictive = distribution(
        "student_t", centre=centre, scale=(mean_scale2 * (weight + 1)) ** 0.5, df=weight
    )
    return ConjugatePosterior(
        {
            "mean": distribution("student_t", centre=centre, scale=mean_scale2**0.5, df=weight),
            "variance": distribution("inverse_gamma", shape=shape, scale=scale),
        },
        pin(predictive, "df"),
        distribution("normal", mean=centre, sd=(scale / (shape + 1.5)) ** 0.5),
        evidence,
    )


@dataclass(frozen=True)
class Normal(Conjugate):
    family = "normal"
    prior_mean: float = setting(None, "Prior mean", "Where you expect the mean.", range=ANY_NUMBER)
    prior_sd: float = setting(None, "Expected sd", "The spread that you expect.", range=POSITIVE)
    prior_rows: float = prior_weight()

    def weak_prior(self, data: Observations) -> dict[str, float]:
        return {"prior_mean": float(data.quantile(0.5)), "prior_sd": data.spread}

    def posterior(self, data: Observations) -> ConjugatePosterior:
        return _normal_inverse_gamma(data, self.prior_mean, self.prior_sd, self.prior_rows)


@dataclass(frozen=True)
class Lognormal(Conjugate):
    family = "lognormal"
    prior_median: float = setting(None, "Prior median", "A typical value.", range=POSITIVE)
    prior_factor: float = setting(
        None,
        "Expected factor",
        "Geometric sd: two rows in three lie within this factor of the median.",
        range=(1 + 1e-12, 1e30),
    )
    prior_rows: float = prior_weight()

    def objection(self, data: Observations) -> str | None:
        return super().objection(data) or (
            "needs values above 0" if data.ordered.values[0] <= 0 else None
        )

    def weak_prior(self, data: Observations) -> dict[str, float]:
        lower, median, upper = data.quantile([0.16, 0.5, 0.84])
        factor = (upper / lower) ** 0.5 if upper > lower else 1 + data.spread / median
        return {"prior_median": float(median), "prior_factor": float(factor)}

    def posterior(self, data: Observations) -> ConjugatePosterior:
        logs = data.with_values(z := np.log(data.values))
        mean0, sd = np.log([self.prior_median, self.prior_factor])
        normal = _normal_inverse_gamma(logs, mean0, sd, self.prior_rows)
        assert normal.mode is not None
        return ConjugatePosterior(
            {f"{name} of the log": marginal for name, marginal in normal.marginals.items()},
            Transform("log").untransformed(normal.predictive),
            distribution(
                "lognormal", meanlog=normal.mode.params["mean"], sdlog=normal.mode.params["sd"]
            ),
            normal.log_evidence - float(z @ data.weights),
        )
