"""From arrays, Series and frames to complete rows of finite numbers."""

from collections.abc import Mapping
from dataclasses import replace
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from densitylib.core.data.column_spec import ColumnSpec
from densitylib.core.data.compression import is_unit
from densitylib.core.data.frames import align, find_columns, to_numbers, to_pandas
from densitylib.core.data.observations import Observations
from densitylib.core.errors import DataError

LARGEST_VALUE = 1e100  # beyond this, cubes of differences overflow


def as_rows(data: Any) -> Observations:
    if isinstance(data, str | PathLike):
        raise DataError("The data must be numbers. To read a file, use `read_table`.")
    if isinstance(data, Mapping) and (names := list(map(str, data))):
        data = pd.DataFrame(align(data, names).reshape(-1, len(names)), columns=names)
    data = to_pandas(data)
    if isinstance(data, pd.DataFrame) and data.shape[1] == 1:
        data = data.iloc[:, 0]
    if isinstance(data, pd.DataFrame):
        names = list(map(str, data.columns))
        find_columns(names, names, "The data")  # refuses a repeated name
        columns = [to_numbers(column) for _, column in data.items()]
        values = np.column_stack(columns) if columns else np.empty(0)
    else:
        names = [str(data.name)] if isinstance(data, pd.Series) and data.name is not None else []
        if isinstance(getattr(data, "dtype", None), pd.IntervalDtype):
            intervals = pd.IntervalIndex(data)
            rows = Observations.from_bounds(intervals.left, intervals.right)
            return rows.with_specs(ColumnSpec(name="".join(names)))
        values = to_numbers(data)
    if values.ndim not in (1, 2):
        raise DataError("The data must be one column of numbers, or a table of them.")
    values = values[:, 0] if values.shape[1:] == (1,) else values
    return Observations.from_values(values, specs=[ColumnSpec(name=name) for name in names])


def weighted(rows: Observations, counts: Any, survey: Any) -> Observations:
    if counts is None and survey is None:
        return rows
    if counts is not None and survey is not None:
        raise DataError("Give counts or survey weights, not both.")
    weights = np.ascontiguousarray(to_numbers(survey if counts is None else counts))
    if weights.shape != (len(rows),):
        raise DataError(f"There are {weights.size:,} weights for {len(rows):,} rows.")
    if (weights < 0).any() or np.isinf(weights).any():
        raise DataError("A weight is negative or infinite.")
    if survey is None and (np.nan_to_num(weights) % 1).any():
        raise DataError("Counts must be whole numbers. Fractions are survey weights.")
    return replace(rows, weights=weights, survey=survey is not None, in_order=False)


def complete(rows: Observations) -> Observations:
    """Drop empty and weightless rows, and refuse those that cannot be fitted."""
    low, high = rows.low, rows.high
    known = ~np.isnan(low)
    if rows.censored:
        known &= ~(np.isneginf(low) & np.isposinf(high))
    kept = np.asarray(known if low.ndim == 1 else known.all(axis=1))
    if not is_unit(rows.weights):
        kept &= rows.weights > 0
    rows = rows if kept.all() else rows.take(kept)
    if not len(rows):
        raise DataError("There are no numbers to fit: every row is empty.")
    if max(-rows.values.min(), rows.values.max()) > LARGEST_VALUE:
        infinite = int(np.isinf(rows.values).sum())
        cause = f"{infinite:,} infinite value(s)" if infinite else "values beyond 1e100"
        raise DataError(f"The data holds {cause}. Remove them, or declare them missing.")
    return replace(rows.kish_rescaled(), kept=kept)
