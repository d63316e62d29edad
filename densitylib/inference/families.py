"""Replicates from the likelihood of one family, or of all the families that are plausible."""

from collections.abc import Sequence

import numpy as np

from densitylib.core.arrays import Array
from densitylib.core.data.copies import copy_factor
from densitylib.core.data.observations import Observations
from densitylib.core.distributions.recorded import OnGrid
from densitylib.core.distributions.univariate import UnivariateDensity
from densitylib.core.estimator import Estimator
from densitylib.core.fitting import within_bounds, within_window
from densitylib.estimators.parametric.estimator import Parametric
from densitylib.inference.profile import (
    Profile,
    is_regular,
    normal_points,
    sphere_points,
    with_masses,
)

CONTOUR_NODES = 256  # of the compressed sample
FEWEST_DRAWS = 3  # a family with fewer cannot reach the end of an interval alone
SHARPENING = 1.5  # a power of the odds, which were softened to suit an average of predictions
BARTLETT = 2  # a deviance exceeds its limit by about this many parts in n for each parameter


def contour(estimator: Estimator, data: Observations, radius: float) -> list[UnivariateDensity]:
    """The members whose deviance is the square of `radius`."""
    assert isinstance(estimator, Parametric)
    profile = Profile.of(estimator, data, CONTOUR_NODES)
    z = radius * _error_factor(data) * sphere_points(profile.size + len(data.spec.point_masses))
    fits = [within_window(fit, data) for fit in profile.members(z[:, : profile.size])]
    return with_masses(fits, data, z[:, profile.size :])


def draws(
    plausible: Sequence[tuple[Estimator, float]],
    data: Observations,
    count: int,
    rng: np.random.Generator,
) -> list[UnivariateDensity]:
    """Each regular family's share of `count` draws, as recorded. Other models' shares are left."""
    regular = [(own, share) for own, share in plausible if is_regular(own, data)]
    shares = np.array([share for _, share in regular])
    odds = shares**SHARPENING
    kept = np.where(odds * shares.sum() * count >= FEWEST_DRAWS * odds.sum(), odds, 0)
    if not kept.any():
        return []
    ends = np.round(np.cumsum(kept) / kept.sum() * shares.sum() * count).astype(int)
    spec, found = data.spec, []
    for (estimator, _), own in zip(regular, np.diff(ends, prepend=0), strict=True):
        if own:
            assert isinstance(estimator, Parametric)
            profile = Profile.of(estimator, data)
            z = normal_points(own, profile.size + len(spec.point_masses), rng) * _error_factor(data)
            members = profile.members(z[:, : profile.size] * _small_sample_factor(data, profile))
            fits = [within_bounds(member, data, spec.firm_bounds) for member in members]
            fits = [OnGrid(fit, spec.grid) if spec.grid else fit for fit in fits]
            found += with_masses(fits, data, z[:, profile.size :])
    return found


def _error_factor(data: Observations) -> float:
    return copy_factor(data) ** 0.5


def _small_sample_factor(data: Observations, profile: Profile) -> Array:
    rows = data.without_masses.ordered
    located = rows.weights[np.isfinite(rows.high - rows.low)].sum() / copy_factor(data)
    return np.sqrt(1 + BARTLETT * profile.size / max(located, profile.size))
