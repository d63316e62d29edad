"""Where the table starts, and what its columns are called."""

import re
from dataclasses import dataclass
from itertools import pairwise

from densitylib.core.errors import DataError
from densitylib.tables.reading.options import AmbiguousFile
from densitylib.tables.reading.separators import Rows, usual_width
from densitylib.tables.reading.spelling import is_number, is_word

_COMMENT = re.compile(r"#+\s|#.*:|```|sep=")
_MAX_DETAIL_ROWS = 10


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
        names = _aligned(filled[line], body, separator)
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
    return Layout(0, start, [""] * width)


def unique_names(names: list[str]) -> list[str]:
    """Name the unnamed columns by position, and number the repeats."""
    written = [" ".join(name.split()) for name in names]
    reserved = set(written)
    unique: dict[str, None] = {}
    for position, name in enumerate(written, 1):
        stem = candidate = name or f"column {position}"
        repeat = 1
        while candidate in unique or (candidate != name and candidate in reserved):
            repeat += 1
            candidate = f"{stem} ({repeat})"
        unique[candidate] = None
    return list(unique)


def _mostly_numbers(cells: tuple[str, ...]) -> bool:
    later = cells[len(cells) // 3 :][-100:]  # the first rows may be titles
    return 0 < sum(map(is_number, later)) >= sum(map(is_word, later))


def _tally(row: list[str], numeric: list[int]) -> tuple[int, int]:
    """How many numbers and how many words a row has in the numeric columns."""
    cells = [row[j] for j in numeric if j < len(row)]
    return sum(map(is_number, cells)), sum(map(is_word, cells))


def _filled(row: list[str]) -> int:
    return sum(map(bool, row))


def _first_data_line(table: Rows, numeric: list[int]) -> int:
    """The first row of numbers that is not a detail such as "Samples,59" above the header."""
    data: list[int] = []
    for position, (line, row) in enumerate(table.items()):
        numbers, words = _tally(row, numeric)
        if numbers and numbers >= words:
            data.append(line)
        elif data and words > len(numeric) / 2 and position + 1 < len(table):
            narrower = all(_filled(table[above]) < _filled(row) / 2 + 1 for above in data)
            labelled = all(
                is_word(table[above][0]) and _filled(table[above]) <= 2 for above in data
            )
            set_apart = line - 1 not in table and len(data) < min(_MAX_DETAIL_ROWS, len(table) / 2)
            if (narrower and _filled(row) > 2) or (labelled and set_apart and _filled(row) > 1):
                data.clear()
        if len(data) > 5 * _MAX_DETAIL_ROWS:
            break
    return data[0] if data else next(iter(table))


def _header_line(rows: Rows, start: int, body: list[list[str]], numeric: list[int]) -> int:
    width = len(body[0])
    if not numeric:
        widest = max(map(_filled, body))
        return next(
            line
            for line, row in rows.items()
            if line >= start and _filled(row) >= widest / 2 and len(row) >= width
        )
    used = sum(map(any, zip(*body[len(body) // 2 :], strict=True)))
    above = [
        line
        for line, row in rows.items()
        if line < start
        and _tally(row, numeric)[1]
        and (_filled(row) >= min(2, used) or (used == 2 and not row[0]))
    ]
    if _is_numbered_header(rows[start], body, numeric, alone=not above):
        return start

    def merit(line: int) -> tuple[bool, int, bool, int, int]:
        row = rows[line]
        is_detail = bool(_COMMENT.match(row[0])) or row[0].endswith(":")
        gaps = (
            sum(between not in rows for between in range(line, start))
            if used == 1 or len(above) > 1
            else 0
        )
        # Among equals, units follow the names, while comments and titles precede them.
        is_title = is_detail or (used == 1 and len(rows[above[-1]][0]) > 4)
        names = set(_uncommented(row)) - {""}
        fits = len(_uncommented(row)) <= width or len(names) <= width + 1 < len(row) + 1
        return (
            fits and not row[0].endswith(":"),
            len(names),
            not is_detail,
            -gaps,
            line if is_title else -line,
        )

    return max(above, key=merit, default=0)


def _is_numbered_header(
    row: list[str], body: list[list[str]], numeric: list[int], alone: bool
) -> bool:
    """Whether a row of numbers names the columns, as in "country,2020,2021" or "0,1,2"."""
    if alone and _tally(row, numeric)[1]:
        return True
    return _counts_up(row) and not any(map(_counts_up, body[-3:])) and (alone or is_word(row[0]))


def _counts_up(row: list[str]) -> bool:
    labels = [int(cell) for cell in row if re.fullmatch("[0-9]{1,4}", cell)]
    steps = {after - before for before, after in pairwise(labels)}
    if len(steps) != 1 or len(labels) < sum(map(is_number, row)):
        return False
    are_years = all(1800 <= label <= 2200 for label in labels) and steps <= {-1, 1, 5, 10}
    return are_years or (steps == {1} and labels[0] == 0 and len(labels) > 2)


def _uncommented(row: list[str]) -> list[str]:
    return row[1:] if row[0] == "#" else row


def _aligned(header: list[str], body: list[list[str]], separator: str) -> list[str]:
    """The names, each above its column."""
    width = len(body[0])
    if len(header) > width:
        header = _uncommented(header) or header
    names = [re.sub(r"^(#{2,}\s*|#\s+)(?=\w)", "", header[0]), *header[1:]]
    # R gives no name to its column of row names.
    has_row_names = len({row[0] for row in body}) == len(body) and any(row[-1] for row in body)
    if len(names) == width - 1 and separator != "," and has_row_names:
        return ["", *names]
    return names
