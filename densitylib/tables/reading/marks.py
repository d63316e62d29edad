"""Which columns write a decimal point, and which a decimal comma."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from densitylib.tables.reading.options import AmbiguousFile, Mark
from densitylib.tables.reading.spelling import number_pattern

_SAMPLE_CELLS = 500


@dataclass(frozen=True)
class Evidence:
    """What the cells of one column say about its decimal mark."""

    points: int  # cells that are numbers only with a decimal point
    commas: int
    either: pa.Array  # cells such as 2.156, whose value depends on the mark
    has_hundreds: bool  # cells such as 850, which suggest that 2.156 means 2156

    @property
    def mark(self) -> Mark | None:
        if self.points == self.commas == 0:
            return None
        return "." if self.points >= self.commas else ","


def matches(cells: pa.ChunkedArray, pattern: str) -> np.ndarray:
    return pc.match_substring_regex(cells, pattern).to_numpy(zero_copy_only=False)


def sample(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """A fixed random sample of the cells. A regular stride could alias with the data."""
    if len(cells) <= _SAMPLE_CELLS:
        return cells
    positions = np.random.default_rng(0).choice(len(cells), _SAMPLE_CELLS, replace=False)
    return cells.take(np.sort(positions))


def mark_evidence(cells: pa.ChunkedArray) -> Evidence:
    """The evidence in a sample of the cells, or in all of them if the sample is inconclusive."""
    evidence = _count_marks(sample(cells))
    if len(cells) <= _SAMPLE_CELLS or evidence.points + evidence.commas > 10:
        return evidence
    marked = pc.or_(pc.match_substring(cells, "."), pc.match_substring(cells, ","))
    whole = _count_marks(cells.filter(marked))
    return Evidence(whole.points, whole.commas, whole.either, evidence.has_hundreds)


def choose_marks(columns: dict[str, Evidence], separator: str) -> dict[str, Mark]:
    """The mark of each column that needs one: its own evidence, else that of the others."""
    shown = {evidence.mark for evidence in columns.values() if evidence.mark}
    marks: dict[str, Mark] = {}
    for name, evidence in columns.items():
        # One typo such as 2,5 must not divide a column of 1,234 by a thousand.
        if evidence.mark == "," and evidence.commas == 1 and len(evidence.either) >= 10:
            raise _ambiguity(name, evidence)
        if evidence.mark:
            marks[name] = evidence.mark
        elif len(evidence.either) and len(shown) == 1:
            marks[name] = next(iter(shown))
        elif len(evidence.either):
            if shown or not _point_is_safe(evidence, separator):
                raise _ambiguity(name, evidence)
            marks[name] = "."
    return marks


def _count_marks(cells: pa.ChunkedArray) -> Evidence:
    point, comma = matches(cells, number_pattern(".")), matches(cells, number_pattern(","))
    either = cells.filter(point & comma & matches(cells, "[0-9][.,][0-9]"))
    has_hundreds = bool(matches(cells, "^[1-9][0-9]{2}$").any())
    return Evidence(int((point & ~comma).sum()), int((comma & ~point).sum()), either, has_hundreds)


def _point_is_safe(evidence: Evidence, separator: str) -> bool:
    """Whether nothing hints at a decimal comma."""
    example = evidence.either[0].as_py()
    if "$" in example or "£" in example:
        return separator != ";" and "R$" not in example
    if "," in example:
        return separator == ","
    return separator != ";" and "€" not in example and not evidence.has_hundreds


def _ambiguity(name: str, evidence: Evidence) -> AmbiguousFile:
    example = evidence.either[0].as_py()
    as_point = example.replace(",", "")
    as_comma = example.replace(".", "").replace(",", ".")
    return AmbiguousFile(
        f"In column {name!r}, {example} can mean {as_point} or {as_comma}.",
        "decimal",
        {".": f"{example} means {as_point}", ",": f"{example} means {as_comma}"},
    )
