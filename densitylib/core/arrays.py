"""Array types, and the padding that lets several data sets share one array operation."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np
from numpy.typing import NDArray
from pydantic import PlainSerializer, PlainValidator

Array = Annotated[
    NDArray[np.float64],
    PlainValidator(lambda numbers: np.asarray(numbers, float)),
    PlainSerializer(np.ndarray.tolist),
]
Mask = NDArray[np.bool_]
Indices = NDArray[np.intp]
Interval = tuple[float, float]

EVERYWHERE: Interval = (-np.inf, np.inf)


def stacked(rows: Sequence[Array | Mask], fill: float | None = None) -> Array:
    """Stack vectors of unequal length. Each is padded with `fill`, or with its own first value."""
    table = np.empty((len(rows), max(map(len, rows))))
    for line, row in zip(table, rows, strict=True):
        line[: len(row)] = row
        line[len(row) :] = (row[0] if len(row) else 0.0) if fill is None else fill
    return table


def sums_by(groups: Indices, terms: Array, size: int = 0) -> Array:
    return np.bincount(groups, terms, size).astype(float, copy=False)


def log_sum_exp(logs: Array, axis: int = 0) -> Array:
    """Like scipy's `logsumexp`, whose call overhead is most of the cost on small arrays."""
    top = logs.max(axis=axis, keepdims=True)
    # exp is many times slower where it underflows.
    below = np.maximum(logs - np.where(np.isfinite(top), top, 0), -700)
    return np.log(np.exp(below, out=below).sum(axis=axis)) + top.squeeze(axis)
