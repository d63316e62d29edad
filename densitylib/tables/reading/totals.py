"""Closing rows that summarise the data. Arithmetic finds them in any language; labels help."""

import re

import numpy as np
import pyarrow.compute as pc

from densitylib.tables.reading.grid import Grid
from densitylib.tables.reading.numbers import Numbers
from densitylib.tables.reading.spelling import is_word

_TOTAL = re.compile(
    r"(grand |overall )?(totals?|totale|totaal|totalt|total général|sum|summe|suma|soma|somme|summa"
    r"|gesamt(summe)?|insgesamt|razem|celkem|yhteensä|toplam|i alt|итого|всего|合计|合計|总计|합계)"
    r"( \(.*\))?\W*",
    re.IGNORECASE,
)
_AVERAGE = re.compile(
    r"(mean|average|avg|mittelwert|durchschnitt|moyenne|media|média|promedio|gemiddelde)\W*",
    re.IGNORECASE,
)
_MAX_ROWS = 3
_SUM_TOLERANCE = 1e-3  # the parts may have been rounded after they were added


def closing_totals(grid: Grid, numeric: dict[int, Numbers], kept: np.ndarray) -> np.ndarray:
    """The positions of the rows of totals or averages that end the table."""
    rows = np.flatnonzero(kept)
    if len(rows) < 3 or not numeric:
        return rows[:0]
    count = 0
    while count < min(_MAX_ROWS, len(rows) - 2) and _is_labelled(grid.cells(int(rows[~count]))):
        count += 1
    for size in range(max(count, 1), 0, -1):
        closing, above = rows[-size:], rows[:-size]
        if all(_summarises(grid, numeric, row, above) for row in closing.tolist()):
            return closing
    return rows[:0]


def may_end_in_totals(last_words: list[str], columns: list[np.ndarray]) -> bool:
    """A quick test that is true whenever `closing_totals` would find a row."""
    with np.errstate(over="ignore", invalid="ignore"):
        for values in columns:
            total = values[:-1].sum(dtype=float)
            if not np.isfinite(total):
                total = values[:-1].sum(where=np.isfinite(values[:-1]))
            if 0 < abs(values[-1]) < np.inf and _agree(values[-1], total, _SUM_TOLERANCE):
                return True
    return _is_labelled(last_words)


def _is_labelled(cells: list[str]) -> bool:
    return any(_TOTAL.fullmatch(cell) or _AVERAGE.fullmatch(cell) for cell in cells)


def _summarises(grid: Grid, numeric: dict[int, Numbers], row: int, above: np.ndarray) -> bool:
    cells = grid.cells(row)
    pairs = [
        (float(column.values[row]), values[np.isfinite(values)])
        for column in numeric.values()
        if np.isfinite(column.values[row]) and np.isfinite(values := column.values[above]).any()
    ]
    with np.errstate(over="ignore", invalid="ignore"):
        sums = [
            (total, parts) for total, parts in pairs if _agree(total, parts.sum(), _SUM_TOLERANCE)
        ]
        if _has_unique_label(grid, cells, _AVERAGE, above):
            return any(_agree(mean, parts.mean(), 1e-2) for mean, parts in pairs)
    if _has_unique_label(grid, cells, _TOTAL, above):
        # Rounded or withheld parts need not add up, but a firm called Total is no total.
        return bool(sums) or (bool(pairs) and all(total > parts.max() for total, parts in pairs))

    # Without a known label, the match must be too good for chance.
    informative = [
        (total, parts) for total, parts in sums if total and np.count_nonzero(parts) >= 3
    ]
    if any(_is_decisive(total, parts) for total, parts in informative):
        return True
    stands_out = any(is_word(cells[j]) for j in numeric) or any(
        not cell and all(column[i].as_py() for i in above[-20:])
        for cell, column in zip(cells, grid.columns, strict=True)
    )
    has_label = any(map(is_word, cells))
    needed = 1 if stands_out else 2 if has_label else 3
    return len(informative) >= max(needed, len(pairs) / 2)


def _has_unique_label(
    grid: Grid, cells: list[str], label: re.Pattern[str], above: np.ndarray
) -> bool:
    """Whether the row has the label, and it is not a category that other rows share."""
    return any(
        label.fullmatch(cell) and pc.index(column, cell).as_py() > above[-1]
        for cell, column in zip(cells, grid.columns, strict=True)
    )


def _agree(stated: float, computed: float, tolerance: float) -> bool:
    return abs(stated - computed) <= tolerance * abs(stated)


def _is_decisive(total: float, parts: np.ndarray) -> bool:
    """Whether the total has at least six parts, and is over twice the largest."""
    return bool(np.count_nonzero(parts) >= 6 and abs(total) / 2 > np.abs(parts).max())
