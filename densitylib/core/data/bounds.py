"""Guess where a column ends. The thresholds are heuristics, each with its purpose beside it."""

import numpy as np
from scipy.special import ndtr

from densitylib.core.arrays import Array, Interval
from densitylib.core.data.column_spec import ColumnSpec
from densitylib.core.data.observations import Observations

NATURAL_LIMITS = (1.0, 100.0)  # of proportions and percentages
CROWD_ROWS, CROWD_IQRS = 10, 0.3  # a wrong bound rules out real values, so one row near is too few
# Rows that an unbounded column would have had beyond a bound. Zero needs the least evidence, since
# most columns without a negative value cannot have one.
MISSING_BELOW_ZERO, MISSING_BEYOND_EDGE = 2, 5
SCALE_STEPS = 10  # a rating scale has at most so many on one side of zero


def natural_bounds(rows: Observations, masses: tuple[float, ...]) -> Interval:
    """0 if no value is negative, 1 or 100 if the values crowd against it, or an extreme mass."""
    ends = rows.values[[0, -1]]
    if rows.censored:
        ends = np.concatenate([rows.low, rows.high])
        ends = ends[np.isfinite(ends)]
    smallest, largest = float(ends.min()), float(ends.max())
    low = 0.0 if smallest >= 0 else -np.inf
    if masses and masses[0] <= smallest and not np.isinf(rows.low).any():
        low = masses[0]
    if rows.censored:
        return low, np.inf
    if masses and masses[-1] >= largest:
        return low, masses[-1]
    lower, upper, crowd = rows.quantile([0.25, 0.75, max(0.5, 1 - CROWD_ROWS / rows.n_eff)])
    for limit in NATURAL_LIMITS:
        if smallest >= 0 and largest <= limit and len(rows) > 2:
            crowded = limit - crowd <= CROWD_IQRS * (upper - lower)
            if crowded or (largest == limit and rows.weights[-1] > 1):
                return low, limit
    return low, np.inf


def firm_bounds(rows: Observations, spec: ColumnSpec) -> Interval:
    """The bounds that the rows give evidence of, rather than merely keep to."""
    (low, high), (first, last) = spec.bounds, rows.values[[0, -1]].tolist()
    if rows.censored:
        return low, high
    if low == 0 < first and rows.n_eff * ndtr(-rows.mean / rows.sd) < MISSING_BELOW_ZERO:
        low = -np.inf
    # A rating scale starts at one step or is symmetric, and its top is in common use.
    steps = np.round(np.array([first, last]) / (spec.recorded_step or np.inf), 3)
    scale = steps[0] in (1, -steps[1]) and 0 < steps[1] <= SCALE_STEPS
    scale = scale and rows.weights[-1] >= MISSING_BEYOND_EDGE
    if scale or _ends_abruptly(rows.values[:2], rows.weights[:2], spec.recorded_step):
        low = first
    if scale or _ends_abruptly(rows.values[:-3:-1], rows.weights[:-3:-1], spec.recorded_step):
        high = last
    return low, high


def _ends_abruptly(values: Array, counts: Array, step: float) -> bool:
    """Whether the last two cells, extreme first, would have several rows in the next one."""
    adjacent = abs(values[0] - values[1]) < 1.5 * step
    return bool(adjacent and counts.min() * min(counts[0] / counts[1], 1) >= MISSING_BEYOND_EDGE)
