"""What each column is for, and the `Observations` that follow from it."""

from typing import Literal

import pandas as pd
from pydantic import Field

from densitylib.core.data.column_spec import ColumnSpec
from densitylib.core.data.observations import Observations
from densitylib.core.errors import DataError
from densitylib.core.observe import Recording, observe
from densitylib.tables.columns import as_text, column_named, numeric_columns
from densitylib.tables.fields import Frozen, Limits, Text

MOST_POINT_MASSES = 20
CENSORING = {
    "right": "A flag marks rows that are at least their value",
    "left": "A flag marks rows that are at most their value",
    "interval": "Another column holds each row's upper bound",
}


class Weighting(Frozen):
    weights: Text | None = None
    weight_kind: Literal["counts", "survey"] | None = None


class ColumnRoles(Frozen):
    """How one column was recorded. A resolution, bounds or point masses of None are inferred."""

    censoring: Literal["right", "left", "interval"] | None = None
    censor_column: Text | None = None
    censor_level: Text | None = None  # the flag's value on a censored row
    resolution: float | None = None
    bounds: Limits | None = None
    point_masses: tuple[float, ...] | None = Field(default=None, max_length=MOST_POINT_MASSES)
    truncation: Limits | None = None


class Roles(Weighting, ColumnRoles):
    """One `column` and how it was recorded, or several `columns`."""

    column: Text | None = None
    columns: tuple[Text, ...] = ()

    def named_columns(self) -> list[str]:
        """Every column that the observations depend on."""
        names = [self.column, *self.columns, self.weights, self.censoring and self.censor_column]
        return list(dict.fromkeys(name for name in names if name is not None))


def observations(frame: pd.DataFrame, roles: Roles, seed: int = 0) -> Observations:
    """From a frame that is already filtered."""
    if not numeric_columns(frame):
        raise DataError("This table has no column of numbers.")
    recording = _weights(frame, roles)
    if roles.column is None:
        if len(roles.columns) < 2:
            raise DataError("Choose at least two columns.")
        table = pd.DataFrame({name: column_named(frame, name) for name in roles.columns})
        return observe(table, seed, **recording)
    recording["resolution"], recording["bounds"] = roles.resolution, roles.bounds
    recording["point_masses"], recording["truncation"] = roles.point_masses, roles.truncation
    return observe(_censored(frame, roles), seed, **recording)


def _weights(frame: pd.DataFrame, roles: Roles) -> Recording:
    if roles.weights is None:
        return {}
    if roles.weight_kind is None:
        raise DataError(f"Say whether “{roles.weights}” holds counts or survey weights.")
    weights = column_named(frame, roles.weights)
    return {"weights": weights} if roles.weight_kind == "counts" else {"survey_weights": weights}


def _censored(frame: pd.DataFrame, roles: Roles) -> pd.Series | Observations:
    values = column_named(frame, roles.column)
    if roles.censoring is None:
        return values
    if roles.censor_column is None:
        holds = "holds the upper bounds" if roles.censoring == "interval" else "flags censored rows"
        raise DataError(f"Say which column {holds}, or remove the censoring.")
    other = column_named(frame, roles.censor_column)
    if values.dtype.kind not in "fiu" or (
        roles.censoring == "interval" and other.dtype.kind not in "fiu"
    ):
        raise DataError("The bounds of censored rows must be columns of plain numbers.")
    if roles.censoring == "interval":
        low, high = values, other
    elif roles.censor_level is None:
        raise DataError(f"Say which value of “{roles.censor_column}” marks a censored row.")
    else:
        # Where the flag has no other value, an empty cell is how the other rows are marked.
        flagged = as_text(other) == roles.censor_level
        known = values if (flagged | other.isna()).all() else values.where(other.notna())
        opened = known.mask(flagged)
        low, high = (known, opened) if roles.censoring == "right" else (opened, known)
    return Observations.from_bounds(low, high).with_specs(ColumnSpec(name=str(roles.column)))
