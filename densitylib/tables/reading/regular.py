"""The fast path for a large, regular file, parsed straight to numbers on all cores.

The general reader, `read_delimited`, decides the layout and the types on the first lines. If it
might decide otherwise on the whole file, this path gives up and the general reader is used.
"""

import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import reduce
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from densitylib.core.errors import DataError
from densitylib.tables.reading import columns
from densitylib.tables.reading.delimited import read_delimited
from densitylib.tables.reading.limits import limits
from densitylib.tables.reading.marks import matches
from densitylib.tables.reading.options import ReadOptions
from densitylib.tables.reading.report import Reading, line_index
from densitylib.tables.reading.separators import delimiter
from densitylib.tables.reading.source import decode
from densitylib.tables.reading.totals import may_end_in_totals

MIN_BYTES = 2**20
_HEAD_BYTES = 2**17
_HEAD_LINES = 60
_TYPES = {"float64": pa.float64(), "int64": pa.int64(), "str": pa.string()}


def read_regular(source: bytes | Path, options: ReadOptions) -> Reading | None:
    """What the general reader would return, or None if the file is not regular."""
    if options.missing:
        return None
    try:
        with _open(source) as file:
            size, start = file.size(), file.read(_HEAD_BYTES)
        if not MIN_BYTES <= size <= limits().bytes:
            return None
        text, encoding = decode(
            b"".join(start.splitlines(True)[:-1][:_HEAD_LINES]), options.encoding
        )
        head = read_delimited(
            text, options.model_copy(update={"encoding": encoding, "sheet": None})
        )
        # The number of rows is unknown until they are in memory, so bound it by the file's size.
        if not _is_regular(head) or size > 2 * limits().rows * head.frame.shape[1]:
            return None
        table = _parse(source, head)
    except (OSError, DataError, pa.ArrowInvalid):
        return None
    limits().check_shape(*table.shape)
    table, lines = _without_empty_rows(table, head.lines[0])
    if (frame := _to_frame(table, head.frame)) is None:
        return None
    later_empty_rows = int(lines[-1] - head.lines[-1]) - (len(lines) - len(head.lines))
    return replace(head, frame=frame, lines=lines, empty_rows=head.empty_rows + later_empty_rows)


def _open(source: bytes | Path) -> pa.NativeFile:
    return pa.BufferReader(source) if isinstance(source, bytes) else pa.OSFile(os.fspath(source))


def _is_regular(head: Reading) -> bool:
    found = head.detected
    return (
        found.encoding == "utf_8"
        and found.separator != " "
        and found.decimal is not None
        and bool((head.left_out["line"] < (found.header_row or 0)).all())
        and all(str(dtype) in _TYPES for dtype in head.frame.dtypes)
    )


def _parse(source: bytes | Path, head: Reading) -> pa.Table:
    types = {name: _TYPES[str(dtype)] for name, dtype in head.frame.dtypes.items()}
    with _open(source) as file:
        return arrow_csv.read_csv(
            file,
            arrow_csv.ReadOptions(column_names=list(types), skip_rows=head.lines[0] - 1),
            arrow_csv.ParseOptions(
                delimiter=delimiter(head.detected.separator or ","), ignore_empty_lines=False
            ),
            arrow_csv.ConvertOptions(
                column_types=types, null_values=[""], decimal_point=head.detected.decimal
            ),
        )


def _without_empty_rows(table: pa.Table, first_line: int) -> tuple[pa.Table, pd.Index]:
    """The other rows and their lines, given that each row takes one line."""
    if any(cells.type != pa.string() and cells.null_count == 0 for cells in table.columns):
        return table, pd.RangeIndex(first_line, first_line + len(table), name="line")
    is_filled = reduce(pc.or_, map(_is_filled, table.columns))
    lines = line_index(np.flatnonzero(is_filled.to_numpy()) + first_line)
    if isinstance(lines, pd.RangeIndex):  # empty lines at the end need no copy
        return table.slice(lines[0] - first_line, len(lines)), lines
    return table.filter(is_filled), lines


def _is_filled(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.not_equal(cells, "") if cells.type == pa.string() else pc.is_valid(cells)


def _to_frame(table: pa.Table, head: pd.DataFrame) -> pd.DataFrame | None:
    numeric = list(head.select_dtypes("number"))
    texts = {name: pc.utf8_trim_whitespace(table[name]) for name in head if name not in numeric}
    # With a number in every row, none is a note or empty.
    if not any(table[name].null_count == 0 for name in numeric):
        return None
    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        joined = pool.map(lambda name: _plain_numbers(table[name], head[name]), numeric)
        values = {
            name: array for name, array in zip(numeric, joined, strict=True) if array is not None
        }
    if len(values) < len(numeric):
        return None
    if any(_is_irregular_text(table[name], cells) for name, cells in texts.items()):
        return None
    if may_end_in_totals([cells[-1].as_py() for cells in texts.values()], list(values.values())):
        return None
    series = {name: columns.to_text(cells, ()) for name, cells in texts.items()}
    return pd.DataFrame(
        {name: series[name] if name in series else values[name] for name in head}, copy=False
    )


def _plain_numbers(cells: pa.ChunkedArray, head: pd.Series) -> np.ndarray | None:
    values = np.concatenate([chunk.to_numpy(zero_copy_only=False) for chunk in cells.chunks])
    return values if _are_plain(values, cells.null_count, head) else None


def _are_plain(values: np.ndarray, blanks: int, head: pd.Series) -> bool:
    """No "nan" to report, and among whole numbers no late decimals and no sign of codes."""
    if np.count_nonzero(np.isnan(values)) > blanks:
        return False
    if not (head.dropna() % 1 == 0).all():
        return True
    if values.dtype.kind == "f" and (values > np.floor(values)).any():
        return False
    digits = len(f"{head.max():.0f}")
    may_be_padded = 0 <= np.nanmin(values) < 10 ** (digits - 1) <= head.min() and digits > 1
    return not may_be_padded and np.nanmax(np.abs(values)) < columns.EXACT_LIMIT


def _is_irregular_text(written: pa.ChunkedArray, trimmed: pa.ChunkedArray) -> bool:
    """Numbers that start late, line breaks, comments, or signs of a stray quote."""
    is_irregular = matches(written, r'[\n\r\x00]|^[\s\pZ]*(# |")')
    return columns.may_be_numeric(trimmed) or bool(is_irregular.any())
