"""Split the rows below the header into columns of text."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from densitylib.core.errors import DataError
from densitylib.tables.reading.columns import is_filled
from densitylib.tables.reading.header import Layout
from densitylib.tables.reading.limits import limits
from densitylib.tables.reading.report import LeftOut
from densitylib.tables.reading.separators import delimiter, split_rows

_BLOCK_BYTES = 2**22


@dataclass(frozen=True)
class Grid:
    columns: list[pa.ChunkedArray]  # trimmed text, never null
    lines: np.ndarray  # of each row in the file
    is_short: np.ndarray  # the rows that were padded with empty cells
    is_empty: np.ndarray  # the rows with no text in the file
    separator: str

    def cells(self, row: int) -> list[str]:
        return [column[row].as_py() for column in self.columns]

    def texts(self, rows: np.ndarray) -> Iterator[str]:
        between = delimiter(self.separator)
        return (between.join(self.cells(row)).rstrip(between) for row in rows)


def split_grid(data: bytes, separator: str, layout: Layout, left_out: LeftOut) -> Grid:
    offset = sum(map(len, islice(io.BytesIO(data), layout.first_line - 1)))
    body = _without_padding(data[offset:], separator)
    if not body:
        raise DataError("The file has no rows of data.")
    width, line_count = len(layout.names), body.count(b"\n")
    limits().check_shape(line_count, width)
    table, ragged = _parse(body, separator, width)
    count = len(table) + len(ragged)
    if count == line_count:
        lines = np.arange(count) + layout.first_line
    else:
        lines = np.fromiter(_starting_lines(body, separator, layout.first_line), int)
    if len(lines) != count:
        raise DataError("The quotes in the file do not pair up.")
    is_short = np.zeros(count, bool)
    too_long = []
    if ragged:
        rows = {row: split_rows(text, separator).get(1, []) for row, text in ragged.items()}
        too_long = [row for row, cells in rows.items() if any(cells[width:])]
        if len(too_long) > max(5, count / 4):
            raise DataError(
                f"Line {lines[too_long[0]]} and {len(too_long) - 1:,} more have over {width} cells."
                " Check the options separator and header_row."
            )
        left_out.add(lines[too_long], map(ragged.__getitem__, too_long), "too many cells")
        is_short[[row for row, cells in rows.items() if len(cells) < width]] = True
        table = _with_rows(table, rows | {row: [] for row in too_long})
    columns = [pc.utf8_trim_whitespace(column) for column in table.columns]
    is_empty = ~reduce(np.logical_or, map(is_filled, columns))
    is_empty[too_long] = False
    return Grid(columns, lines, is_short, is_empty, separator)


def _without_padding(body: bytes, separator: str) -> bytes:
    """Arrow reads every space as a separator, and a quote after a space as text."""
    if separator == " ":
        body = re.sub(rb'("[^"\n]*")|(?<![^ \n]) +', rb"\1", body.replace(b"\t", b" "))
        return body.replace(b" \n", b"\n")
    mark = delimiter(separator).encode()
    if b'"' in body and mark + b' "' in body:
        return re.sub(rb'("[^"]*")|(?<=%s) +(?=")' % re.escape(mark), rb"\1", body)
    return body


def _parse(body: bytes, separator: str, width: int) -> tuple[pa.Table, dict[int, str]]:
    """The rows of the right width, and the text of the others by their position."""
    ragged = {}

    def set_aside(row: arrow_csv.InvalidRow) -> str:
        ragged[row.number - 1] = row.text
        return "skip"

    names = [str(j) for j in range(width)]
    try:
        table = arrow_csv.read_csv(
            pa.BufferReader(body),
            # Only a single thread knows the position of a ragged row.
            arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=_BLOCK_BYTES),
            arrow_csv.ParseOptions(
                delimiter=delimiter(separator),
                newlines_in_values=b'"' in body,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            arrow_csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()), check_utf8=False
            ),
        )
    except pa.ArrowInvalid as error:
        raise DataError("The file has an overlong row, or a quote that is not closed.") from error
    return table, ragged


def _starting_lines(body: bytes, separator: str, first_line: int) -> Iterator[int]:
    """Where each row starts. Strict, since a stray quote would swallow the rows after it."""
    text = io.TextIOWrapper(io.BytesIO(body), encoding="utf-8")
    reader = csv.reader(text, delimiter=delimiter(separator), strict=True)
    line = first_line
    try:
        for _ in reader:
            yield line
            line = first_line + reader.line_num
    except csv.Error as error:
        raise DataError(f"A quote on line {line} is not closed where its cell ends.") from error


def _with_rows(table: pa.Table, rows: dict[int, list[str]]) -> pa.Table:
    """Put the ragged rows back in their places, cut or padded to the table's width."""
    padded = {
        name: [cells[j] if j < len(cells) else "" for cells in rows.values()]
        for j, name in enumerate(table.column_names)
    }
    regular = np.delete(np.arange(len(table) + len(rows)), list(rows))
    order = np.argsort(np.concatenate([regular, list(rows)]), kind="stable")
    return pa.concat_tables([table, pa.table(padded, table.schema)]).take(order)
