"""A fitted model: numbers only, immutable, and convertible to and from JSON."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cache
from typing import Annotated, Any, ClassVar

import numpy as np
import pydantic
import pydantic_core
from numpy.typing import ArrayLike

from densitylib.core import quantiles
from densitylib.core.arrays import Array, Mask
from densitylib.core.caching import cached_property
from densitylib.core.errors import DataError

FORMAT = "densitylib-model"
VERSION = 1
_KINDS: dict[str, type["Density"]] = {}
_adapter = cache(pydantic.TypeAdapter)


class Density(ABC):
    """Subclasses are frozen dataclasses, and define the underscore methods on flat arrays.

    A subclass's `kind` and field names are its stored format, which later releases must read.
    """

    kind: ClassVar[str]

    def __init_subclass__(cls, kind: str = "") -> None:
        if kind:
            cls.kind = kind
            _KINDS[kind] = cls

    @property
    @abstractmethod
    def params(self) -> dict[str, Any]:
        """Textbook name -> value."""

    @property
    @abstractmethod
    def parameter_count(self) -> float:
        """Numbers fitted to the data; for a smoother, their effective count."""

    @property
    def discrete(self) -> bool:
        """Whether all probability sits on whole numbers."""
        return False

    @property
    def holds_data(self) -> bool:
        """Whether rows of the data can be read back from the model."""
        return False

    def logpdf(self, x: ArrayLike) -> Array:
        return _elementwise(self._logpdf, x, -np.inf, -np.inf)

    def pdf(self, x: ArrayLike) -> Array:
        with np.errstate(over="ignore"):  # a density can be unbounded at an end of its range
            return np.exp(self.logpdf(x))

    def cdf(self, x: ArrayLike) -> Array:
        return _elementwise(self._cdf, x, 0.0, 1.0).clip(0, 1)

    def sf(self, x: ArrayLike) -> Array:
        return _elementwise(self._sf, x, 1.0, 0.0).clip(0, 1)

    def ppf(self, p: ArrayLike) -> Array:
        p = np.asarray(p, float)
        return _elementwise(self._ppf, np.where((p >= 0) & (p <= 1), p, np.nan), np.nan, np.nan)

    def rvs(
        self, size: int | tuple[int, ...] = 1, random_state: int | np.random.Generator | None = None
    ) -> Array:
        with np.errstate(all="ignore"):
            draws = self._sample(int(np.prod(size)), np.random.default_rng(random_state))
        return draws.reshape(size + draws.shape[1:]) if isinstance(size, tuple) else draws

    def probability(self, low: ArrayLike, high: ArrayLike) -> Array:
        """P(low < X <= high), subtracted in the nearer tail to keep its digits."""
        ends = np.stack(np.broadcast_arrays(low, high)).reshape(2, -1)
        below = self.cdf(ends)
        mass = below[1] - below[0]
        if (upper := below[0] > 0.999).any():
            above = self.sf(ends[:, upper])
            mass[upper] = above[0] - above[1]
        return np.maximum(mass, 0).reshape(np.broadcast(low, high).shape)

    def grain(self, x: Array) -> Array | float:
        """A distance within which the density near x is smooth; 0 if that is unknown."""
        return 0.0

    def smooth_between(self, low: Array, high: Array) -> Mask:
        """Whether the rows from each `low` to its `high` can be merged and still score the same."""
        return np.ones(len(low), bool)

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

    def to_json(self) -> str:
        document = {"format": FORMAT, "version": VERSION, "model": _dump(self)}
        return pydantic_core.to_json(document, inf_nan_mode="strings").decode()

    @staticmethod
    def from_json(text: str | bytes) -> "Density":
        try:
            document = pydantic_core.from_json(text)
            if document["format"] == FORMAT and document["version"] > VERSION:
                raise DataError("This model was saved by a newer release of Density Lab.")
            density = _load(document["model"])
            density.logpdf(density.rvs(1, 0))  # fields that do not fit together fail here
        except DataError:
            raise
        except (ValueError, LookupError, TypeError) as error:
            raise DataError("This is not a Density Lab model, or it is damaged.") from error
        return density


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


def _dump(density: Density) -> dict[str, Any]:
    return {"kind": density.kind, **_adapter(type(density)).dump_python(density)}


def _load(fields: dict[str, Any]) -> Density:
    return _adapter(_KINDS[fields["kind"]]).validate_python(fields)


# The type of a field that holds another density.
Part = Annotated[Density, pydantic.PlainValidator(_load), pydantic.PlainSerializer(_dump)]
