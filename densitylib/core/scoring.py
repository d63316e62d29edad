"""The one way in which any density is scored on any rows."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy.special import gammaln

from densitylib.core.arrays import Array
from densitylib.core.caching import cached_property
from densitylib.core.data.observations import Observations
from densitylib.core.distributions.density import AnyDensity
from densitylib.core.distributions.joint import JointDensity
from densitylib.core.distributions.univariate import UnivariateDensity

# Cells narrower than these fractions of the density's length scale need its value at only one or
# two points to be right to about 0.0001 nats.
ONE_POINT, TWO_POINTS = 0.04, 0.4
FLOOR_ROWS = 0.1  # the floor weighs as much as this many training rows


def log_scores(density: AnyDensity, rows: Observations) -> Array:
    """log P(cell) - log(width) for each row. An open interval has no width term."""
    if rows.dimensions > 1 or not (rows.spec.resolution or rows.spec.point_masses or rows.censored):
        return density.logpdf(rows.values)
    low, high = rows.cells
    width = high - low
    length_scale = np.maximum(density.length_scale(rows.values), 1e-9 * np.abs(rows.values))
    scores = np.full(len(rows), -np.inf)
    if (wide := width > TWO_POINTS * length_scale).any():
        mass = density.probability(low[wide], high[wide])
        with np.errstate(divide="ignore"):
            scores[wide] = np.log(mass) - np.log(np.where(np.isinf(width), 1, width)[wide])
    # The density also stands in where the probability of a far cell underflows.
    if (by_density := np.isneginf(scores) & np.isfinite(width)).any():
        x, offset = rows.values[by_density], np.where(wide, 0, width)[by_density] / 12**0.5
        if (offset > ONE_POINT / 12**0.5 * length_scale[by_density]).any():
            scores[by_density] = np.logaddexp(*density.logpdf([x - offset, x + offset])) - np.log(2)
        else:
            scores[by_density] = density.logpdf(x)
    return scores


def mean_and_error(scores: Array, weights: Array) -> tuple[float, float]:
    """The weighted mean and its standard error. The weights add up to the effective size."""
    total = weights.sum()
    mean = (scores * weights).sum() / total
    variance = ((scores - mean) ** 2 * weights).sum() / max(total - 1, 1)
    return float(mean), float(np.sqrt(variance / total))


class RowScores(NamedTuple):
    """The scores of sorted, weighted rows. Two compressions of them are matched by rank."""

    scores: Array
    weights: Array

    @classmethod
    def concatenate(cls, parts: Iterable["RowScores"]) -> "RowScores":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def average(self, weights: Array) -> Array:
        """The mean score of the rows that each of another compression's `weights` stands for."""
        if np.array_equal(weights, self.weights):
            return self.scores
        ranks, sums = (
            np.append(0, np.cumsum(x)) for x in (self.weights, self.weights * self.scores)
        )
        means = np.diff(np.interp(np.append(0, np.cumsum(weights)), ranks, sums)) / weights
        # The rounding of the running sums is all that a nearly weightless row gets.
        return means.clip(self.scores.min(), self.scores.max())

    def minus(self, other: "RowScores") -> "RowScores":
        if np.array_equal(other.weights, self.weights):
            return RowScores(self.scores - other.scores, self.weights)
        own, theirs = np.cumsum(self.weights), np.cumsum(other.weights)
        ends = np.union1d(own, theirs)
        gaps = (
            self.scores[own[:-1].searchsorted(ends)] - other.scores[theirs[:-1].searchsorted(ends)]
        )
        return RowScores(gaps, np.diff(ends, prepend=0))


@dataclass(frozen=True, eq=False)
class Scorer:
    """Held-out rows, compressed as far as each density's own scale allows, and their floor."""

    rows: Observations
    training: Observations
    size: int  # of the compression that suits a smooth density

    @cached_property
    def compressed(self) -> Observations:
        return self.rows.compress(self.size)

    @cached_property
    def _floor(self) -> "Floor":
        return Floor.fit(self.compressed, self.training)

    def score(self, density: AnyDensity) -> tuple[RowScores, float]:
        """The floored scores, and the weight of the rows that owe most of theirs to the floor."""
        rows = self.rows.compress(self.size, density.smooth_between)
        floor = self._floor if rows is self.compressed else Floor.fit(rows, self.training)
        scores = floor.mix(log_scores(density, rows))
        floored = rows.weights[scores < floor.scores + np.log(2)].sum()
        return RowScores(scores, rows.weights), float(floored)


@dataclass(frozen=True, eq=False)
class Floor:
    """A wide Cauchy density, mixed into every model so that no stray row decides a ranking."""

    weight: float
    scores: Array

    @classmethod
    def fit(cls, rows: Observations, training: Observations) -> "Floor":
        if training.dimensions == 1:
            cauchy: AnyDensity = _Cauchy(training.median, 2 * training.spread)
        else:
            spread = training.values.std(axis=0)
            cauchy = _JointCauchy(np.median(training.values, axis=0), np.where(spread, spread, 1))
        weight = FLOOR_ROWS / max(training.n_eff, 1)
        return cls(weight, np.log(weight) + log_scores(cauchy, rows))

    def mix(self, scores: Array) -> Array:
        usable = np.where(scores < np.inf, scores, -np.inf)
        return np.logaddexp(np.log1p(-self.weight) + usable, self.scores)


@dataclass(frozen=True, eq=False)
class _Cauchy(UnivariateDensity):
    centre: Any
    scale: Any

    @property
    def params(self) -> dict[str, Any]:
        return {"centre": self.centre, "scale": self.scale}

    @property
    def parameter_count(self) -> float:
        return 0

    def length_scale(self, x: Array) -> Array:
        return np.hypot(self.scale, x - self.centre)

    def _logpdf(self, x: Array) -> Array:
        return np.log(self.scale / np.pi) - 2 * np.log(self.length_scale(x))

    def _cdf(self, x: Array) -> Array:
        return np.arctan2(self.scale, self.centre - x) / np.pi

    def _sf(self, x: Array) -> Array:
        return np.arctan2(self.scale, x - self.centre) / np.pi


@dataclass(frozen=True, eq=False)
class _JointCauchy(JointDensity):
    centre: Array
    scale: Array

    @property
    def params(self) -> dict[str, Any]:
        return {"centre": self.centre, "scale": self.scale}

    @property
    def parameter_count(self) -> float:
        return 0

    @property
    def dimensions(self) -> int:
        return len(self.centre)

    def _logpdf(self, x: Array) -> Array:
        power = (self.dimensions + 1) / 2
        distance = np.square((x - self.centre) / self.scale).sum(axis=1)
        return gammaln(power) - power * np.log(np.pi * (1 + distance)) - np.log(self.scale).sum()

    def _sample(self, size: int, rng: np.random.Generator) -> Array:
        draws = rng.normal(size=(size, self.dimensions)) / rng.normal(size=(size, 1))
        return self.centre + self.scale * draws
