"""Which line is the header, and where the data starts."""

import re
from dataclasses import dataclass

from densitylib.core.errors import DataError
from densitylib.tables.reading.names import aligned, counts_up, uncommented
from densitylib.tables.reading.options import AmbiguousFile
from densitylib.tables.reading.separators import Rows, usual_width
from densitylib.tables.reading.spelling import is_number, is_word

_COMMENT = re.compile(r"#+\s|#.*:|```|sep=")
_MAX_METADATA_ROWS = 30
_MAX_UNIT_LENGTH = 4


@dataclass(frozen=True)
class Layout:
    header_line: int  # 0 without a header
    first_line: int  # of the rows below the header
    names: list[str]  # one a column, as written: possibly empty or repeated


def find_layout(rows: Rows, separator: str, header_row: int | None) -> Layout:
    filled = {line: row for line, row in rows.items() if any(row)}
    if header_row and header_row not in filled:
        raise DataError(f"Line {header_row} holds no column names. Change the option header_row.")
    below = {line: row for line, row in filled.items() if line > (header_row or 0)}
    table = {line: row for line, row in below.items() if not _COMMENT.match(row[0])} or below
    if not table:
        raise DataError("The file has no rows of data.")
    width = usual_width(list(table.values()))
    body = [row for row in table.values() if len(row) == width]
    numeric = [j for j, cells in enumerate(zip(*body, strict=True)) if _mostly_numbers(cells)]
    start = _first_data_line(table, numeric)
    line = _header_line(filled, start, body, numeric) if header_row is None else header_row
    if line:
        names = aligned(filled[line], body, separator)
        overflows = any(any(row[len(names) :]) for row in body)
        if header_row or not (overflows or (separator == " " and len(names) > width)):
            after = next((later for later in rows if later > line), line + 1)
            return Layout(line, after, names + [""] * (width - len(names)))
        if separator != " ":  # between spaces, a title looks just like this
            raise AmbiguousFile(
                f"Line {line} has {len(names)} names, but the rows have {width} cells. "
                "Numbers that contain the separator need quotes.",
                "header_row",
                {line: f"Line {line} is the header", 0: "There is no header"},
            )
    # Rows whose numbers are all missing are data too.
    gaps = (n for n, row in table.items() if _is_all_missing(row, width, numeric))
    return Layout(0, min(start, next(gaps, start)), [""] * width)


def _is_all_missing(row: list[str], width: int, numeric: list[int]) -> bool:
    return (
        len(row) == width and _filled(row) > 1 and _count_numbers_and_words(row, numeric) == (0, 0)
    )


def _mostly_numbers(cells: tuple[str, ...]) -> bool:
    later = cells[len(cells) // 3 :][-100:]  # the first rows may be titles
    return 0 < sum(map(is_number, later)) >= sum(map(is_word, later))


def _count_numbers_and_words(row: list[str], numeric: list[int]) -> tuple[int, int]:
    """How many numbers and how many words a row has in the numeric columns."""
    cells = [row[j] for j in numeric if j < len(row)]
    return sum(map(is_number, cells)), sum(map(is_word, cells))


def _filled(row: list[str]) -> int:
    return sum(map(bool, row))


def _first_data_line(table: Rows, numeric: list[int]) -> int:
    """The first row of numbers that is not metadata such as "Samples,59" above the header."""
    data: list[int] = []
    for line, row in table.items():
        if len(data) > _MAX_METADATA_ROWS:
            break
        numbers, words = _count_numbers_and_words(row, numeric)
        if numbers and numbers >= words:
            data.append(line)
        elif (
            data
            and words > len(numeric) / 2
            and _are_metadata([table[n] for n in data], line, table)
        ):
            data.clear()
    return next(iter(data or table))


def _are_metadata(rows: list[list[str]], header_line: int, table: Rows) -> bool:
    """Whether `rows` are pairs of a label and a value, above a header with more data below."""
    names = _filled(table[header_line])
    if names < 2 or header_line == max(table):
        return False
    set_apart = header_line - 1 not in table and len(rows) < sum(n > header_line for n in table)
    return all(
        _filled(row) <= 2 and (names > 2 or row[0].endswith(":") or (set_apart and is_word(row[0])))
        for row in rows
    )


def _header_line(rows: Rows, start: int, body: list[list[str]], numeric: list[int]) -> int:
    width, used = len(body[0]), sum(map(any, zip(*body[len(body) // 2 :], strict=True)))
    # A lone word above several columns is a title, unless the other column is an unnamed index.
    named = [
        n for n, row in rows.items() if _filled(row) >= min(2, used) or (used == 2 and not row[0])
    ]
    if not numeric:
        return next((n for n in named if n >= start and len(rows[n]) >= width), start)
    above = [n for n in named if n < start and _count_numbers_and_words(rows[n], numeric)[1]]
    if _is_numbered_header(rows[start], body, numeric, alone=not above):
        return start

    def header_rank(line: int) -> tuple[int, ...]:
        row = rows[line]
        names = set(uncommented(row)) - {""}
        is_comment = bool(_COMMENT.match(row[0]))
        gaps = sum(between not in rows for between in range(line, start))
        # Among equals, the names precede their units, but follow comments and a column's title.
        is_title = is_comment or (used == 1 and len(rows[above[-1]][0]) > _MAX_UNIT_LENGTH)
        fits = len(names) <= width and not row[0].endswith(":")
        return fits, len(names), not is_comment, -gaps, line if is_title else -line

    return max(above[-_MAX_METADATA_ROWS:], key=header_rank, default=0)


def _is_numbered_header(
    row: list[str], body: list[list[str]], numeric: list[int], alone: bool
) -> bool:
    """Whether a row with numbers names the columns, as in "country,2020,2021" or "0,1,2"."""
    if alone and (
        _count_numbers_and_words(row, numeric)[1] or row == ["", "0"]
    ):  # the last is a pandas Series
        return True
    others = [other for other in body[-3:] if other is not row]
    return counts_up(row) and not any(map(counts_up, others)) and (alone or is_word(row[0]))
