"""Replace many sorted rows by a few weighted ones that fit the same.

Each run of neighbouring rows becomes the two nodes of its Gauss quadrature rule. These lie inside
the run and keep its weight, mean, variance and skew, so a smooth sum over the rows errs only in
the fourth order of the run's width.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from densitylib.core.arrays import Array, Indices, Mask, sums_by
from densitylib.core.caching import cached_property

BLOCK = 65_536  # rows whose temporaries stay in the processor's cache
PIECES = 8  # that a run is split into when it is too wide for a model

# From the first and last values of runs, to whether each is narrow enough to be merged.
Mergeable = Callable[[Array, Array], Mask]


def unit_weights(count: int) -> Array:
    """One broadcast number, so that large data pays nothing for its weights."""
    return np.broadcast_to(1.0, count)


def is_unit(weights: Array) -> bool:
    """Whether every weight is 1. A broadcast number needs to be read only once."""
    return not len(weights) or bool(
        weights[0] == 1 and (weights.strides == (0,) or (weights == 1).all())
    )


def index_at(weights: Array, levels: Array) -> Indices:
    """The first sorted row at which the running weight reaches each fraction of the total."""
    if is_unit(weights):
        found = np.ceil(levels * len(weights) * (1 - 1e-12)).astype(np.intp) - 1
    else:
        running = np.cumsum(weights)
        found = np.searchsorted(running, levels * running[-1] * (1 - 1e-12))
    return np.minimum(np.maximum(found, 0), len(weights) - 1)


def weight_below(values: Array, weights: Array, edges: Array) -> Array:
    """Total weight of the sorted rows at or below each edge."""
    rows = np.searchsorted(values, edges, "right")
    return rows.astype(float) if is_unit(weights) else np.append(0, np.cumsum(weights))[rows]


def runs_by_rank(values: Array, weights: Array, runs: int) -> Indices:
    """Starts of about `runs` runs: of equal weight in the middle, of single rows at the ends."""
    tail = np.geomspace(0.5 / max(len(values), weights.sum()), 0.5, runs // 8)
    levels = np.concatenate([tail, np.linspace(0, 1, runs // 3), 1 - tail])
    last = len(values) - 1
    starts = _distinct(np.append(index_at(weights, levels), [0, 1, last]))
    # Halving each run by value keeps it from spanning a gap in the data.
    middles = values[starts[:-1]] / 2 + values[starts[1:] - 1] / 2
    return _distinct(np.append(starts, np.searchsorted(values, middles, "right")))


def runs_by_width(values: Array, width: float) -> Indices:
    """Starts of runs that each span less than `width`."""
    cells = (values[-1] - values[0]) / width
    if cells < len(values) / 8:
        return _distinct(np.searchsorted(values, values[0] + width * np.arange(int(cells) + 1)))
    cell = np.floor((values - values[len(values) // 2]) / width)
    return np.append(0, np.flatnonzero(cell[1:] != cell[:-1]) + 1)


def merge_runs(values: Array, weights: Array, starts: Indices) -> tuple[Array, Array]:
    """Sorted nodes and their weights: two for each run, or one if the run has one value."""
    nodes, masses = _gauss_nodes(values, weights, starts)
    return nodes[masses > 0], masses[masses > 0]


@dataclass(frozen=True, eq=False)
class Runs:
    """Sorted rows cut into runs, with finer cuts to hand for the models that need them."""

    values: Array
    weights: Array
    starts: Indices

    @cached_property
    def ends(self) -> Indices:
        return np.append(self.starts[1:], len(self.values))

    @cached_property
    def spans(self) -> tuple[Array, Array]:
        """The first and last value of each run that merging would change."""
        merged = self.ends - self.starts > 2
        return self.values[self.starts[merged]], self.values[self.ends[merged] - 1]

    @cached_property
    def _nodes(self) -> Array:
        return np.array(_gauss_nodes(self.values, self.weights, self.starts))

    @cached_property
    def _finer(self) -> "Runs":
        offsets = np.outer(self.ends - self.starts, np.arange(PIECES)) // PIECES
        return Runs(self.values, self.weights, _distinct(self.starts[:, None] + offsets))

    def merged(self, mergeable: Mergeable | None = None) -> tuple[Array, Array]:
        """Sorted nodes and their weights. A run that is not `mergeable` is split until it is."""
        if mergeable is None:
            nodes, masses = self._nodes.reshape(2, -1)
        else:
            table = np.hstack(self._pieces(np.arange(len(self.starts)), mergeable))
            nodes, masses = table.take(np.argsort(table[0], kind="stable"), axis=1)
        return nodes[masses > 0], masses[masses > 0]

    def _pieces(self, runs: Indices, mergeable: Mergeable) -> list[Array]:
        starts, ends = self.starts[runs], self.ends[runs]
        narrow = mergeable(self.values[starts], self.values[ends - 1])
        nodes = self._nodes.take(runs[narrow], axis=1).reshape(2, -1)
        starts, ends = starts[~narrow], ends[~narrow]
        # A finer cut pays only if its runs would hold several rows each. That ends the recursion.
        if (ends - starts).sum() <= 4 * PIECES * len(self.starts):
            rows = _ranges(starts, ends)
            return [nodes, np.array([self.values[rows], self.weights[rows]])]
        inside = _ranges(*self._finer.starts.searchsorted([starts, ends]))
        return [nodes, *self._finer._pieces(inside, mergeable)]


def _distinct(indices: Indices) -> Indices:
    """Like `np.unique`, whose hashing is several times slower on nearly sorted integers."""
    ordered = np.sort(indices, axis=None)
    return ordered[np.append(True, ordered[1:] != ordered[:-1])]


def _ranges(starts: Indices, ends: Indices) -> Indices:
    """`arange` from each start to its end, joined."""
    lengths = ends - starts
    return np.repeat(ends - np.cumsum(lengths), lengths) + np.arange(lengths.sum())


def _gauss_nodes(values: Array, weights: Array, starts: Indices) -> tuple[Array, Array]:
    """(runs, 2): nodes, and their weights."""
    ends = np.append(starts[1:], len(values))
    first, last = values[starts], values[ends - 1]
    total, *sums = _power_sums(values, weights, starts, ends)
    mean, second, third = (power_sum / total for power_sum in sums)
    variance = np.maximum(second - mean**2, np.finfo(float).tiny)
    skew = (third - 3 * mean * second + 2 * mean**3) / (2 * variance)
    reach = np.hypot(skew, np.sqrt(variance))
    upper_weight = (1 - skew / reach) / 2
    nodes = np.stack([first + mean + skew - reach, first + mean + skew + reach], axis=1)
    nodes = np.minimum(np.maximum(nodes, first[:, None]), last[:, None])
    pairs = ends - starts == 2
    nodes[pairs] = np.stack([first[pairs], last[pairs]], axis=1)  # exactly, not nearly
    upper_weight[first == last] = 0.0
    masses = np.stack([total * (1 - upper_weight), total * upper_weight], axis=1)
    return nodes, masses


def _power_sums(values: Array, weights: Array, starts: Indices, ends: Indices) -> Array:
    """(4, runs): weighted sums of powers 0 to 3 of the distance from each run's first row."""
    sums = np.empty((4, len(starts)))
    unit = is_unit(weights)
    sums[0] = ends - starts if unit else np.add.reduceat(weights, starts)
    blocks = np.unique(np.searchsorted(starts, [*range(0, len(values), BLOCK), len(values)]))
    for a, b in pairwise(blocks):
        rows = slice(starts[a], ends[b - 1])
        offsets = values[rows] - np.repeat(values[starts[a:b]], ends[a:b] - starts[a:b])
        term = offsets if unit else offsets * weights[rows]
        for power in (1, 2, 3):
            term = term * offsets if power > 1 else term
            sums[power, a:b] = np.add.reduceat(term, starts[a:b] - starts[a])
    return sums


def merge_censored(low: Array, high: Array, weights: Array, size: int) -> Array:
    """(3, rows): lower ends, upper ends and weights. Rows open on one side must be in order."""
    table = np.array([low, high, weights])
    parts = [_merge_intervals(table[:, np.isfinite(high - low)], size)]
    for known in (0, 1):
        part = table[:, np.isinf(table[1 - known])]
        if part.shape[1] > size:
            starts = runs_by_rank(part[known], part[2], max(size // 8, 24))
            nodes, masses = merge_runs(part[known], part[2], starts)
            part = part[:, : len(nodes)]
            part[known], part[2] = nodes, masses
        parts.append(part)
    return np.hstack(parts)


def _merge_intervals(table: Array, size: int) -> Array:
    """Rows whose two ends have nearly the same ranks become their mean interval."""
    if table.shape[1] <= size:
        return table
    ranks = [np.unique(end, return_inverse=True)[1] for end in table[:2]]
    for halvings in range(size.bit_length()):  # down to one bucket
        buckets = size >> halvings
        lower, upper = (rank * buckets // (rank.max() + 1) for rank in ranks)
        keys, group = np.unique(lower * buckets + upper, return_inverse=True)
        if len(keys) <= 4 * size:
            break
    lows, highs, total = (sums_by(group, table[2] * end) for end in (*table[:2], 1))
    return np.array([lows / total, highs / total, total])
