"""Read delimited text: find the layout on the first lines, split once, convert by column."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from densitylib.core.errors import DataError
from densitylib.tables.reading import columns
from densitylib.tables.reading.grid import Grid, split_grid
from densitylib.tables.reading.header import Layout, find_layout
from densitylib.tables.reading.limits import limits
from densitylib.tables.reading.marks import choose_marks, mark_evidence
from densitylib.tables.reading.names import unique_names
from densitylib.tables.reading.notes import data_rows
from densitylib.tables.reading.numbers import Numbers, code_values, parse_numbers
from densitylib.tables.reading.options import Mark, ReadOptions
from densitylib.tables.reading.report import LeftOut, Reading, line_index
from densitylib.tables.reading.separators import Rows, find_separator, first_lines, split_rows
from densitylib.tables.reading.totals import closing_totals


def read_delimited(data: bytes, options: ReadOptions) -> Reading:
    """Read UTF-8 text in which a newline ends every line."""
    sample = first_lines(data, options.header_row or 0)
    separator = options.separator or find_separator(sample, options.header_row)
    rows = split_rows(sample, separator)
    layout = find_layout(rows, separator, options.header_row)
    limits().check_shape(0, len(layout.names))
    left_out = LeftOut()
    _report_preamble(sample, rows, layout, left_out)

    grid = split_grid(data, separator, layout, left_out)
    names = unique_names(layout.names)
    candidates = [j for j, cells in enumerate(grid.columns) if columns.may_be_numeric(cells)]
    marks = _marks(grid, names, candidates, options.decimal)
    parsed = {j: _parse(grid.columns[j], marks.get(j, "."), options.missing) for j in candidates}
    kept = _select_rows(grid, parsed, layout.names, left_out)
    numeric = {
        j: parsed[j] for j in parsed if columns.is_measurement(grid.columns[j], parsed[j], kept)
    }
    _report_cells(grid, names, numeric, kept, left_out)

    frame = {}
    for j, name in enumerate(names):
        cells = grid.columns[j] if kept.all() else grid.columns[j].filter(kept)
        if j in numeric:
            values, sides = numeric[j].values[kept], numeric[j].sides[kept]
            frame[name] = columns.to_numbers(cells, values, sides, marks.get(j, "."))
        elif layout.names[j] or columns.is_filled(cells).any():
            frame[name] = columns.to_text(cells, options.missing)
    used = {marks[j] for j in numeric if j in marks} or {options.decimal or "."}
    found = {
        "separator": separator,
        "header_row": layout.header_line,
        "decimal": used.pop() if len(used) == 1 else None,
    }
    lines = line_index(grid.lines[kept])
    return Reading(
        pd.DataFrame(frame, copy=False),
        detected=options.model_copy(update=found),
        sheets=(),
        left_out=left_out.to_frame(),
        left_out_count=left_out.count,
        lines=lines,
        empty_rows=int(np.count_nonzero(grid.is_empty & (grid.lines < lines[-1]))),
    )


def _marks(
    grid: Grid, names: list[str], candidates: list[int], decimal: Mark | None
) -> dict[int, Mark]:
    if decimal:
        return dict.fromkeys(candidates, decimal)
    marks = choose_marks(
        {names[j]: mark_evidence(grid.columns[j]) for j in candidates}, grid.separator
    )
    return {j: marks[names[j]] for j in candidates if names[j] in marks}


def _parse(cells: pa.ChunkedArray, mark: Mark, missing: tuple[str, ...]) -> Numbers:
    numbers = parse_numbers(cells, mark)
    if not missing:
        return numbers
    declared = pc.is_in(cells, pa.array(missing)).to_numpy()
    declared |= np.isin(numbers.values, code_values(missing, mark)) & (numbers.sides == 0)
    values = np.where(declared, np.nan, numbers.values)
    return Numbers(values, numbers.sides * ~declared, numbers.is_word & ~declared)


def _select_rows(
    grid: Grid, parsed: dict[int, Numbers], header: list[str], left_out: LeftOut
) -> np.ndarray:
    # Notes have not been removed yet, so more words are allowed than in the final column.
    numeric = {
        j: numbers
        for j, numbers in parsed.items()
        if 0 < 2 * np.count_nonzero(~np.isnan(numbers.values)) >= numbers.is_word.sum()
    }
    kept = data_rows(grid, numeric, header, left_out)
    totals = closing_totals(grid, numeric, kept)
    left_out.add(grid.lines[totals], grid.texts(totals), "row of totals")
    kept[totals] = False
    if not kept.any():
        raise DataError("The file has no rows of data.")
    short = np.flatnonzero(kept & grid.is_short)
    left_out.add(
        grid.lines[short], grid.texts(short), "too few cells: the last are read as missing"
    )
    return kept


def _report_preamble(sample: str, rows: Rows, layout: Layout, left_out: LeftOut) -> None:
    above = [n for n in rows if n < (layout.header_line or layout.first_line) and any(rows[n])]
    lines = sample.split("\n")
    left_out.add(above, (lines[n - 1] for n in above), "above the table")


def _report_cells(
    grid: Grid, names: list[str], numeric: dict[int, Numbers], kept: np.ndarray, left_out: LeftOut
) -> None:
    for are_words, reason in ((True, "not a number like the others"), (False, "marked as missing")):
        for j, numbers in numeric.items():
            lost = kept & np.isnan(numbers.values) & (numbers.is_word == are_words)
            if lost.any():
                lost &= columns.is_filled(grid.columns[j])
                texts = map(str, grid.columns[j].filter(lost))
                left_out.add(grid.lines[lost], texts, reason, names[j])
