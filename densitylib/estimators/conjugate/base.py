"""The base class of the conjugate models."""

from abc import abstractmethod
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

from densitylib.core.data.observations import Observations
from densitylib.core.distributions.univariate import UnivariateDensity
from densitylib.core.distributions.wrappers import Truncated
from densitylib.core.errors import DataError
from densitylib.core.estimator import Estimator
from densitylib.core.settings import setting
from densitylib.estimators.parametric.density import ParametricDensity

ESTIMATES = {"predictive": "Posterior predictive", "map": "MAP"}
MIN_WINDOW = 0.99  # the closed forms ignore truncation, which may therefore remove at most 1%
NODES = 4096  # size of the compressed sample


@dataclass(frozen=True)
class ConjugatePosterior:
    """The posterior given some rows. Given none, it is the prior."""

    marginals: dict[str, UnivariateDensity]  # of each parameter
    predictive: UnivariateDensity
    mode: UnivariateDensity | None  # the density at the MAP parameters, if the posterior has a mode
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
        """Weakly informative defaults for the prior's settings, centred on the data."""

    @abstractmethod
    def posterior(self, data: Observations) -> ConjugatePosterior:
        """Needs every setting; see `with_default_prior`."""

    def with_default_prior(self, data: Observations) -> Self:
        weak: dict[str, Any] = self.weak_prior(data)
        return replace(self, **{name: weak[name] for name in weak if getattr(self, name) is None})

    def fit(self, data: Observations) -> UnivariateDensity:
        rows = data.compress(NODES)
        posterior = self.with_default_prior(rows).posterior(rows)
        if (
            data.spec.windowed
            and Truncated(posterior.predictive, data.spec.continuous_support).window_probability
            < MIN_WINDOW
        ):
            raise DataError("This model has no closed form when part of its range is cut out.")
        if self.estimate == "predictive":
            return posterior.predictive
        if posterior.mode is None:
            raise DataError("The posterior is highest at zero, so there is no MAP estimate.")
        return posterior.mode


def sufficient_stats(data: Observations) -> tuple[float, float, float]:
    """The number of rows, their mean, and their sum of squared deviations."""
    return (data.n_eff, data.mean, data.n_eff * data.sd**2) if len(data) else (0.0, 0.0, 0.0)


def pin(density: ParametricDensity, *names: str) -> ParametricDensity:
    return replace(density, pinned=names)


def prior_weight() -> float:
    help = "Prior sample size: how many rows of data the prior is worth."
    return setting(1.0, "Prior weight, in rows", help, range=(1e-3, 1e6))
