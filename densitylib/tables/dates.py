"""The calendar days in a column of timestamps, or of text that spells them."""

import re
import warnings

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

from densitylib.tables.columns import sample

ISO_FORMAT = "%Y-%m-%d"
FEWEST_READ = 0.9  # of the cells; the others may be notes such as "unknown"
SHORT_YEAR = re.compile(r"^(\d\d?[-./ ]\w{1,3}[-./ ])(?=\d\d\b)")
EXAMPLES = 20  # cells whose formats are tried; one alone may be a note, or fit a wrong format


def date_formats(column: pd.Series) -> list[str]:
    """The formats that read most cells. With several, only a person can tell day from month."""
    if column.dtype.kind != "O":
        return [ISO_FORMAT] * (column.dtype.kind == "M")
    cells = sample(column.dropna()).astype("str")
    guesses = [_guess(cell, first) for cell in cells.head(EXAMPLES) for first in (False, True)]
    formats = dict.fromkeys(_without_time(guess) for guess in guesses if "%d" in guess)
    formats.pop("%Y-%d-%m", None)  # nobody writes this
    read = {own: days(cells, own).notna().mean() for own in formats}
    return [own for own in read if FEWEST_READ <= read[own] == max(read.values())]


def days(column: pd.Series, date_format: str) -> pd.Series:
    """Each cell's day as it is written, whatever its time zone. NaT where there is none."""
    if column.dtype.kind == "M":
        return column.dt.tz_localize(None).dt.normalize()
    codes, cells = pd.factorize(column)
    found = pd.to_datetime(cells.astype("str"), format=date_format, exact=False, errors="coerce")
    return pd.Series(np.append(found.normalize(), np.datetime64("NaT"))[codes], column.index)


def _guess(cell: str, day_first: bool) -> str:
    spelled_out, short = SHORT_YEAR.subn(r"\g<1>20", cell)  # pandas knows only years of four digits
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # about the other order
        found = guess_datetime_format(spelled_out, dayfirst=day_first) or ""
    return found.replace("%Y", "%y") if short else found


def _without_time(date_format: str) -> str:
    before, hour, after = date_format.replace("%I", "%H").partition("%H")
    return date_format if "%y" in after.lower() or not hour else before.rstrip("T ,")
