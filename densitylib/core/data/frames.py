"""Read numbers and column names from numpy, pandas, polars and Arrow."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from densitylib.core.arrays import Array
from densitylib.core.errors import DataError


def to_pandas(data: Any) -> Any:
    """Convert a polars or Arrow table or column, with its names. Anything else is unchanged."""
    return data.to_pandas() if hasattr(data, "to_pandas") else data


def to_numbers(data: Any) -> Array:
    """Convert to floats, with NaN for a missing value."""
    name = f"The column “{data.name}”" if getattr(data, "name", None) else "The data"
    try:
        array = data if isinstance(data, pd.Series) else np.asarray(data)
        if array.dtype.kind in "mMc":
            raise TypeError
        if isinstance(array, pd.Series):
            return array.to_numpy(float, na_value=np.nan)
        if np.ma.isMA(data):
            return np.ma.filled(data.astype(float), np.nan)
        return np.asarray(array, float)
    except (TypeError, ValueError):
        raise DataError(f"{name} does not hold plain numbers.") from None


def default_name(position: int) -> str:
    return f"column {position + 1}"


def find_columns(names: Sequence[str], among: Sequence[str], owner: str) -> list[int]:
    """The position of each name. `owner` is the subject of the error, such as "The model"."""
    for name in names:
        if name not in among:
            listed = ", ".join(f"“{own}”" for own in among[:10]) + ", …" * (len(among) > 10)
            raise DataError(f"{owner} has no column “{name}”. It has {listed or 'none'}.")
        if among.count(name) > 1:
            raise DataError(f"{owner} has more than one column named “{name}”.")
    return [among.index(name) for name in names]


def align(data: Any, names: Sequence[str]) -> Array:
    """The named columns of a table, Series or mapping, along the last axis.

    An array is taken by position. So is a table or Series if it or `names` has only default names.
    """
    data = to_pandas(data)
    if not isinstance(data, pd.DataFrame | pd.Series | Mapping):
        return to_numbers(data)
    keys = data.keys()
    labels = [str(key) for key in keys]
    unnamed = isinstance(keys, pd.RangeIndex) or all(re.fullmatch(r"column \d+", n) for n in names)
    if unnamed and labels and set(names).isdisjoint(labels) and not isinstance(data, Mapping):
        found = list(range(len(labels)))
    else:
        found = find_columns(names, labels, "The data")
    if isinstance(data, pd.Series):
        return to_numbers(data.iloc[found])
    items = list(data.items())
    columns = [to_numbers(items[at][1]) for at in found]
    try:
        return np.stack(np.broadcast_arrays(*columns), axis=-1)
    except ValueError:
        raise DataError("The data needs columns of equal length.") from None
