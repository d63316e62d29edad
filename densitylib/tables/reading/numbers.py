"""From a column of text to numbers."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from densitylib.tables.reading.marks import matches
from densitylib.tables.reading.options import Mark
from densitylib.tables.reading.spelling import (
    CURRENCY,
    MINUS,
    MISSING,
    is_unit,
    number_pattern,
    plain_pattern,
)


@dataclass(frozen=True)
class Numbers:
    values: np.ndarray  # NaN where the cell is no number
    sides: np.ndarray  # -1 for "<0.5", 1 for ">100", else 0
    is_word: np.ndarray  # neither a number nor a mark for a missing one


def parse_numbers(cells: pa.ChunkedArray, mark: Mark) -> Numbers:
    """Read plain numbers directly, and only the other cells by the full pattern."""
    sides, is_word = np.zeros(len(cells), np.int8), np.zeros(len(cells), bool)
    if mark == "." and (values := _cast(cells)) is not None:
        return Numbers(values, sides, is_word)
    values = np.full(len(cells), np.nan)
    plain = matches(cells, plain_pattern(mark))
    values[plain] = _to_floats(cells.filter(plain), mark)
    rest = np.flatnonzero(~plain)
    rest = rest[~matches(cells.take(rest), MISSING)]
    if len(rest):
        values[rest], sides[rest] = _parse_written(cells.take(rest), mark, int(plain.sum()))
        is_word[rest] = np.isnan(values[rest])
    return Numbers(values, sides, is_word)


def code_values(codes: tuple[str, ...], mark: Mark) -> np.ndarray:
    """The numbers among the codes for a missing value, so that -999 also matches -999.0."""
    cells = pa.chunked_array([[code.strip() for code in codes]], pa.string())
    values = parse_numbers(cells, mark).values
    return np.where(
        np.isnan(values), parse_numbers(cells, "," if mark == "." else ".").values, values
    )


def _cast(cells: pa.ChunkedArray) -> np.ndarray | None:
    try:
        return pc.cast(cells, pa.float64()).to_numpy()
    except pa.ArrowInvalid:
        return None


def _to_floats(digits: pa.ChunkedArray, mark: Mark) -> np.ndarray:
    pointed = digits if mark == "." else pc.replace_substring(digits, ",", ".")
    return pc.cast(pointed, pa.float64()).to_numpy()


def _parse_written(
    cells: pa.ChunkedArray, mark: Mark, plain_count: int
) -> tuple[np.ndarray, np.ndarray]:
    """Values and sides of cells with thousands separators, currency, units or bounds."""
    # Only there, because the same normalisation turns 10² into 102.
    if (fullwidth := matches(cells, "^[０-９．，－]+$")).any():
        cells = pc.if_else(fullwidth, pc.utf8_normalize(cells, "NFKC"), cells)
    found = pc.extract_regex(cells, number_pattern(mark))

    def part(*names: str) -> pa.ChunkedArray:
        return pc.binary_join_element_wise(
            *(pc.struct_field(found, n) for n in names), ""
        ).fill_null("")

    signs, brackets = part("sign", "inner_sign"), part("inner_close", "close")
    valid = matches(pc.binary_join_element_wise(signs, brackets, ""), rf"^([{MINUS}+]?|\(\))$")
    valid &= pc.is_valid(found).to_numpy()
    valid[valid] = _in_common_unit(part("currency", "unit").filter(valid), plain_count)

    digits = pc.replace_substring(part("digits").filter(valid), "∞", "inf")
    digits = pc.replace_substring(digits, "−", "-")
    digits = pc.replace_substring_regex(digits, f"[^-+0-9A-Za-z{mark}]", "")
    values = np.full(len(cells), np.nan)
    values[valid] = _to_floats(digits, mark)
    values[matches(signs, f"[{MINUS}(]")] *= -1
    bounds = part("bound")
    return values, valid * (matches(bounds, "[>≥]").astype(np.int8) - matches(bounds, "[<≤]"))


def _in_common_unit(units: pa.ChunkedArray, plain_count: int) -> np.ndarray:
    """Which cells have the column's unit, or none: 300 g must not pass for 300 kg."""
    counts = {item["values"]: item["counts"] for item in pc.value_counts(units).to_pylist()}
    names = {unit: _unit_name(unit) for unit in counts if unit and is_unit(unit)}
    totals: Counter[str] = Counter()
    for unit, name in names.items():
        totals[name] += counts[unit]
    accepted = [""]
    for common, count in totals.most_common(1):
        if count >= plain_count + counts.get("", 0) or re.fullmatch(CURRENCY, common):
            accepted += [unit for unit, name in names.items() if name == common]
    return pc.is_in(units, pa.array(accepted)).to_numpy()


def _unit_name(unit: str) -> str:
    name = unit.strip().rstrip(".")
    return name.removesuffix("s") if len(name) > 2 else name  # 1 day, 2 days; but m is not ms
