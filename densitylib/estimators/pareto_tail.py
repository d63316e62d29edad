"""A KDE up to a threshold u, then P(X > u + y | X > u) = (1 + shape y / scale)^(-1 / shape)."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field
from scipy import special

from densitylib.core.arrays import Array, Interval, Mask
from densitylib.core.caching import cached_property
from densitylib.core.data.observations import Observations
from densitylib.core.distributions.transforms import Transform
from densitylib.core.distributions.univariate import NestedDensity, UnivariateDensity
from densitylib.core.estimator import Estimator
from densitylib.core.settings import setting
from densitylib.core.splits import n_nodes
from densitylib.estimators.kde.estimator import Kde

GRID = np.sqrt(128 / (np.arange(128) + 0.5)) - 1  # Zhang and Stephens (2009), with m = 128
MULTIPLES = (1.2, 0.5)  # of Silverman's bandwidth: for one hump, and for several
FEWEST_VALUES = 30  # so that the default tail holds about four different values or more
# The tail holds 5 sqrt(n) rows, and at most 15%: ever more rows, and an ever smaller fraction.
TAIL_ROWS_PER_ROOT, LARGEST_TAIL = 5, 0.15
LEAST_STEP = 0.1  # the tilt lowers the body no further, so that it stays positive


def excess_above(excess: Array, shape: Any, scale: Any) -> Array:
    """The generalised Pareto's survival function. A negative shape gives it an end."""
    with np.errstate(all="ignore"):
        y = np.maximum(excess, 0) / scale
        return np.where(shape * y > -1, 1 / special.inv_boxcox(y, shape), 0.0)


def excess_fits(excess: Array, weights: Array) -> tuple[Array, Array, Array]:
    """Shapes, their best scales, and the posterior probability of each pair, for sorted excesses.

    Zhang and Stephens's grid over shape / scale needs no search, and keeps every row possible.
    """
    total = weights.sum()
    quartile = excess[np.searchsorted(np.cumsum(weights), total / 4 * (1 - 1e-12))]
    ratios = GRID / (3 * quartile) - 1 / excess[-1]
    ratios = ratios[ratios != 0]
    shapes = np.log1p(ratios[:, None] * excess) @ weights / total
    scales = shapes / ratios
    return shapes, scales, special.softmax(-total * (np.log(scales) + shapes))


@dataclass(frozen=True, eq=False)
class ParetoTailDensity(UnivariateDensity, kind="pareto_tail"):
    """A body up to `threshold`, and a generalised Pareto tail of `tail_probability` above it."""

    body: NestedDensity  # only its part below the threshold is used
    threshold: float
    tail_probability: Annotated[float, Field(alias="share")]
    shape: float
    scale: float
    power: float = 20.0  # confines the tilt to about the top twentieth of the body

    @property
    def params(self) -> dict[str, Any]:
        tail = {"tail share": self.tail_probability, "shape": self.shape, "scale": self.scale}
        return self.body.params | {"threshold": self.threshold} | tail

    @property
    def parameter_count(self) -> float:
        return self.body.parameter_count + 3

    @property
    def holds_data(self) -> bool:
        return self.body.holds_data

    @cached_property
    def _junction(self) -> tuple[float, float]:
        """The body's probability below the threshold, and the tilt that makes the pieces meet.

        The body's CDF t, scaled to end at 1, becomes (1 - tilt) t + tilt t^power.
        """
        at = np.array([self.threshold])
        below, height = self.body._cdf(at)[0], np.exp(self.body._logpdf(at)[0])
        p = self.tail_probability
        step = p / self.scale * below / max((1 - p) * height, 1e-300)
        return below, (min(max(step, LEAST_STEP), self.power / 2) - 1) / (self.power - 1)

    def support(self) -> Interval:
        end = self.threshold - self.scale / self.shape if self.shape < 0 else np.inf
        return self.body.support()[0], end

    def tail_indices(self) -> Interval:
        return self.body.tail_indices()[0], 1 / self.shape if self.shape > 0 else np.inf

    def _breakpoints(self) -> Array:
        return np.append(self.support(), self.threshold)

    def length_scale(self, x: Array) -> Array:
        excess = x - self.threshold
        local = np.where(excess > 0, self.scale + self.shape * excess, self.body.length_scale(x))
        return np.clip(local, 0, 10 * np.abs(excess))  # the slope changes at the threshold

    def smooth_between(self, low: Array, high: Array) -> Mask:
        return (low > self.threshold) | self.body.smooth_between(low, high)

    def _tail(self, x: Array) -> Array:
        return self.tail_probability * excess_above(x - self.threshold, self.shape, self.scale)

    def _logpdf(self, x: Array) -> Array:
        y = (x - self.threshold) / self.scale
        fall = np.log1p(self.shape * y) * (1 + 1 / self.shape) if self.shape else y
        p = self.tail_probability
        logs = np.where(self.shape * y > -1, np.log(p / self.scale) - fall, -np.inf)
        if (low := y <= 0).any():
            below, tilt = self._junction
            factor = (
                1 - tilt + tilt * self.power * (self.body._cdf(x[low]) / below) ** (self.power - 1)
            )
            logs[low] = np.log((1 - p) / below * factor) + self.body._logpdf(x[low])
        return logs

    def _cdf(self, x: Array) -> Array:
        levels = 1 - self._tail(x)
        if (low := x < self.threshold).any():
            below, tilt = self._junction
            t = self.body._cdf(x[low]) / below
            levels[low] = (1 - self.tail_probability) * ((1 - tilt) * t + tilt * t**self.power)
        return levels

    def _sf(self, x: Array) -> Array:
        return np.where(x < self.threshold, 1 - self._cdf(x), self._tail(x))


@dataclass(frozen=True)
class ParetoTail(Estimator):
    """For a long upper tail. It is the wrong choice where the column has a ceiling."""

    method = "KDE"
    fewest_rows = 100

    tail_share: float | None = setting(
        None,
        "Share in the tail",
        "The top rows that the Pareto tail is fitted to. By default it falls as rows are added.",
        range=(1e-4, 0.5),
    )
    multiple: float = 1.0

    def objection(self, data: Observations) -> str | None:
        if np.isfinite(data.spec.support[1]):
            return "needs a column with no upper bound"
        if len(data.ordered) < FEWEST_VALUES:
            return f"needs at least {FEWEST_VALUES} different values"
        return super().objection(data)

    def candidates(self, data: Observations) -> Sequence[Self]:
        return [replace(self, multiple=multiple) for multiple in MULTIPLES]

    def chosen(self, data: Observations) -> dict[str, float]:
        return self._body(data).chosen(data) | {"tail share": self._tail_probability(data)}

    def _tail_probability(self, data: Observations) -> float:
        return self.tail_share or min(LARGEST_TAIL, TAIL_ROWS_PER_ROOT / np.sqrt(data.n_eff))

    def _body(self, data: Observations) -> Kde:
        return Kde(
            scale="asinh" if Transform.objection("log", data) else "log", multiple=self.multiple
        )

    def fit(self, data: Observations) -> UnivariateDensity:
        return ParetoTailDensity(self._body(data).fit(data), *self._tail(data))

    def fit_all(
        self, candidates: Sequence[Self], datasets: Sequence[Observations]
    ) -> list[list[UnivariateDensity]]:
        fits: list[list[UnivariateDensity]] = []
        for data in datasets:
            bodies, tail = [candidate._body(data) for candidate in candidates], self._tail(data)
            fits.append(
                [ParetoTailDensity(body, *tail) for body in bodies[0].fit_all(bodies, [data])[0]]
            )
        return fits

    def _tail(self, data: Observations) -> tuple[float, float, float, float]:
        """The threshold, tail probability, shape and scale."""
        rows = data.ordered
        last = int(rows.values.searchsorted(data.quantile(1 - self._tail_probability(data))))
        last = max(min(last, len(rows) - 4), 0)
        threshold = rows.values[last : last + 2].mean()
        top = rows.take(rows.values > threshold).compress(n_nodes(data) // 2)
        shapes, scales, posterior = excess_fits(top.values - threshold, top.weights)
        ratio = posterior @ (shapes / scales)
        shape = np.average(np.log1p(ratio * (top.values - threshold)), weights=top.weights)
        return float(threshold), top.n_eff / data.n_eff, float(shape), float(shape / ratio)
