"""Find the values at which the rows contradict a fitted curve, and give those the rows' shares.

Each round tests every repeated value's count, and the CDF at a few hundred limits, by a likelihood
ratio. What fails becomes a knot. A heap keeps its share of the rows, and the gaps between knots get
theirs, drawn towards the curve's as far as the marginal likelihood allows.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import expit, gammaln, kl_div, rel_entr

from densitylib.core.arrays import Array, Mask
from densitylib.core.data.compression import unit_weights
from densitylib.core.data.copies import copy_factor
from densitylib.core.data.empirical import Empirical
from densitylib.core.data.grid import Grid
from densitylib.core.data.observations import Observations
from densitylib.core.distributions.recorded import Heaped, gap_ends
from densitylib.core.distributions.univariate import UnivariateDensity

ROUNDS = 8  # with the next two, a limit on work
MOST_HEAPS, LIMITS = 2000, 200
FEWEST_REPEATS = 3  # two equal rows are as likely a copy as a heap
# Deviances. The first is added to the Benjamini-Hochberg threshold, and the second is 3.5 standard
# errors. Each leaves a right curve alone in about 49 of 50 samples.
HEAP_DEVIANCE, CDF_DEVIANCE = 6, 12
SMALLEST_ERROR = 0.002  # of the CDF; with enough rows, far smaller ones are beyond doubt
UNSEEN_ROWS = 0.5  # Jeffreys' prior for a value that no row has
EXACT_WIDTH = 1e-3  # of the spread: the cell over which `pdf` spreads a heap of exact values


class Repeats(NamedTuple):
    values: Array
    probabilities: Array  # empirical
    sizes: Array  # the sample size that each probability is worth


def with_heaps(fit: UnivariateDensity, data: Observations) -> UnivariateDensity:
    """`fit` is of the rows off the point masses, and already on their grid."""
    rows = data.without_masses.ordered
    grid = data.spec.grid or Grid(EXACT_WIDTH * rows.spread)
    empirical, size = Empirical.from_observations(rows), rows.n_eff / copy_factor(data)
    repeats, limits = _repeats(data, empirical, grid), _limits(rows, empirical)
    observed = empirical.cdf(limits)
    sizes = size * empirical.precision(limits)
    n_tests = np.count_nonzero(rows.low == rows.high)
    heaps, cuts, model = np.zeros(len(repeats.values), bool), np.empty(0), fit
    for _ in range(ROUNDS):
        expected = model.probability(gap_ends(repeats.values, grid.noise)[1, :-1], repeats.values)
        deviances = 2 * repeats.sizes * kl_div(repeats.probabilities, expected)
        found = ~heaps & (deviances > 2 * np.log(n_tests / (heaps.sum() + 1) + 1) + HEAP_DEVIANCE)
        found |= ~heaps & _shuns_other_values(repeats, expected, size)
        if found.any():
            heaps |= found
        elif (new := _misfits(model, limits, observed, sizes)).any():
            cuts = np.append(cuts, limits[new])
        else:
            break
        model = _heaped(fit, empirical, size, repeats.values[heaps], cuts, grid)
    return model


def _repeats(data: Observations, empirical: Empirical, grid: Grid) -> Repeats:
    """The most frequent values. Survey weights, copies and censoring make each worth fewer rows."""
    counted = replace(data, weights=unit_weights(len(data))) if data.survey else data
    rows = counted.without_masses.ordered
    candidates = np.flatnonzero((rows.weights > 1) & (rows.low == rows.high))
    values, which = np.unique(grid.denoised(rows.values[candidates]), return_inverse=True)
    counts = np.bincount(which, rows.weights[candidates]) / copy_factor(data)
    probabilities = _jumps(empirical, values, grid.noise)
    kept = np.flatnonzero((counts >= FEWEST_REPEATS) & (probabilities > 0))
    kept = np.sort(kept[np.argsort(-counts[kept], kind="stable")[:MOST_HEAPS]])
    sizes = np.minimum(counts[kept] / probabilities[kept], rows.n_eff)
    return Repeats(values[kept], probabilities[kept], np.minimum(sizes, data.n_eff))


def _shuns_other_values(repeats: Repeats, expected: Array, size: float) -> bool:
    """Whether the model gives the other values far more than their Good-Turing estimate."""
    common = repeats.probabilities * repeats.sizes > FEWEST_REPEATS + 0.5
    observed, modelled = np.maximum(
        1 - np.array([repeats.probabilities @ common, expected.sum()]), 0
    )
    return bool(modelled > 2 * observed and 2 * size * kl_div(observed, modelled) > CDF_DEVIANCE)


def _jumps(empirical: Empirical, values: Array, noise: float) -> Array:
    return empirical.cdf(values + noise) - empirical.cdf(gap_ends(values, noise)[1, :-1])


def _limits(rows: Observations, empirical: Empirical) -> Array:
    """Points on both sides of some rows, closest in the tails, that no row lies on."""
    x = empirical.ppf(expit(np.sinh(np.linspace(-2.5, 2.5, LIMITS))))
    x = np.unique(x[np.isin(x, rows.low[rows.low == rows.high])] if rows.censored else x)
    margin = (rows.spec.recorded_step or 1e-6 * rows.spread) / 4
    return np.union1d(x - margin, x + margin)


def _misfits(model: UnivariateDensity, limits: Array, observed: Array, sizes: Array) -> Mask:
    """The worst limit of each run of limits at which the CDF is wrong in one direction."""
    expected = model.cdf(limits)
    deviances = 2 * sizes * (rel_entr(observed, expected) + rel_entr(1 - observed, 1 - expected))
    errors = observed - expected
    # One stray row is no reason to bend the curve.
    wrong = (deviances > CDF_DEVIANCE) & (np.abs(errors) > np.maximum(SMALLEST_ERROR, 1 / sizes))
    runs = np.cumsum(np.diff(np.sign(errors), prepend=0) != 0)
    worst = np.zeros(len(limits) + 1)
    np.maximum.at(worst, runs, np.abs(errors) * wrong)
    return wrong & (np.abs(errors) == worst[runs])


def _heaped(
    fit: UnivariateDensity,
    empirical: Empirical,
    size: float,
    values: Array,
    cuts: Array,
    grid: Grid,
) -> Heaped:
    knots = np.union1d(values, cuts)
    heaps = _jumps(empirical, knots, grid.noise)
    low, high = gap_ends(knots, grid.noise)
    counts = size * np.maximum(empirical.cdf(high) - empirical.cdf(low + grid.noise), 0)
    expected = fit.probability(low, high)
    possible, gaps = expected > 0, np.zeros(len(counts))
    if possible.any():
        gaps[possible] = _shrunk(counts[possible], expected[possible] / expected.sum())
    gaps *= (counts.sum() + UNSEEN_ROWS) / size
    total = heaps.sum() + gaps.sum()
    return Heaped(fit, knots, heaps / total, gaps / total, grid)


def _shrunk(counts: Array, shares: Array) -> Array:
    """The Dirichlet posterior mean, at the concentration with the highest marginal likelihood."""
    total = counts.sum()
    alphas = np.geomspace(1, 100 * total + 100, 30)
    priors = np.outer(alphas, shares) + 1e-300
    evidence = (gammaln(priors + counts) - gammaln(priors)).sum(axis=1)
    best = (evidence + gammaln(alphas) - gammaln(alphas + total)).argmax()
    return (counts + priors[best]) / (total + alphas[best])
