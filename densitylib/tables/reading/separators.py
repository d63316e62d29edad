"""Which character separates the cells, judged from the first lines."""

import csv
import io
import re
from collections import Counter
from itertools import islice, takewhile
from typing import NamedTuple

from densitylib.core.errors import DataError
from densitylib.tables.reading.limits import limits
from densitylib.tables.reading.options import ONE_COLUMN, AmbiguousFile
from densitylib.tables.reading.spelling import is_number, is_word

Rows = dict[int, list[str]]  # the line on which a row starts -> its cells

_SAMPLE_BYTES = 2**16
_SAMPLE_LINES = 30
_BAD_CUT = re.compile(r"[;\t|]-?[0-9.]+\0[0-9]")
_MAX_COMMENTS = 20_000
_MAX_LINE_BYTES = 2**20


class _SplitScore(NamedTuple):
    """How well a separator splits a sample: what the rows of the usual width hold."""

    digits: int  # in cells that are numbers
    rows: int
    width: int


def first_lines(data: bytes, beyond_line: int = 0) -> str:
    """Enough whole lines to show the layout."""
    stream = io.BytesIO(data)
    lines = list(takewhile(lambda line: line.startswith(b"#"), islice(stream, _MAX_COMMENTS)))
    stream.seek(sum(map(len, lines)))
    lines += [*islice(stream, beyond_line + _SAMPLE_LINES), *stream.readlines(_SAMPLE_BYTES)]
    if longest := next((line for line in lines if len(line) > _MAX_LINE_BYTES), None):
        limits().check_shape(1, max(map(longest.count, b",;\t|")))
        raise DataError("The file is not a table: one of its lines is over a megabyte long.")
    return b"".join(lines).decode()


def delimiter(separator: str) -> str:
    return "\x1f" if separator == ONE_COLUMN else separator  # a character that no text holds


def split_rows(text: str, separator: str) -> Rows:
    if separator == " ":
        text = "\n".join(line.strip() for line in text.replace("\t", " ").split("\n"))
    reader = csv.reader(io.StringIO(text), delimiter=delimiter(separator), skipinitialspace=True)
    rows, line = {}, 1
    try:
        for cells in reader:
            rows[line] = [cell.strip() for cell in cells]
            line = reader.line_num + 1
    except csv.Error as error:
        raise DataError(f"Line {line} has an overlong cell, or an unclosed quote.") from error
    return rows


def usual_width(rows: list[list[str]]) -> int:
    """The commonest number of cells. Rows with numbers count more, since notes can be many."""
    widths: Counter[int] = Counter()
    for row in rows:
        widths[len(row)] += 10 if any(map(is_number, row)) else 1
    return max(widths, key=lambda width: (widths[width], width), default=1)


def find_separator(sample: str, header_row: int | None) -> str:
    if declared := re.match(r'"?sep=([\t !#-~])"?[,;\t]*\n', sample, re.IGNORECASE):
        return declared[1]
    lines = [line for line in sample.split("\n")[(header_row or 1) - 1 :] if line.strip()]
    lines = [line for line in lines if not line.startswith("#")] or lines
    lines = lines[:100] + lines[100:][-100:]
    scores = {separator: _score_split(lines, separator) for separator in "\t;|, "}
    spaces = scores.pop(" ")
    scores = {separator: score for separator, score in scores.items() if score.width > 1}
    best = max(scores, key=lambda separator: scores[separator][:2], default=ONE_COLUMN)
    other = scores.get(best, _SplitScore(0, 0, 1))
    # Spaces also occur inside cells, so they have to do clearly better.
    enough = max(other.rows, 2, len(lines) / 4)
    if spaces.width > 1 and spaces.digits > 1.5 * other.digits and spaces.rows >= enough:
        best = " "
    if best in (",", " ") and not (header_row and best in lines[0]):
        return _unless_inside_numbers(lines, best)
    return best


def list_as_column(data: bytes) -> bytes | None:
    """One number a line, if the whole text is a single line of numbers."""
    if len(data) > _MAX_LINE_BYTES or b"\n" in data.strip():
        return None
    line = data.decode().strip().strip("[],;")
    for between in (r"\s*[;|\t]\s*|,\s+", r",?\s+", r"[,;\s]+"):
        cells = re.split(between, line)
        if len(cells) > 1 and not any(map(is_word, cells)):
            return "".join(f'"{cell}"\n' for cell in cells).encode()
    return None


def _score_split(lines: list[str], separator: str) -> _SplitScore:
    text = "\n".join(lines)
    if separator not in text:
        return _SplitScore(0, 0, 1)
    rows = list(split_rows(text, separator).values())
    width = usual_width(rows)
    rows = [row for row in rows if len(row) == width]
    # Splitting "a;1,5" at its comma also leaves a number, which must not count as evidence.
    whole = [row for row in rows if not _BAD_CUT.search("\0".join(row))]
    numbers = "".join(cell for row in whole for cell in row if is_number(cell))
    return _SplitScore(sum(map(str.isdigit, numbers)), len(rows), width)


def _unless_inside_numbers(lines: list[str], separator: str) -> str:
    """Tell two columns from one column of numbers such as 1,5 or 1 234 or 5 kg."""
    lines = [lines[n - 1].strip() for n in split_rows("\n".join(lines), separator)]
    start = next((i for i, line in enumerate(lines) if is_number(line)), len(lines))
    numbers = [line for line in lines[start:] if is_number(line)]
    with_digits = [line for line in lines[start:] if re.search("[0-9]", line)]
    if not numbers or len(numbers) < 0.9 * len(with_digits) or start > len(numbers) + 5:
        return separator
    rows = list(split_rows("\n".join(numbers), separator).values())
    header = split_rows(lines[start - 1], separator)[1] if start else None
    header_splits = header is not None and len(header) == usual_width(rows)
    if header_splits and separator == "," and ", " not in lines[start - 1]:
        return separator
    if len({len(row) for row in rows}) > 1 or (header and not header_splits):
        return ONE_COLUMN
    if len(rows[0]) == 1 or all(is_word(row[-1]) and row[-1] == rows[0][-1] for row in rows):
        return ONE_COLUMN
    if any(map(is_word, rows[0])):
        return separator
    raise AmbiguousFile(
        f"A line such as {numbers[0]!r} can be one number or several.",
        "separator",
        {ONE_COLUMN: "One number on each line", separator: "Several columns"},
    )
