"""What a row of the table of families holds."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any

import numpy as np

from densitylib.core.arrays import Array, Mask
from densitylib.core.caching import cached_property


class Kind(Enum):
    """Where a parameter can lie. It decides the unbounded coordinate that the fitter moves."""

    LOCATION = auto()  # anywhere, in the data's units
    REAL = auto()  # anywhere, without units
    POSITIVE = auto()
    PROBABILITY = auto()
    OVER_ONE = auto()
    OVER_MINUS_ONE = auto()  # below -1, an extreme-value likelihood has no maximum
    BELOW_DATA = auto()
    ABOVE_DATA = auto()
    POSITIVE_BELOW_DATA = auto()
    BETWEEN_LIMITS = auto()
    TRIALS = auto()  # an integer, so it is found by search and not by Newton steps


# What a given value must satisfy. Other kinds take any finite number.
DOMAINS: dict[Kind, tuple[Callable[[float], bool], str]] = {
    Kind.POSITIVE: (lambda value: value > 0, "a positive number"),
    Kind.POSITIVE_BELOW_DATA: (lambda value: value > 0, "a positive number"),
    Kind.PROBABILITY: (lambda value: 0 <= value <= 1, "between 0 and 1"),
    Kind.OVER_ONE: (lambda value: value > 1, "above 1"),
    Kind.TRIALS: (lambda value: value >= 1 and value % 1 == 0, "a whole number from 1 up"),
}


@dataclass(frozen=True)
class Moments:
    """Statistics of several data sets at once, from which a fit starts. Each is (datasets,)."""

    x: Array  # (datasets, rows), sorted
    weights: Array
    median: Array
    spread: Array
    lower: Array  # the limits of a bounded family
    upper: Array

    def average(self, terms: Array | Mask) -> Array:
        return (terms * self.weights).sum(axis=1)

    def _sd(self, x: Array, smallest: Array | float) -> Array:
        return np.maximum(np.sqrt(self.average((x - self.average(x)[:, None]) ** 2)), smallest)

    @cached_property
    def mean(self) -> Array:
        return self.average(self.x)

    @cached_property
    def sd(self) -> Array:
        return self._sd(self.x, self.spread / 1000)

    @cached_property
    def skew(self) -> Array:
        return self.average(((self.x - self.mean[:, None]) / self.sd[:, None]) ** 3)

    @cached_property
    def log_mean(self) -> Array:
        return self.average(np.log(self.x))

    @cached_property
    def log_sd(self) -> Array:
        return self._sd(np.log(self.x), 1e-12)

    @cached_property
    def geometric_mean(self) -> Array:
        return np.exp(self.log_mean)


@dataclass(frozen=True)
class Family:
    """`arguments` maps the parameters, in order, to the keywords of the scipy `dist`."""

    key: str
    label: str
    group: str
    dist: Any
    parameters: dict[str, Kind]
    arguments: Callable[..., dict[str, Any]]
    start: Callable[[Moments], tuple[Any, ...]]
    closed_form: bool = False  # on plain rows, `start` is the maximum
    positive: bool = False  # lives above a threshold, which is 0 unless pinned or freed
    nonsmooth: bool = False  # the likelihood has a corner at each row
    has_ppf: bool = False  # scipy's quantile function is quick
    # From the parameters, the order at which moments become infinite, on each unbounded side.
    tail_index: Callable[[dict[str, float]], float] = lambda _: np.inf
    # Beyond these, scipy's CDF underflows and no longer agrees with its density.
    stable_ranges: dict[str, tuple[float, float]] = field(default_factory=dict)

    # Parameters that may be left out. A fit takes these from the column's bounds.
    default_limits: dict[str, float] = field(default_factory=dict)
    dense_at_threshold: bool = False  # the density is above 0 there, so a row may equal it
    smallest_count: int = 0
    most_trials: float = 1e15  # floats hold whole numbers up to 9e15

    @property
    def discrete(self) -> bool:
        return hasattr(self.dist, "logpmf")

    @property
    def kinds(self) -> dict[str, Kind]:
        return self.parameters | ({"threshold": Kind.BELOW_DATA} if self.positive else {})

    def fault(self, values: dict[str, float]) -> str | None:
        """Why these values are not the parameters of a member, in words that follow its label."""
        kinds = self.kinds
        if unknown := [name for name in values if name not in kinds]:
            return f"has no parameter {unknown[0]!r:.40}. It has: {', '.join(kinds)}"
        if missing := [name for name in self.parameters if name not in values]:
            return f"needs a value for {' and '.join(missing)}"
        for name, value in values.items():
            allows, wanted = DOMAINS.get(kinds[name], (math.isfinite, "a finite number"))
            if not (math.isfinite(value) and allows(value)):
                return f"needs {name} to be {wanted}, not {value:g}"
        if "lower" in values and not values["lower"] < values["upper"]:
            return "needs lower to be below upper"
        if "mode" in values and not values["lower"] <= values["mode"] <= values["upper"]:
            return "needs mode to be between lower and upper"
        if values.get("trials", 0) > self.most_trials:
            return f"needs trials to be at most {self.most_trials:,.0f}"
        with np.errstate(all="ignore"):
            keywords = self.keywords(values)
        # Such as a scale that overflows, or a geometric that never succeeds.
        never_ends = keywords.get("p") == 0 and "trials" not in values
        finite = all(map(math.isfinite, keywords.values()))
        if never_ends or not finite or keywords.get("scale") == 0:
            return "has no distribution that can be computed at these values"
        return None

    def keywords(self, values: dict[str, Any]) -> dict[str, Any]:
        keywords = self.arguments(*(values[name] for name in self.parameters))
        return keywords | ({"loc": values["threshold"]} if "threshold" in values else {})

    def logpdf(self, x: Array, keywords: dict[str, Any]) -> Array:
        if self.discrete:
            return self.dist.logpmf(np.ceil(x - 0.5), **keywords)
        return self.dist.logpdf(x, **keywords)
