"""What PCA of the standardised columns finds."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from densitylib.core.arrays import Array
from densitylib.core.data.observations import Observations
from densitylib.estimators.joint.pca import principal_axes
from densitylib.estimators.joint.standardize import Standardized


@dataclass(frozen=True, eq=False)
class PrincipalComponents:
    variances: Array
    axes: Array  # (columns, components)
    centre: Array
    unit: Array

    @classmethod
    def from_data(cls, data: Observations) -> Self:
        rows = Standardized.from_data(data)
        return cls(*principal_axes(rows.covariance), rows.centre, rows.unit)

    @property
    def explained(self) -> Array:
        return self.variances / self.variances.sum()

    @property
    def loadings(self) -> Array:
        """(columns, components): the correlation of each column with each component."""
        return self.axes * np.sqrt(self.variances)

    def standard(self, x: Array) -> Array:
        return (x - self.centre) / self.unit

    def whitened(self, x: Array) -> Array:
        """Scores on the components, each scaled to a variance of 1."""
        return self.standard(x) @ self.axes / np.sqrt(self.variances)

    def projection(self, data: Observations) -> Observations:
        """The rows as their scores on the first two components."""
        names = [f"Component {at + 1} ({self.explained[at]:.0%})" for at in range(2)]
        return data.with_values(self.standard(data.values) @ self.axes[:, :2], names)
