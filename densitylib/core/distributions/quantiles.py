"""Invert any distribution function, whatever its scale and even if it jumps."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy.optimize.elementwise import find_root
from scipy.special import ndtri

from densitylib.core.arrays import Array

Cdf = Callable[[Array], Array]
FAR = 1e150  # the table's ends; the square is still a float
LARGEST = 1e300  # a quantile beyond this counts as infinite
SMALLEST_LEVEL = 1e-12  # that the table resolves
PIECES = 16
ROUNDS = 18  # 16 splits into 16 pieces single out any float, and the remainders need two more
HALVINGS = 560  # from FAR to a whole number takes 500


def _ranks(x: Array) -> NDArray[np.int64]:
    """The position of each float among all floats, so that a search needs no scale."""
    return np.abs(x).view(np.int64) * np.sign(x).astype(np.int64)


def _floats(ranks: NDArray[np.int64]) -> Array:
    return np.abs(ranks).view(np.float64) * np.sign(ranks)


def tabulate(cdf: Cdf) -> tuple[Array, Array]:
    """Points, and the CDF at each, so close that little probability lies between neighbours.

    The levels are made monotone before each round. Their normal scores then rise by 14 in all, so
    a round splits at most 28 gaps, whatever `cdf` returns.
    """
    ranks = _ranks(np.array([-FAR, -1.0, 0.0, 1.0, FAR]))
    levels = _monotone(cdf(_floats(ranks)))
    for _ in range(ROUNDS):
        widths = np.diff(ranks)
        rises = np.diff(ndtri(np.clip(levels, SMALLEST_LEVEL, 1 - SMALLEST_LEVEL)))
        coarse = np.flatnonzero((rises > 0.5) & (widths > 1))
        if not coarse.size:
            break
        strides = np.maximum(widths[coarse, None] // PIECES, 1) * np.arange(1, PIECES)
        added = np.minimum(ranks[coarse, None] + strides, ranks[coarse + 1, None]).ravel()
        ranks, first = np.unique(np.append(ranks, added), return_index=True)
        levels = _monotone(np.append(levels, cdf(_floats(added)))[first])
    return _floats(ranks), levels


def _monotone(levels: Array) -> Array:
    """The running maximum, passing over NaN."""
    return np.maximum.accumulate(np.fmax(levels, 0))


def invert(cdf: Cdf, table: tuple[Array, Array], p: Array, whole: bool) -> Array:
    """The smallest x, or the smallest whole x, whose CDF reaches each p."""
    points, levels = table
    above = np.clip(np.searchsorted(levels, np.clip(p, 1e-300, levels[-1])), 1, len(points) - 1)
    low, high = points[above - 1], points[above]
    if whole:
        low, high = np.floor(low), np.floor(high)
        for _ in range(HALVINGS):
            unsettled = np.flatnonzero(high - low > np.maximum(1, np.abs(high) * 1e-15))
            if not unsettled.size:
                break
            middle = np.floor(low[unsettled] / 2 + high[unsettled] / 2)
            reached = cdf(middle) >= p[unsettled]
            high[unsettled[reached]], low[unsettled[~reached]] = middle[reached], middle[~reached]
        return high
    smooth = np.flatnonzero(np.nextafter(low, np.inf) < high)
    if smooth.size:
        found = find_root(
            lambda x, level: cdf(x) - level,
            (low[smooth], high[smooth]),
            args=(p[smooth],),
            tolerances={"xrtol": 1e-13},
            maxiter=100,
        )
        # At a jump the best root can lie just below it, where the CDF is still short of p.
        reached = np.where(found.f_x < 0, found.bracket[1], found.x)
        high[smooth] = np.where(np.isnan(found.x), high[smooth], reached)
    return high


def first_reaching(rising: Cdf, levels: Array, whole: bool) -> Array:
    """The smallest x at which a function that never falls reaches each level.

    It only compares, so it keeps every digit of a level that is too small for `invert`'s table.
    """
    pieces = PIECES if len(levels) < 50 else 2  # many levels are quicker by bisection
    low, high = (np.full(len(levels), end) for end in _ranks(np.array([-LARGEST, LARGEST])))
    rows = np.arange(len(levels))
    for _ in range(64 // int(np.log2(pieces)) + 2):
        strides = np.maximum(high // pieces - low // pieces - 1, 1)
        inner = low[:, None] + strides[:, None] * np.arange(1, pieces)
        ranks = np.column_stack([low, np.minimum(inner, high[:, None]), high])
        short = rising(_floats(ranks[:, 1:-1])) < levels[:, None]
        passed = np.cumprod(short, axis=1).sum(axis=1)
        low, high = ranks[rows, passed], ranks[rows, passed + 1]
    x = _floats(high)
    return np.where(np.abs(x) > LARGEST / 2, x * np.inf, np.round(x) if whole else x) + 0.0
