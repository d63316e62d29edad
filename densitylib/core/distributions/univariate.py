"""The density of one column."""

from abc import abstractmethod
from collections.abc import Callable
from typing import Annotated

import numpy as np
from numpy.typing import ArrayLike

from densitylib.core.arrays import Array
from densitylib.core.caching import cached_property
from densitylib.core.distributions import quantiles
from densitylib.core.distributions.density import NESTED, Density


class UnivariateDensity(Density):
    """Subclasses define the underscore methods, on flat arrays of finite numbers."""

    def logpdf(self, x: ArrayLike) -> Array:
        return _elementwise(self._logpdf, x, -np.inf, -np.inf)

    def cdf(self, x: ArrayLike) -> Array:
        return _elementwise(self._cdf, x, 0.0, 1.0).clip(0, 1)

    def sf(self, x: ArrayLike) -> Array:
        return _elementwise(self._sf, x, 1.0, 0.0).clip(0, 1)

    def ppf(self, p: ArrayLike) -> Array:
        p = np.asarray(p, float)
        return _elementwise(self._ppf, np.where((p >= 0) & (p <= 1), p, np.nan), np.nan, np.nan)

    def probability(self, low: ArrayLike, high: ArrayLike) -> Array:
        """P(low < X <= high), subtracted in the nearer tail to keep its digits."""
        ends = np.stack(np.broadcast_arrays(low, high)).reshape(2, -1)
        below = self.cdf(ends)
        mass = below[1] - below[0]
        if (upper := below[0] > 0.999).any():
            above = self.sf(ends[:, upper])
            mass[upper] = above[0] - above[1]
        return np.maximum(mass, 0).reshape(np.broadcast(low, high).shape)

    def length_scale(self, x: Array) -> Array | float:
        """A distance within which the density near x is smooth; 0 if that is unknown."""
        return 0.0

    @abstractmethod
    def _logpdf(self, x: Array) -> Array: ...

    @abstractmethod
    def _cdf(self, x: Array) -> Array: ...

    def _sf(self, x: Array) -> Array:
        return 1 - self._cdf(x)

    def _ppf(self, p: Array) -> Array:
        return quantiles.invert(self.cdf, self._quantile_table, p, self.discrete)

    def _sample(self, size: int, rng: np.random.Generator) -> Array:
        return self._ppf(rng.random(size))

    @cached_property
    def _quantile_table(self) -> tuple[Array, Array]:
        return quantiles.tabulate(self.cdf)


def _elementwise(
    function: Callable[[Array], Array], x: ArrayLike, far_left: float, far_right: float
) -> Array:
    """Apply a function of flat, finite arrays to numbers of any shape."""
    x = np.asarray(x, float)
    flat = x.ravel()
    finite = np.isfinite(flat)
    with np.errstate(all="ignore"):  # zero densities and far tails are ordinary here
        if flat.size and finite.all():
            return function(flat).reshape(x.shape)[()]
        result = np.where(flat < 0, far_left, np.where(flat > 0, far_right, np.nan))
        if finite.any():
            result[finite] = function(flat[finite])
    return result.reshape(x.shape)[()]


# The type of a field that holds another density of one column.
NestedDensity = Annotated[UnivariateDensity, NESTED[0], NESTED[1]]
