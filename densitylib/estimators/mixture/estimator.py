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
from densitylib.estimators.mixture.e_step import StandardisedData
from densitylib.estimators.mixture.greedy_em import GreedyEM
from densitylib.estimators.mixture.m_steps import MapMStep, VariationalMStep

MAX_COMPONENTS = 20
MAX_TUNED, MAX_VARIATIONAL = 10, 12  # components; they bound the time of a search
PATIENCE = 2  # sizes in a row without a higher evidence bound, after which the search stops
PSEUDO_COUNT = 1.0  # a prior worth one row
SEARCH_NODES, FINAL_NODES = 300, 1000  # sizes of the compressed samples
ignore_float_errors = np.errstate(
    all="ignore"
)  # SQUAREM may try a negative weight, and then rejects it


@dataclass(frozen=True)
class _Mixture(Estimator):
    method = "Mixture"
    takes_censored = True

    scale: str = setting(
        "raw", "Scale", "The components are Gaussian on this scale.", choices=SCALES
    )

    def objection(self, data: Observations) -> str | None:
        return super().objection(data) or Transform.objection(self.scale, data)


def _max_components(data: Observations) -> int:
    """The largest size to try: a heuristic of order n^(1/3), with about ten rows a component."""
    return int(np.clip(min(0.8 * np.cbrt(data.n_eff) + 0.5, 0.1 * data.n_eff + 1), 1, MAX_TUNED))


@dataclass(frozen=True)
class Mixture(_Mixture):
    components: int | str | None = setting(
        None,
        "Components",
        "The number of Gaussians.",
        range=(1, MAX_COMPONENTS),
        whole=True,
        choices={"bic": "BIC"},
    )
    prior: float | None = setting(
        None,
        "Prior on variances",
        "Pseudo-count of each component, so that none collapses onto one value. 1 by default.",
        range=(0, 100),
    )

    def objection(self, data: Observations) -> str | None:
        if isinstance(self.components, int) and len(data.ordered) < 2 * self.components:
            return f"needs at least {2 * self.components} different values"
        return super().objection(data)

    def candidates(self, data: Observations) -> Sequence[Self]:
        if self.components is not None:
            return [self]
        largest = max(1, min(_max_components(data), len(data.ordered) // 2))
        return [replace(self, components=size) for size in range(1, largest + 1)]

    def chosen(self, data: Observations) -> dict[str, float]:
        return {"components": self._size(data)}

    def greedy_em(self, rows: StandardisedData, data: Observations) -> GreedyEM:
        default = 0.0 if data.spec.textbook else PSEUDO_COUNT
        return GreedyEM(rows, MapMStep(default if self.prior is None else self.prior))

    @ignore_float_errors
    def _size(self, data: Observations) -> int:
        if isinstance(self.components, int):
            return self.components
        fitter = self.greedy_em(StandardisedData([data], self.scale), data)
        bics = [
            (3 * size - 1) * np.log(data.n_eff)
            - 2 * (value - fitter.update(stats).log_prior).item()
            for size, (stats, value) in enumerate(fitter.path(_max_components(data)), 1)
        ]
        return int(np.nanargmin(bics)) + 1

    @ignore_float_errors
    def fit(self, data: Observations) -> UnivariateDensity:
        search = self.greedy_em(StandardisedData([data], self.scale, SEARCH_NODES), data)
        stats = search.multistart(self._size(data))
        final = self.greedy_em(StandardisedData([data], self.scale, FINAL_NODES), data)
        stats, _ = em.squarem(final.step, stats, 1e-5 + 1e-7 * data.n_eff, cycles=150)
        return final.densities(stats)[0]

    @ignore_float_errors
    def fit_all(
        self, candidates: Sequence[Self], datasets: Sequence[Observations]
    ) -> list[list[UnivariateDensity]]:
        fitter = self.greedy_em(StandardisedData(datasets, self.scale), datasets[0])
        sizes = [[candidate._size(data) for candidate in candidates] for data in datasets]
        fits = [fitter.densities(stats) for stats, _ in fitter.path(max(map(max, sizes)))]
        return [[fits[size - 1][at] for size in wanted] for at, wanted in enumerate(sizes)]


@dataclass(frozen=True)
class VariationalMixture(_Mixture):
    """The posterior predictive, with the number of components that maximises the evidence bound."""

    def fit(self, data: Observations) -> UnivariateDensity:
        return self.fit_all([self], [data])[0][0]

    @ignore_float_errors
    def fit_all(
        self, candidates: Sequence[Self], datasets: Sequence[Observations]
    ) -> list[list[UnivariateDensity]]:
        fitter = GreedyEM(StandardisedData(datasets, self.scale), VariationalMStep())
        best, misses = np.full(len(datasets), -np.inf), np.zeros(len(datasets))
        fits: dict[int, UnivariateDensity] = {}
        for stats, evidence in fitter.path(MAX_VARIATIONAL):
            better = (evidence > best) & (misses < PATIENCE) | (stats.shape[-2] == 1)
            densities = fitter.densities(stats)
            fits |= {int(at): densities[at] for at in np.flatnonzero(better)}
            best, misses = np.where(better, evidence, best), np.where(better, 0, misses + 1)
            if (misses >= PATIENCE).all():
                break
        return [[fits[at]] for at in range(len(datasets))]
