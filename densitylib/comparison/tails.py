"""Keep the tails of a blend no heavier than its rows support.

A log score hardly sees what lies beyond the rows, and a blend has the tail of its heaviest member.
So a member of 1% weight could set the mean, or take it away, at no cost in score.
"""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import brentq

from densitylib.core.arrays import Array, sums_by
from densitylib.core.data.observations import Observations
from densitylib.core.distributions.univariate import UnivariateDensity
from densitylib.core.fitting import within_window
from densitylib.core.splits import n_nodes

ORDERS = np.array([1, 2])  # of the moments that are limited
# These were chosen by simulation. The blend has a mean, or a variance, if this much of its weight
# does: with few rows, one outlier is enough to put a Cauchy in the lead.
ENOUGH_FINITE = (0.2, 0.7)
SLACK = 3  # times the median member's tail, which leaves room for honest doubt beyond the rows
LOG_DISTANCES = np.arange(-8.0, 16.0)  # of the quadrature nodes from the extremes, in ranges


def limit_tails(weights: Array, fits: Sequence[UnivariateDensity], rows: Observations) -> Array:
    """The nearest weights under which the mean and variance beyond the rows keep to a limit.

    Each limit is that moment's standard error in the rows, plus a multiple of the median member's.
    """
    kept = np.flatnonzero(weights)
    moments = moments_beyond([fits[at] for at in kept.tolist()], rows)
    own, n_finite = weights[kept] / weights.sum(), 0
    for enough in ENOUGH_FINITE:
        finite = np.isfinite(moments[:, n_finite])
        if own @ finite < enough:
            break
        kept, own, moments = kept[finite], own[finite] / (own @ finite), moments[finite]
        n_finite += 1
    for order, error in enumerate(_standard_errors(rows)[:n_finite]):
        median = np.quantile(moments[:, order], 0.5, weights=own, method="inverted_cdf")
        own = _tilt(own, moments[:, order], error + SLACK * median)
    return sums_by(kept, own, len(weights))


def moments_beyond(fits: Sequence[UnivariateDensity], rows: Observations) -> Array:
    """(fits, orders): how much E|X - mean|^order would fall if X were clipped to the rows' range.

    In units of that range. It is the trapezoid rule in log distance, then a power law's remainder.
    """
    spec, extremes = rows.spec, rows.ordered.values[[0, -1]]
    unit, sides = _unit(rows), np.isinf(spec.firm_bounds)
    distances, outwards = np.exp(LOG_DISTANCES), np.array([[-1], [1]])
    x = (extremes[:, None] + outwards * unit * distances)[sides]
    starts = np.abs(extremes - rows.mean)[sides, None, None] / unit
    factors = ((starts + distances) ** ORDERS[:, None] - starts ** ORDERS[:, None]) * distances
    fits = [within_window(fit, rows) for fit in fits]
    heights = unit * np.nan_to_num([fit.pdf(x) for fit in fits], posinf=0)
    terms = heights[:, :, None] * factors  # (fits, sides, orders, distances)
    decays = np.array([fit.tail_indices() for fit in fits])[:, sides, None] - ORDERS
    remainders = terms[..., -1] / np.where(decays > 0, decays, 1)
    return np.where(decays > 0, terms.sum(axis=-1) + remainders, np.inf).sum(axis=1)


def _unit(rows: Observations) -> float:
    return float(np.ptp(rows.ordered.values)) or rows.spread


def _standard_errors(rows: Observations) -> Array:
    """Of the mean and the variance, in the units of `moments_beyond`."""
    nodes = rows.compress(n_nodes(rows))
    powers = ((nodes.values - rows.mean) / _unit(rows)) ** ORDERS[:, None]
    centred = powers - (powers @ nodes.weights / rows.n_eff)[:, None]
    return np.sqrt(centred**2 @ nodes.weights) / rows.n_eff


def _tilt(weights: Array, moments: Array, limit: float) -> Array:
    """The closest weights, in KL divergence, under which the mean of `moments` is within `limit`.

    As in empirical likelihood, they are weights / (1 + multiplier excess). Half the weight lies
    well within the limit, so the multiplier stays clear of 1.
    """
    if not limit or weights @ (excess := moments / limit - 1) <= 0:
        return weights
    multiplier = brentq(lambda m: weights @ (excess / (1 + m * excess)), 0, 0.99, disp=False)
    tilted = weights / (1 + multiplier * excess)
    return tilted / tilted.sum()
