"""What each column is for, and the `Observations` that follow from it."""

from dataclasses import replace
from typing import Annotated, Literal

import numpy as np
import pandas as pd
from pydantic import BaseModel, ConfigDict, Field

from densitylib.core.errors import DataError
from densitylib.core.observations import Observations
from densitylib.core.observe import Recording, observe
from densitylib.core.several import MOST_COLUMNS
from densitylib.tables.columns import numeric_columns

Text = Annotated[str, Field(max_length=2000)]
Limits = tuple[float | None, float | None]
CENSORING = {
    "right": "A flag marks rows that are at least their value",
    "left": "A flag marks rows that are at most their value",
    "interval": "Another column holds each row's upper bound",
}


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Filter(Frozen):
    """Keep the rows with one of the `levels`, if any are given, and within the limits."""

    column: Text
    levels: tuple[Text, ...] = Field(default=(), max_length=1000)
    limits: Limits = (None, None)


class Roles(Frozen):
    column: Text | None = None
    columns: tuple[Text, ...] = Field(default=(), max_length=MOST_COLUMNS)  # for models of several
    label: Text | None = None  # names the groups
    filters: tuple[Filter, ...] = Field(default=(), max_length=10)

    weights: Text | None = None
    weight_kind: Literal["counts", "survey"] | None = None
    censoring: Literal["right", "left", "interval"] | None = None
    censor_column: Text | None = None
    censor_level: Text | None = None  # the flag's value on a censored row

    # The column's description. None is inferred.
    resolution: float | None = None
    bounds: Limits | None = None
    point_masses: tuple[float, ...] | None = Field(default=None, max_length=20)
    truncation: Limits | None = None

    def named_columns(self) -> list[str]:
        """Every column with a role, except those that only filter."""
        names = [self.column, *self.columns, self.label, self.weights, self.censor_column]
        return list(dict.fromkeys(name for name in names if name is not None))


def as_text(column: pd.Series) -> pd.Series:
    """Values as the levels that people pick from. Missing values stay missing."""
    codes, levels = pd.factorize(column)
    names = [f"{level:.15g}" if isinstance(level, float) else str(level) for level in levels]
    return pd.Series(pd.array(names, dtype="str").take(codes, allow_fill=True), index=column.index)


def filtered(frame: pd.DataFrame, filters: tuple[Filter, ...]) -> pd.DataFrame:
    """The rows that pass every filter. They keep their index, which is their row in the file."""
    for rule in filters:
        column, (low, high) = _column(frame, rule.column), rule.limits
        keep = as_text(column).isin(rule.levels) if rule.levels else pd.Series(True, frame.index)
        if rule.limits != (None, None) and column.dtype.kind in "fiu":
            keep &= column.between(
                -np.inf if low is None else low, np.inf if high is None else high
            )
        frame = frame if keep.all() else frame[keep]
    if filters and frame.empty:
        raise DataError("No row passes the filters.")
    return frame


def observations(
    frame: pd.DataFrame, roles: Roles, seed: int = 0, several: bool = False
) -> Observations:
    """The chosen column, or the `several` chosen columns, of a frame that is already filtered."""
    if not numeric_columns(frame):
        raise DataError("This table has no column of numbers.")
    recording = _weights(frame, roles)
    if several:
        if len(roles.columns) < 2:
            raise DataError("Choose at least two columns.")
        table = pd.DataFrame({name: _column(frame, name) for name in roles.columns})
        return observe(table, seed, **recording)
    recording["resolution"], recording["bounds"] = roles.resolution, roles.bounds
    recording["point_masses"], recording["truncation"] = roles.point_masses, roles.truncation
    return observe(_censored(frame, roles), seed, **recording)


def _column(frame: pd.DataFrame, name: str | None) -> pd.Series:
    if name not in frame.columns:
        raise DataError(f"The table has no column “{name}”.")
    return frame[name]


def _weights(frame: pd.DataFrame, roles: Roles) -> Recording:
    if roles.weights is None:
        return {}
    if roles.weight_kind is None:
        raise DataError(f"Say whether “{roles.weights}” holds counts or survey weights.")
    weights = _column(frame, roles.weights)
    return {"weights": weights} if roles.weight_kind == "counts" else {"survey_weights": weights}


def _censored(frame: pd.DataFrame, roles: Roles) -> pd.Series | Observations:
    values = _column(frame, roles.column)
    if roles.censoring is None or roles.censor_column is None:
        return values
    other = _column(frame, roles.censor_column)
    if values.dtype.kind not in "fiu" or (
        roles.censoring == "interval" and other.dtype.kind not in "fiu"
    ):
        raise DataError("The bounds of censored rows must be columns of plain numbers.")
    if roles.censoring == "interval":
        low, high = values, other
    elif roles.censor_level is None:
        raise DataError(f"Say which value of “{roles.censor_column}” marks a censored row.")
    else:
        known = values.where(other.notna())
        opened = known.mask(as_text(other) == roles.censor_level)
        low, high = (known, opened) if roles.censoring == "right" else (opened, known)
    return replace(Observations.from_bounds(low, high), names=(str(roles.column),))
