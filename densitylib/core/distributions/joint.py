"""The base of densities over several columns."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from numpy.typing import ArrayLike

from densitylib.core.arrays import Array
from densitylib.core.distributions.density import NESTED, Density
from densitylib.core.errors import DataError


class JointDensity(Density):
    """`_logpdf` maps finite (rows, columns) to (rows,), and `_sample` gives (rows, columns)."""

    @property
    @abstractmethod
    def dimensions(self) -> int: ...

    def logpdf(self, x: ArrayLike) -> Array:
        x = np.asarray(x, float)
        if x.shape[-1:] != (self.dimensions,):
            raise DataError(f"This model needs rows of {self.dimensions} values.")
        rows = x.reshape(-1, self.dimensions)
        finite = np.isfinite(rows).all(axis=1)
        logs = np.where(np.isnan(rows).any(axis=1), np.nan, -np.inf)
        if finite.any():
            with np.errstate(all="ignore"):
                logs[finite] = self._logpdf(rows if finite.all() else rows[finite])
        return logs.reshape(x.shape[:-1])[()]

    @abstractmethod
    def _logpdf(self, x: Array) -> Array: ...


NestedJoint = Annotated[JointDensity, NESTED[0], NESTED[1]]


@dataclass(frozen=True, eq=False)
class JointWrapper(JointDensity):
    inner: NestedJoint

    @property
    def params(self) -> dict[str, Any]:
        return self.inner.params

    @property
    def parameter_count(self) -> float:
        return self.inner.parameter_count

    @property
    def holds_data(self) -> bool:
        return self.inner.holds_data
