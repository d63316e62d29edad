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

ROUNDS = 16  # with the next two, a limit on work
MOST_HEAPS, LIMITS = 2000, 200
FEWEST_REPEATS = 3  # two equal rows are as likely a copy as a heap
# Deviances. The first is added to the Benjamini-Hochberg threshold, and the second is 3.6 standard
# errors. Together they leave a right curve alone in about 99 of 100 samples.
HEAP_DEVIANCE, CDF_DEVIANCE = 8, 13
# Of the CDF, and as a fraction of a tail. With enough rows, far smaller errors are beyond doubt.
SMALLEST_ERROR, SMALLEST_TAIL_ERROR = 0.002, 0.05
MOST_SHRINKAGE = 1.5  # standard errors by which the curve may move a share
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
    observed, modelled = max(1 - float(repeats.probabilities @ common), 0), 1 - expected.sum()
    return bool(modelled > 2 * observed and 2 * size * kl_div(observed, modelled) > CDF_DEVIANCE)


def _jumps(empirical: Empirical, values: Array, noise: float) -> Array:
    return empirical.cdf(values + noise) - empirical.cdf(gap_ends(values, noise)[1, :-1])


def _limits(rows: Observations, empirical: Empirical) -> Array:
    """Points on both sides of some rows, closest in the tails, that no row lies on."""
    reach = np.arcsinh(np.log(2 * rows.n_eff))
    x = empirical.ppf(expit(np.sinh(np.linspace(-reach, reach, LIMITS))))
    x = np.unique(x[np.isin(x, rows.low[rows.low == rows.high])] if rows.censored else x)
    margin = (rows.spec.recorded_step or 1e-6 * rows.spread) / 4
    return np.union1d(x - margin, x + margin)


def _misfits(model: UnivariateDensity, limits: Array, observed: Array, sizes: Array) -> Mask:
    """The worst limit of each run of limits at which the CDF is wrong in one direction."""
    expected = model.cdf(limits)
    deviances = 2 * sizes * (rel_entr(observed, expected) + rel_entr(1 - observed, 1 - expected))
    errors = observed - expected
    # In a tail an error matters by its ratio. One stray row is no reason to bend the curve.
    tails = np.minimum(observed, 1 - observed)
    least = np.maximum(np.minimum(SMALLEST_ERROR, SMALLEST_TAIL_ERROR * tails), 1 / sizes)
    deviances = np.where(np.abs(errors) > least, np.minimum(deviances, 1e300), 0)
    runs = np.cumsum(np.diff(np.sign(errors), prepend=0) != 0)
    worst = np.zeros(len(limits) + 1)
    np.maximum.at(worst, runs, deviances)
    return (deviances > CDF_DEVIANCE) & (deviances == worst[runs])


def _heaped(
    fit: UnivariateDensity,
    empirical: Empirical,
    size: float,
    values: Array,
    cuts: Array,
    grid: Grid,
) -> Heaped:
    knots = np.union1d(values, cuts)
    (low, high), heaps = gap_ends(knots, grid.noise), _jumps(empirical, knots, grid.noise)
    observed = np.maximum(empirical.cdf(high) - empirical.cdf(low + grid.noise), 0)
    expected = fit.probability(low, high)
    gaps = _shrunk(size * observed, expected) * (observed.sum() + UNSEEN_ROWS / size)
    if len(values) > 1:
        # Some heaps were lucky to qualify. By Good and Turing, the smallest ones' rows measure it.
        luck = heaps[size * heaps < FEWEST_REPEATS + 0.5].sum() / len(values)
        # Each gives that much to the gaps beside it, if they can hold values.
        down, up = np.minimum(heaps, luck) / 2 * [expected[:-1] > 0, expected[1:] > 0]
        heaps, gaps = heaps - down - up, gaps + np.append(down, 0) + np.append(0, up)
    if not cuts.size:  # the curve is right on the whole, and varies less than the counts do
        blocks = _blocks(heaps, gaps)
        modelled = _blocks(fit.probability(high[:-1], knots), expected)
        factors = np.pad(_shrunk(size * blocks, modelled + 1e-12) / blocks, 1, "edge")
        heaps, gaps = heaps * factors[1:-1], gaps * (factors[1:] + factors[:-1]) / 2
    total = heaps.sum() + gaps.sum()
    return Heaped(fit, knots, heaps / total, gaps / total, grid)


def _blocks(heaps: Array, gaps: Array) -> Array:
    """Each heap with half of the gap on each side, or all of an outer one."""
    halves = gaps / 2
    halves[[0, -1]] = gaps[[0, -1]]
    return heaps + halves[:-1] + halves[1:]


def _shrunk(counts: Array, prior: Array) -> Array:
    """Shares, as the Dirichlet posterior mean at the concentration that the counts make likeliest.

    Where the prior is zero, so is the share.
    """
    counts = counts * (prior > 0)
    total = counts.sum()
    alphas = np.geomspace(1, 100 * total + 100, 30)
    priors = np.outer(alphas, prior / (prior.sum() or 1))
    evidence = (gammaln(priors + counts + 1e-300) - gammaln(priors + 1e-300)).sum(axis=1)
    best = (evidence + gammaln(alphas) - gammaln(alphas + total)).argmax()
    shares = (counts + priors[best]) / (total + alphas[best])
    if total < 1:
        return shares
    # One concentration suits most cells, and must not hide the few that are far from the prior.
    reach = MOST_SHRINKAGE * np.sqrt(counts + UNSEEN_ROWS)
    shrunk = np.clip(total * shares, counts - reach, counts + reach) * (prior > 0)
    return shrunk / shrunk.sum()
