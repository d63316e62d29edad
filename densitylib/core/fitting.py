"""Fit an estimator, treating point masses and truncation the same way for every model."""

from collections.abc import Sequence

import numpy as np

from densitylib.core.data.multivariate import selected
from densitylib.core.data.observations import Observations
from densitylib.core.distributions.density import AnyDensity
from densitylib.core.distributions.wrappers import Inflated, Truncated
from densitylib.core.errors import DataError
from densitylib.core.estimator import Estimator

MASS_PRIOR = 0.5  # rows given to a point mass that the training rows happen to lack


def require_fit(estimator: Estimator, data: Observations) -> None:
    if reason := estimator.objection(data.without_masses):
        raise DataError(f"This model {reason}.")


def fit_one(candidate: Estimator, data: Observations) -> AnyDensity:
    return complete_density(candidate.fit(data.without_masses), data)


def fit_folds(
    estimator: Estimator, candidates: Sequence[Estimator], datasets: Sequence[Observations]
) -> Sequence[Sequence[AnyDensity]]:
    """[dataset][candidate]: densities of the rows that are not on a point mass."""
    if not all(len(data.without_masses) for data in datasets):
        raise DataError("Apart from the point masses, too few rows are left to hold some out.")
    return estimator.fit_all(candidates, [data.without_masses for data in datasets])


def complete_density(rest: AnyDensity, data: Observations) -> AnyDensity:
    """The density of all rows, from that of the rows off the point masses."""
    column = data.spec
    return add_point_masses(
        Truncated(rest, column.continuous_support) if column.windowed else rest, data
    )


def add_point_masses(rest: AnyDensity, data: Observations) -> AnyDensity:
    """Account for what estimators never see: point masses, and needless columns."""
    column = data.spec
    if not column.point_masses:
        return selected(rest, data)
    counts = np.where(data.mass_weights > 0, data.mass_weights, MASS_PRIOR)
    shares = counts / (counts.sum() + data.without_masses.n_eff)
    return Inflated(rest, np.array(column.point_masses), shares, column.mass_width)
