"""A model of each column, joined by a density of their normal scores.

p(x) = inner(z) times the product of dz_j/dx_j. With a standard normal inside, the columns are
independent; with a correlated one this is the Gaussian copula. Any other inner density also
corrects the margins a little, and is normalised all the same.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from densitylib.core.arrays import Array
from densitylib.core.data.observations import Observations
from densitylib.core.distributions.density import Density
from densitylib.core.distributions.joint import JointDensity, JointWrapper
from densitylib.core.distributions.univariate import UnivariateDensity
from densitylib.core.estimator import Estimator
from densitylib.core.settings import Setting, setting
from densitylib.estimators.joint.elliptical import gaussian
from densitylib.estimators.joint.margins import MARGINS, margins
from densitylib.estimators.joint.spline import RationalQuadraticSpline, SplineTransformed


@dataclass(frozen=True, eq=False)
class CopulaDensity(JointWrapper, kind="copula"):
    warps: tuple[RationalQuadraticSpline, ...]

    @property
    def params(self) -> dict[str, Any]:
        return {f"{name} (of normal scores)": value for name, value in self.inner.params.items()}

    @property
    def parameter_count(self) -> float:
        return self.inner.parameter_count + sum(warp.n_params for warp in self.warps)

    def _logpdf(self, x: Array) -> Array:
        scores, log_jacobian = normal_scores(self.warps, x)
        return self.inner._logpdf(scores) + log_jacobian

    def _sample(self, size: int, rng: np.random.Generator) -> Array:
        pairs = zip(self.warps, self.inner._sample(size, rng).T, strict=True)
        return np.column_stack([warp.inverse(z) for warp, z in pairs])

    def _marginal(self, columns: Sequence[int]) -> JointDensity:
        return CopulaDensity(self.inner._marginal(columns), tuple(self.warps[at] for at in columns))

    def _condition(self, x: Array) -> tuple[UnivariateDensity, float]:
        scores, log_jacobian = normal_scores(self.warps[:-1], x[None])
        density, evidence = self.inner._condition(scores[0])
        return SplineTransformed(density, self.warps[-1]), evidence + log_jacobian[0]


def normal_scores(warps: Sequence[RationalQuadraticSpline], x: Array) -> tuple[Array, Array]:
    """The rows' scores, and the log Jacobian of each row."""
    scores, log_jacobian = np.empty_like(x), np.zeros(len(x))
    for at, warp in enumerate(warps):
        scores[:, at], log_slopes = warp.forward(x[:, at])
        log_jacobian += log_slopes
    return scores, log_jacobian


@dataclass(frozen=True)
class Independent(Estimator):
    method = "Independent"

    def fit(self, data: Observations) -> Density:
        standard = gaussian(np.zeros(data.dimensions), np.eye(data.dimensions), n_params=0)
        return CopulaDensity(standard, margins(data, "flexible"))


@dataclass(frozen=True)
class Copula(Estimator):
    """It takes the settings of `inner` as well as its own."""

    method = "Copula"

    inner: Estimator
    margins: str = setting("flexible", "Margins", "The model of each column.", choices=MARGINS)

    def settings(self) -> dict[str, Setting]:
        shared = self.inner.settings()
        return {name: shared[name] for name in shared if name != "bandwidth"} | super().settings()

    def configured(self, **values: Any) -> Self:
        values = self._checked(values)
        kind = values.pop("margins", self.margins)
        return replace(self, inner=self.inner.configured(**values), margins=kind)

    def objection(self, data: Observations) -> str | None:
        return super().objection(data) or self.inner.objection(data)

    def candidates(self, data: Observations) -> Sequence[Self]:
        return [replace(self, inner=inner) for inner in self.inner.candidates(data)]

    def chosen(self, data: Observations) -> dict[str, float]:
        return self.inner.chosen(data)

    def fit(self, data: Observations) -> Density:
        return CopulaDensity(self.inner.fit(self._scores(data)), margins(data, self.margins))

    def fit_all(
        self, candidates: Sequence[Self], datasets: Sequence[Observations]
    ) -> list[list[Density]]:
        inners = [candidate.inner for candidate in candidates]
        return [
            [
                CopulaDensity(fit, margins(data, self.margins))
                for fit in self.inner.fit_all(inners, [self._scores(data)])[0]
            ]
            for data in datasets
        ]

    def _scores(self, data: Observations) -> Observations:
        scores = normal_scores(margins(data, self.margins), data.values)[0]
        return data.with_values(scores)
