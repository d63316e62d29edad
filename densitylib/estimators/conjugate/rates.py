"""Exponential and Poisson data, with a gamma prior on the rate."""

from abc import abstractmethod
from dataclasses import dataclass

import numpy as np
from scipy.special import gammaln

from densitylib.core.data.observations import Observations
from densitylib.core.distributions.univariate import UnivariateDensity
from densitylib.core.settings import POSITIVE, setting
from densitylib.estimators.conjugate.base import (
    Conjugate,
    ConjugatePosterior,
    pin,
    prior_weight,
    sufficient_stats,
)
from densitylib.estimators.parametric.density import distribution


@dataclass(frozen=True)
class _GammaRate(Conjugate):
    prior_mean: float = setting(None, "Prior mean", "The mean that you expect.", range=POSITIVE)
    prior_rows: float = prior_weight()

    def weak_prior(self, data: Observations) -> dict[str, float]:
        return {"prior_mean": data.mean or data.spread}

    def _update(
        self, prior: tuple[float, float], events: float, exposure: float, constant: float
    ) -> ConjugatePosterior:
        """rate ~ Gamma(shape, rate), and a likelihood of rate^events exp(-rate exposure)."""
        shape, rate = prior[0] + events, prior[1] + exposure
        evidence = gammaln(shape) - gammaln(prior[0]) + prior[0] * np.log(prior[1])
        return ConjugatePosterior(
            {"rate": distribution("gamma", shape=shape, rate=rate)},
            self._predictive(shape, rate),
            distribution(self.family, rate=(shape - 1) / rate) if shape > 1 else None,
            evidence - shape * np.log(rate) + constant,
        )

    @abstractmethod
    def _predictive(self, shape: float, rate: float) -> UnivariateDensity: ...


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

    def posterior(self, data: Observations) -> ConjugatePosterior:
        events = float(data.weights[np.isfinite(data.high)].sum()) if data.censored else data.n_eff
        prior = self.prior_rows, self.prior_rows * self.prior_mean
        n, mean, _ = sufficient_stats(data)
        return self._update(prior, events, n * mean, 0.0)

    def _predictive(self, shape: float, rate: float) -> UnivariateDensity:
        return pin(distribution("lomax", shape=shape, scale=rate), "shape")


@dataclass(frozen=True)
class Poisson(_GammaRate):
    family = "poisson"

    def objection(self, data: Observations) -> str | None:
        return super().objection(data) or (
            None if data.spec.counts else "needs counts: whole numbers from 0 up"
        )

    def posterior(self, data: Observations) -> ConjugatePosterior:
        prior = self.prior_rows * self.prior_mean, self.prior_rows
        n, mean, _ = sufficient_stats(data)
        return self._update(prior, n * mean, n, -float(gammaln(data.values + 1) @ data.weights))

    def _predictive(self, shape: float, rate: float) -> UnivariateDensity:
        return pin(distribution("negative_binomial", mean=shape / rate, size=shape), "size")
