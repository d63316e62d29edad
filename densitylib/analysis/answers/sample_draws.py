"""The CDFs that the rows allow by themselves, whatever any model says."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.special import expit

from densitylib.analysis.answers.refits import design_effect
from densitylib.analysis.answers.tail_draws import Tail
from densitylib.core.arrays import Array, Interval
from densitylib.core.caching import cached_property
from densitylib.core.data.compression import weight_below
from densitylib.core.data.observations import Observations
from densitylib.core.distributions.univariate import UnivariateDensity
from densitylib.inference.empirical import Empirical

DRAWS = 400
KNOTS = 240
WITHIN_CELL = (np.arange(32) + 0.5) / 32 - 0.5


def finite_ends(data: Observations) -> Array:
    """The only values at which censored rows tell how many lie below."""
    rows = data.compress(2000)
    ends = np.union1d(rows.low, rows.high)
    return ends[np.isfinite(ends)]


@dataclass(frozen=True, eq=False)
class SampleDraws:
    """A Bayesian bootstrap of the sample's CDF, continued past its last rows."""

    data: Observations
    fallback: UnivariateDensity  # shapes what censoring hides
    empirical: Empirical  # of the rows off the point masses
    levels: Array
    draws: Array  # (draws, levels): what each level could as well be
    tails: tuple[Tail, ...] = ()

    @classmethod
    def of(cls, data: Observations, fallback: UnivariateDensity, rng: np.random.Generator) -> Self:
        rows, empirical = data.ordered, Empirical.of(data.without_masses)
        plain = cls(data, fallback, empirical, np.empty(0), np.empty(0))
        shares = expit(np.linspace(-1, 1, KNOTS) * np.log(2 * data.n_eff))
        masses = np.array(data.spec.point_masses)
        x = np.concatenate([data.quantile(shares), masses, np.nextafter(masses, -np.inf)])
        levels, first = np.unique(np.append([0, 1], plain.observed(x)), return_index=True)
        x = np.append([-np.inf, np.inf], x)[first]
        at_risk = np.maximum(data.n_eff - weight_below(rows.values, rows.weights, x[:-1]), 1e-3)
        draws = _redrawn(levels, at_risk, design_effect(data, levels), rng)
        tails = tuple(tail for side in (-1, 1) if (tail := Tail.of(data, side, DRAWS, rng)))
        return replace(plain, levels=levels, draws=draws, tails=tails)

    def observed(self, x: Array, step: float = 0.0) -> Array:
        """The share of rows at or below x, with each row spread over a cell of width `step`."""
        data, offsets = self.data, step * WITHIN_CELL if step else np.zeros(1)
        rest = self.empirical.cdf(x[:, None] + offsets).mean(axis=1)
        masses = (x[:, None] >= np.array(data.spec.point_masses)) @ data.mass_weights
        return np.minimum((rest * data.without_masses.n_eff + masses) / data.n_eff, 1).round(14)

    def percentile(self, shares: Array) -> Array:
        """NaN where censoring hides it."""
        return self.empirical.ppf(shares) if self.data.censored else self.data.quantile(shares)

    @property
    def seen(self) -> Interval:
        """The range in which rows are known to lie."""
        data = self.data
        values = finite_ends(data) if data.censored else data.ordered.values
        half = 0.0 if data.spec.counts else data.spec.resolution / 2
        return float(values[0] - half), float(values[-1] + half)

    def cdf(self, x: Array) -> Array:
        """(draws, points)."""
        column = self.data.spec
        x = np.floor(x) + 0.5 if column.counts else x
        levels = self._within(x)
        for tail in self.tails:
            far, end = tail.side * x > tail.start, float(tail.side > 0)
            at_start = self._within(np.array([tail.side * tail.start]))
            levels[:, far] = end + (at_start - end) * tail.share_beyond(x[far])
        low, high = column.support
        return np.where(x < low, 0.0, np.where(x >= high, 1.0, levels))

    @cached_property
    def _known_points(self) -> tuple[Array, Array]:
        """The fallback's CDF and the sample's, at the ends of censored rows."""
        x = np.concatenate([[-np.inf], finite_ends(self.data), [np.inf]])
        return self.fallback.cdf(x), np.concatenate([[0], self.observed(x[1:-1]), [1]])

    def _within(self, x: Array) -> Array:
        if self.data.censored:
            knots, levels = self._known_points
            shares = np.interp(self.fallback.cdf(x), knots, levels)
        else:
            shares = self.observed(x, self.data.spec.resolution)
        place = np.interp(shares, self.levels, np.arange(len(self.levels)))
        left = np.minimum(place.astype(np.intp), len(self.levels) - 2)
        return self.draws[:, left] + (place - left) * np.diff(self.draws)[:, left]


def _redrawn(levels: Array, at_risk: Array, lumps: Array, rng: np.random.Generator) -> Array:
    """(draws, levels): Kaplan and Meier's product, with the rows of each step reweighted."""
    ended = at_risk * np.diff(levels) / (1 - levels[:-1])
    censored = np.maximum(at_risk - ended - np.append(at_risk[1:], 0), 0)
    ended, censored = (rng.gamma(n / lumps, lumps, (DRAWS, len(n))) for n in (ended, censored))
    ended[:, -1] += 1e-300
    left = np.cumsum((ended + censored)[:, ::-1], axis=1)[:, ::-1]
    return np.pad(1 - np.cumprod(1 - ended / left, axis=1), ((0, 0), (1, 0)))
