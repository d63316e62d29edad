"""Columns as plain arrays, whose size is known before any of them is read."""

from collections.abc import Iterator
from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field

from densitylib.tables.columns import as_text
from densitylib.tables.fields import Frozen

TYPES = r"^(float64|int64|bool|(datetime|timedelta)64\[(s|ms|us|ns)\]|interval|str|category)$"
_STORED_AS = {"interval": "2f8", "str": "i4", "category": "i4"}


class Layout(Frozen):
    """A text column is its `levels` and each row's position among them, or -1 if it is missing."""

    name: str
    type: Annotated[str, Field(pattern=TYPES)]
    levels: tuple[str, ...] = ()

    @property
    def cell(self) -> np.dtype:
        return np.dtype(_STORED_AS.get(self.type, self.type)).newbyteorder("<")


def pack(column: pd.Series) -> tuple[Layout, np.ndarray]:
    dtype, levels = column.dtype, []
    if isinstance(dtype, pd.IntervalDtype):
        kind, cells = "interval", np.column_stack([column.array.left, column.array.right])
    elif dtype.kind in "fiu":
        kind = "int64" if dtype == np.int64 else "float64"
        cells = column.to_numpy(kind)
    elif isinstance(dtype, np.dtype) and dtype.kind in "bmM":
        kind, cells = str(dtype), column.to_numpy()
    elif isinstance(dtype, pd.CategoricalDtype):
        used = column.cat.remove_unused_categories().cat  # the others are rows that were left out
        kind, cells, levels = "category", used.codes, as_text(used.categories.to_series())
    else:
        kind, (cells, levels) = "str", pd.factorize(as_text(column))
    layout = Layout(name=str(column.name), type=kind, levels=tuple(levels))
    return layout, np.asarray(cells, layout.cell.base)


def arrays(layouts: tuple[Layout, ...], rows: int, body: memoryview) -> Iterator[np.ndarray]:
    if rows * sum(layout.cell.itemsize for layout in layouts) != len(body):
        raise ValueError("the columns do not fill the snapshot")
    start = 0
    for layout in layouts:
        yield np.frombuffer(body, layout.cell, rows, start)
        start += rows * layout.cell.itemsize


def memory(layout: Layout, cells: np.ndarray) -> int:
    """Bytes, once each level is spelled out in all of its rows."""
    if layout.type != "str":
        return cells.nbytes
    lengths = np.array([*map(len, layout.levels), 0])
    return cells.nbytes + int(lengths[cells].sum())


def unpack(layout: Layout, cells: np.ndarray) -> object:
    match layout.type:
        case "interval":
            return pd.arrays.IntervalArray.from_arrays(*cells.T, closed="both")
        case "category":
            return pd.Categorical.from_codes(cells, layout.levels)
        case "str":
            return pd.array(layout.levels, dtype="str").take(cells, allow_fill=True)
    return cells
