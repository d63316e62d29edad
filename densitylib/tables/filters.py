"""Keep the rows that have certain labels, numbers or dates."""

from datetime import date

import numpy as np
import pandas as pd
from pydantic import Field

from densitylib.core.errors import DataError
from densitylib.tables.columns import MOST_LEVELS, as_text, column_named
from densitylib.tables.dates import days
from densitylib.tables.fields import Frozen, Limits, Text

MOST_FILTERS = 10


class Filter(Frozen):
    """Keep the rows with one of the `levels`, if any are given, and within the limits or dates."""

    column: Text
    levels: tuple[Text, ...] = Field(default=(), max_length=MOST_LEVELS)
    limits: Limits = (None, None)
    dates: tuple[date | None, date | None] = (None, None)
    date_format: str = Field(default="", pattern=r"^(%[a-zA-Z]|[^%]){0,30}$")

    @property
    def active(self) -> bool:
        return bool(self.levels) or self.limits != (None, None) or self.dates != (None, None)

    def keeps(self, column: pd.Series) -> pd.Series:
        keep = as_text(column).isin(self.levels) if self.levels else pd.Series(True, column.index)
        if self.limits != (None, None):
            if column.dtype.kind not in "fiu":
                raise DataError(f"“{self.column}” has no plain numbers to compare with a limit.")
            low, high = self.limits
            keep &= column.between(
                -np.inf if low is None else low, np.inf if high is None else high
            )
        if self.dates != (None, None):
            found, (first, last) = days(column, self.date_format), self.dates
            keep &= found.between(pd.Timestamp(first or date.min), pd.Timestamp(last or date.max))
        return keep


def filtered(frame: pd.DataFrame, filters: tuple[Filter, ...]) -> pd.DataFrame:
    """The rows that pass every filter. They keep their index, which is their place in the file."""
    for rule in filters:
        if rule.active and not (keep := rule.keeps(column_named(frame, rule.column))).all():
            frame = frame[keep]
    if filters and frame.empty:
        raise DataError("No row passes the filters.")
    return frame
