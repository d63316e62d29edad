"""Principal components of the standardised columns, then a density that models the rest too."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from densitylib.core.arrays import Array
from densitylib.core.data.observations import Observations
from densitylib.core.distributions.density import Density
from densitylib.core.estimator import Estimator
from densitylib.core.settings import setting
from densitylib.estimators.joint.elliptical import EllipticalMixture, gaussian
from densitylib.estimators.joint.kde import MultivariateKde
from densitylib.estimators.joint.kernels import KernelMixture
from densitylib.estimators.joint.mixture import MultivariateMixture
from densitylib.estimators.joint.standardize import RIDGE, Standardized, regularize_covariance

LEADING = {"gaussian": "Gaussian (probabilistic PCA)", "mixture": "Mixture", "kde": "KDE"}
# The grids are coarse where a candidate is costly: each is fitted on every fold.
MIXTURE_SIZES = (2, 4, 9)
ROWS_A_CLUSTER = 15
EVERY_SIZE_UP_TO, GAUSSIAN_SIZES, FLEXIBLE_SIZES = 16, 24, 3
MOST_LEADING = {"mixture": 16, "kde": 8}  # a KDE needs far more rows with each dimension


def principal_axes(covariance: Array) -> tuple[Array, Array]:
    """Variances, largest first, and (columns, components) axes whose largest entry is positive."""
    variances, axes = np.linalg.eigh(covariance)
    # Rounding settles the tie between the entries of two standardised columns.
    largest = np.abs(axes).round(9).argmax(axis=0)
    axes = axes * np.sign(axes[largest, np.arange(len(axes))])
    return np.maximum(variances[::-1], RIDGE), axes[:, ::-1]


@dataclass(frozen=True)
class Pca(Estimator):
    method = "PCA"
    fewest_rows = 5

    components: int | None = setting(
        None, "Components", "How many principal components are kept.", range=(1, 199), whole=True
    )
    leading: str = setting(
        "gaussian", "Density of the components", "The rest is always Gaussian.", choices=LEADING
    )
    clusters: int | None = setting(
        None, "Mixture components", "Used when the density is a mixture.", range=(1, 40), whole=True
    )

    def objection(self, data: Observations) -> str | None:
        if self.components and self.components >= min(data.dimensions, len(data) - 1):
            return "must keep fewer components than there are columns, and than there are rows"
        inner = None if self.leading == "gaussian" else self._inner().objection(data)
        return inner or super().objection(data)

    def candidates(self, data: Observations) -> Sequence[Self]:
        most = max(min(data.dimensions - 1, len(data) // 2 - 1), 1)
        if self.leading == "gaussian":
            few = most <= EVERY_SIZE_UP_TO
            steps = np.arange(1, most + 1) if few else np.geomspace(1, most, GAUSSIAN_SIZES)
        else:
            most = min(most, MOST_LEADING[self.leading])
            steps = np.geomspace(min(2, most), most, FLEXIBLE_SIZES)
        kept = [self.components] if self.components else np.unique(steps.round()).astype(int)
        sizes: list[int | None] = [self.clusters]
        if self.leading == "mixture" and not self.clusters:
            sizes = [size for size in MIXTURE_SIZES if ROWS_A_CLUSTER * size <= len(data)] or [1]
        return [replace(self, components=int(q), clusters=size) for q in kept for size in sizes]

    def chosen(self, data: Observations) -> dict[str, float]:
        clusters = {"clusters": self.clusters} if self.clusters else {}
        return {"components": self.components or 1, **clusters}

    def fit(self, data: Observations) -> Density:
        return self.fit_all([self], [data])[0][0]

    def fit_all(
        self, candidates: Sequence[Self], datasets: Sequence[Observations]
    ) -> list[list[Density]]:
        if self.leading == "gaussian":
            return [
                [c._gaussian(rows) for c in candidates]
                for rows in map(Standardized.from_data, datasets)
            ]
        return [self._flexible(candidates, data) for data in datasets]

    def _inner(self) -> MultivariateMixture | MultivariateKde:
        return (
            MultivariateMixture(self.clusters)
            if self.leading == "mixture"
            else MultivariateKde(width=1.0)
        )

    def _gaussian(self, rows: Standardized) -> Density:
        """Tipping and Bishop's maximum likelihood: the discarded variances become their mean."""
        kept, (variances, axes) = self.components or 1, principal_axes(rows.covariance)
        variances[kept:] = variances[kept:].mean()
        n_params = rows.columns * (kept + 1) - kept * (kept - 1) / 2 + 1
        return gaussian(rows.centre, rows.unscale_covariance((axes * variances) @ axes.T), n_params)

    def _flexible(self, candidates: Sequence[Self], data: Observations) -> list[Density]:
        rows = Standardized.from_data(data)
        variances, axes = principal_axes(regularize_covariance(rows.covariance, rows.n_eff))
        fits = []
        for kept in dict.fromkeys(c.components or 1 for c in candidates):
            scores = rows.z @ axes[:, :kept]
            inners = [c._inner() for c in candidates if (c.components or 1) == kept]
            leading = data.with_values(scores, [f"component {at + 1}" for at in range(kept)])
            own = inners[0].fit_all(inners, [leading])[0]  # type: ignore[arg-type]
            fits += [_embed(fit, rows, variances, axes) for fit in own]
        return fits


def _embed(
    fit: EllipticalMixture | KernelMixture, rows: Standardized, variances: Array, axes: Array
) -> Density:
    """A density of the leading components, times a Gaussian for the rest, in the data's units."""
    leading, rest = axes[:, : fit.dimensions], axes[:, fit.dimensions :]
    noise = (rest * variances[fit.dimensions :]) @ rest.T
    if isinstance(fit, KernelMixture):
        covariance = rows.unscale_covariance(leading @ fit.covariance @ leading.T + noise)
        return KernelMixture(fit.weights, rows.unscale(fit.centres @ leading.T), covariance)
    covariances = rows.unscale_covariance(leading @ fit.covariances @ leading.T + noise)
    n_params = fit.n_params + rest.shape[1] * (rows.columns + fit.dimensions + 3) / 2
    return EllipticalMixture(
        fit.weights, rows.unscale(fit.means @ leading.T), covariances, n_params
    )
