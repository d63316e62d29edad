"""The entry points: detect the format from the content, and call its reader."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import ValidationError

from densitylib.core.errors import DataError
from densitylib.tables.reading.delimited import read_delimited
from densitylib.tables.reading.options import ReadOptions
from densitylib.tables.reading.parquet import is_parquet, read_parquet
from densitylib.tables.reading.regular import read_regular
from densitylib.tables.reading.report import Reading
from densitylib.tables.reading.separators import list_as_column
from densitylib.tables.reading.source import Source, decode, load
from densitylib.tables.reading.workbook import XLS, XLSX, read_workbook

_DETECT_ALL = ReadOptions()


def read(source: Source, options: ReadOptions = _DETECT_ALL) -> Reading:
    """Read a table from a path, bytes or a binary file, with an account of how it was read.

    Raises `AmbiguousFile` where only an option can settle the meaning, and `DataError` for a file
    that is no table or is past the limits.
    """
    # A file on disk goes to the fast path uncopied: the copy would add a quarter to its time.
    on_disk = Path(source) if isinstance(source, str | os.PathLike) else None
    if on_disk and on_disk.is_file() and (reading := read_regular(on_disk, options)):
        return reading
    data = load(source)
    if is_parquet(data):
        return read_parquet(data, options)
    if data.startswith((XLSX, XLS)):
        return read_workbook(data, options)
    if not on_disk and (reading := read_regular(data, options)):
        return reading
    data, encoding = decode(data, options.encoding)
    options = options.model_copy(update={"encoding": encoding, "sheet": None})
    if options.separator is None and (column := list_as_column(data)):
        reading = read_delimited(column, options)
        return replace(reading, lines=reading.lines.rename("row"))
    return read_delimited(data, options)


def read_table(source: Source, **options: Any) -> pd.DataFrame:
    """Read a CSV, Excel or Parquet file, with numbers as numbers.

    Parameters
    ----------
    source : path, bytes or binary file
    **options
        `separator`, `decimal`, `header_row`, `encoding`, `sheet` and `missing`. Those left out are
        found from the file.

    Examples
    --------
    >>> dl.read_table(b"Weights\\n\\npart;grams\\na;1,5\\nb;2,25\\n").grams.tolist()
    [1.5, 2.25]
    """
    try:
        checked = ReadOptions(**options)
    except ValidationError as error:
        fault = error.errors()[0]
        raise DataError(f"Option {fault['loc'][0]}: {fault['msg']}.") from error
    return read(source, checked).frame
