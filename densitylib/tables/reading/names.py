"""From the cells of a header to the names of the columns."""

import re
from itertools import pairwise

from densitylib.tables.reading.spelling import is_number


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


def counts_up(row: list[str]) -> bool:
    """Whether the numbers of a row are successive years or positions, and so may be names."""
    labels = [int(cell) for cell in row if re.fullmatch("[0-9]{1,4}", cell)]
    steps = {after - before for before, after in pairwise(labels)}
    if len(steps) != 1 or len(labels) < sum(map(is_number, row)):
        return False
    are_years = all(1800 <= label <= 2200 for label in labels) and steps <= {-1, 1, 5, 10}
    return are_years or (steps == {1} and labels[0] == 0 and len(labels) > 2)


def uncommented(row: list[str]) -> list[str]:
    return row[1:] if row[0] == "#" else row


def aligned(header: list[str], body: list[list[str]], separator: str) -> list[str]:
    """The names, each above its column."""
    width = len(body[0])
    if len(header) > width:
        header = uncommented(header) or header
    names = [re.sub(r"^(#{2,}\s*|#\s+)(?=\w)", "", header[0]), *header[1:]]
    # R gives no name to its column of row names.
    has_row_names = len({row[0] for row in body}) == len(body) and any(row[-1] for row in body)
    if len(names) == width - 1 and separator != "," and has_row_names:
        return ["", *names]
    return names
