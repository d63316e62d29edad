"""Prepare several columns: set aside those that add nothing, and jitter the rounded ones."""

from dataclasses import replace

import numpy as np

from densitylib.core.arrays import Array
from densitylib.core.data import spec_inference
from densitylib.core.data.column_spec import ColumnSpec, SetAside
from densitylib.core.data.compression import is_unit
from densitylib.core.data.frames import default_name
from densitylib.core.data.observations import EXPAND_UP_TO, Observations
from densitylib.core.data.robust import outlier_fences
from densitylib.core.distributions.density import AnyDensity
from densitylib.core.distributions.joint import NamedJoint
from densitylib.core.errors import DataError

MOST_COLUMNS = 200
WEIGHTED_ROWS = 100_000  # that replace counts which are too many to expand

# When a column counts as a linear function of others.
SPARE_ROWS = 10  # with fewer beyond the number of columns, an exact fit may be chance
ROUNDING_ALLOWANCE = 1.3  # times the variance that rounding leaves, for its sampling error
MOST_UNEXPLAINED = 0.005  # of the variance, so that a coarse but informative column is kept
EXACT_FIT = 1e-11  # of the variance: what floating-point error leaves
SMALLEST_SLOPE = 0.02  # standardised, of a column that the reason names
OUTLIER_REACH = 1000  # central 90% ranges; a row so far out can dominate the covariance


def describe_columns(
    rows: Observations, seed: int, resolution: float | None, textbook: bool
) -> Observations:
    """Give each column its spec and its jitter, and set aside constant and collinear ones."""
    if rows.dimensions > MOST_COLUMNS:
        raise DataError(f"At most {MOST_COLUMNS} columns can be modelled together.")
    if resolution is not None and not 0 <= resolution <= np.ptp(rows.low, axis=0).max():
        raise DataError("The resolution must lie between 0 and the range of the values.")
    rows = _expand_counts(rows)
    names = rows.names or tuple(map(default_name, range(rows.dimensions)))
    columns = [Observations.from_values(x).ordered for x in rows.low.T]
    steps = [spec_inference.recorded_step(column) for column in columns]
    reasons = find_collinear(_without_outliers(rows.low), np.array(steps), names)
    used = [at for at in range(rows.dimensions) if at not in reasons]
    if len(used) < 2:
        listed = " ".join(f"“{names[at]}” {reason}." for at, reason in reasons.items())
        raise DataError(f"{listed} That leaves fewer than two columns to model together.")
    specs = []
    for at in used:
        step = width = steps[at] if resolution is None else float(resolution)
        if resolution is None:
            width = spec_inference.heaping_resolution(columns[at], step)
        specs.append(ColumnSpec(width, recorded_step=step, textbook=textbook, name=names[at]))
    set_aside = tuple(SetAside(at, names[at], reason) for at, reason in reasons.items())
    rows = replace(rows.with_values(rows.low[:, used]), set_aside=set_aside)
    return dequantize(rows.with_specs(*specs), seed)


def dequantize(rows: Observations, seed: int) -> Observations:
    """Add uniform noise over each column's resolution, so that no model can gain from ties."""
    widths = [spec.resolution for spec in rows.specs]
    if not any(widths):
        return rows
    noise = np.random.default_rng([seed, 1]).random(rows.low.shape) - 0.5
    return replace(rows, jittered=rows.low + noise * widths)


def _expand_counts(rows: Observations) -> Observations:
    """Repeat each counted row, so that every copy gets a jitter of its own."""
    if rows.survey or is_unit(rows.weights) or rows.n_eff <= EXPAND_UP_TO:
        return rows.expand_counts()
    # Survey weights keep each row in one fold, so it cannot be in both training and test data.
    repeats = np.ceil(rows.weights * (WEIGHTED_ROWS / rows.n_eff)).astype(np.intp)
    copies = rows.take(np.repeat(np.arange(len(rows)), repeats))
    weights = np.repeat(rows.weights / repeats, repeats)
    return replace(copies, weights=weights, survey=True).kish_rescaled()


def _without_outliers(values: Array) -> Array:
    """One row that is far out in two columns would make them look collinear."""
    low, high = outlier_fences(values[:: len(values) // 2000 + 1], OUTLIER_REACH, tail=0.05)
    near = ((values >= low) & (values <= high)).all(axis=1)
    if near.all() or near.sum() < SPARE_ROWS:
        return values
    becomes_constant = (np.ptp(values[near], axis=0) == 0) & (np.ptp(values, axis=0) > 0)
    return values if becomes_constant.any() else values[near]


def find_collinear(values: Array, steps: Array, names: tuple[str, ...]) -> dict[int, str]:
    """Position -> reason, for constant columns and linear functions of earlier ones."""
    centred = values - values.mean(axis=0)
    covariance = centred.T @ centred / len(values)
    sds = np.sqrt(np.diag(covariance))
    reasons: dict[int, str] = {}
    kept: list[int] = []
    for at, sd in enumerate(sds):
        if np.ptp(values[:, at]) <= 4 * np.spacing(abs(values[0, at])):
            reasons[at] = "is constant"
            continue
        basis, correlations = kept, covariance[kept, at] / (sds[kept] * sd)
        if kept and len(values) < len(kept) + SPARE_ROWS:  # regress on one column only
            best = int(np.abs(correlations).argmax())
            basis, correlations = kept[best : best + 1], correlations[best : best + 1]
        among = covariance[np.ix_(basis, basis)] / np.outer(sds[basis], sds[basis])
        slopes = np.linalg.lstsq(among, correlations)[0] if basis else correlations
        # Rounding to a step h adds the variance h^2 / 12.
        rounding = (np.sum((slopes * steps[basis] / sds[basis]) ** 2) + (steps[at] / sd) ** 2) / 12
        allowed = min(ROUNDING_ALLOWANCE * rounding, MOST_UNEXPLAINED) * (len(values) >= SPARE_ROWS)
        if 1 - slopes @ correlations > allowed + EXACT_FIT:
            kept.append(at)
            continue
        sources = [f"“{names[k]}”" for k in np.compress(np.abs(slopes) > SMALLEST_SLOPE, basis)]
        listed = ", ".join(sources[:5]) + " and others" * (len(sources) > 5)
        reasons[at] = f"can be worked out from {listed}"
    return reasons


def selected(density: AnyDensity, data: Observations) -> AnyDensity:
    """Give a fit of several columns their names, and their positions in the input."""
    if data.dimensions == 1:
        return density
    dropped = {column.position for column in data.set_aside}
    offered = data.dimensions + len(dropped)
    used = tuple(at for at in range(offered) if at not in dropped)
    return NamedJoint(density, used, offered, data.names)
