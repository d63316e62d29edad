"""Bayesian models whose posterior has the form of their prior, and so a closed form."""

from abc import abstractmethod
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np
from scipy.special import gammaln

from densitylib.core.density import Density
from densitylib.core.errors import DataError
from densitylib.core.estimator import Estimator
from densitylib.core.observations import Observations
from densitylib.core.scales import Scale
from densitylib.core.settings import ANY_NUMBER, POSITIVE, setting
from densitylib.core.wrappers import Restricted
from densitylib.estimators.parametric.density import Member

ESTIMATES = {"predictive": "Posterior predictive", "map": "MAP"}
PRIOR_ROWS = "How many rows of data the prior is worth."


@dataclass(frozen=True)
class Belief:
    """What is believed after some rows; after none, the prior."""

    marginals: dict[str, Density]  # of each parameter
    predictive: Density
    mode: Density | None  # the density at the MAP parameters, if the posterior has a peak
    log_evidence: float


@dataclass(frozen=True)
class Conjugate(Estimator):
    method = "Bayesian"
    fewest_rows = 2
    family: ClassVar[str]  # the same model without a prior

    estimate: str = setting(
        "predictive",
        "Estimate",
        "The predictive averages over all parameter values; MAP uses the most probable.",
        choices=ESTIMATES,
    )

    @abstractmethod
    def weak_prior(self, data: Observations) -> dict[str, float]:
        """Values for the settings that were left out."""

    @abstractmethod
    def belief(self, seen: Observations) -> Belief:
        """Needs every setting; see `resolved`."""

    def resolved(self, data: Observations) -> Self:
        weak: dict[str, Any] = self.weak_prior(data)
        return replace(self, **{name: weak[name] for name in weak if getattr(self, name) is None})

    def fit(self, data: Observations) -> Density:
        rows = data.summary(4096)
        belief = self.resolved(rows).belief(rows)
        if data.column.windowed and Restricted(belief.predictive, data.column.window).share < 0.99:
            raise DataError("This model has no closed form when part of its range is cut out.")
        if self.estimate == "predictive":
            return belief.predictive
        if belief.mode is None:
            raise DataError("The posterior is highest at zero, so there is no MAP estimate.")
        return belief.mode


def _tally(seen: Observations) -> tuple[float, float, float]:
    """The number of rows, their mean, and their summed squares about it."""
    return (seen.total, seen.mean, seen.total * seen.sd**2) if len(seen) else (0.0, 0.0, 0.0)


def _pinned(member: Member, *names: str) -> Member:
    return replace(member, pinned=names)


@dataclass(frozen=True)
class NormalMean(Conjugate):
    """x ~ N(mean, sd^2) with sd known, and mean ~ N(prior_mean, prior_sd^2)."""

    family = "normal"
    sd: float = setting(None, "Known sd", "The spread of the rows themselves.", range=POSITIVE)
    prior_mean: float = setting(None, "Prior mean", "Where you expect the mean.", range=ANY_NUMBER)
    prior_sd: float = setting(None, "Prior sd", "How far off that guess may be.", range=POSITIVE)

    def weak_prior(self, data: Observations) -> dict[str, float]:
        sd = data.sd or data.spread
        return {"sd": sd, "prior_mean": float(data.quantile(0.5)), "prior_sd": 2 * sd}

    def belief(self, seen: Observations) -> Belief:
        n, mean, squares = _tally(seen)
        variance = 1 / (1 / self.prior_sd**2 + n / self.sd**2)
        centre = self.prior_mean + variance * n / self.sd**2 * (mean - self.prior_mean)
        misfit = squares / self.sd**2 + n * (mean - self.prior_mean) ** 2 / (
            self.sd**2 + n * self.prior_sd**2
        )
        evidence = np.log(variance / self.prior_sd**2) - n * np.log(2 * np.pi * self.sd**2) - misfit
        return Belief(
            {"mean": Member.of("normal", mean=centre, sd=variance**0.5)},
            Member.of("normal", mean=centre, sd=(variance + self.sd**2) ** 0.5),
            Member.of("normal", mean=centre, sd=self.sd),
            evidence / 2,
        )


def _normal_inverse_gamma(seen: Observations, guess: float, sd: float, rows: float) -> Belief:
    """variance ~ InvGamma(rows / 2, rows sd^2 / 2), and mean ~ N(guess, variance / rows)."""
    n, mean, squares = _tally(seen)
    weight, prior_scale = rows + n, rows * sd**2 / 2
    centre, shape = guess + n * (mean - guess) / weight, weight / 2
    scale = prior_scale + (squares + rows * n / weight * (mean - guess) ** 2) / 2
    evidence = gammaln(shape) - gammaln(rows / 2) + rows / 2 * np.log(prior_scale)
    evidence += (np.log(rows / weight) - n * np.log(2 * np.pi)) / 2 - shape * np.log(scale)
    doubt = scale / shape / weight
    predictive = Member.of(
        "student_t", centre=centre, scale=(doubt * (weight + 1)) ** 0.5, df=weight
    )
    return Belief(
        {
            "mean": Member.of("student_t", centre=centre, scale=doubt**0.5, df=weight),
            "variance": Member.of("inverse_gamma", shape=shape, scale=scale),
        },
        _pinned(predictive, "df"),
        Member.of("normal", mean=centre, sd=(scale / (shape + 1.5)) ** 0.5),
        evidence,
    )


@dataclass(frozen=True)
class Normal(Conjugate):
    family = "normal"
    prior_mean: float = setting(None, "Prior mean", "Where you expect the mean.", range=ANY_NUMBER)
    prior_sd: float = setting(None, "Expected sd", "The spread that you expect.", range=POSITIVE)
    prior_rows: float = setting(1.0, "Prior weight, in rows", PRIOR_ROWS, range=(1e-3, 1e6))

    def weak_prior(self, data: Observations) -> dict[str, float]:
        return {"prior_mean": float(data.quantile(0.5)), "prior_sd": data.spread}

    def belief(self, seen: Observations) -> Belief:
        return _normal_inverse_gamma(seen, self.prior_mean, self.prior_sd, self.prior_rows)


@dataclass(frozen=True)
class Lognormal(Conjugate):
    family = "lognormal"
    prior_median: float = setting(None, "Prior median", "A typical value.", range=POSITIVE)
    prior_factor: float = setting(
        None,
        "Expected factor",
        "Two rows in three lie within this factor of the median.",
        range=(1 + 1e-12, 1e30),
    )
    prior_rows: float = setting(1.0, "Prior weight, in rows", PRIOR_ROWS, range=(1e-3, 1e6))

    def objection(self, data: Observations) -> str | None:
        return super().objection(data) or (
            "needs values above 0" if data.ordered.values[0] <= 0 else None
        )

    def weak_prior(self, data: Observations) -> dict[str, float]:
        lower, median, upper = data.quantile([0.16, 0.5, 0.84])
        factor = (upper / lower) ** 0.5 if upper > lower else 1 + data.spread / median
        return {"prior_median": float(median), "prior_factor": float(factor)}

    def belief(self, seen: Observations) -> Belief:
        logs = replace(seen, low=(z := np.log(seen.values)), high=z)
        guess, sd = np.log([self.prior_median, self.prior_factor])
        normal = _normal_inverse_gamma(logs, guess, sd, self.prior_rows)
        assert normal.mode is not None
        return Belief(
            {f"{name} of the log": marginal for name, marginal in normal.marginals.items()},
            Scale("log").untransformed(normal.predictive),
            Member.of(
                "lognormal", meanlog=normal.mode.params["mean"], sdlog=normal.mode.params["sd"]
            ),
            normal.log_evidence - float(z @ seen.weights),
        )


@dataclass(frozen=True)
class _GammaRate(Conjugate):
    prior_mean: float = setting(None, "Prior mean", "The mean that you expect.", range=POSITIVE)
    prior_rows: float = setting(1.0, "Prior weight, in rows", PRIOR_ROWS, range=(1e-3, 1e6))

    def weak_prior(self, data: Observations) -> dict[str, float]:
        return {"prior_mean": data.mean or data.spread}

    def _belief(
        self, prior: tuple[float, float], events: float, exposure: float, constant: float
    ) -> Belief:
        """rate ~ Gamma(shape, rate), and a likelihood of rate^events exp(-rate exposure)."""
        shape, rate = prior[0] + events, prior[1] + exposure
        evidence = gammaln(shape) - gammaln(prior[0]) + prior[0] * np.log(prior[1])
        return Belief(
            {"rate": Member.of("gamma", shape=shape, rate=rate)},
            self._predictive(shape, rate),
            Member.of(self.family, rate=(shape - 1) / rate) if shape > 1 else None,
            evidence - shape * np.log(rate) + constant,
        )

    @abstractmethod
    def _predictive(self, shape: float, rate: float) -> Density: ...


@dataclass(frozen=True)
class Exponential(_GammaRate):
    family = "exponential"
    takes_censored = True

    def objection(self, data: Observations) -> str | None:
        if data.censored and ((data.low < data.high) & np.isfinite(data.high)).any():
            return "has a closed form only for censoring on the right"
        return super().objection(data) or (
            "needs values from 0 up" if data.ordered.values[0] < 0 else None
        )

    def belief(self, seen: Observations) -> Belief:
        ended = float(seen.weights[np.isfinite(seen.high)].sum()) if seen.censored else seen.total
        prior = self.prior_rows, self.prior_rows * self.prior_mean
        n, mean, _ = _tally(seen)
        return self._belief(prior, ended, n * mean, 0.0)

    def _predictive(self, shape: float, rate: float) -> Density:
        return _pinned(Member.of("lomax", shape=shape, scale=rate), "shape")


@dataclass(frozen=True)
class Poisson(_GammaRate):
    family = "poisson"

    def objection(self, data: Observations) -> str | None:
        return super().objection(data) or (
            None if data.column.counts else "needs counts: whole numbers from 0 up"
        )

    def belief(self, seen: Observations) -> Belief:
        prior = self.prior_rows * self.prior_mean, self.prior_rows
        n, mean, _ = _tally(seen)
        return self._belief(prior, n * mean, n, -float(gammaln(seen.values + 1) @ seen.weights))

    def _predictive(self, shape: float, rate: float) -> Density:
        return _pinned(Member.of("negative_binomial", mean=shape / rate, size=shape), "size")
