"""Find the highest point of a density of one column."""

from collections.abc import Callable

import numpy as np

from densitylib.core.arrays import Array

POINTS_BETWEEN = 12  # on the first grid, between neighbouring quantiles
PEAKS = 3  # that are refined, since the first grid may rank close ones wrongly
ROUNDS, POINTS = 5, 65  # each round narrows the bracket 32 times
TIE = 1e-13  # log densities closer than this differ by rounding


def highest_point(logpdf: Callable[[Array], Array], knots: Array, whole: bool) -> float:
    """The mode between the first knot and the last. Of a flat top, its middle."""
    between = np.linspace(knots[:-1], knots[1:], POINTS_BETWEEN, endpoint=False)
    x = np.append(between, knots[-1])
    x = np.unique(np.round(x) if whole else x)
    logs = logpdf(x)
    padded = np.concatenate([[-np.inf], logs, [-np.inf]])
    peaks = np.flatnonzero((logs > padded[:-2] + TIE) & (logs >= padded[2:] - TIE))
    peaks = peaks[np.argsort(-logs[peaks], kind="stable")[:PEAKS]]
    found = np.array([_refine(logpdf, x, logs, int(peak), whole) for peak in peaks] or x[:1])
    return float(found[logpdf(found).argmax()]) + 0.0  # no negative zero


def _refine(
    logpdf: Callable[[Array], Array], x: Array, logs: Array, first: int, whole: bool
) -> float:
    """Zoom in on the run of equal heights that starts at `first`."""
    for rounds_left in range(ROUNDS, -1, -1):
        last = first + int(np.append(logs[first:] >= logs[first] - TIE, False).argmin()) - 1
        if not rounds_left:
            break
        around = np.linspace(x[max(first - 1, 0)], x[min(last + 1, len(x) - 1)], POINTS)
        x = np.union1d(np.round(around) if whole else around, x[[first, last]])
        logs = logpdf(x)
        first = int((logs >= logs.max() - TIE).argmax())
    return x[first] if whole else x[first] / 2 + x[last] / 2
