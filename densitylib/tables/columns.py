"""Which columns are measurements and which are labels, and the levels of a label."""

import re

import numpy as np
import pandas as pd

from densitylib.core.errors import DataError

FEWEST_ROWS = 3  # one each to train, validate and test
MOST_LEVELS = 1000  # that a person can pick from
SAMPLE_ROWS = 2000  # rows that are inspected to classify a column
YEARS = (1800, 2100)  # whole numbers in this range are taken for years
FEW_VALUES = 6  # with fewer distinct values, a column is likely a rating or a code
FEW_LEVELS = 12  # text with at most this many levels is offered first as groups
NOT_A_MEASUREMENT = re.compile(
    r"(^|[\W_])(id|key|index|row|line|no|nr|code|zip|postcode|phone|year|yyyy|month|day|date"
    r"|timestamp|label|class)([\W_]*$)|^unnamed|(?-i:[a-z](Id|ID)$)",
    re.IGNORECASE,
)


def column_named(frame: pd.DataFrame, name: str | None) -> pd.Series:
    if name not in frame.columns:
        raise DataError(f"The table has no column “{name}”.")
    return frame[name]


def as_text(column: pd.Series) -> pd.Series:
    """Values as the levels that people pick from. Missing values stay missing."""
    codes, levels = pd.factorize(column)
    names = [f"{level:.15g}" if isinstance(level, float) else str(level) for level in levels]
    return pd.Series(pd.array(names, dtype="str").take(codes, allow_fill=True), index=column.index)


def commonest_levels(column: pd.Series) -> list[str]:
    """At most `MOST_LEVELS`, in the column's own order."""
    return list(as_text(column.value_counts().index[:MOST_LEVELS].sort_values().to_series()))


def numeric_columns(frame: pd.DataFrame) -> list[str]:
    """Columns of numbers, or of numbers with censored cells."""
    return [
        str(name)
        for name, dtype in frame.dtypes.items()
        if dtype.kind in "fiu" or isinstance(dtype, pd.IntervalDtype)
    ]


def measurements(frame: pd.DataFrame) -> list[str]:
    """The numeric columns that look measured; if none does, those that come closest."""
    ranks = {name: _measurement_rank(frame[name]) for name in numeric_columns(frame)}
    best = min(ranks.values(), default=0)
    return [name for name, rank in ranks.items() if rank == best]


def label_columns(frame: pd.DataFrame) -> list[str]:
    """Columns whose values repeat, text first, as most likely to name groups."""
    numeric, values = numeric_columns(frame), {str(n): _distinct(c) for n, c in frame.items()}
    most = max(min(len(frame), SAMPLE_ROWS) / 2, 2)
    repeating = [name for name, distinct in values.items() if 2 <= len(distinct) <= most]
    whole = [n for n in repeating if frame[n].dtype.kind in "fiu" and not (values[n] % 1).any()]
    named = [name for name in whole if NOT_A_MEASUREMENT.search(name)]
    text = sorted(
        (n for n in repeating if n not in numeric), key=lambda n: len(values[n]) > FEW_LEVELS
    )
    return list(dict.fromkeys(text + named + whole))


def flag_columns(frame: pd.DataFrame) -> list[str]:
    """Labels, and the columns that mark some rows with one value and leave the others empty."""
    marks = [
        str(n) for n, column in frame.items() if len(_distinct(column)) == 1 and column.hasnans
    ]
    return label_columns(frame) + marks


def require_measurement(frame: pd.DataFrame) -> None:
    """Refuse a table in which no column has a density."""
    reasons = []
    for name in dict.fromkeys([*measurements(frame), *numeric_columns(frame)]):
        count, values = frame[name].count(), _distinct(frame[name])
        if count < FEWEST_ROWS:
            reasons.append(f"“{name}” has {count} numbers, and at least {FEWEST_ROWS} are needed.")
        elif len(values) < 2:
            reasons.append(f"“{name}” has one value, so there is no density to estimate.")
        else:
            return
    raise DataError(reasons[0] if reasons else "It has no column of numbers.")


def sample(column: pd.Series) -> pd.Series:
    if len(column) <= SAMPLE_ROWS:
        return column
    return column.iloc[np.linspace(0, len(column) - 1, SAMPLE_ROWS).astype(int)]


def _distinct(column: pd.Series) -> pd.Series:
    """The values in a sample, or in all rows if a rare value could be the only other one."""
    values = sample(column).dropna().drop_duplicates()
    return values if len(values) > 1 else column.drop_duplicates().dropna()


def _measurement_rank(column: pd.Series) -> int:
    """0 for a measurement, 1 for few values, 2 for an identifier or a year, 3 for a constant."""
    if isinstance(column.dtype, pd.IntervalDtype):
        return 0
    values = sample(column).dropna().to_numpy(float)
    values = values[np.isfinite(values)]
    distinct = len(np.unique(values))
    if distinct < 2:
        return 3
    whole = not (values % 1).any()
    serial = whole and len(values) > 10 and bool((np.diff(values) > 0).all())
    years = whole and values.min() >= YEARS[0] and values.max() <= YEARS[1]
    if serial or years or NOT_A_MEASUREMENT.search(str(column.name)):
        return 2
    return int(distinct < min(FEW_VALUES, len(values) / 2))
