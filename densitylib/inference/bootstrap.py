"""The one source of confidence intervals: replicates of a fitted density.

A named family's replicates lie on a contour of its likelihood, which gives the profile-likelihood
interval. Any other model is refitted on Bayesian-bootstrap weights, and an ensemble also draws
from each family as often as that family is plausible.

Replicates of wrong models agree with each other, so their percentile interval is extended to cover
the interval from a model-free bootstrap.
"""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np
from scipy.special import ndtri

from densitylib.core.arrays import Array
from densitylib.core.caching import cached_property
from densitylib.core.data.copies import copy_factor
from densitylib.core.data.observations import Observations
from densitylib.core.distributions.density import AnyDensity
from densitylib.core.errors import DataError
from densitylib.core.estimator import Estimator
from densitylib.core.fitting import complete_fit, fit_where_possible
from densitylib.core.progress import Progress, no_progress
from densitylib.core.splits import n_nodes
from densitylib.core.threads import one_thread
from densitylib.inference import families, replicates
from densitylib.inference.empirical_bootstrap import design_effect, resample_cdfs
from densitylib.inference.profile import is_regular
from densitylib.inference.sample import Sample

FEWEST_REFITS = 79  # the second lowest and the second highest then enclose 95%
DRAWS_PER_REFIT = 3  # a refit stands for so many draws from a family, which cost far less
LEVELS = (0.5, 0.99)  # a higher level would need thousands of refits
HORIZON = 1e6  # an end so many times the rows, and far beyond the answer too, is no limit at all


class Estimate(NamedTuple):
    """A value, and the ends of its confidence interval. All three are numbers, or all arrays.

    An end is infinite where the data set no limit.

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

    def minus(self, other: "Estimate") -> "Estimate":
        """For independent rows, by the method of variance estimates recovery (Zou, 2008)."""
        difference = self.value - other.value
        below = np.hypot(self.value - self.low, other.high - other.value)
        above = np.hypot(self.high - self.value, other.value - other.low)
        return Estimate(difference, difference - below, difference + above)


@dataclass(frozen=True, eq=False)
class Draws:
    """A statistic of a fit, of its refits and of the resampled rows. Draws lie along axis 0."""

    value: Array
    refits: Array
    resamples: Array
    source: "Bootstrap"

    def estimate(self) -> Estimate:
        source, ends = self.source, [self.value]
        for draws, tail in ((self.refits, source.tail), (self.resamples, source.empirical_tail)):
            if len(draws) and tail < 0.5:
                ends += list(central(np.where(np.isnan(draws), self.value, draws), tail))
        limits, size = np.array([np.min(ends, axis=0), np.max(ends, axis=0)]), np.abs(self.value)
        far = np.clip(HORIZON**0.5 * size, HORIZON * source.scale, (HORIZON * source.scale) ** 2)
        limits = np.where(np.abs(limits) < np.minimum(size, source.scale) / HORIZON**2, 0.0, limits)
        found = np.array([self.value, *limits])
        found = np.where(np.abs(found) > far, np.copysign(np.inf, found), found)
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
    density: AnyDensity
    sample: Sample
    refits: Sequence[AnyDensity]
    tail: float  # the fraction of the refits that lies beyond each end of an interval
    resamples: Sequence[AnyDensity] = ()  # model-free; only for one column
    empirical_tail: float = 0.5  # the same for those; at a half they widen nothing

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
        rng, sample = np.random.default_rng([*seeds, 2]), Sample(data)
        count, tail = n_refits(level), (1 - level) / 2
        progress(0.1, "refits")
        if data.dimensions > 1:
            return cls(density, sample, _refit(density, estimator, data, count, rng)[1:], tail)
        points = replicates.grid(density, data)
        tabulate = partial(replicates.tabulate, points, density, data)
        if estimator and is_regular(estimator, data):
            contour = families.contour(estimator, data, float(-ndtri(tail)))
            return cls(
                density, sample, contour, 0.0, tabulate(resample_cdfs(sample, density, points, rng))
            )

        # No family has the heaps, whose shares are known from the rows alone.
        plausible = estimator.plausible() if estimator and not density.has_heaps else ()
        n_draws = DRAWS_PER_REFIT * (count + 1) - 1
        drawn = families.draws(plausible, data, n_draws, rng)
        by_model = tabulate(np.array([own.cdf(points) for own in drawn]), drawn)
        progress(0.5, "refits")
        if missing := min(math.ceil((n_draws - len(drawn)) / DRAWS_PER_REFIT), count):
            baseline, *refits = _refit(density, estimator, data, missing, rng)
            cdfs = replicates.recentre(density, baseline, refits, points, data)
            by_model += tabulate(cdfs, refits) * DRAWS_PER_REFIT
        # The more the families explain, the less the rows alone count: at the least, 90% for 95%.
        explained = len(drawn) / n_draws
        by_rows = tabulate(resample_cdfs(sample, density, points, rng, 1 - 2 * explained))
        trust = explained if plausible or density.has_heaps else 1  # in a model that was named
        return cls(density, sample, by_model, tail, by_rows, tail * (1 + trust))

    @property
    def data(self) -> Observations:
        return self.sample.data

    @cached_property
    def scale(self) -> float:
        """The size of an ordinary answer: a value of the column, or a probability."""
        return float(max(np.abs(self.data.ordered.values).max(), 1))

    def evaluate(self, statistic: Callable[[Any], Any], resamples: bool = True) -> Draws:
        value = _as_numbers(statistic(self.density))

        def stack(densities: Sequence[AnyDensity]) -> Array:
            values = dict.fromkeys(densities, np.full_like(value, np.nan))
            for own in values:
                with suppress(DataError):  # as when one replicate's tail is too heavy for a total
                    values[own] = _as_numbers(statistic(own))
            return np.array([values[own] for own in densities])

        return Draws(value, stack(self.refits), stack(self.resamples if resamples else ()), self)

    def estimate(self, statistic: Callable[[Any], Any]) -> Estimate:
        return self.evaluate(statistic, self.empirical_tail < 0.5).estimate()

    def refit_cdfs(self, x: Array) -> Array:
        """(refits, points)."""
        return np.array([refit.cdf(x) for refit in self.refits])

    @cached_property
    def smooth(self) -> "Bootstrap":
        """The same for the curve under a model of recorded values."""
        if (curve := self.density.curve()) is self.density:
            return self
        points = replicates.grid(curve, self.data)
        cdfs = {refit: refit.curve().cdf(points) for refit in dict.fromkeys(self.refits)}
        levels = np.array([cdfs[refit] for refit in self.refits])
        return Bootstrap(
            curve, self.sample, replicates.tabulate(points, curve, self.data, levels), self.tail
        )


def _as_numbers(result: Any) -> Array:
    try:
        return np.array(result, float)
    except (TypeError, ValueError):
        raise DataError("The statistic must return a number, or an array.") from None


def _refit(
    density: AnyDensity,
    estimator: Estimator | None,
    data: Observations,
    count: int,
    rng: np.random.Generator,
) -> list[AnyDensity]:
    """A quick fit to the compressed rows, and then `count` with Bayesian-bootstrap weights."""
    fits = [density] * (count + 1)
    if estimator:  # reweighting can leave too little of a rare value for some models
        datasets = _reweight(data, count, rng)
        for at, fit in enumerate(fit_where_possible(estimator, datasets)):
            fits[at] = fits[0] if fit is None else complete_fit(estimator, fit, datasets[at])
    return fits


def _reweight(data: Observations, count: int, rng: np.random.Generator) -> list[Observations]:
    rows = data.compress(n_nodes(data))
    if data.dimensions > 1:
        variances = rows.weights if data.survey else np.full(len(rows), float(copy_factor(data)))
    else:
        variances = design_effect(data, np.append(0, np.cumsum(rows.weights)) / rows.n_eff)
    # The small addition keeps a weight from underflowing to zero.
    draws = rng.gamma(rows.weights / variances, variances, (count, len(rows))) + 1e-9 * rows.weights
    return [rows, *(replace(rows, weights=w * (rows.n_eff / w.sum())) for w in draws)]
