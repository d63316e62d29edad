"""Rows among the data that are not data: units, comments, footnotes and further tables."""

import re

import numpy as np
import pyarrow.compute as pc

from densitylib.tables.reading.columns import is_filled
from densitylib.tables.reading.grid import Grid
from densitylib.tables.reading.marks import matches
from densitylib.tables.reading.numbers import Numbers
from densitylib.tables.reading.report import LeftOut

_LABEL = r"^\pL[\pL ]*:( |$)"


def data_rows(
    grid: Grid, numeric: dict[int, Numbers], header: list[str], left_out: LeftOut
) -> np.ndarray:
    """Which rows are data. The others are reported, unless they are empty."""
    filled = _count([is_filled(column) for column in grid.columns])
    kept = filled > 0

    def leave_out(rows: np.ndarray, reason: str) -> None:
        positions = np.flatnonzero(rows & kept)
        left_out.add(grid.lines[positions], grid.texts(positions), reason)
        kept[positions] = False

    is_comment = pc.starts_with(grid.columns[0], "# ").to_numpy()
    if is_comment.mean() < 0.5:
        leave_out(is_comment, "comment")
    leave_out(_trailing_notes(grid, filled), "note")
    if not numeric:
        return kept
    has_number = kept & (_count([~np.isnan(column.values) for column in numeric.values()]) > 0)
    if (has_number == kept).all() or not has_number.any():
        return kept

    words = _count([column.is_word for column in numeric.values()])
    wordy = ~has_number & (words > 0)
    before = ~np.logical_or.accumulate(has_number)
    after = ~np.logical_or.accumulate(has_number[::-1])[::-1]
    first_only = ~has_number & (filled == 1) & is_filled(grid.columns[0])
    leave_out(wordy & _equals(grid, header), "repeated header")
    # A named row with one word, such as "Kim,absent", is data wherever it stands.
    is_named = (words == 1) & (filled == len(grid.columns)) & (0 not in numeric)
    is_named &= matches(grid.columns[0], r"^[\pL\d]")
    leave_out(wordy & before & ~is_named, "units or a note below the header")
    if before[0] and all(re.fullmatch(":?[-–]*:?", cell) for cell in grid.cells(0)):
        leave_out(np.arange(len(kept)) == 0, "dashes below the header")
    if len(grid.columns) > 1:
        follows_gap = np.concatenate([[False], (filled == 0) | first_only])[:-1]
        is_header = kept & wordy & ~after & follows_gap & (filled > 1) & (words == len(numeric))
        if len(numeric) > 1:
            leave_out(np.logical_or.accumulate(is_header), "part of another table")
        is_sentence = matches(grid.columns[0], r"^#|:|^\S+ \S+ \S+ \S")
        leave_out(first_only & (wordy | grid.is_short | (after & is_sentence)), "note")
        is_set_apart = np.logical_or.accumulate(after & (filled == 0))
        leave_out(after & (grid.is_short | is_set_apart), "note")
    else:
        leave_out(wordy & after, "note")
    if is_comment.mean() < 0.5:
        leave_out(wordy & matches(grid.columns[0], "^#"), "comment")
    return kept


def _trailing_notes(grid: Grid, filled: np.ndarray) -> np.ndarray:
    """Lines such as "Source: census, 2020" after the last empty row."""
    notes = np.zeros(len(filled), bool)
    end = len(np.trim_zeros(filled, "b"))
    gaps = np.flatnonzero(filled[:end] == 0)
    if len(gaps) and gaps[-1] >= end / 2:
        first_cells = grid.columns[0][gaps[-1] + 1 : end]
        notes[gaps[-1] :] = matches(first_cells, _LABEL).all()
    return notes


def _count(masks: list[np.ndarray]) -> np.ndarray:
    return sum(masks, np.zeros(len(masks[0]), np.int32))


def _equals(grid: Grid, cells: list[str]) -> np.ndarray:
    same = [
        pc.equal(column, cell).to_numpy() for column, cell in zip(grid.columns, cells, strict=True)
    ]
    return _count(same) == len(cells)
