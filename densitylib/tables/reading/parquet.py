"""Parquet files, whose columns already have types."""

import io

import numpy as np
import pandas as pd
import pyarrow as pa

from densitylib.core.errors import DataError
from densitylib.tables.reading.limits import limits
from densitylib.tables.reading.names import unique_names
from densitylib.tables.reading.numbers import code_values
from densitylib.tables.reading.options import ReadOptions
from densitylib.tables.reading.report import LeftOut, Reading


def is_parquet(data: bytes) -> bool:
    return data.startswith(b"PAR1") and b"\x15" in data[4:8]  # a column may be called PAR1


def read_parquet(data: bytes, options: ReadOptions) -> Reading:
    frame = _load(data)
    frame = frame.reset_index(drop=not any(frame.index.names), allow_duplicates=True)
    if frame.empty:
        raise DataError("The file has no rows of data.")
    frame.columns = unique_names([str(name) for name in frame.columns])
    left_out = LeftOut()
    codes = code_values(options.missing, ".")
    for name in frame.columns:
        column = _widened(frame[name])
        if options.missing and column.dtype.kind in "if":
            declared = np.isin(column, codes)
            lines = np.flatnonzero(declared) + 1
            left_out.add(lines, map(str, column[declared]), "marked as missing", name)
            column = column.mask(declared)
        elif options.missing and column.dtype == "str":
            column = column.mask(column.isin(options.missing))
        frame[name] = column
    detected = ReadOptions(missing=options.missing)
    rows = pd.RangeIndex(1, len(frame) + 1, name="row")
    return Reading(frame, detected, (), left_out.to_frame(), left_out.count, rows)


def _load(data: bytes) -> pd.DataFrame:
    from pyarrow import parquet

    try:
        about = parquet.read_metadata(pa.BufferReader(data))
        limits().check_shape(about.num_rows, about.num_columns)
        unpacked = sum(about.row_group(i).total_byte_size for i in range(about.num_row_groups))
        # Runs of one value take no room in the file, even unpacked.
        limits().check_size(max(unpacked, 2 * about.num_rows * about.num_columns))
        return pd.read_parquet(io.BytesIO(data))
    except DataError:
        raise
    except (pa.ArrowException, OSError, ValueError, KeyError, TypeError) as error:
        raise DataError(f"The Parquet file is damaged: {error}") from error


def _widened(column: pd.Series) -> pd.Series:
    """Numbers as float64 or int64, and nested values as text."""
    if column.dtype.kind in "iu" and not column.hasnans and column.max() < 2**63:
        return column.astype("int64")
    if column.dtype.kind in "iuf" or pd.api.types.infer_dtype(column) == "decimal":
        return column.astype("float64")
    return column.map(str, na_action="ignore").astype("str") if column.dtype == object else column
