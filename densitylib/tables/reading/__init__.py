"""Files to frames: read a table as people save it, and account for all that is left out."""

from densitylib.tables.reading.codes import join_codes, split_codes
from densitylib.tables.reading.limits import LimitExceeded, Limits, limits
from densitylib.tables.reading.options import ONE_COLUMN, AmbiguousFile, ReadOptions
from densitylib.tables.reading.reader import read, read_table
from densitylib.tables.reading.report import Reading
from densitylib.tables.reading.workbook import sheet_names

__all__ = [
    "ONE_COLUMN",
    "AmbiguousFile",
    "LimitExceeded",
    "Limits",
    "ReadOptions",
    "Reading",
    "join_codes",
    "limits",
    "read",
    "read_table",
    "sheet_names",
    "split_codes",
]
