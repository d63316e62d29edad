"""A member of a named family."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from densitylib.core.arrays import Array, Interval
from densitylib.core.caching import cached_property
from densitylib.core.distributions.univariate import UnivariateDensity
from densitylib.estimators.parametric.continuous import CONTINUOUS
from densitylib.estimators.parametric.counts import COUNTS
from densitylib.estimators.parametric.family import Family

FAMILIES = {family.key: family for family in CONTINUOUS + COUNTS}


@dataclass(frozen=True, eq=False)
class ParametricDensity(UnivariateDensity, kind="family"):
    key: str
    values: dict[str, float]
    pinned: tuple[str, ...] = ()  # the values that were given and not fitted

    @property
    def family(self) -> Family:
        return FAMILIES[self.key]

    @cached_property
    def keywords(self) -> dict[str, Any]:
        """The arguments of the family's scipy distribution."""
        return self.family.keywords(self.values)

    @property
    def params(self) -> dict[str, Any]:
        return dict(self.values)

    @property
    def parameter_count(self) -> float:
        return len(self.values) - len(self.pinned)

    @property
    def discrete(self) -> bool:
        return self.family.discrete

    def moments(self) -> tuple[float, float]:
        """The mean and standard deviation; NaN where one does not exist."""
        mean, sd = (value if np.isfinite(value) else np.nan for value in (self.mean(), self.std()))
        return mean, sd

    def support(self) -> Interval:
        low, high = self.family.law.support(**self.keywords)
        if "upper" in self.values:  # scipy's scale has one float of slack
            high = self.values["upper"]
        return float(low), float(high)

    def tail_indices(self) -> Interval:
        index = float(self.family.tail_index(self.values))
        lower, upper = (index if np.isinf(end) else np.inf for end in self.support())
        return lower, upper

    @cached_property
    def _stats(self) -> tuple[float, float]:
        """scipy's mean and variance. Its formulas can overflow at extreme shapes."""
        return self.family.law.stats(**self.keywords)

    def _mean(self) -> float:
        return self._stats[0] if np.isfinite(self._stats[0]) else super()._mean()

    def _var(self) -> float:
        return self._stats[1] if 0 < self._stats[1] < np.inf else super()._var()

    def _logpdf(self, x: Array) -> Array:
        logs = self.family.logpdf(x, self.keywords)
        return np.where(np.isnan(logs), -np.inf, logs)

    # Some of scipy's formulas overflow to NaN in the far tails.
    def _cdf(self, x: Array) -> Array:
        levels = self.family.law.cdf(self._whole(x), **self.keywords)
        return np.where(np.isnan(levels), x > self.keywords.get("loc", 0), levels)

    def _sf(self, x: Array) -> Array:
        levels = self.family.law.sf(self._whole(x), **self.keywords)
        return np.where(np.isnan(levels), x <= self.keywords.get("loc", 0), levels)

    def _whole(self, x: Array) -> Array:
        return np.floor(np.minimum(x, 2.0**62)) if self.discrete else x

    def _ppf(self, p: Array) -> Array:
        law = self.family.law
        return law.ppf(p, **self.keywords) if self.family.invertible else super()._ppf(p)

    def _sample(self, size: int, rng: np.random.Generator) -> Array:
        keywords = self.keywords
        if "trials" in self.values:
            keywords = keywords | {"n": int(keywords["n"])}
        return self.family.law.rvs(size=size, random_state=rng, **keywords).astype(float)


def distribution(key: str, **values: float) -> ParametricDensity:
    return ParametricDensity(key, {name: float(value) for name, value in values.items()})
