"""Infer a column's resolution and point masses from its sorted, distinct values.

The thresholds are heuristics. Each has its purpose beside it, and none is derived from theory.
"""

import numpy as np
from scipy.special import pdtrc

from densitylib.core.arrays import Array, Mask
from densitylib.core.data import compression
from densitylib.core.data.grid import on_grid
from densitylib.core.data.observations import Observations

# The recorded step.
N_QUANTILES = 400  # rows, evenly spaced by rank, on which each candidate step is tested
FREQUENT = 0.05  # a value with more of the rows than this may be a point mass
FEWEST_LEVELS = 5  # distinct values that make a grid, since any two or three lie on some grid
SMALL_SAMPLE = 30  # with fewer rows a majority may be chance, so all must lie on the grid
MAJORITY = 0.6  # above the 0.5 of rows that lie on a grid twice as coarse as the true one
MAJORITY_MARGIN = 1.5  # over sqrt(n): three standard errors of a proportion near 0.5
HALF_STEP_FRACTION = 0.15  # if this many rows lie halfway between grid points, the step is half
SAME_STEP = 0.01  # steps that differ by less than this fraction differ by floating-point noise
ROUND_STEPS = (1, 1.25, 2, 2.5, 5, 6.25)  # times a power of ten: decimals, and halves to sixteenths
FINEST_DIGITS = 7  # a step this many digits below the spread or the usual gap means exact values

# Floating-point tolerances, as fractions of the numbers compared.
SAME_VALUE = 1e-12
SMALLEST_GAP = 1e-13
SMALLEST_STEP = 1e-14  # every large enough float is whole, without having been recorded so

# Point masses.
INTERIOR_MASS_FRACTION = 0.1  # zero and the extremes are likely places; others need this much
FEWEST_MASS_ROWS = 5  # fewer repeats are common by chance
NEIGHBOURS = 4  # values on each side, from which the expected count is estimated
MASS_EXCESS = 3  # times the expected count, well above rounding's uneven cells
FEWEST_OTHER_VALUES, FEWEST_OTHER_ROWS = 3, 10  # must be left to fit a density to
SPARSE, ISOLATED_CHANCE = 0.25, 0.02  # rows in a cell, and the chance that they reach the count

# Heaping: values that repeat more than their recorded step explains.
WIDEST_RESOLUTION = 1 / 4  # of the spread; wider cells would hide the density's shape
FINEST_HEAPING = 1 / 2000  # of the spread; memorising finer ties needs a bandwidth that none tries
COARSENING = 3  # a factor that is worth coarsening by
WINDOW_STEPS = 2.5  # the local density counts at least two grid points on each side
WINDOW_NEAR_ZERO = 1 / 4  # of the distance to zero, where a skewed density changes fast
NARROWEST_WINDOW = 1e-6  # of the widest, to keep it positive at zero
FEWEST_TIES = 20  # ordered pairs; a few duplicated rows are not heaping
TIE_EXCESS, TIE_SDS = 1.5, 4  # allow for error in the local density, and for Poisson noise
BANDWIDTH_RATE = -1 / 5  # a kernel estimate's best bandwidth is proportional to n to this power
ALL_VALUES_UP_TO, THINNED_VALUES = 20_000, 9_973  # for speed
ROUND_MULTIPLES = np.outer(10.0 ** np.arange(12), [1, 2, 5]).ravel()  # of the recorded step


def recorded_step(rows: Observations) -> float:
    """The largest step that most values lie on, or 0."""
    if len(rows) < 2:
        return 0.0
    levels = (np.arange(N_QUANTILES) + 0.5) / N_QUANTILES
    sample = rows.quantile(levels)
    anchor = mode = _mode(sample)
    rest, frequent = rows, []
    # Estimate the step without the two most frequent values, but require them to lie on it.
    for _ in range(2):
        if np.mean(_same(sample, mode)) > FREQUENT and len(rest) >= FEWEST_LEVELS:
            others = rest.take(~_same(rest.values, mode))
            frequent.append(mode)
            rest = others if len(others) else rest
            sample = rest.quantile(levels)
            mode = _mode(sample)
    small = rest.n_eff < SMALL_SAMPLE
    sample = np.append(frequent, rows.values if small else sample)
    steps = _candidate_steps(np.unique(np.append(sample, anchor)), rows.spread)[:, None]
    fits, half_fits = (on_grid(sample, anchor, size, rows.spread) for size in (steps, steps / 2))
    majority = MAJORITY + MAJORITY_MARGIN / np.sqrt(min(rest.n_eff, N_QUANTILES))
    cells = np.sort(np.where(fits, np.round((sample - anchor) / steps), 0), axis=1)
    varied = 1 + np.count_nonzero(np.diff(cells), axis=1) >= FEWEST_LEVELS
    most_fit = varied & (fits.mean(axis=1) >= majority) & fits[:, : len(frequent)].all(axis=1)
    most_fit &= (half_fits & ~fits).mean(axis=1) < HALF_STEP_FRACTION
    accepted = steps[fits.all(axis=1) | (most_fit & (not small)), 0]
    if not accepted.size:
        return 0.0
    # Round steps come first, so one of them is preferred to a gap of nearly the same size.
    return float(accepted[np.argmax(accepted > accepted.max() * (1 - SAME_STEP))])


def _mode(sample: Array) -> float:
    values, counts = np.unique(sample, return_counts=True)
    return float(values[counts.argmax()] if counts.max() > 1 else sample[len(sample) // 2])


def _same(values: Array, value: float) -> Mask:
    return np.abs(values - value) <= SAME_VALUE * abs(value)


def _candidate_steps(values: Array, spread: float) -> Array:
    """Round numbers, then the smallest, lower-quartile and median gap between values."""
    gaps, exact = np.diff(values), 10.0**-FINEST_DIGITS * spread
    gaps = np.sort(gaps[gaps > max(exact, SMALLEST_GAP * np.abs(values).min())])
    if not gaps.size:
        return np.array([1.0])
    widest = gaps[-1] * (1 + SAME_STEP)
    powers = range(int(np.log10(gaps[len(gaps) // 2])) - FINEST_DIGITS, int(np.log10(widest)) + 1)
    rounds = [float(f"{digits}e{power}") for power in powers for digits in ROUND_STEPS]
    steps = np.append(rounds, gaps[[0, len(gaps) // 4, len(gaps) // 2]])
    finest = max(min(exact, 1), SMALLEST_STEP * np.median(np.abs(values)))
    return steps[(steps >= finest) & (steps <= widest)]


def infer_point_masses(rows: Observations, step: float) -> tuple[float, ...]:
    """Zero, an extreme or a very frequent value, if far more common than the values beside it."""
    values, counts = rows.values, rows.weights
    ends = np.array([0, len(rows) - 1] if len(rows) > 2 else [], np.intp)
    likely = ends[values[ends] == 0]
    if ends.size and not compression.is_unit(counts):
        frequent = (values == 0) | (counts >= INTERIOR_MASS_FRACTION * rows.n_eff)
        frequent[ends] = True
        likely = np.union1d(likely, np.flatnonzero(frequent & (counts >= FEWEST_MASS_ROWS)))
    isolated = [at for at in likely if _isolated(rows, at, step or recorded_step(rows))]
    piles = [at for at in likely if at in isolated or _piled(counts, at)]
    for found, fewest_values, fewest_rows in (
        (piles, FEWEST_OTHER_VALUES, FEWEST_OTHER_ROWS),
        (isolated, 2, 2),
    ):
        if (
            len(rows) - len(found) >= fewest_values
            and rows.n_eff - counts[found].sum() >= fewest_rows
        ):
            return tuple(map(float, values[found]))
    return ()


def _piled(counts: Array, at: int) -> bool:
    sides = counts[at + 1 :], counts[:at][::-1]
    expected = max(_expected_count(side[:NEIGHBOURS]) for side in sides if side.size)
    return bool(
        counts[at] >= FEWEST_MASS_ROWS and counts[at] > MASS_EXCESS * expected + np.sqrt(expected)
    )


def _isolated(rows: Observations, at: int, step: float) -> bool:
    """Whether the values beside it are too sparse for rounding to have put its rows there."""
    first, last = max(at - NEIGHBOURS, 0), min(at + NEIGHBOURS, len(rows) - 1)
    others = rows.weights[first : last + 1].sum() - rows.weights[at]
    expected = others * step / (rows.values[last] - rows.values[first])
    sparse = others < 2 * (last - first) and expected < SPARSE
    return bool(sparse and pdtrc(rows.weights[at] - 1, expected) < ISOLATED_CHANCE)


def _expected_count(neighbours: Array) -> float:
    """Extrapolate geometrically if the counts rise by more than Poisson noise, else average."""
    nearest, second = np.append(neighbours, 0)[:2]
    ratio = (nearest - np.sqrt(nearest)) / (second + np.sqrt(second) + 0.5)
    return float(nearest * ratio if ratio > 1 else neighbours.mean())


def heaping_resolution(rows: Observations, step: float) -> float:
    """The step at which chance would give as many ties as there are, if well above `step`."""
    widest = WIDEST_RESOLUTION * rows.spread
    if widest < COARSENING * step or compression.is_unit(rows.weights):
        return step
    tied = rows.weights[rows.weights > 1]
    ties = float(tied @ (tied - 1))
    if ties <= FEWEST_TIES:
        return step
    ties_per_step = _ties_per_step(rows, step, widest)
    needed = min(ties / ties_per_step, widest) if ties_per_step else widest
    expected = ties_per_step * step
    # Each tie is counted twice, so the variance of their number is twice its mean.
    beyond_chance = ties > TIE_EXCESS * expected + TIE_SDS * np.sqrt(2 * expected)
    if not beyond_chance or needed < FINEST_HEAPING * rows.spread:
        return step
    # Memorising ties still pays at that step, so one far below a useful bandwidth is widened.
    needed = max(needed, min(COARSENING * needed, widest * rows.n_eff**BANDWIDTH_RATE))
    if not step:
        return needed
    multiple = ROUND_MULTIPLES[np.abs(np.log(ROUND_MULTIPLES * step / needed)).argmin()]
    return float(f"{step * multiple:.12g}")


def _ties_per_step(rows: Observations, step: float, widest: float) -> float:
    """The ordered pairs of rows that rounding would tie, for each unit of the step."""
    some = rows
    if len(rows) > ALL_VALUES_UP_TO:
        some = rows.take(np.arange(0, len(rows), len(rows) // THINNED_VALUES))
    narrowest = max(WINDOW_STEPS * step, NARROWEST_WINDOW * widest)
    radius = np.clip(WINDOW_NEAR_ZERO * np.abs(some.values), narrowest, widest)
    windows = some.values + np.outer([-1, 1], radius)
    below, through = compression.weight_below(rows.values, rows.weights, windows)
    density = np.maximum(through - below - some.weights, 0) / (2 * radius - step)
    return float(some.weights @ density) * rows.n_eff / some.n_eff
