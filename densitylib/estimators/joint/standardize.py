"""Standardised rows and their covariance, from which every estimator of several columns starts."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from densitylib.core.arrays import Array
from densitylib.core.caching import cached_property
from densitylib.core.data.observations import Observations
from densitylib.core.data.robust import outlier_fences

SEED = 0  # estimators take no seed, so that a fit depends on its rows alone
RIDGE = 1e-10  # of a column's variance: keeps a covariance positive through rounding
SCALE_ROWS = 4000  # that locate the outliers
OUTLIER_REACH = 3  # central 99% ranges: far enough that a skewed column's own tail is inside
FARTHEST = 1e3  # sds. The squares of rows beyond this would leave no digits for the others


@dataclass(frozen=True, eq=False)
class Standardized:
    """Rows as z = (x - centre) / unit, so that no fit depends on a column's units."""

    z: Array  # (rows, columns)
    weights: Array
    centre: Array
    unit: Array

    @classmethod
    def from_data(cls, data: Observations) -> Self:
        """In units of each column's standard deviation."""
        centre, unit = _centre_and_unit(data.values, data.weights)
        return cls((data.values - centre) / unit, data.weights, centre, unit)

    @classmethod
    def robust(cls, data: Observations) -> Self:
        """In units of the standard deviation after clipping outliers."""
        fences = outlier_fences(data.subsample(SCALE_ROWS).values, OUTLIER_REACH)
        centre, unit = _centre_and_unit(data.values.clip(*fences), data.weights)
        z = data.values - centre
        z /= unit
        return cls(z.clip(-FARTHEST, FARTHEST, out=z), data.weights, centre, unit)

    @property
    def columns(self) -> int:
        return self.z.shape[1]

    @cached_property
    def n_eff(self) -> float:
        return float(self.weights.sum())

    @cached_property
    def covariance(self) -> Array:
        return covariance(self.z, self.weights)

    def subsample(self, most: int) -> Self:
        rows = Observations.from_values(self.z, self.weights).subsample(most)
        return replace(self, z=rows.values, weights=rows.weights)

    def unscale(self, z: Array) -> Array:
        """Standard points, in the data's units."""
        return self.centre + self.unit * z

    def unscale_covariance(self, covariances: Array) -> Array:
        """Standard covariances, in the data's units."""
        return covariances * np.outer(self.unit, self.unit)


def _centre_and_unit(values: Array, weights: Array) -> tuple[Array, Array]:
    weights = weights / weights.sum()
    centre = weights @ values
    sd = np.sqrt(weights @ np.square(values - centre))
    # A column that varies only in the held-out rows is constant here.
    return centre, np.where(sd > 1e-15 * np.abs(centre), sd, np.where(centre, np.abs(centre), 1))


def covariance(z: Array, weights: Array) -> Array:
    """The maximum-likelihood covariance of standard rows."""
    weights = weights / weights.sum()
    centred = z - weights @ z
    return (centred.T * weights) @ centred + RIDGE * np.eye(z.shape[1])


def shrink_covariance(covariances: Array, shrinkage: float) -> Array:
    """Move every correlation this fraction of the way to zero."""
    return covariances * (1 - shrinkage + shrinkage * np.eye(covariances.shape[-1]))


def regularize_covariance(covariances: Array, rows: float) -> Array:
    """Shrink by (columns / rows)^2, and at most by half.

    That makes the matrix invertible with few rows, and vanishes fast enough with more that nearly
    collinear columns keep their small residual variance.
    """
    return shrink_covariance(covariances, min((covariances.shape[-1] / rows) ** 2, 0.5))
