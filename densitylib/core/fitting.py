"""Fit an estimator, treating point masses and truncation the same way for every model."""

from collections.abc import Sequence

import numpy as np

from densitylib.core.data.multivariate import selected
from densitylib.core.data.observations import Observations
from densitylib.core.distributions.density import AnyDensity
from densitylib.core.distributions.wrappers import Inflated, Rounded, Truncated
from densitylib.core.errors import DataError
from densitylib.core.estimator import Estimator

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
    spec = data.spec
    return add_point_masses(Truncated(fit, spec.continuous_support) if spec.windowed else fit, data)


def add_point_masses(fit: AnyDensity, data: Observations) -> AnyDensity:
    """Account for what estimators never see: point masses, and columns that were set aside."""
    spec = data.spec
    if not spec.point_masses:
        return selected(fit, data)
    counts = np.where(data.mass_weights > 0, data.mass_weights, MASS_PRIOR)
    probabilities = counts / (counts.sum() + data.without_masses.n_eff)
    return Inflated(fit, np.array(spec.point_masses), probabilities, spec.mass_width)


def as_recorded(density: AnyDensity, data: Observations) -> AnyDensity:
    """Questions about counts have whole answers, also from a continuous model."""
    return Rounded(density) if data.spec.counts and not density.discrete else density
