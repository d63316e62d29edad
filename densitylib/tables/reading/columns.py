"""Whether a column holds measurements, and the array that it becomes."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from densitylib.tables.reading.marks import matches, sample
from densitylib.tables.reading.numbers import Numbers
from densitylib.tables.reading.options import Mark
from densitylib.tables.reading.spelling import MISSING, number_pattern

_COMPACT_DATE = "^(19|20)[0-9]{2}(0[1-9]|1[0-2])(0[1-9]|[12][0-9]|3[01])([0-9]{4}|[0-9]{6})?$"
EXACT_LIMIT = 2**53
_ABSENT_TEXT = ["", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null"]


def is_filled(cells: pa.ChunkedArray) -> np.ndarray:
    return pc.binary_length(cells).to_numpy() > 0


def may_be_numeric(cells: pa.ChunkedArray) -> bool:
    """A quick test on a sample, so that columns of plain text need not be parsed."""
    some = sample(cells)
    numbers = matches(some, number_pattern(".")) | matches(some, number_pattern(","))
    words = ~numbers & ~matches(some, MISSING)
    return bool(words.sum() <= 4 * numbers.sum() + 10)


def is_measurement(cells: pa.ChunkedArray, numbers: Numbers, kept: np.ndarray) -> bool:
    """Whether the kept cells are numbers, apart from a few words, and are not codes."""
    is_number = kept & ~np.isnan(numbers.values)
    count, strays = int(is_number.sum()), cells.filter(kept & numbers.is_word)
    if count == 0 or len(strays) > count:
        return False
    # A recurring word such as "absent" marks a missing value, but many cells with digits are codes.
    few = max(1, count / 10)
    if len(strays) > few and (len(pc.unique(strays)) > 3 or matches(strays, "[0-9]").sum() > few):
        return False
    if count < len(cells):
        cells = cells.filter(is_number)
    return not _are_codes(cells, numbers.values[is_number])


def to_numbers(
    cells: pa.ChunkedArray, values: np.ndarray, sides: np.ndarray, mark: Mark
) -> np.ndarray | pd.arrays.IntervalArray:
    if sides.any():
        low, high = np.where(sides < 0, -np.inf, values), np.where(sides > 0, np.inf, values)
        return pd.arrays.IntervalArray.from_arrays(low, high, closed="both")
    fit_integers = _are_whole(values) and np.abs(values).max() < EXACT_LIMIT
    if fit_integers and not pc.any(pc.match_substring(cells, mark)).as_py():
        return values.astype(np.int64)
    return values


def to_text(cells: pa.ChunkedArray, missing: tuple[str, ...]) -> pd.Series:
    absent = [*_ABSENT_TEXT, *missing]
    if matches(sample(cells), "^([A-Z]{2})?$").all():
        absent.remove("NA")  # Namibia, or North America
    text = pd.Series(pc.if_else(pc.is_in(cells, pa.array(absent)), None, cells), dtype="str")
    # Otherwise an accent stored in two ways makes two categories.
    return text.str.normalize("NFC") if matches(cells, r"\p{Mn}").any() else text


def _are_whole(values: np.ndarray) -> bool:
    return bool((values == np.floor(values)).all())


def _are_codes(cells: pa.ChunkedArray, values: np.ndarray) -> bool:
    """Zero-padded numbers, phone numbers, dates such as 20240131, and overlong identifiers."""
    if not _are_whole(values):
        return False
    some = sample(cells)
    if (
        matches(some, _COMPACT_DATE).all()
        or matches(some, r"^(0[0-9]+|\+[0-9 ]{10,})$").mean() > 0.1
    ):
        return True
    if np.abs(values).max() >= EXACT_LIMIT and matches(cells, "^[0-9]{16,}$").any():
        return True
    return len(pc.unique(pc.binary_length(some))) == 1 and bool(matches(cells, "^0[0-9]+$").any())
