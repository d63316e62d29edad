"""A member of a named family."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from densitylib.core.arrays import Array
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
        with np.errstate(all="ignore"):
            mean, variance = map(float, self.family.law.stats(**self.keywords))
        if not np.isfinite(mean):
            return np.nan, np.nan
        return mean, variance**0.5 if 0 <= variance < np.inf else np.nan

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
