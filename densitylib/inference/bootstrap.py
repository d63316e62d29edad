"""The one source of confidence intervals: Bayesian-bootstrap replicates of a fitted density.

Refits of a wrong model agree with each other, so their percentile interval alone is too narrow. It
is extended to cover a lower-level interval from a model-free bootstrap. That costs little if the
model is right, and keeps most of the coverage if it is not.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np

from densitylib.core.arrays import Array
from densitylib.core.data.observations import Observations
from densitylib.core.distributions.density import AnyDensity
from densitylib.core.errors import DataError
from densitylib.core.estimator import Estimator
from densitylib.core.fitting import as_recorded, complete_fit, fit_where_possible
from densitylib.core.progress import Progress, no_progress
from densitylib.core.splits import n_nodes
from densitylib.core.threads import one_thread
from densitylib.inference import replicates
from densitylib.inference.empirical_bootstrap import design_effect, resample_cdfs
from densitylib.inference.sample import Sample

FEWEST_REFITS = 79  # the second lowest and the second highest then enclose 95%
LEVELS = (0.5, 0.99)  # a higher level would need thousands of refits
# At 95%, the model-free interval is 80%. A wrong model errs on one side at a time, so
# about 90% coverage is left.
EMPIRICAL_TAIL_FACTOR = 4


class Estimate(NamedTuple):
    """A value, and the ends of its confidence interval. All three are numbers, or all arrays.

    Examples
    --------
    >>> board = dl.compare(np.random.default_rng(0).poisson(4, 1000), models=["poisson"])
    >>> value, low, high = board.estimate(lambda d: d.sf(8))
    >>> low < value < high
    True
    """

    value: Any
    low: Any
    high: Any


@dataclass(frozen=True, eq=False)
class Draws:
    """A statistic of a fit, of its refits and of the resampled rows. Draws lie along axis 0."""

    value: Array
    refits: Array
    resamples: Array

    def __sub__(self, other: "Draws") -> "Draws":
        """For fits to independent rows."""
        pairs = zip(vars(self).values(), vars(other).values(), strict=True)
        return Draws(*(left - right for left, right in pairs))

    def estimate(self, level: float = 0.95) -> Estimate:
        tail = (1 - level) / 2
        ends = [self.value]
        for draws, alpha in ((self.refits, tail), (self.resamples, EMPIRICAL_TAIL_FACTOR * tail)):
            if len(draws) and alpha < 0.5:
                ends += list(central(np.where(np.isnan(draws), self.value, draws), alpha))
        found = self.value, np.min(ends, axis=0), np.max(ends, axis=0)
        return Estimate(*(part if np.ndim(part) else float(part) for part in found))


def central(draws: Array, tail: float) -> Array:
    """(2, ...): the order statistics that a further draw passes with probability `tail` each."""
    rank = max(math.floor((len(draws) + 1) * tail + 1e-9), 1)
    return np.sort(draws, axis=0)[[rank - 1, -rank]]


def n_refits(level: float) -> int:
    """Enough for two to lie beyond each end."""
    if not LEVELS[0] <= level <= LEVELS[1]:
        raise DataError(f"The level of an interval must be from {LEVELS[0]} to {LEVELS[1]}.")
    return max(FEWEST_REFITS, math.ceil(4 / (1 - level) - 1e-9) - 1)


@dataclass(frozen=True, eq=False, repr=False)
class Bootstrap:
    density: AnyDensity  # rounded, on a column of counts
    sample: Sample
    level: float
    refits: Sequence[AnyDensity]
    resamples: Sequence[AnyDensity] = ()  # model-free; only for one column

    def __repr__(self) -> str:
        return f"<Bootstrap of {self.density!r}, with {len(self.refits)} refits>"

    @classmethod
    @one_thread()
    def draw(
        cls,
        density: AnyDensity,
        estimator: Estimator | None,
        data: Observations,
        seeds: Sequence[int],
        level: float = 0.95,
        progress: Progress = no_progress,
    ) -> Self:
        """`estimator` has every setting chosen. Without one, the density counts as known."""
        rng, density = np.random.default_rng([*seeds, 2]), as_recorded(density, data)
        count = n_refits(level)
        progress(0.1, f"{count} refits")
        fits = [density] * (count + 1)
        if estimator:  # reweighting can leave too little of a rare value for some models
            datasets = _reweight(data, count, rng)
            for at, fit in enumerate(fit_where_possible(estimator, datasets)):
                fits[at] = fits[0] if fit is None else complete_fit(estimator, fit, datasets[at])
        baseline, *refits = (as_recorded(fit, data) for fit in fits)
        sample = Sample(data)
        if data.dimensions > 1:
            return cls(density, sample, level, refits)
        progress(0.7, "the rows alone")
        points = replicates.grid(density, data)
        by_model = replicates.recentre(density, baseline, refits, points, data)
        by_rows = resample_cdfs(sample, density, points, rng)
        return cls(
            density,
            sample,
            level,
            replicates.tabulate(points, by_model, density, refits),
            replicates.tabulate(points, by_rows, density),
        )

    @property
    def data(self) -> Observations:
        return self.sample.data

    def evaluate(self, statistic: Callable[[Any], Any]) -> Draws:
        def stack(densities: Sequence[AnyDensity]) -> Array:
            values = [statistic(density) for density in densities]
            try:
                return np.array(values, float)
            except (TypeError, ValueError):
                raise DataError("The statistic must return a number, or an array.") from None

        return Draws(stack([self.density])[0], stack(self.refits), stack(self.resamples))

    def estimate(self, statistic: Callable[[Any], Any]) -> Estimate:
        return self.evaluate(statistic).estimate(self.level)

    def refit_cdfs(self, x: Array) -> Array:
        """(refits, points)."""
        return np.array([refit.cdf(x) for refit in self.refits])


def _reweight(data: Observations, count: int, rng: np.random.Generator) -> list[Observations]:
    """The compressed rows, and then `count` copies with Bayesian-bootstrap weights."""
    rows = data.compress(n_nodes(data))
    if data.dimensions > 1:
        variances = rows.weights if data.survey else np.ones(len(rows))
    else:
        variances = design_effect(data, np.append(0, np.cumsum(rows.weights)) / rows.n_eff)
    # The small addition keeps a weight from underflowing to zero.
    draws = rng.gamma(rows.weights / variances, variances, (count, len(rows))) + 1e-9 * rows.weights
    return [rows, *(replace(rows, weights=w * (rows.n_eff / w.sum())) for w in draws)]
