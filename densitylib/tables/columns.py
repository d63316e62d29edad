"""Which columns are measurements, and which could label groups."""

import re

import numpy as np
import pandas as pd

LOOKED_AT = 2000  # rows; enough to tell what a column is
NOT_A_MEASUREMENT = re.compile(
    r"(^|[\W_])(id|key|index|row|line|no|nr|code|zip|postcode|phone|year|yyyy|month|day|date"
    r"|timestamp|label|class)([\W_]*$)|^unnamed|(?-i:[a-z](Id|ID)$)",
    re.IGNORECASE,
)


def numeric_columns(frame: pd.DataFrame) -> list[str]:
    """Columns of numbers, or of numbers with censored cells."""
    return [
        str(name)
        for name, dtype in frame.dtypes.items()
        if dtype.kind in "fiu" or isinstance(dtype, pd.IntervalDtype)
    ]


def measurements(frame: pd.DataFrame) -> list[str]:
    """The numeric columns that look measured; if none does, those that come closest."""
    doubts = {name: _doubt(frame[name]) for name in numeric_columns(frame)}
    least = min(doubts.values(), default=0)
    return [name for name, doubt in doubts.items() if doubt == least]


def label_columns(frame: pd.DataFrame) -> list[str]:
    """Columns whose values repeat, text first, as most likely to name groups."""
    sample, numeric = _sample(frame), numeric_columns(frame)
    levels = {str(name): column.nunique() for name, column in sample.items()}
    repeating = [name for name, count in levels.items() if 2 <= count <= max(len(sample) / 2, 2)]
    whole = [
        n
        for n in repeating
        if n in numeric and sample[n].dtype.kind != "O" and not (sample[n] % 1).any()
    ]
    named = [name for name in whole if NOT_A_MEASUREMENT.search(name)]
    text = sorted((n for n in repeating if n not in numeric), key=lambda name: levels[name] > 12)
    return list(dict.fromkeys(text + named + whole))


def _sample(table: pd.DataFrame) -> pd.DataFrame:
    return (
        table
        if len(table) <= LOOKED_AT
        else table.iloc[np.linspace(0, len(table) - 1, LOOKED_AT).astype(int)]
    )


def _doubt(column: pd.Series) -> int:
    if isinstance(column.dtype, pd.IntervalDtype):
        return 0
    values = _sample(column).dropna().to_numpy(float)
    values = values[np.isfinite(values)]
    distinct = len(np.unique(values))
    if distinct < 2:
        return 3
    whole = not (values % 1).any()
    serial = whole and len(values) > 10 and bool((np.diff(values) > 0).all())
    years = whole and values.min() >= 1800 and values.max() <= 2100
    if serial or years or NOT_A_MEASUREMENT.search(str(column.name)):
        return 2
    return int(distinct < min(6, len(values) / 2))
