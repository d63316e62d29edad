"""A member of a named family."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from densitylib.core.arrays import Array, Interval
from densitylib.core.caching import cached_property
from densitylib.core.distributions.univariate import UnivariateDensity
from densitylib.core.errors import DataError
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

    def _repr_name(self) -> str:
        return self.key.title().replace("_", "")

    def _after_loading(self) -> "ParametricDensity":
        if fault := self.family.fault(self.values):
            raise ValueError(fault)
        return self

    def support(self) -> Interval:
        low, high = self.family.dist.support(**self.keywords)
        return float(low), float(self.values.get("upper", high))

    @property
    def _upper(self) -> float:
        """scipy's scale reaches one float beyond it, where a steep beta has real probability."""
        return self.values.get("upper", np.inf)

    def tail_indices(self) -> Interval:
        index = float(self.family.tail_index(self.values))
        lower, upper = (index if np.isinf(end) else np.inf for end in self.support())
        return lower, upper

    @cached_property
    def _stats(self) -> tuple[float, float]:
        """scipy's mean and variance. Its formulas can overflow at extreme shapes."""
        return self.family.dist.stats(**self.keywords)

    def _mean(self) -> float:
        return self._stats[0] if np.isfinite(self._stats[0]) else super()._mean()

    def _var(self) -> float:
        return self._stats[1] if 0 < self._stats[1] < np.inf else super()._var()

    def _logpdf(self, x: Array) -> Array:
        logs = self.family.logpdf(x, self.keywords)
        return np.where(np.isnan(logs), -np.inf, logs)

    # Some of scipy's formulas overflow to NaN in the far tails.
    def _cdf(self, x: Array) -> Array:
        levels = self.family.dist.cdf(self._whole(x), **self.keywords)
        levels = np.where(np.isnan(levels), x > self.keywords.get("loc", 0), levels)
        return np.where(x < self._upper, levels, 1.0)

    def _sf(self, x: Array) -> Array:
        levels = self.family.dist.sf(self._whole(x), **self.keywords)
        levels = np.where(np.isnan(levels), x <= self.keywords.get("loc", 0), levels)
        return np.where(x < self._upper, levels, 0.0)

    def _whole(self, x: Array) -> Array:
        if not self.discrete:
            return x
        # scipy's count formulas fail beyond 64-bit integers, which only a power law reaches.
        light = self.family.tail_index(self.values) == np.inf
        return np.floor(np.minimum(x, 2.0**62) if light else x)

    def _ppf(self, p: Array) -> Array:
        dist = self.family.dist
        return dist.ppf(p, **self.keywords) if self.family.has_ppf else super()._ppf(p)

    def _sample(self, size: int, rng: np.random.Generator) -> Array:
        keywords = self.keywords
        if "trials" in self.values:
            keywords = keywords | {"n": int(keywords["n"])}
        return self.family.dist.rvs(size=size, random_state=rng, **keywords).astype(float)


def distribution(key: str, /, **parameters: float) -> ParametricDensity:
    """A member of a named family, with parameters that are given and not fitted.

    Parameters
    ----------
    key : str
        The family, such as "gamma". American spellings work here and in the parameters.
    **parameters : float
        By the names in a fit's `params`. A family of positive values also takes a `threshold`,
        by default 0. The beta and the Kumaraswamy lie between 0 and 1 by default.

    Raises
    ------
    DataError
        If the family is unknown, or a parameter is missing, unknown or out of range.

    Examples
    --------
    >>> dl.distribution("gamma", shape=2, rate=0.1).mean()
    20.0
    >>> dl.distribution("beta", alpha=2, beta=5)
    Beta(alpha=2, beta=5, lower=0, upper=1)
    """
    family = FAMILIES.get(british_spelling(str(key)))
    if family is None:
        raise DataError(f"There is no family {key!r:.60}. Try: {', '.join(FAMILIES)}.")
    given = respell(parameters)
    for name, value in given.items():
        try:
            given[name] = float(value)
        except (TypeError, ValueError, OverflowError):
            raise DataError(f"{name} must be one number, not {value!r:.40}.") from None
    values = family.default_limits | given
    if fault := family.fault(values):
        raise DataError(f"{family.label} {fault}.")
    return ParametricDensity(family.key, {n: values[n] for n in family.kinds if n in values})


def british_spelling(name: str) -> str:
    """A key or a parameter's name as the library spells it."""
    return name.replace("generalized", "generalised").replace("center", "centre")


def respell(values: dict[str, Any]) -> dict[str, Any]:
    """The same values, under the library's spelling of their names."""
    respelled = {british_spelling(name): value for name, value in values.items()}
    if len(respelled) < len(values):
        raise DataError("A parameter is given twice, in two spellings.")
    return respelled
