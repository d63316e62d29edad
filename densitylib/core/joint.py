"""The base of densities over several columns."""

from abc import abstractmethod

import numpy as np
from numpy.typing import ArrayLike

from densitylib.core.arrays import Array
from densitylib.core.density import Density
from densitylib.core.errors import DataError


class Joint(Density):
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

    def _cdf(self, x: Array) -> Array:
        raise DataError("Only a model of one column has a CDF and quantiles.")

    @abstractmethod
    def _sample(self, size: int, rng: np.random.Generator) -> Array: ...
