"""Mixtures of Gaussians or of Student t over several columns. One t component is a plain t."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from densitylib.core.data.observations import Observations
from densitylib.core.errors import DataError
from densitylib.core.estimator import Estimator
from densitylib.core.settings import setting
from densitylib.estimators.joint.elliptical import EllipticalMixture
from densitylib.estimators.joint.search import QUICK, THOROUGH, Budget, MixtureSearch
from densitylib.estimators.joint.standardize import Standardized
from densitylib.estimators.joint.updates import COVARIANCES

# Every size up to six, then steps of about half, where one more component changes little.
SIZES = (1, 2, 3, 4, 5, 6, 9, 14, 22)
ROWS_A_COMPONENT = 12  # and two more for each column if covariances are full; larger sizes overfit
PRIOR_COLUMNS = 5  # at this many columns, the default prior on a full covariance doubles


@dataclass(frozen=True)
class MultivariateMixture(Estimator):
    method = "Mixture"

    components: int | None = setting(
        None, "Components", "How many distributions are mixed.", range=(1, 40), whole=True
    )
    covariance: str = setting(
        "full", "Covariance", "Which shapes the components may take.", choices=COVARIANCES
    )
    prior: float | None = setting(
        None,
        "Prior on covariances",
        "Pseudo-count of rows with the typical covariance, which stop a component from collapsing.",
        range=(0, 10_000),
    )
    heavy: bool = False  # t components

    def objection(self, data: Observations) -> str | None:
        if self.components and len(data) < 3 * self.components:
            return f"needs at least {3 * self.components} rows"
        return super().objection(data)

    def candidates(self, data: Observations) -> Sequence[Self]:
        if self.components is not None:
            return [self]
        rows = min(data.n_eff, len(data))
        each = ROWS_A_COMPONENT + (self.covariance == "full") * 2 * data.dimensions
        return [replace(self, components=size) for size in SIZES if size <= max(rows / each, 1)]

    def chosen(self, data: Observations) -> dict[str, float]:
        return {"components": self.components or 1}

    def fit(self, data: Observations) -> EllipticalMixture:
        return self._fits([self], data, THOROUGH)[0]

    def fit_all(
        self, candidates: Sequence[Self], datasets: Sequence[Observations]
    ) -> list[list[EllipticalMixture]]:
        return [self._fits(candidates, data, QUICK) for data in datasets]

    def _fits(
        self, candidates: Sequence[Self], data: Observations, budget: Budget
    ) -> list[EllipticalMixture]:
        rows = Standardized.robust(data)
        search, fits = MixtureSearch(rows, self.covariance, budget), []
        for one in candidates:
            size, prior = one.components or 1, one._prior(data)
            if len(data) <= size + (0 if prior else data.dimensions):
                raise DataError("This model needs more rows in every training set.")
            with np.errstate(
                all="ignore"
            ):  # an extrapolated step may overflow, and is then dropped
                fit = search.mixture(size, prior, one.heavy)
            means, covariances = rows.unscale(fit.means), rows.unscale_covariance(fit.covariances)
            fits.append(replace(fit, means=means, covariances=covariances))
        return fits

    def _prior(self, data: Observations) -> float:
        if self.prior is not None or data.specs[0].textbook:
            return self.prior or 0.0
        # The parameters of a full covariance grow with the square of the number of columns.
        return 1 + data.dimensions**2 / PRIOR_COLUMNS**2 if self.covariance == "full" else 1.0


@dataclass(frozen=True)
class MultivariateT(Estimator):
    method = "Parametric"

    def fit(self, data: Observations) -> EllipticalMixture:
        return _ONE_T.fit(data)

    def fit_all(
        self, candidates: Sequence[Self], datasets: Sequence[Observations]
    ) -> list[list[EllipticalMixture]]:
        return _ONE_T.fit_all([_ONE_T], datasets)


_ONE_T = MultivariateMixture(components=1, heavy=True)
