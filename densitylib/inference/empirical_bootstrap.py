"""A Bayesian bootstrap of the empirical CDF, continued past the last rows by Pareto tails."""

import numpy as np
from scipy.special import expit, stdtr

from densitylib.core.arrays import Array
from densitylib.core.data.compression import weight_below
from densitylib.core.data.copies import copy_factor
from densitylib.core.data.observations import Observations
from densitylib.core.distributions.univariate import UnivariateDensity
from densitylib.core.heaping import UNSEEN_ROWS
from densitylib.inference.replicates import recorded_grid
from densitylib.inference.sample import Sample, finite_ends
from densitylib.inference.tail_extension import TailExtension

DRAWS = 399  # so that a twentieth of the gaps between them lies beyond the 20th
DOUBT_OF_ZERO = 0.01  # rows; most columns without a negative value cannot have one
HAZARD_POWERS = (0.01, 10)  # Weibull shapes, from no more failures to a sudden wear-out
KNOTS = 240  # levels at which the CDF is redrawn, evenly spaced in log odds


def resample_cdfs(
    sample: Sample,
    fit: UnivariateDensity,
    x: Array,
    rng: np.random.Generator,
    distrust: float = 0.0,
) -> Array:
    """(draws, points). The `fit` shapes what censoring hides, in all but a fraction `distrust`."""
    data = sample.data
    levels, draws = _redraw_levels(sample, rng)
    grid = recorded_grid(fit, data)
    # A curve describes values before rounding, so each row is spread over its cell for it.
    cell = 0.0 if grid or fit.has_heaps else data.spec.resolution

    def within(x: Array) -> Array:
        if data.censored:
            ends = np.concatenate([[-np.inf], finite_ends(data), [np.inf]])
            ends = np.union1d(ends, np.nextafter(ends[1:-1], -np.inf)) if grid else ends
            observed = np.interp(fit.cdf(x), fit.cdf(ends), sample.cdf(ends))
        else:
            observed = sample.cdf(x, cell)
        place = np.interp(observed, levels, np.arange(len(levels)))
        left = np.minimum(place.astype(np.intp), len(levels) - 2)
        return draws[:, left] + (place - left) * np.diff(draws)[:, left]

    def unrounded(x: Array) -> Array:
        return grid.edge_above(x) if grid else x

    def with_unseen_rows(cdfs: Array, theirs: Array, doubt: float = 1.0) -> Array:
        unseen = doubt * rng.gamma(UNSEEN_ROWS, size=(DRAWS, 1))
        return cdfs + unseen / (unseen + data.n_eff) * (theirs - cdfs)

    x = grid.past_noise(x) if grid else x
    cdfs, edges, (low, high) = within(x), unrounded(x), data.spec.firm_bounds
    if distrust > 0 and np.isinf(data.high).any():
        some = round(distrust * DRAWS)
        cdfs[:some] = _any_hazard(data, x, cdfs[:some], within(finite_ends(data)[-1:])[:some])
    for side in (-1, 1):
        end = float(side > 0)
        if tail := TailExtension.draw(data, side, DRAWS, rng):
            starts = unrounded(tail.starts)
            far = side * edges > side * starts
            beyond = np.where(far, tail.survival(edges) / tail.survival(starts).clip(min=1e-300), 1)
            at_starts = np.diag(within(starts[:, 0]))[:, None]
            cdfs = np.where(far, end + (at_starts - end) * beyond, cdfs)
            cdfs = with_unseen_rows(cdfs, end - side * beyond)
        cdfs[:, x >= high if side > 0 else x < low] = end
        limit, doubt = _guessed_end(data, side, tail is not None)
        distances = side * (edges - limit) - (grid.step / 2 if grid else 0)
        length = max(data.without_masses.spread / 4, data.spec.recorded_step)
        cdfs = with_unseen_rows(
            cdfs, end - side * np.exp(-np.maximum(distances, 0) / length), doubt
        )
    first, last = data.spec.truncation
    return np.where(x < first, 0.0, np.where(x >= last, 1.0, cdfs))


def _any_hazard(data: Observations, x: Array, cdfs: Array, reached: Array) -> Array:
    """Past the last row, let the cumulative hazard grow as any power of the time."""
    first, last = finite_ends(data)[[0, -1]]
    origin = data.spec.bounds[0] if -np.inf < data.spec.bounds[0] < last else first - data.spread
    powers = np.geomspace(*HAZARD_POWERS, len(cdfs))[:, None]
    growth = np.exp(np.minimum(powers * np.log(np.maximum((x - origin) / (last - origin), 1)), 700))
    return np.where(x > last, 1 - (1 - reached) ** growth, cdfs)


def _guessed_end(data: Observations, side: int, has_tail: bool) -> tuple[float, float]:
    """An inferred bound or else the last row, and the prior weight of values beyond it."""
    spec, at = data.spec, int(side > 0)
    bound = spec.firm_bounds[at] if np.isfinite(spec.firm_bounds[at]) else spec.bounds[at]
    if np.isinf(bound):
        return float(data.ordered.values[-at]), float(not (has_tail or data.censored))
    if "bounds" in spec.declared:
        return bound, 0.0
    if bound != 0:
        return bound, 1.0
    # Far from the rows, not even a heavy tail would reach zero.
    return bound, min(
        DOUBT_OF_ZERO, data.n_eff * stdtr(5, -abs(data.mean) / (data.sd or data.spread))
    )


def design_effect(data: Observations, levels: Array) -> Array:
    """Variance per unit of weight, between each pair of cumulative levels.

    It is 1 for plain rows and counts. Copies inflate it, and large survey weights do so in their
    quantile range.
    """
    if not data.survey:
        return np.full(len(levels) - 1, float(copy_factor(data)))
    weights = data.weights[np.argsort(data.values, kind="stable")]
    running, squares = (np.append(0, np.cumsum(w)) for w in (weights / data.n_eff, weights**2))
    added = np.diff(np.interp(levels, running, squares))
    return np.maximum(added, 1e-12) / np.maximum(np.diff(levels) * data.n_eff, 1e-12)


def _redraw_levels(sample: Sample, rng: np.random.Generator) -> tuple[Array, Array]:
    """Levels of the empirical CDF, and (draws, levels): the reweighted Kaplan-Meier product."""
    data, rows, masses = sample.data, sample.data.ordered, np.array(sample.data.spec.point_masses)
    quantiles = data.quantile(expit(np.linspace(-1, 1, KNOTS) * np.log(2 * data.n_eff)))
    x = np.append(quantiles, masses)
    x = np.append(x, np.nextafter(x, -np.inf))
    levels, first = np.unique(np.append([0, 1], sample.cdf(x)), return_index=True)
    x = np.append([-np.inf, np.inf], x)[first]
    passed = np.maximum(weight_below(rows.values, rows.weights, x[:-1]), data.n_eff * levels[:-1])
    at_risk = np.maximum(data.n_eff - passed, 1e-3)
    events = at_risk * np.diff(levels) / (1 - levels[:-1])
    censored = np.maximum(at_risk - events - np.append(at_risk[1:], 0), 0)
    effect = design_effect(data, levels)
    events, censored = (rng.gamma(n / effect, effect, (DRAWS, len(n))) for n in (events, censored))
    events[:, -1] += 1e-300  # so that the product reaches zero
    remaining = np.cumsum((events + censored)[:, ::-1], axis=1)[:, ::-1]
    return levels, np.pad(1 - np.cumprod(1 - events / remaining, axis=1), ((0, 0), (1, 0)))
