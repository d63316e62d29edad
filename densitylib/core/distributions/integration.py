"""Sums and integrals against a density of one column, whatever its scale."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np
from numpy.polynomial.legendre import legvander

from densitylib.core.arrays import Array, log_sum_exp

if TYPE_CHECKING:
    from densitylib.core.distributions.univariate import UnivariateDensity

Function = Callable[[Array], Array]

TOLERANCE = 1e-9  # of one panel's error, relative to the integral of |f|
CDF_NOISE = 1e-10  # a CDF that differs from its density's integral by less is no better than it
# These three bound the work: a round splits the worst panels, each into equal pieces.
ROUNDS, WORST_PANELS, PIECES = 8, 96, 8
MOST_TERMS = 20_000  # whole numbers that are summed one by one; the rest are integrated
TAIL_TERMS = 200  # the same, beyond a point far in a tail


def _rule_weights(nodes: Array) -> Array:
    """The weights that integrate polynomials over [0, 1] exactly."""
    return np.linalg.inv(legvander(2 * nodes - 1, len(nodes) - 1))[0]


# The Clenshaw-Curtis rule, with its ends moved just inside, where a density is finite.
# The difference from the rule on every second node estimates the error.
NODES = (0.5 - np.cos(np.linspace(0, np.pi, 13)) / 2).clip(1e-9, 1 - 1e-9)
WEIGHTS = _rule_weights(NODES)
ERROR_WEIGHTS = WEIGHTS.copy()
ERROR_WEIGHTS[::2] -= _rule_weights(NODES[::2])

# The exp-sinh rule over (0, inf), of Takahasi and Mori (1974).
_STEPS = np.arange(-36, 50) / 10
TAIL_NODES = np.exp(np.pi / 2 * np.sinh(_STEPS))
TAIL_LOG_WEIGHTS = np.log(TAIL_NODES * np.pi / 2 * np.cosh(_STEPS) / 10)


def integrate(density: "UnivariateDensity", f: Function, edges: Array) -> float:
    """The integral of f dF from the first edge to the last, by adaptive quadrature.

    Each panel's probability is checked against the CDF, so a narrow peak cannot be missed.
    """
    low, high = edges[:-1], edges[1:]
    settled, size, noise = 0.0, 0.0, 0.0
    for rounds_left in range(ROUNDS, -1, -1):
        x, jacobian = positions(low, high, NODES)
        heights = np.exp(density.logpdf(x) + np.log(jacobian))
        heights[~np.isfinite(heights)] = 0
        mass = density.probability(low, high)
        noise = noise or CDF_NOISE * mass.sum()
        mismatch = np.abs(mass - heights @ WEIGHTS)
        if (off := mismatch > noise).any():
            heights[off & (heights @ WEIGHTS == 0)] = 1
            heights[off] = heights[off] / (heights @ WEIGHTS)[off, None] * mass[off, None]
        values = _where_possible(f, x, heights)
        terms = values * heights
        parts = terms @ WEIGHTS
        size = max(size, np.abs(parts).sum())
        errors = np.abs(terms @ ERROR_WEIGHTS) + off * mismatch * np.ptp(values, axis=1)
        worst = np.argsort(-errors)[: WORST_PANELS if rounds_left else 0]
        worst = worst[errors[worst] > TOLERANCE * size]
        parts[worst] = 0
        settled += parts.sum()
        if not worst.size:
            break
        cuts = positions(low[worst], high[worst], np.linspace(0, 1, PIECES + 1))[0]
        cuts[:, -1] = high[worst]
        low, high = cuts[:, :-1].ravel(), cuts[:, 1:].ravel()
    return float(settled)


def positions(low: Array, high: Array, fractions: Array) -> tuple[Array, Array]:
    """Points across each panel, and dx / d(fraction).

    A panel that spans magnitudes is divided on the log scale, where a power law is smooth.
    """
    low, high = low[:, None], high[:, None]
    growth = np.log(high / low)
    geometric = np.isfinite(growth) & (np.abs(growth) > 1)
    x = np.where(geometric, low * np.exp(growth * fractions), low + (high - low) * fractions)
    return x, np.where(geometric, x * growth, high - low)


def _where_possible(f: Function, x: Array, probabilities: Array) -> Array:
    """f(x), and 0 at impossible values, where f need not be defined."""
    values, possible = np.zeros(x.shape), probabilities > 0
    if possible.any():
        values[possible] = f(x[possible])
    return values


def sum_counts(density: "UnivariateDensity", f: Function, edges: Array) -> float:
    """The sum of f(k) P(k) over the whole numbers above the first edge, up to the last."""
    edges = np.unique(np.floor(edges)) + 0.5
    # Beyond the last panel that matters to any moment, there is no need to go term by term.
    held = np.flatnonzero(density.probability(edges[:-1], edges[1:]) > 1e-40)
    first, last = (edges[held[0]], edges[held[-1] + 1]) if held.size else edges[[0, -1]]
    first = max(first, min(np.floor(density.median()) + 0.5 - MOST_TERMS / 2, last - MOST_TERMS))
    last = min(last, first + MOST_TERMS)
    whole = np.arange(first + 0.5, last)
    probabilities = density.probability(whole - 1, whole)
    total = float(_where_possible(f, whole, probabilities) @ probabilities)
    for rest in (np.append(edges[edges < first], first), np.append(last, edges[edges > last])):
        if len(rest) > 1:
            total += integrate(density, lambda x: f(np.round(x)), rest)
    return total


def power_remainder(density: "UnivariateDensity", f: Function, end: float) -> float:
    """The integral of f dF from a very far `end` outwards, if the integrand is a power law."""
    x = end * np.array([1 / np.e, 1])
    heights = np.exp(density.logpdf(x) + np.log(np.abs(x)))
    before, last = _where_possible(f, x, heights) * heights
    if not last or not before:
        return 0.0
    decay = np.log(abs(before / last))
    return float(last / decay if decay > 1e-9 else last * np.inf)


def log_tail(density: "UnivariateDensity", x: Array, sign: int) -> Array:
    """log P(X > x) for sign 1, or log P(X <= x) for sign -1, from the log density alone.

    The points must be so far out that the density only falls beyond them.
    """
    if density.discrete:
        start = np.floor(x) + (sign > 0)
        logs = density.logpdf(start[:, None] + sign * np.arange(TAIL_TERMS))
        ratio = np.exp(logs[:, -1] - logs[:, -2])
        logs[:, -1] -= np.where(ratio < 1, np.log1p(-ratio), 0)  # the rest, as a geometric series
        return log_sum_exp(logs, axis=1)
    step = 1e-6 * np.abs(x - density.median())
    if np.isfinite(end := density.support()[sign > 0]):
        step = np.minimum(step, 1e-6 * np.abs(x - end))
    here, further = density.logpdf([x, x + sign * step])
    length = np.where(here > further, step / (here - further), step)  # of a fall by 1 / e
    logs = density.logpdf(x[:, None] + sign * length[:, None] * TAIL_NODES)
    tails = log_sum_exp(logs + TAIL_LOG_WEIGHTS, axis=1) + np.log(length)
    return np.where(np.isfinite(here) & (length > 0), tails, -np.inf)
