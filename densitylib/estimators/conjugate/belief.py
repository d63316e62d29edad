"""What all conjugate models share."""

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


@dataclass(frozen=True)
class ConjugatePosterior:
    """What is believed after some rows; after none, the prior."""

    marginals: dict[str, UnivariateDensity]  # of each parameter
    predictive: UnivariateDensity
    mode: UnivariateDensity | None  # the density at the MAP parameters, if the posterior has a peak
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
    def belief(self, seen: Observations) -> ConjugatePosterior:
        """Needs every setting; see `resolved`."""

    def resolved(self, data: Observations) -> Self:
        weak: dict[str, Any] = self.weak_prior(data)
        return replace(self, **{name: weak[name] for name in weak if getattr(self, name) is None})

    def fit(self, data: Observations) -> UnivariateDensity:
        rows = data.compress(4096)
        belief = self.resolved(rows).belief(rows)
        if (
            data.spec.windowed
            and Truncated(belief.predictive, data.spec.continuous_support).share < 0.99
        ):
            raise DataError("This model has no closed form when part of its range is cut out.")
        if self.estimate == "predictive":
            return belief.predictive
        if belief.mode is None:
            raise DataError("The posterior is highest at zero, so there is no MAP estimate.")
        return belief.mode


def tally(seen: Observations) -> tuple[float, float, float]:
    """The number of rows, their mean, and their summed squares about it."""
    return (seen.n_eff, seen.mean, seen.n_eff * seen.sd**2) if len(seen) else (0.0, 0.0, 0.0)


def pinned(member: ParametricDensity, *names: str) -> ParametricDensity:
    return replace(member, pinned=names)


def prior_weight() -> float:
    help = "How many rows of data the prior is worth."
    return setting(1.0, "Prior weight, in rows", help, range=(1e-3, 1e6))
