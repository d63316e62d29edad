"""Fit an estimator, treating point masses and truncation the same way for every model."""

from collections.abc import Sequence

import numpy as np

from densitylib.core.density import Density
from densitylib.core.errors import DataError
from densitylib.core.estimator import Estimator
from densitylib.core.observations import Observations
from densitylib.core.several import selected
from densitylib.core.wrappers import Restricted, WithMasses

MASS_PRIOR = 0.5  # rows given to a point mass that the training rows happen to lack


def require_fit(estimator: Estimator, data: Observations) -> None:
    if reason := estimator.objection(data.rest):
        raise DataError(f"This model {reason}.")


def fit_one(candidate: Estimator, data: Observations) -> Density:
    return completed(candidate.fit(data.rest), data)


def fit_rests(
    estimator: Estimator, candidates: Sequence[Estimator], datasets: Sequence[Observations]
) -> Sequence[Sequence[Density]]:
    """[dataset][candidate]: densities of the rows that are not on a point mass."""
    if not all(len(data.rest) for data in datasets):
        raise DataError("Apart from the point masses, too few rows are left to hold some out.")
    return estimator.fit_all(candidates, [data.rest for data in datasets])


def completed(rest: Density, data: Observations) -> Density:
    """The density of all rows, from that of the rows off the point masses."""
    column = data.column
    return with_set_aside(Restricted(rest, column.window) if column.windowed else rest, data)


def with_set_aside(rest: Density, data: Observations) -> Density:
    """Account for what estimators never see: point masses, and needless columns."""
    column = data.column
    if not column.point_masses:
        return selected(rest, data)
    counts = np.where(data.mass_weights > 0, data.mass_weights, MASS_PRIOR)
    shares = counts / (counts.sum() + data.rest.total)
    return WithMasses(rest, np.array(column.point_masses), shares, column.mass_width)
