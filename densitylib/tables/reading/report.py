"""The result of reading, and the account of what it left out."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import islice

import numpy as np
import pandas as pd

from densitylib.tables.reading.options import ReadOptions

MAX_ENTRIES = 1_000
MAX_TEXT = 200


@dataclass(frozen=True, eq=False)
class Reading:
    """A table, how it was read, and what was left out.

    `left_out` has the columns line, column (empty for a whole row), text and reason. It lists at
    most 1,000 of the `left_out_count` rows and cells.

    `lines` says where each row of `frame` is in the file, from 1. It is named "line" for the line
    on which the row starts, or its number in a sheet, and "row" for a position in a Parquet file
    or a list. `empty_rows` counts the empty rows between the header and the last row, which are
    not in `frame`. In a table of one column they are missing cells.
    """

    frame: pd.DataFrame
    detected: ReadOptions
    sheets: tuple[str, ...]
    left_out: pd.DataFrame
    left_out_count: int
    lines: pd.Index
    empty_rows: int = 0


def line_index(lines: np.ndarray) -> pd.Index:
    """Increasing line numbers as an index, which takes no memory if none is skipped."""
    if lines[-1] - lines[0] + 1 == len(lines):
        return pd.RangeIndex(lines[0], lines[-1] + 1, name="line")
    return pd.Index(lines, name="line")


@dataclass
class LeftOut:
    """Counts every omission and keeps the first entries added, so add the most important first."""

    count: int = 0
    entries: list[tuple[int, str, str, str]] = field(default_factory=list)

    def add(
        self, lines: np.ndarray | list[int], texts: Iterable[str], reason: str, column: str = ""
    ) -> None:
        self.count += len(lines)
        for line, text in islice(zip(lines, texts, strict=True), MAX_ENTRIES - len(self.entries)):
            self.entries.append((int(line), column, text[:MAX_TEXT], reason))

    def to_frame(self) -> pd.DataFrame:
        types = {"line": "int64", "column": "str", "text": "str", "reason": "str"}
        frame = pd.DataFrame(self.entries, columns=list(types)).astype(types)
        return frame.sort_values("line", kind="stable", ignore_index=True)
