"""A KDE that gives way to a generalised Pareto tail above a threshold u.

In the tail, P(X > u + y | X > u) tends to (1 + shape y / scale)^(-1 / shape).
"""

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
HIGHEST_START = 1.1  # of the tail's density at the threshold, over the body's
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
class _BodyAndTail(UnivariateDensity):
    """A body, and a generalised Pareto tail of `tail_probability` above `threshold`."""

    body: NestedDensity
    threshold: float
    tail_probability: Annotated[float, Field(alias="share")]
    shape: float
    scale: float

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

    def tail_indices(self) -> Interval:
        return self.body.tail_indices()[0], 1 / self.shape if self.shape > 0 else np.inf

    def _breakpoints(self) -> Array:
        return np.array([self.body.support()[0], self.threshold, self._tail_end])

    @property
    def _tail_end(self) -> float:
        return self.threshold - self.scale / self.shape if self.shape < 0 else np.inf

    def _excess_above(self, x: Array) -> Array:
        return excess_above(x - self.threshold, self.shape, self.scale)

    def _tail_logpdf(self, x: Array) -> Array:
        y = (x - self.threshold) / self.scale
        fall = np.log1p(self.shape * y) * (1 + 1 / self.shape) if self.shape else y
        logs = np.log(self.tail_probability / self.scale) - fall
        return np.where((y > 0) & (self.shape * y > -1), logs, -np.inf)


@dataclass(frozen=True, eq=False)
class ParetoTailDensity(_BodyAndTail, kind="pareto_fade"):
    """Above the threshold, the body fades out as the tail fades in.

    Each piece is weighted by a smooth step in its own survival function. So the curve has no corner
    where they disagree, the CDF has a closed form, and where they agree nothing is changed.
    """

    def support(self) -> Interval:
        return self.body.support()

    def length_scale(self, x: Array) -> Array:
        of_tail = self.scale + self.shape * np.maximum(x - self.threshold, 0)
        return np.clip(of_tail / 4, 0, self.body.length_scale(x))  # the fade is steeper than it

    def smooth_between(self, low: Array, high: Array) -> Mask:
        return self.body.smooth_between(low, high)

    @cached_property
    def _fade(self) -> tuple[float, float]:
        """The body's probability above the threshold, and the factor that makes the total 1."""
        above = max(self.body._sf(np.array([self.threshold]))[0], 1e-300)
        return above, (2 - self.tail_probability) / (2 - above)

    def _logpdf(self, x: Array) -> Array:
        (above, factor), logs = self._fade, self.body._logpdf(x)
        logs = logs + np.log(factor)
        if (high := x > self.threshold).any():
            x = x[high]
            out = _smooth_step(np.minimum(self.body._sf(x) / above, 1))
            tail = np.log(_smooth_step(1 - self._excess_above(x))) + self._tail_logpdf(x)
            logs[high] = np.logaddexp(np.log(out) + logs[high], tail)
        return logs

    def _cdf(self, x: Array) -> Array:
        levels = self.body._cdf(x)
        return np.where(x > self.threshold, 1 - self._faded(x, 1 - levels), self._fade[1] * levels)

    def _sf(self, x: Array) -> Array:
        return self._faded(x, self.body._sf(x))

    def _faded(self, x: Array, body_sf: Array) -> Array:
        """The survival function, given the body's."""
        (above, factor), excess = self._fade, self._excess_above(x)
        body = np.maximum(body_sf - above, 0) + above * _step_integral(
            np.minimum(body_sf / above, 1)
        )
        return factor * body + self.tail_probability * (excess - _step_integral(excess))


def _smooth_step(t: Array) -> Array:
    """Rises from 0 to 1 as t does, and is flat at both ends."""
    return t * t * (3 - 2 * t)


def _step_integral(t: Array) -> Array:
    return t**3 * (1 - t / 2)


@dataclass(frozen=True, eq=False)
class SplicedTailDensity(_BodyAndTail, kind="pareto_tail"):
    """The body ends at the threshold, tilted to meet the tail. Only saved models have this form."""

    power: float = 20.0  # confines the tilt to about the top twentieth of the body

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
        return self.body.support()[0], self._tail_end

    def _logpdf(self, x: Array) -> Array:
        (below, tilt), t = self._junction, self._body_level(x)
        factor = (1 - self.tail_probability) * (
            1 - tilt + tilt * self.power * t ** (self.power - 1)
        )
        body = np.log(factor / below) + self.body._logpdf(x)
        return np.where(x > self.threshold, self._tail_logpdf(x), body)

    def _cdf(self, x: Array) -> Array:
        tilt, t, p = self._junction[1], self._body_level(x), self.tail_probability
        return (1 - p) * ((1 - tilt) * t + tilt * t**self.power) + p * (1 - self._excess_above(x))

    def _sf(self, x: Array) -> Array:
        tail = self.tail_probability * self._excess_above(x)
        return np.where(x < self.threshold, 1 - self._cdf(x), tail)

    def _body_level(self, x: Array) -> Array:
        return np.minimum(self.body._cdf(x) / self._junction[0], 1)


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
        return self._with_tails([self._body(data).fit(data)], data)[0]

    def fit_all(
        self, candidates: Sequence[Self], datasets: Sequence[Observations]
    ) -> list[list[UnivariateDensity]]:
        fits: list[list[UnivariateDensity]] = []
        for data in datasets:
            bodies = [candidate._body(data) for candidate in candidates]
            fits.append(self._with_tails(bodies[0].fit_all(bodies, [data])[0], data))
        return fits

    def _with_tails(
        self, bodies: Sequence[UnivariateDensity], data: Observations
    ) -> list[UnivariateDensity]:
        rows = data.ordered
        last = int(rows.values.searchsorted(data.quantile(1 - self._tail_probability(data))))
        last = max(min(last, len(rows) - 4), 0)
        threshold = float(rows.values[last : last + 2].mean())
        top = rows.take(rows.values > threshold).compress(n_nodes(data) // 2)
        excess, probability = top.values - threshold, top.n_eff / data.n_eff
        shapes, scales, posterior = excess_fits(excess, top.weights)
        falling = shapes > -1  # or the density rises to a spike at its end
        fits: list[UnivariateDensity] = []
        for body in bodies:
            # A tail that started far above the body would add a hump of its own.
            least = probability / max(HIGHEST_START * float(body.pdf(threshold)), 1e-300)
            allowed = falling & (scales >= min(least, scales[falling].max()))
            ratio = np.average((shapes / scales)[allowed], weights=posterior[allowed] + 1e-300)
            shape = float(np.average(np.log1p(ratio * excess), weights=top.weights))
            fits.append(
                ParetoTailDensity(body, threshold, probability, shape, float(shape / ratio))
            )
        return fits
