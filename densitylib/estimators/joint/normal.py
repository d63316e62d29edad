"""One Gaussian over all columns."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from densitylib.core.data.observations import Observations
from densitylib.core.errors import DataError
from densitylib.core.estimator import Estimator
from densitylib.core.settings import setting
from densitylib.estimators.joint.elliptical import EllipticalMixture, gaussian
from densitylib.estimators.joint.standardize import Standardized, shrink_covariance

SHRINKAGES = (1.0, 0.6, 0.3, 0.1, 0.03, 0.01, 0.003, 0.001, 0.0001)  # about half a decade apart


@dataclass(frozen=True)
class MultivariateNormal(Estimator):
    method = "Parametric"
    fewest_rows = 3

    shrinkage: float | None = setting(
        None,
        "Shrinkage",
        "How far correlations are pulled to zero: 0 is maximum likelihood, and 1 is diagonal.",
        range=(0, 1),
    )

    def candidates(self, data: Observations) -> Sequence[Self]:
        if self.shrinkage is not None:
            return [self]
        return [replace(self, shrinkage=shrinkage) for shrinkage in SHRINKAGES]

    def chosen(self, data: Observations) -> dict[str, float]:
        return {"shrinkage": self.shrinkage} if self.shrinkage else {}

    def fit(self, data: Observations) -> EllipticalMixture:
        return self.fit_all([self], [data])[0][0]

    def fit_all(
        self, candidates: Sequence[Self], datasets: Sequence[Observations]
    ) -> list[list[EllipticalMixture]]:
        return [
            [c._fit_rows(rows) for c in candidates]
            for rows in map(Standardized.from_data, datasets)
        ]

    def _fit_rows(self, rows: Standardized) -> EllipticalMixture:
        shrinkage, columns = self.shrinkage or 0.0, rows.columns
        if not shrinkage and len(rows.z) <= columns:
            raise DataError("This model needs more rows than columns in every training set.")
        n_params = 2 * columns + (1 - shrinkage) * columns * (columns - 1) / 2
        return gaussian(
            rows.centre,
            rows.unscale_covariance(shrink_covariance(rows.covariance, shrinkage)),
            n_params,
        )
