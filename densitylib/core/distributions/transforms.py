"""Changes of scale, and the density of a value whose transform has a known density."""

from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from scipy.special import expit

from densitylib.core.arrays import Array, Interval, Mask
from densitylib.core.data.column_spec import ColumnSpec
from densitylib.core.data.observations import Observations
from densitylib.core.distributions.univariate import UnivariateDensity
from densitylib.core.distributions.wrappers import Wrapper

SCALES = {"raw": "Raw", "log": "Log", "logit": "Logit", "asinh": "Asinh (for two heavy tails)"}
FAR_SCORE = 1e12  # so far out on a scale that only the leading term of a log density counts


@dataclass(frozen=True)
class Transform:
    """A map of u = (x - origin) / unit: u itself, log u, logit u or asinh u."""

    name: Literal["raw", "log", "logit", "asinh"] = "raw"
    origin: float = 0.0
    unit: float = 1.0

    @staticmethod
    def objection(name: str, data: Observations) -> str | None:
        low, high = _domain(name, data)
        if name == "log" and np.isinf(low):
            return "needs a lower bound, such as 0"
        if name == "logit" and np.isinf(high - low):
            return "needs a lower and an upper bound"
        first, last = data.ordered.values[[0, -1]]
        on_bound = first <= low or (name == "logit" and last >= high)
        if name in ("log", "logit") and on_bound and not (data.spec.resolution or data.censored):
            return "cannot take values that lie exactly on a bound"
        return None

    @classmethod
    def from_name(cls, name: str, data: Observations) -> "Transform":
        low, high = _domain(name, data)
        match name:
            case "log":
                return cls("log", low)
            case "logit":
                return cls("logit", low, high - low)
            case "asinh":
                return cls("asinh", float(data.quantile(0.5)), data.spread)
        return cls()

    def forward(self, x: Array) -> Array:
        if self.name == "raw":
            return x
        u = (x - self.origin) / self.unit
        if self.name == "asinh":
            return np.arcsinh(u)
        with np.errstate(divide="ignore"):
            logs = np.log(np.maximum(u, 0))
            return logs if self.name == "log" else logs - np.log1p(-np.minimum(u, 1))

    def inverse(self, z: Array) -> Array:
        inverse: Any = {"raw": np.asarray, "log": np.exp, "logit": expit, "asinh": np.sinh}
        return self.origin + self.unit * inverse[self.name](z)

    def jacobian(self, x: Array) -> Array:
        """dx/dz, and 0 outside the scale's domain."""
        u = (x - self.origin) / self.unit
        if self.name in ("log", "logit"):
            return self.unit * np.maximum(u if self.name == "log" else u * (1 - u), 0)
        return self.unit * (np.hypot(1, u) if self.name == "asinh" else np.ones_like(u))

    def points(self, data: Observations) -> Observations:
        """The rows as exact values on this scale."""
        if self.name == "raw":
            return data
        rows = data.ordered
        z = self.positions(rows.values, data.spec)
        return replace(rows, low=z, high=z, specs=(ColumnSpec(),))

    def positions(self, values: Array, column: ColumnSpec) -> Array:
        """Recorded values on this scale. One on a bound moves into its cell."""
        if self.name == "raw":
            return values
        (low, high), inset = column.support, column.resolution / 4
        high = self.origin + self.unit if self.name == "logit" else high
        return self.forward(np.clip(values, low + inset, high - inset))

    def untransformed(self, density: UnivariateDensity) -> UnivariateDensity:
        return density if self.name == "raw" else Transformed(density, self)


def takes_one_as_bound(name: str, data: Observations) -> bool:
    """Whether the logit scale has no upper bound but the 1 of a proportion."""
    low, high = data.spec.support
    return name == "logit" and low == 0 and np.isinf(high) and data.ordered.values[-1] <= 1


def _domain(name: str, data: Observations) -> Interval:
    return (0.0, 1.0) if takes_one_as_bound(name, data) else data.spec.support


@dataclass(frozen=True, eq=False)
class Transformed(Wrapper, kind="transformed"):
    """p(x) = inner(z) dz/dx, where z is x on the scale."""

    scale: Transform

    def _repr_details(self) -> list[str]:
        return [f"scale={self.scale.name!r}"]

    def length_scale(self, x: Array) -> Array | float:
        on_scale = np.minimum(self.inner.length_scale(self.scale.forward(x)), 1)
        return on_scale * self.scale.jacobian(x)

    def smooth_between(self, low: Array, high: Array) -> Mask:
        return self.inner.smooth_between(self.scale.forward(low), self.scale.forward(high))

    def support(self) -> Interval:
        with np.errstate(over="ignore"):
            low, high = self.scale.inverse(np.array(self.inner.support()))
        return float(low), float(high)

    def tail_indices(self) -> Interval:
        """Where x grows like exp(|z|), a tail exp(-a |z|) becomes a power law of index a."""
        indices = np.array(self.inner.tail_indices())
        if self.scale.name != "raw":
            rates = (self.inner.logpdf([-FAR_SCORE, FAR_SCORE]) / -FAR_SCORE).round(6)
            rates[rates > 1e6] = np.inf  # lighter than exponential, as a normal is
            indices = np.where(np.isfinite(indices), 0, rates)
        lower, upper = np.where(np.isinf(self.support()), indices, np.inf)
        return float(lower), float(upper)

    def _breakpoints(self) -> Array:
        with np.errstate(over="ignore"):
            return self.scale.inverse(self.inner._breakpoints())

    def _logpdf(self, x: Array) -> Array:
        jacobian = self.scale.jacobian(x)
        logs = self.inner.logpdf(self.scale.forward(x)) - np.log(jacobian)
        return np.where(jacobian > 0, logs, -np.inf)

    def _cdf(self, x: Array) -> Array:
        return self.inner.cdf(self.scale.forward(x))

    def _sf(self, x: Array) -> Array:
        return self.inner.sf(self.scale.forward(x))

    def _ppf(self, p: Array) -> Array:
        return self.scale.inverse(self.inner._ppf(p))

    def _sample(self, size: int, rng: np.random.Generator) -> Array:
        return self.scale.inverse(self.inner._sample(size, rng))
