"""Infer a column's resolution, point masses and bounds from its sorted, distinct values."""

import numpy as np

from densitylib.core.arrays import Array, Interval, Mask
from densitylib.core.data import compression
from densitylib.core.data.observations import Observations

VOTERS = 400  # rows, evenly spaced by rank, that vote on the step
MAJORITY = 0.6
FLOAT32_NOISE = 2.5e-7
FINEST_STEP = 1e-7  # of the spread; anything finer is an exact value
ROUND_STEPS = (1, 1.25, 2, 2.5, 5, 6.25)
INTERIOR_MASS_SHARE = 0.1
FEWEST_OTHER_ROWS = 10


def recorded_step(rows: Observations) -> float:
    """The largest step that most values lie on, or 0."""
    if len(rows) < 2:
        return 0.0
    sample = rows.quantile((np.arange(VOTERS) + 0.5) / VOTERS)
    anchor = commonest = _mode(sample)
    voters, piled = rows, []
    # A pile lies on many grids at once, so the two largest have no vote, only a veto.
    for _ in range(2):
        if np.mean(_same(sample, commonest)) > 0.05 and len(voters) > 4:
            others = voters.take(~_same(voters.values, commonest))
            piled.append(commonest)
            voters = others if len(others) else voters
            sample = voters.quantile((np.arange(VOTERS) + 0.5) / VOTERS)
            commonest = _mode(sample)
    few = voters.n_eff < 30
    sample = np.append(piled, rows.values if few else sample)
    steps = _candidate_steps(np.unique(np.append(sample, anchor)), rows.spread)[:, None]
    fits, half_fits = (_on_grid(sample, anchor, size, rows.spread) for size in (steps, steps / 2))
    # A majority must be too large for a step half the size, and not just one more pile.
    majority = MAJORITY + 1.5 / np.sqrt(min(voters.n_eff, VOTERS))
    varied = fits[:, np.unique(sample, return_index=True)[1]].sum(axis=1) >= 5
    carried = varied & (fits.mean(axis=1) >= majority) & fits[:, : len(piled)].all(axis=1)
    carried &= (half_fits & ~fits).mean(axis=1) < 0.15  # or the step is really the half
    agreed = steps[fits.all(axis=1) | (carried & (not few)), 0]
    # Round steps come first, so one of them wins over its noisy twin among the gaps.
    return float(agreed[np.argmax(agreed > agreed.max() * 0.99)]) if agreed.size else 0.0


def _on_grid(values: Array, anchor: float, steps: Array, spread: float) -> Mask:
    misses = np.abs((values - anchor) - steps * np.round((values - anchor) / steps))
    noise = FLOAT32_NOISE * np.maximum(np.abs(values), abs(anchor))
    return misses <= np.minimum(noise + np.minimum(steps, spread) * 1e-9, steps / 50)


def _mode(sample: Array) -> float:
    values, counts = np.unique(sample, return_counts=True)
    return float(values[counts.argmax()] if counts.max() > 1 else sample[len(sample) // 2])


def _same(values: Array, value: float) -> Mask:
    return np.abs(values - value) <= 1e-12 * abs(value)


def _candidate_steps(values: Array, spread: float) -> Array:
    gaps = np.diff(values)
    gaps = np.sort(gaps[gaps > max(FINEST_STEP * spread, 1e-13 * np.abs(values).min())])
    if not gaps.size:
        return np.array([1.0])
    widest = gaps[-1] * 1.01
    powers = range(int(np.log10(gaps[len(gaps) // 2])) - 7, int(np.log10(widest)) + 1)
    rounds = [float(f"{digits}e{power}") for power in powers for digits in ROUND_STEPS]
    steps = np.append(rounds, gaps[[0, len(gaps) // 4, len(gaps) // 2]])
    # Every large enough float is a whole number, without having been recorded as one.
    finest = max(min(FINEST_STEP * spread, 1), 1e-14 * np.median(np.abs(values)))
    return steps[(steps >= finest) & (steps <= widest)]


def piles(rows: Observations) -> tuple[float, ...]:
    """Zero, an extreme or a tenth of the rows, if far more common than the values beside it."""
    if compression.is_unit(rows.weights):
        return ()
    values, counts = rows.values, rows.weights
    likely = (values == 0) | (counts >= INTERIOR_MASS_SHARE * rows.n_eff)
    likely[[0, -1]] = True
    found = []
    for at in np.flatnonzero(likely & (counts >= 5)):
        sides = [side for side in (counts[at + 1 : at + 5], counts[:at][::-1][:4]) if side.size]
        expected = max(map(_extrapolated, sides))
        if counts[at] > 3 * expected + np.sqrt(expected):
            found.append(at)
    others = np.delete(counts, found)
    enough = len(others) >= 3 and others.sum() >= FEWEST_OTHER_ROWS
    return tuple(map(float, values[found])) if enough else ()


def _extrapolated(neighbours: Array) -> float:
    """The count that the nearest suggest. A climb that is more than noise is carried on."""
    nearest, second = np.append(neighbours, 0)[:2]
    climb = (nearest - np.sqrt(nearest)) / (second + np.sqrt(second) + 0.5)
    return float(nearest * climb if climb > 1 else neighbours.mean())


def coarsened(rows: Observations, step: float) -> float:
    """The step at which chance would give as many ties as there are, if well above `step`."""
    widest = rows.spread / 4
    tied = rows.weights > 1
    if widest < 3 * step or compression.is_unit(rows.weights) or not tied.any():
        return step
    counts = rows.weights
    ties = float(counts[tied] @ (counts[tied] - 1))
    everyone = (
        rows if len(rows) <= 20_000 else rows.take(np.arange(0, len(rows), len(rows) // 9_973))
    )
    values = everyone.values
    # The reach shrinks near zero, where a skewed density changes fast.
    reach = np.clip(np.abs(values) / 4, max(2.5 * step, widest * 1e-6), widest)
    near = np.diff(
        compression.weight_below(rows.values, counts, values + np.outer([-1, 1], reach)), axis=0
    )
    density = np.maximum(near[0] - everyone.weights, 0) / (2 * reach - step)
    by_chance = float(everyone.weights @ density) * rows.n_eff / everyone.n_eff
    needed = min(ties / by_chance, widest) if by_chance else widest
    expected = by_chance * step
    beyond_chance = ties > max(20, 1.5 * expected + 4 * np.sqrt(2 * expected))
    if not beyond_chance or needed < rows.spread / 2000:
        return step
    # Ties on a finer lattice are still worth memorising at that step, so a step far below any
    # useful bandwidth is widened further.
    needed = max(needed, min(3 * needed, widest * rows.n_eff**-0.2))
    if not step:
        return needed
    multiples = np.outer(10.0 ** np.arange(12), [1, 2, 5]).ravel()
    return float(f"{step * multiples[np.abs(np.log(multiples * step / needed)).argmin()]:.12g}")


def natural_bounds(rows: Observations, masses: tuple[float, ...]) -> Interval:
    """0, 1 or 100 where the values keep to them, or a pile at an extreme."""
    smallest, largest = float(rows.values[0]), float(rows.values[-1])
    if rows.censored:
        ends = np.concatenate([rows.low, rows.high])
        return (0.0 if ends[np.isfinite(ends)].min() >= 0 else -np.inf), np.inf
    low = smallest if masses and masses[0] <= smallest else 0.0 if smallest >= 0 else -np.inf
    if masses and masses[-1] >= largest:
        return low, largest
    lower, upper, tenth_largest = rows.quantile([0.25, 0.75, max(0.5, 1 - 10 / rows.n_eff)])
    for limit in (1.0, 100.0):
        if smallest >= 0 and largest <= limit and len(rows) > 2:
            # A wrong bound rules out real values, so one row near 100 is not enough.
            crowded = limit - tenth_largest <= 0.3 * (upper - lower)
            reached = largest == limit and rows.weights[-1] > 1
            short_tailed = largest <= upper + 3 * (upper - lower)
            if crowded or reached or (limit == 1 and short_tailed):
                return low, limit
    return low, np.inf
