"""A Bayesian bootstrap of the empirical CDF, continued past the last rows by Pareto tails."""

import numpy as np
from scipy.special import expit

from densitylib.core.arrays import Array
from densitylib.core.data.compression import weight_below
from densitylib.core.data.observations import Observations
from densitylib.core.distributions.univariate import UnivariateDensity
from densitylib.inference.sample import Sample, finite_ends
from densitylib.inference.tail_extension import TailExtension

DRAWS = 399  # so that a tenth of the gaps between them lies beyond the 40th
KNOTS = 240  # levels at which the CDF is redrawn, evenly spaced in log odds


def resample_cdfs(
    sample: Sample, fit: UnivariateDensity, x: Array, rng: np.random.Generator
) -> Array:
    """(draws, points). The `fit` shapes only what censoring hides."""
    data = sample.data
    levels, draws = _redraw_levels(sample, rng)

    def within(x: Array) -> Array:
        if data.censored:
            ends = np.concatenate([[-np.inf], finite_ends(data), [np.inf]])
            observed = np.interp(fit.cdf(x), fit.cdf(ends), [0, *sample.cdf(ends[1:-1]), 1])
        else:
            observed = sample.cdf(x, data.spec.resolution)
        place = np.interp(observed, levels, np.arange(len(levels)))
        left = np.minimum(place.astype(np.intp), len(levels) - 2)
        return draws[:, left] + (place - left) * np.diff(draws)[:, left]

    x = np.floor(x) + 0.5 if data.spec.counts else x
    cdfs = within(x)
    for side in (-1, 1):
        if tail := TailExtension.draw(data, side, DRAWS, rng):
            far, end = side * x > tail.start, float(side > 0)
            at_start = within(np.array([side * tail.start]))
            cdfs[:, far] = end + (at_start - end) * tail.fraction_beyond(x[far])
    low, high = data.spec.support
    return np.where(x < low, 0.0, np.where(x >= high, 1.0, cdfs))


def design_effect(data: Observations, levels: Array) -> Array:
    """Variance per unit of weight, between each pair of cumulative levels.

    It is 1 for plain rows and counts. Large survey weights inflate it in their quantile range.
    """
    if not data.survey:
        return np.ones(len(levels) - 1)
    weights = data.weights[np.argsort(data.values, kind="stable")]
    running, squares = (np.append(0, np.cumsum(w)) for w in (weights / data.n_eff, weights**2))
    added = np.diff(np.interp(levels, running, squares))
    return np.maximum(added, 1e-12) / np.maximum(np.diff(levels) * data.n_eff, 1e-12)


def _redraw_levels(sample: Sample, rng: np.random.Generator) -> tuple[Array, Array]:
    """Levels of the empirical CDF, and (draws, levels): the reweighted Kaplan-Meier product."""
    data, rows, masses = sample.data, sample.data.ordered, np.array(sample.data.spec.point_masses)
    quantiles = data.quantile(expit(np.linspace(-1, 1, KNOTS) * np.log(2 * data.n_eff)))
    x = np.concatenate([quantiles, masses, np.nextafter(masses, -np.inf)])
    levels, first = np.unique(np.append([0, 1], sample.cdf(x)), return_index=True)
    x = np.append([-np.inf, np.inf], x)[first]
    at_risk = np.maximum(data.n_eff - weight_below(rows.values, rows.weights, x[:-1]), 1e-3)
    events = at_risk * np.diff(levels) / (1 - levels[:-1])
    censored = np.maximum(at_risk - events - np.append(at_risk[1:], 0), 0)
    effect = design_effect(data, levels)
    events, censored = (rng.gamma(n / effect, effect, (DRAWS, len(n))) for n in (events, censored))
    events[:, -1] += 1e-300  # so that the product reaches zero
    remaining = np.cumsum((events + censored)[:, ::-1], axis=1)[:, ::-1]
    return levels, np.pad(1 - np.cumprod(1 - events / remaining, axis=1), ((0, 0), (1, 0)))
