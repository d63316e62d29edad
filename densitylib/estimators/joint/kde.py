"""A kernel density estimate of several columns. Beyond about six, expect a mixture to beat it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from densitylib.core.data.observations import Observations
from densitylib.core.estimator import Estimator
from densitylib.core.settings import POSITIVE, setting
from densitylib.estimators.joint.kernels import KernelMixture, fit_kernels
from densitylib.estimators.joint.standardize import Standardized

MOST_CENTRES = 3000  # scoring costs rows times centres
FINEST = 1e-6  # narrower kernels are lost in the rounding of squared distances
WIDTHS = (1.5, 1.2, 1.0, 0.8)  # mostly wider, since the fitted matrix overfits its own rows


@dataclass(frozen=True)
class MultivariateKde(Estimator):
    method = "KDE"

    width: float | None = setting(
        None,
        "Width",
        "A multiple of the bandwidth matrix that best predicts each training row from the others.",
        range=(0.05, 20),
    )
    diagonal: bool = setting(False, "Diagonal", "Kernels follow the axes, and cannot tilt.")
    bandwidth: float | None = setting(
        None,
        "Bandwidth",
        "One kernel sd for all columns, in their own units. It replaces the other settings.",
        range=POSITIVE,
    )

    def objection(self, data: Observations) -> str | None:
        if self.bandwidth and self.bandwidth < FINEST * data.values.std(axis=0).max():
            return "needs a bandwidth of at least a millionth of each column's sd"
        return super().objection(data)

    def candidates(self, data: Observations) -> Sequence[Self]:
        if self.width or self.bandwidth:
            return [self]
        return [replace(self, width=width) for width in WIDTHS]

    def chosen(self, data: Observations) -> dict[str, float]:
        if self.bandwidth:
            return {"bandwidth": self.bandwidth}
        subsample = {"centres": MOST_CENTRES} if len(data) > MOST_CENTRES else {}
        return {"width": self.width or 1.0, **subsample}

    def fit(self, data: Observations) -> KernelMixture:
        return self.fit_all([self], [data])[0][0]

    def fit_all(
        self, candidates: Sequence[Self], datasets: Sequence[Observations]
    ) -> list[list[KernelMixture]]:
        return [self._fits(candidates, data) for data in datasets]

    def _fits(self, candidates: Sequence[Self], data: Observations) -> list[KernelMixture]:
        if self.bandwidth:
            covariance = self.bandwidth**2 * np.eye(data.dimensions)
            return [KernelMixture(data.weights / data.n_eff, data.values, covariance)]
        rows = Standardized.robust(data.subsample(MOST_CENTRES))
        fit = fit_kernels(rows, rows.z, np.arange(len(rows.z)), self.diagonal)
        centres, covariance = rows.unscale(rows.z), rows.unscale_covariance(fit.covariance)
        return [
            KernelMixture(fit.weights, centres, (c.width or 1) ** 2 * covariance)
            for c in candidates
        ]
