"""Turn what a caller hands over into checked, described `Observations`."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, TypedDict, Unpack

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from densitylib.core import describe, several
from densitylib.core.arrays import EVERYWHERE, Array, Interval
from densitylib.core.column import Column
from densitylib.core.errors import DataError
from densitylib.core.observations import Observations
from densitylib.core.summary import unit_weights

Limits = tuple[float | None, float | None]
LARGEST_VALUE = 1e100  # beyond this, cubes of differences overflow


class Recording(TypedDict, total=False):
    """How the rows were recorded. The resolution, bounds and point masses can be inferred."""

    weights: ArrayLike | None
    survey_weights: ArrayLike | None
    resolution: float | None
    bounds: Limits | None
    point_masses: Sequence[float] | None
    truncation: Limits | None


def observe(data: Any, seed: int = 0, **recording: Unpack[Recording]) -> Observations:
    """`data` is an array, Series, 2-D array, DataFrame or `Observations`."""
    if unknown := recording.keys() - Recording.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {unknown.pop()!r}")
    rows = data if isinstance(data, Observations) else _as_rows(data)
    if rows.kept is not None and all(value is None for value in recording.values()):
        return rows
    rows = _complete(_weighted(rows, recording.get("weights"), recording.get("survey_weights")))
    if rows.dimensions > 1:
        if any(recording.get(name) for name in ("bounds", "point_masses", "truncation")):
            raise DataError("Bounds, point masses and truncation apply to one column only.")
        return several.prepared(rows, seed, recording.get("resolution"), _textbook(recording))
    ordered = rows.ordered
    column = _described(rows, recording)
    described = replace(rows, column=column)
    vars(described)["_sorted"] = replace(ordered, column=column)  # large data is sorted once
    _check_column(described)
    return described


def _as_rows(data: Any) -> Observations:
    if isinstance(data, pd.DataFrame) and data.shape[1] == 1:
        data = data.iloc[:, 0]
    if isinstance(data, pd.DataFrame):
        names = tuple(map(str, data.columns))
        values = np.column_stack([_numbers(column) for _, column in data.items()] or [[]])
    else:
        names = (str(data.name),) if isinstance(data, pd.Series) and data.name is not None else ()
        if isinstance(getattr(data, "dtype", None), pd.IntervalDtype):
            intervals = pd.IntervalIndex(data)
            return replace(Observations.from_bounds(intervals.left, intervals.right), names=names)
        values = _numbers(data)
    if values.ndim not in (1, 2):
        raise DataError("The data must be one column of numbers, or a table of them.")
    values = values[:, 0] if values.shape[1:] == (1,) else values
    return Observations(values, values, unit_weights(len(values)), names=names)


def _numbers(data: Any) -> Array:
    name = f"The column “{data.name}”" if getattr(data, "name", None) else "The data"
    try:
        array = data if isinstance(data, pd.Series) else np.asarray(data)
        if array.dtype.kind in "mMc":
            raise TypeError
        if isinstance(array, pd.Series):
            return array.to_numpy(float, na_value=np.nan)
        return (
            np.ma.filled(data.astype(float), np.nan)
            if np.ma.isMA(data)
            else np.asarray(array, float)
        )
    except (TypeError, ValueError):
        raise DataError(f"{name} does not hold plain numbers.") from None


def _weighted(rows: Observations, counts: Any, survey: Any) -> Observations:
    if counts is None and survey is None:
        return rows
    if counts is not None and survey is not None:
        raise DataError("Give counts or survey weights, not both.")
    weights = np.ascontiguousarray(_numbers(survey if counts is None else counts))
    if weights.shape != (len(rows),):
        raise DataError(f"There are {weights.size:,} weights for {len(rows):,} rows.")
    if (weights < 0).any() or np.isinf(weights).any():
        raise DataError("A weight is negative or infinite.")
    if survey is None and (np.nan_to_num(weights) % 1).any():
        raise DataError("Counts must be whole numbers. Fractions are survey weights.")
    return replace(rows, weights=weights, survey=survey is not None, in_order=False)


def _complete(rows: Observations) -> Observations:
    """Drop the rows that say nothing, and refuse those that cannot be fitted."""
    low, high = rows.low, rows.high
    known = ~np.isnan(low)
    if rows.censored:
        known &= ~(np.isneginf(low) & np.isposinf(high))
    kept = known if low.ndim == 1 else known.all(axis=1)
    if rows.weights.strides != (0,):
        kept &= rows.weights > 0
    rows = rows if kept.all() else rows.take(kept)
    if rows.censored and np.array_equal(rows.low, rows.high):
        rows = replace(rows, high=rows.low)
    if not len(rows):
        raise DataError("There are no numbers to fit: every row is empty.")
    if max(-rows.values.min(), rows.values.max()) > LARGEST_VALUE:
        infinite = int(np.isinf(rows.values).sum())
        cause = f"{infinite:,} infinite value(s)" if infinite else "values beyond 1e100"
        raise DataError(f"The data holds {cause}. Remove them, or declare them missing.")
    weights = rows.weights
    if rows.survey:
        weights = weights * (weights.sum() / (weights @ weights))
    return replace(rows, weights=weights, kept=kept)


def _textbook(given: Recording) -> bool:
    masses = given.get("point_masses")
    return given.get("resolution") == 0 and masses is not None and not len(masses)


def _described(rows: Observations, given: Recording) -> Column:
    # Survey weights are not repeats, so the description counts respondents.
    counted = replace(rows, weights=unit_weights(len(rows))) if rows.survey else rows
    ordered = plain = counted.ordered
    if ordered.censored:
        plain = ordered.take(ordered.low == ordered.high)
        plain = replace(plain, high=plain.low)
    values = ordered.values
    if not ordered.censored and values[-1] - values[0] <= 4 * np.spacing(abs(values[0])):
        subject = "This column has one value" if rows.total > 1 else "There is only one row"
        raise DataError(f"{subject} ({values[0]:g}), so there is no density to estimate.")

    resolution, masses = given.get("resolution"), given.get("point_masses")
    if resolution is not None and not 0 <= resolution <= values[-1] - values[0]:
        raise DataError("The resolution must lie between 0 and the range of the values.")
    step = describe.recorded_step(plain) if resolution is None else float(resolution)
    if masses is None:
        masses = () if rows.censored else describe.piles(plain)
    masses = tuple(sorted({float(mass) for mass in masses}))
    if not np.isfinite(masses).all():
        raise DataError("A point mass must be a finite number.")
    column = Column(
        step, point_masses=masses, step=step, mass_width=step or _narrow_cell(ordered, masses)
    )
    rest = replace(plain, column=column).rest
    if resolution is None and len(rest) > 1:
        step = describe.coarsened(rest, step)
    bounds = given.get("bounds")
    return replace(
        column,
        resolution=step,
        bounds=describe.natural_bounds(ordered, masses) if bounds is None else _interval(bounds),
        truncation=_interval(given.get("truncation") or EVERYWHERE),
        counts=step == 1 and values[0] >= 0 and not (plain.values % 1).any(),
        textbook=_textbook(given),
    )


def _narrow_cell(rows: Observations, masses: tuple[float, ...]) -> float:
    """In proportion to the spread, yet holding no other value."""
    width = rows.spread / 1000 if masses else 0.0
    for mass in masses:
        distances = np.abs(rows.values - mass)
        width = distances[distances > 1e-12 * abs(mass)].min(initial=width)
    return float(width)


def _interval(ends: Limits) -> Interval:
    low = -np.inf if ends[0] is None else float(ends[0])
    high = np.inf if ends[1] is None else float(ends[1])
    if not low < high:
        raise DataError(f"The lower limit ({low:g}) must be below the upper limit ({high:g}).")
    return low, high


def _check_column(rows: Observations) -> None:
    column, ordered = rows.column, rows.ordered
    smallest, largest = ordered.values[[0, -1]]
    for what, (low, high) in (("bounds", column.bounds), ("truncation", column.truncation)):
        if smallest < low or largest > high:
            raise DataError(
                f"The values run from {smallest:g} to {largest:g}, "
                f"outside the {what} ({low:g} to {high:g})."
            )
    masses = np.array(column.point_masses)
    if ((masses < column.bounds[0]) | (masses > column.bounds[1])).any():
        raise DataError("A point mass lies outside the bounds.")
    if (np.diff(masses) < column.mass_width * (1 - 1e-9)).any():
        raise DataError("Two point masses are closer than the resolution.")
    if rows.censored and any(((rows.low < m) & (m <= rows.high)).any() for m in masses):
        raise DataError("A censored row may or may not lie on a point mass. Remove the mass.")
    if rows.censored and (np.isinf(rows.low).all() or np.isinf(rows.high).all()):
        raise DataError("Every row is censored on the same side, so nothing locates the density.")
    if len(ordered.rest) < 2:
        raise DataError("Apart from the point masses, the column has fewer than two values.")
