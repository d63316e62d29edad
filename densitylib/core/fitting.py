"""Fit an estimator, treating point masses and truncation the same way for every model."""

from collections.abc import Sequence

import numpy as np

from densitylib.core.arrays import Interval
from densitylib.core.data.multivariate import selected
from densitylib.core.data.observations import Observations
from densitylib.core.distributions.density import AnyDensity
from densitylib.core.distributions.recorded import OnGrid
from densitylib.core.distributions.wrappers import Inflated, Truncated
from densitylib.core.errors import DataError
from densitylib.core.estimator import Estimator
from densitylib.core.heaping import with_heaps

# Jeffreys' prior: the rows given to a point mass that the training rows happen to lack.
MASS_PRIOR = 0.5


def require_fit(estimator: Estimator, data: Observations) -> None:
    if reason := estimator.objection(data.without_masses):
        raise DataError(f"This model {reason}.")


def fit_one(candidate: Estimator, data: Observations) -> AnyDensity:
    return complete_fit(candidate, candidate.fit(data.without_masses), data)


def fit_folds(
    estimator: Estimator, candidates: Sequence[Estimator], datasets: Sequence[Observations]
) -> Sequence[Sequence[AnyDensity]]:
    """[dataset][candidate]: densities of the rows that are not on a point mass."""
    if not all(len(data.without_masses) for data in datasets):
        raise DataError("Apart from the point masses, too few rows are left to hold some out.")
    return estimator.fit_all(candidates, [data.without_masses for data in datasets])


def fit_where_possible(
    estimator: Estimator, datasets: Sequence[Observations]
) -> list[AnyDensity | None]:
    """Quick fits of a tuned estimator, with None for each data set that it declines."""
    try:
        return [fit for (fit,) in fit_folds(estimator, [estimator], datasets)]
    except DataError:
        if len(datasets) == 1:
            return [None]
        return [fit for data in datasets for fit in fit_where_possible(estimator, [data])]


def complete_fit(estimator: Estimator, fit: AnyDensity, data: Observations) -> AnyDensity:
    return (add_point_masses if estimator.keeps_to_support else complete_density)(fit, data)


def complete_density(fit: AnyDensity, data: Observations) -> AnyDensity:
    """The density of all rows, from that of the rows off the point masses."""
    return add_point_masses(within_window(fit, data), data)


def within_window(fit: AnyDensity, data: Observations) -> AnyDensity:
    return Truncated(fit, data.spec.continuous_support) if data.spec.windowed else fit


def within_bounds(fit: AnyDensity, data: Observations, bounds: Interval) -> AnyDensity:
    """Cut to the window and the bounds. Rows that were rounded onto a bound keep their cell."""
    spec, (low, high) = data.spec, bounds
    if grid := spec.grid:
        first, last = grid.denoised(data.ordered.values[[0, -1]])
        start, end = float(grid.edge_below(np.array(low))), float(grid.edge_above(np.array(high)))
        low = start if spec.counts or first <= low + grid.noise else max(low, start)
        high = end if spec.counts or last >= high - grid.noise else min(high, end)
    pieces = [(a, b) for a, b in spec.continuous_support if a < high and b > low]
    window = tuple((max(a, low), min(b, high)) for a, b in pieces)
    return Truncated(fit, window) if np.isfinite(window).any() else fit


def add_point_masses(fit: AnyDensity, data: Observations) -> AnyDensity:
    """Account for what estimators never see: point masses, and columns that were set aside."""
    spec = data.spec
    if not spec.point_masses:
        return selected(fit, data)
    counts = np.where(data.mass_weights > 0, data.mass_weights, MASS_PRIOR)
    probabilities = counts / (counts.sum() + data.without_masses.n_eff)
    return Inflated(fit, np.array(spec.point_masses), probabilities, spec.mass_width)


def as_recorded(fit: AnyDensity, data: Observations) -> AnyDensity:
    """From a curve for the rows off the point masses, the distribution of their recorded values."""
    if data.dimensions > 1 or data.spec.textbook:
        return fit
    rounded = OnGrid(fit, data.spec.grid) if data.spec.grid else fit
    recorded = with_heaps(rounded, data)
    return fit if fit.discrete and recorded is rounded else recorded
