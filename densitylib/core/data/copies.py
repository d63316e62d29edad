"""Find rows that repeat more than chance explains, as in a table appended to itself.

A model that has seen one copy of a row gains from memorising it, and gains nothing on new rows.
"""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import bdtr

from densitylib.core.arrays import Array, Indices, Mask
from densitylib.core.data.compression import is_unit
from densitylib.core.data.observations import EXPAND_UP_TO, Observations

NEARLY_ALL = 0.9  # of the distinct rows, since a few may have been edited or added
CHANCE = 1e-4  # of taking an ordinary table for a repeated one
MOST_COPIES = 3  # a value seen more often is a popular one, which new rows will have too
POPULAR = 0.01  # of the rows: the same limit for a row of several columns, which ties far less
WORTH_TELLING = 0.05  # of the rows; real tables often have a few repeats


def copy_factor(data: Observations) -> int:
    """How many times the whole table was repeated: 1 as a rule, and for rows with weights.

    Pass the rows as they were given. Once they are `ordered`, their repeats are weights.
    """
    return data.cached("copy factor", lambda: _copy_factor(data) if _unweighted(data) else 1)


def bundles(data: Observations) -> Indices | None:
    """A label that each row shares with its copies, in order of appearance. None without any.

    A count stands for as many rows, as in `expand_counts`.
    """
    expandable = not data.survey and (is_unit(data.weights) or data.n_eff <= EXPAND_UP_TO)
    return data.cached("bundles", lambda: _bundles(data) if expandable else None)


def design_effect(data: Observations) -> float:
    """The factor by which copies raise the variance of a mean (Kish)."""
    labels = bundles(data)
    return 1.0 if labels is None else float(np.square(np.bincount(labels)).sum() / len(labels))


def independent_rows(data: Observations) -> float:
    return data.n_eff if (labels := bundles(data)) is None else float(labels.max() + 1)


def note(data: Observations) -> str:
    """What to tell the person, or nothing. One who gave counts knows that rows repeat."""
    repeats, factor = round(data.n_eff - independent_rows(data)), copy_factor(data)
    if repeats <= max(1, WORTH_TELLING * data.n_eff) or not _unweighted(data):
        return ""
    found = f"Of {len(data):,} rows, {repeats:,} exactly repeat an earlier one"
    why = (
        f"as if the table had been pasted in {factor:,} times"
        if factor > 1
        else "more than chance explains"
    )
    return f"{found}, {why}. Copies are held out together, and count once in a score's error."


def _unweighted(data: Observations) -> bool:
    """Counts may have been expanded to rows, which then share a position in the input."""
    if data.survey or not is_unit(data.weights):
        return False
    expanded = any(rows.dtype != bool for rows in data.selections or ())
    return not expanded or np.bincount(data.positions).max() == 1


def _copy_factor(data: Observations) -> int:
    counts = data.ordered.weights if data.dimensions == 1 else np.bincount(_labels(data))
    if len(counts) > NEARLY_ALL * len(data):
        return 1
    sizes, rows = np.unique(counts.astype(np.intp), return_counts=True)
    factors = np.arange(2, int(np.quantile(counts, 1 - NEARLY_ALL, method="higher")) + 1)
    misses = (sizes % factors[:, None] > 0) @ rows
    # By chance, a factor divides at most half of the counts.
    fits = (misses <= (1 - NEARLY_ALL) * len(counts)) & (bdtr(misses, len(counts), 0.5) < CHANCE)
    factor = int(factors[fits].max(initial=1))
    # A sample that fills its grid has ties of its own. Without them it is a balanced design.
    balanced = np.mean(counts == factor) >= NEARLY_ALL and len(counts) > _grid_size(data) / 2
    return 1 if balanced else factor


def _grid_size(data: Observations) -> float:
    """How many distinct rows there could be."""
    if data.dimensions > 1:
        return float(np.prod([len(pd.unique(column)) for column in data.low.T], dtype=float))
    gaps = np.diff(np.unique(data.ordered.values))
    return float(1 + gaps.sum() / gaps.min(initial=np.inf))


def _bundles(data: Observations) -> Indices | None:
    if (factor := copy_factor(data)) > 1:
        labels = _labels(data)
        sizes = np.full(labels.max() + 1, factor)
    elif data.dimensions > 1 or _has_copied_values(data):
        labels = _labels(data.expand_counts())
        counts = np.bincount(labels)
        copied = _copied_rows(data, labels) if data.dimensions > 1 else counts <= MOST_COPIES
        sizes = np.where(copied, counts, 1)
    else:
        return None
    if sizes.max() == 1:
        return None
    # Equal rows go to their bundles in turn, so each bundle has one from each copy of the table.
    n_bundles = -(-np.bincount(labels) // sizes)
    turns = pd.Series(labels).groupby(labels).cumcount().to_numpy() % n_bundles[labels]
    return pd.factorize(labels * len(labels) + turns)[0]


def _has_copied_values(data: Observations) -> bool:
    """Whether rounding does not explain the ties, and they are not mostly at popular values."""
    spec, rows = data.spec, data.ordered
    if len(rows) == data.n_eff or (spec.recorded_step and not spec.heaped):
        return False
    rows = data.without_masses.ordered
    repeats = rows.weights[rows.low == rows.high] - 1
    return bool(repeats[repeats < MOST_COPIES].sum() > repeats.sum() / 2)


def _copied_rows(data: Observations, labels: Indices) -> Mask:
    """For each distinct row, whether chance does not explain its repeats.

    However the columns depend on each other, chance puts two rows one step apart about as often as
    it ties them. So copies show as repeated rows with no such neighbour, and in greater number.
    """
    counts = np.bincount(labels)
    repeated = (counts > 1) & (counts <= max(MOST_COPIES, POPULAR * len(data)))
    if not repeated.any():
        return repeated
    distinct = np.empty((len(counts), data.dimensions))
    distinct[labels] = data.low
    steps = np.array([spec.recorded_step for spec in data.specs])
    rounded = np.flatnonzero(steps).tolist()
    distinct[:, rounded] = np.round((distinct - distinct[0])[:, rounded] / steps[rounded])
    keys, has_neighbour = _keys(distinct), np.zeros(len(counts), bool)
    for at in rounded:
        others = keys - _hash(distinct[:, at], at)
        for step in (-1, 1):
            has_neighbour |= pd.Index(others + _hash(distinct[:, at] + step, at)).isin(keys)
    copied = repeated & ~has_neighbour
    by_chance = has_neighbour.sum() / max(len(rounded), 1)
    return copied & (copied.sum() > by_chance + 2 * np.sqrt(by_chance))


def _labels(data: Observations) -> Indices:
    """Equal for equal rows, from 0 up."""
    table = np.column_stack([data.low, data.high] if data.censored else [data.low])
    return data.cached("labels", lambda: pd.factorize(_keys(table))[0])


def _keys(table: Array) -> NDArray[np.int64]:
    """A hash of each row. It is a sum over the columns, so that one can be exchanged."""
    keys = np.zeros(len(table), np.int64)
    for at, column in enumerate(table.T):
        keys += _hash(column, at)
    return keys


def _hash(column: Array, at: int) -> NDArray[np.int64]:
    unsigned_zeros = column + 0.0
    return pd.util.hash_array(pd.util.hash_array(unsigned_zeros) + np.uint64(at)).view(np.int64)
