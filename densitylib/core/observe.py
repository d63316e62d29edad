"""Turn what a caller hands over into checked, described `Observations`."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, TypedDict, Unpack

import numpy as np
from numpy.typing import ArrayLike

from densitylib.core import digits
from densitylib.core.arrays import EVERYWHERE, Interval
from densitylib.core.data import intake, multivariate, spec_inference
from densitylib.core.data.bounds import firm_bounds, natural_bounds
from densitylib.core.data.column_spec import ColumnSpec
from densitylib.core.data.compression import unit_weights
from densitylib.core.data.grid import FEWEST_ROWS_FOR_STEP, Grid, on_grid
from densitylib.core.data.observations import Observations
from densitylib.core.errors import DataError

Limits = tuple[float | None, float | None]
GRID_VALUES = 2000  # on which the grid is measured, for speed


class Recording(TypedDict, total=False):
    """How the rows were recorded. The resolution, bounds and point masses can be inferred."""

    weights: ArrayLike | None
    survey_weights: ArrayLike | None
    resolution: float | None
    bounds: Limits | None
    point_masses: Sequence[float] | None
    truncation: Limits | None


def observe(data: Any, seed: int = 0, **recording: Unpack[Recording]) -> Observations:
    """`data` is an array, a pandas, polars or Arrow column or table, or `Observations`."""
    if unknown := recording.keys() - Recording.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {unknown.pop()!r}")
    rows = data if isinstance(data, Observations) else intake.as_rows(data)
    if rows.kept is not None and all(value is None for value in recording.values()):
        return rows
    rows = intake.weighted(rows, recording.get("weights"), recording.get("survey_weights"))
    rows = intake.complete(rows)
    if rows.dimensions > 1:
        if any(recording.get(name) for name in ("bounds", "point_masses", "truncation")):
            raise DataError("Bounds, point masses and truncation apply to one column only.")
        resolution = recording.get("resolution")
        return multivariate.describe_columns(rows, seed, resolution, _textbook(recording))
    described = rows.with_specs(_infer_spec(rows, recording))
    _check_column(described)
    return described


def with_own_step(part: Observations) -> Observations:
    """Some rows of a described column, with the step that they themselves were recorded to."""
    pooled = part.spec
    if (
        part.dimensions > 1
        or "resolution" in pooled.declared
        or len(part.without_masses.ordered) < 2
    ):
        return part
    try:
        # What is a pile in the pooled rows may be an ordinary value of a coarsely recorded part.
        kept = pooled.point_masses
        if (
            kept
            and "point_masses" not in pooled.declared
            and part.n_eff >= spec_inference.SMALL_SAMPLE
        ):
            piles = _infer_spec(part, {}).point_masses
            kept = tuple(m for m in kept if m in (*piles, *pooled.bounds, 0))
        own = _infer_spec(part, {"point_masses": kept, "bounds": pooled.bounds})
    except DataError:  # its values differ by floating-point noise only
        return part
    # A few rows often lie on a coarser grid by chance.
    if own.resolution >= pooled.resolution and part.n_eff < spec_inference.SMALL_SAMPLE:
        return part
    steps = {
        name: getattr(own, name) for name in ("resolution", "recorded_step", "grid", "point_masses")
    }
    width, counts = own.mass_width, pooled.counts and own.counts
    return part.with_specs(replace(pooled, **steps, mass_width=width, counts=counts))


def _textbook(given: Recording) -> bool:
    masses = given.get("point_masses")
    return given.get("resolution") == 0 and masses is not None and not len(masses)


def _infer_spec(rows: Observations, given: Recording) -> ColumnSpec:
    # Survey weights are not repeats, so the description counts respondents.
    counted = replace(rows, weights=unit_weights(len(rows))) if rows.survey else rows
    ordered = counted.ordered
    plain = ordered.take(ordered.low == ordered.high) if ordered.censored else ordered
    values = ordered.values
    if not ordered.censored and values[-1] - values[0] <= 4 * np.spacing(abs(values[0])):
        subject = "This column has one value" if rows.n_eff > 1 else "There is only one row"
        raise DataError(
            f"{subject} ({digits.exact(values[0])}), so there is no density to estimate."
        )

    resolution, masses = given.get("resolution"), given.get("point_masses")
    if resolution is not None and not 0 <= resolution <= values[-1] - values[0]:
        raise DataError("The resolution must lie between 0 and the range of the values.")
    step = _recorded_step(ordered, plain) if resolution is None else float(resolution)
    if masses is None:
        masses = spec_inference.infer_point_masses(plain, step)
    masses = tuple(sorted({float(mass) for mass in masses}))
    if not np.isfinite(masses).all():
        raise DataError("A point mass must be a finite number.")
    bounds = given.get("bounds")
    column = ColumnSpec(
        step,
        bounds=natural_bounds(ordered, masses) if bounds is None else _interval(bounds),
        point_masses=masses,
        recorded_step=step,
        mass_width=_mass_width(plain, masses, step or ordered.spread / 1000),
        truncation=_interval(given.get("truncation") or EVERYWHERE),
        textbook=_textbook(given),
        name="".join(rows.names),
        declared=frozenset(name for name, value in given.items() if value is not None),
    )
    rest = plain.with_specs(column).without_masses
    # Beside a narrower cell, rounding would put other rows on the mass. They count as heaps.
    grid = _grid(rest, step) if column.mass_width >= step else None
    if resolution is None and len(rest) > 1:
        step = spec_inference.heaping_resolution(rest, step)
    return replace(
        column,
        resolution=step,
        counts=step == 1 and values[0] >= 0 and not (plain.values % 1).any(),
        grid=grid,
        firm_bounds=firm_bounds(ordered, column) if bounds is None else column.bounds,
        exclusive_limits=rows.censored and _limits_are_values(ordered, plain),
    )


def _limits_are_values(rows: Observations, plain: Observations) -> bool:
    censored = rows.take(rows.low < rows.high)
    return bool(np.isin([censored.low, censored.high], plain.values).any())


def _grid(rows: Observations, step: float) -> Grid | None:
    """None if most rows lie off it, or if so few values may lie on it by chance."""
    by_chance = len(rows) < FEWEST_ROWS_FOR_STEP and rows.n_eff == len(rows) and step != 1
    if not (step and len(rows)) or by_chance:
        return None
    every = slice(None, None, len(rows) // GRID_VALUES + 1)
    values, weights = rows.values[every], rows.weights[every]
    anchor = values[weights.argmax() if weights.max() > 1 else len(values) // 2]
    grid = Grid.from_rows(step, float(anchor), values, weights)
    return grid if grid.strays < 0.5 else None


def _recorded_step(rows: Observations, plain: Observations) -> float:
    """Any two values lie on the grid of their gap, so with only two the censored rows vote too."""
    if len(plain) == 2 and rows.censored:
        ends = np.append(rows.low, rows.high)
        plain = Observations.from_values(np.unique(ends[np.isfinite(ends)])).ordered
    return spec_inference.recorded_step(plain)


def _mass_width(rows: Observations, masses: tuple[float, ...], usual: float) -> float:
    """The `usual` width of a point mass's cell, or less if that would take in other values."""
    width = usual
    for mass in masses:
        near = rows.values[np.abs(rows.values - mass) < usual / 2]
        width = np.abs(near - mass)[~on_grid(near, mass, usual, usual)].min(initial=width)
    return float(width)


def _interval(ends: Limits) -> Interval:
    if np.asarray(ends, object).shape != (2,):
        raise DataError("Bounds and truncation are pairs, with None for no limit, as in (0, None).")
    low = -np.inf if ends[0] is None else float(ends[0])
    high = np.inf if ends[1] is None else float(ends[1])
    if not low < high:
        lower, upper = digits.exact(low), digits.exact(high)
        raise DataError(f"The lower limit ({lower}) must be below the upper limit ({upper}).")
    return low, high


def _check_column(rows: Observations) -> None:
    column, ordered = rows.spec, rows.ordered
    smallest, largest = ordered.values[[0, -1]]
    for what, (low, high) in (("bounds", column.bounds), ("truncation", column.truncation)):
        if smallest < low or largest > high:
            raise DataError(
                f"The values run from {digits.exact(smallest)} to {digits.exact(largest)}, "
                f"outside the {what} ({digits.exact(low)} to {digits.exact(high)})."
            )
    masses = np.array(column.point_masses)
    if ((masses < column.bounds[0]) | (masses > column.bounds[1])).any():
        raise DataError("A point mass lies outside the bounds.")
    if (np.diff(masses) < column.mass_width * (1 - 1e-9)).any():
        raise DataError("Two point masses are closer than the resolution.")
    if rows.censored and (np.isinf(rows.low).all() or np.isinf(rows.high).all()):
        raise DataError("Every row is censored on the same side, so nothing locates the density.")
    if len(ordered.without_masses) < 2:
        raise DataError("Apart from the point masses, the column has fewer than two values.")
