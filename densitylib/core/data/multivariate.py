"""Prepare several columns: set aside those that add nothing, and jitter the rounded ones."""

from dataclasses import replace

import numpy as np

from densitylib.core.arrays import Array, Indices
from densitylib.core.data import spec_inference
from densitylib.core.data.column_spec import ColumnSpec
from densitylib.core.data.compression import is_unit, unit_weights
from densitylib.core.data.observations import EXPAND_UP_TO, Observations
from densitylib.core.distributions.density import AnyDensity
from densitylib.core.distributions.joint import NamedJoint
from densitylib.core.errors import DataError

MOST_COLUMNS = 200
SPARE_ROWS = 10  # with fewer beyond the number of columns, an exact fit proves nothing
STAND_INS = 100_000  # rows for counts that are too many to spell out


def prepared(
    rows: Observations, seed: int, resolution: float | None, textbook: bool
) -> Observations:
    if rows.dimensions > MOST_COLUMNS:
        raise DataError(f"At most {MOST_COLUMNS} columns can be modelled together.")
    if resolution is not None and not 0 <= resolution <= np.ptp(rows.values, axis=0).max():
        raise DataError("The resolution must lie between 0 and the range of the values.")
    rows = _spelled_out(rows)
    names = rows.names or tuple(f"column {at + 1}" for at in range(rows.dimensions))
    columns = [Observations(x, x, unit_weights(len(x))).ordered for x in rows.values.T]
    recorded = np.array([spec_inference.recorded_step(column) for column in columns])
    set_aside = _needless(_without_strays(rows.values), recorded, names)
    used = [at for at in range(rows.dimensions) if at not in set_aside]
    if len(used) < 2:
        reasons = " ".join(f"“{names[at]}” {reason}." for at, reason in set_aside.items())
        raise DataError(f"{reasons} That leaves fewer than two columns to model together.")
    steps = [
        spec_inference.coarsened(columns[at], recorded[at]) if resolution is None else resolution
        for at in used
    ]
    noise = np.random.default_rng([seed, 1]).random((len(rows), len(used))) - 0.5
    values = rows.values[:, used] + noise * steps
    column = ColumnSpec(
        textbook=textbook,
        jitter=tuple(map(float, steps)),
        set_aside=tuple((at, names[at], reason) for at, reason in set_aside.items()),
    )
    return replace(
        rows, low=values, high=values, spec=column, names=tuple(names[at] for at in used)
    )


def copies(counts: Array) -> Indices:
    """How many rows each counted row becomes, so that each of them gets a jitter of its own."""
    total = counts.sum()
    return np.ceil(counts * (STAND_INS / total if total > EXPAND_UP_TO else 1)).astype(np.intp)


def _spelled_out(rows: Observations) -> Observations:
    if rows.survey or is_unit(rows.weights) or rows.n_eff <= EXPAND_UP_TO:
        return rows.expand_counts()
    # Stand-ins are split by row, like a survey's: one on both sides could be memorised.
    repeats = copies(rows.weights)
    weights = np.repeat(rows.weights / repeats, repeats)
    weights *= weights.sum() / (weights @ weights)
    return replace(
        rows.take(np.repeat(np.arange(len(rows)), repeats)), weights=weights, survey=True
    )


def _without_strays(values: Array) -> Array:
    """One row that is far out in two columns would make them look like twins."""
    low, high = np.quantile(values[:: len(values) // 2000 + 1], [0.05, 0.95], axis=0)
    reach = np.where(high > low, 1000 * (high - low), np.inf)
    near = ((values >= low - reach) & (values <= high + reach)).all(axis=1)
    if near.all() or near.sum() < SPARE_ROWS:
        return values
    flattens = (np.ptp(values[near], axis=0) == 0) & (np.ptp(values, axis=0) > 0)
    return values if flattens.any() else values[near]


def _needless(values: Array, steps: Array, names: tuple[str, ...]) -> dict[int, str]:
    """Constant columns, and those that the earlier ones give to within rounding."""
    centred = values - values.mean(axis=0)
    covariance = centred.T @ centred / len(values)
    sds = np.sqrt(np.diag(covariance))
    reasons: dict[int, str] = {}
    kept: list[int] = []
    for at, sd in enumerate(sds):
        if np.ptp(values[:, at]) <= 4 * np.spacing(abs(values[0, at])):
            reasons[at] = "is constant"
            continue
        links = covariance[kept, at] / (sds[kept] * sd)
        basis = kept
        if kept and len(values) < len(kept) + SPARE_ROWS:  # only a twin can be told from chance
            twin = int(np.abs(links).argmax())
            basis, links = kept[twin : twin + 1], links[twin : twin + 1]
        among = covariance[np.ix_(basis, basis)] / np.outer(sds[basis], sds[basis])
        slopes = np.linalg.lstsq(among, links)[0] if basis else links
        rounding = (np.sum((slopes * steps[basis] / sds[basis]) ** 2) + (steps[at] / sd) ** 2) / 12
        allowed = min(1.3 * rounding, 0.005) if len(values) >= SPARE_ROWS else 0.0
        if 1 - slopes @ links > allowed + 1e-11:
            kept.append(at)
            continue
        sources = [
            f"“{names[k]}”" for k, slope in zip(basis, slopes, strict=True) if abs(slope) > 0.02
        ]
        reasons[at] = (
            f"can be worked out from {', '.join(sources[:5])}{' and others' * (len(sources) > 5)}"
        )
    return reasons


def selected(density: AnyDensity, data: Observations) -> AnyDensity:
    """Give a fit of several columns their names, and their positions in the input."""
    if data.dimensions == 1:
        return density
    dropped = {at for at, _, _ in data.spec.set_aside}
    offered = data.dimensions + len(dropped)
    used = tuple(at for at in range(offered) if at not in dropped)
    return NamedJoint(density, used, offered, data.names)
