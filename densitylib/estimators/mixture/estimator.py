"""Gaussian mixtures of one column, by EM and by variational Bayes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from densitylib.core.data.observations import Observations
from densitylib.core.distributions.transforms import SCALES, Transform
from densitylib.core.distributions.univariate import UnivariateDensity
from densitylib.core.estimator import Estimator
from densitylib.core.settings import setting
from densitylib.estimators.mixture import em
from densitylib.estimators.mixture.growth import Grower
from densitylib.estimators.mixture.rows import Rows
from densitylib.estimators.mixture.updates import Map, Variational

MOST_COMPONENTS = 20
PRIOR_ROWS = 1.0
quiet = np.errstate(all="ignore")  # a leap may land on a negative weight, and is then dropped


@dataclass(frozen=True)
class _Mixture(Estimator):
    method = "Mixture"
    takes_censored = True

    scale: str = setting(
        "raw", "Scale", "The components are Gaussian on this scale.", choices=SCALES
    )

    def objection(self, data: Observations) -> str | None:
        return super().objection(data) or Transform.objection(self.scale, data)


def _most(data: Observations) -> int:
    """As many components as the rows could support."""
    return int(np.clip(min(0.8 * np.cbrt(data.n_eff) + 0.5, 0.1 * data.n_eff + 1), 1, 10))


@dataclass(frozen=True)
class Mixture(_Mixture):
    components: int | str | None = setting(
        None,
        "Components",
        "How many Gaussians are added up.",
        range=(1, MOST_COMPONENTS),
        whole=True,
        choices={"bic": "BIC"},
    )
    prior: float | None = setting(
        None,
        "Prior on variances",
        "Imagined rows in each component, so that none collapses onto one value. 1 by default.",
        range=(0, 100),
    )

    def objection(self, data: Observations) -> str | None:
        if isinstance(self.components, int) and len(data.ordered) < 2 * self.components:
            return f"needs at least {2 * self.components} different values"
        return super().objection(data)

    def candidates(self, data: Observations) -> Sequence[Self]:
        if self.components is not None:
            return [self]
        most = max(1, min(_most(data), len(data.ordered) // 2))
        return [replace(self, components=size) for size in range(1, most + 1)]

    def chosen(self, data: Observations) -> dict[str, float]:
        return {"components": self._size(data)}

    def grower(self, rows: Rows, data: Observations) -> Grower:
        default = 0.0 if data.spec.textbook else PRIOR_ROWS
        return Grower(rows, Map(default if self.prior is None else self.prior))

    @quiet
    def _size(self, data: Observations) -> int:
        if isinstance(self.components, int):
            return self.components
        grower = self.grower(Rows([data], self.scale), data)
        bics = [
            (3 * size - 1) * np.log(data.n_eff) - 2 * (value - grower.update(sums).bonus).item()
            for size, (sums, value) in enumerate(grower.path(_most(data)), 1)
        ]
        return int(np.nanargmin(bics)) + 1

    @quiet
    def fit(self, data: Observations) -> UnivariateDensity:
        search = self.grower(Rows([data], self.scale, 300), data)
        sums = search.thorough(self._size(data))
        polish = self.grower(Rows([data], self.scale, 1000), data)
        sums, _ = em.converge(polish.step, sums, 1e-5 + 1e-7 * data.n_eff, cycles=150)
        return polish.densities(sums)[0]

    @quiet
    def fit_all(
        self, candidates: Sequence[Self], datasets: Sequence[Observations]
    ) -> list[list[UnivariateDensity]]:
        grower = self.grower(Rows(datasets, self.scale), datasets[0])
        sizes = [[candidate._size(data) for candidate in candidates] for data in datasets]
        fits = [grower.densities(sums) for sums, _ in grower.path(max(map(max, sizes)))]
        return [[fits[size - 1][at] for size in own] for at, own in enumerate(sizes)]


@dataclass(frozen=True)
class VariationalMixture(_Mixture):
    """The posterior predictive, with the number of components that has the most evidence."""

    def fit(self, data: Observations) -> UnivariateDensity:
        return self.fit_all([self], [data])[0][0]

    @quiet
    def fit_all(
        self, candidates: Sequence[Self], datasets: Sequence[Observations]
    ) -> list[list[UnivariateDensity]]:
        grower = Grower(Rows(datasets, self.scale), Variational())
        best, misses = np.full(len(datasets), -np.inf), np.zeros(len(datasets))
        fits: dict[int, UnivariateDensity] = {}
        for sums, evidence in grower.path(12):
            better = (evidence > best) & (misses < 2) | (sums.shape[-2] == 1)
            densities = grower.densities(sums)
            fits |= {int(at): densities[at] for at in np.flatnonzero(better)}
            best, misses = np.where(better, evidence, best), np.where(better, 0, misses + 1)
            if (misses >= 2).all():
                break
        return [[fits[at]] for at in range(len(datasets))]
