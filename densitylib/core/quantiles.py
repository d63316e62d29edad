"""Invert any distribution function, whatever its scale and even if it jumps."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy.optimize.elementwise import find_root
from scipy.special import ndtri

from densitylib.core.arrays import Array

Cdf = Callable[[Array], Array]
FAR = 1e150
PIECES = 16


def _ranks(x: Array) -> NDArray[np.int64]:
    """The position of each float among all floats, so that a search needs no scale."""
    return np.abs(x).view(np.int64) * np.sign(x).astype(np.int64)


def _floats(ranks: NDArray[np.int64]) -> Array:
    return np.abs(ranks).view(np.float64) * np.sign(ranks)


def tabulate(cdf: Cdf) -> tuple[Array, Array]:
    """Points, and the CDF at each, so close that little probability lies between neighbours."""
    ranks = _ranks(np.array([-FAR, -1.0, 0.0, 1.0, FAR]))
    levels = cdf(_floats(ranks))
    while True:
        widths = np.diff(ranks)
        rises = np.diff(ndtri(np.clip(levels, 1e-12, 1 - 1e-12)))
        coarse = np.flatnonzero((rises > 0.5) & (widths > 1))
        if not coarse.size:
            return _floats(ranks), np.maximum.accumulate(levels)
        strides = np.maximum(widths[coarse, None] // PIECES, 1) * np.arange(1, PIECES)
        added = np.minimum(ranks[coarse, None] + strides, ranks[coarse + 1, None]).ravel()
        ranks, first = np.unique(np.append(ranks, added), return_index=True)
        levels = np.append(levels, cdf(_floats(added)))[first]


def invert(cdf: Cdf, table: tuple[Array, Array], p: Array, whole: bool) -> Array:
    """The smallest x, or the smallest whole x, whose CDF reaches each p."""
    points, levels = table
    above = np.clip(np.searchsorted(levels, np.clip(p, 1e-300, levels[-1])), 1, len(points) - 1)
    low, high = points[above - 1], points[above]
    if whole:
        low, high = np.floor(low), np.floor(high)
        while (unsettled := np.flatnonzero(high - low > np.maximum(1, high * 1e-15))).size:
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
        high[smooth] = np.where(np.isnan(found.x), high[smooth], found.x)
    return high
