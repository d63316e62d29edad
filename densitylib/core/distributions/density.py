"""A fitted model: numbers only, immutable, and convertible to and from JSON."""

from abc import ABC, abstractmethod
from functools import cache
from typing import Any, ClassVar, TypeAlias

import numpy as np
import pydantic
import pydantic_core
from numpy.typing import ArrayLike

from densitylib.core.arrays import Array, Mask
from densitylib.core.errors import DataError

FORMAT = "densitylib-model"
VERSION = 1
_KINDS: dict[str, type["Density"]] = {}
_adapter = cache(pydantic.TypeAdapter)


class Density(ABC):
    """A fitted model, of one column or of several. Subclasses are frozen dataclasses.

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

    @abstractmethod
    def logpdf(self, x: Any) -> Array: ...

    def pdf(self, x: ArrayLike) -> Array:
        with np.errstate(over="ignore"):  # a density can be unbounded at an end of its range
            return np.exp(self.logpdf(x))

    def rvs(
        self, size: int | tuple[int, ...] = 1, random_state: int | np.random.Generator | None = None
    ) -> Array:
        with np.errstate(all="ignore"):
            draws = self._sample(int(np.prod(size)), np.random.default_rng(random_state))
        return draws.reshape(size + draws.shape[1:]) if isinstance(size, tuple) else draws

    def smooth_between(self, low: Array, high: Array) -> Mask:
        """Whether the rows from each `low` to its `high` can be merged and still score the same."""
        return np.ones(len(low), bool)

    @abstractmethod
    def _sample(self, size: int, rng: np.random.Generator) -> Array: ...

    def _after_loading(self) -> "Density":
        """For a stored kind that two classes share."""
        return self

    def to_json(self) -> str:
        document = {"format": FORMAT, "version": VERSION, "model": _dump(self)}
        return pydantic_core.to_json(document, inf_nan_mode="strings").decode()

    @staticmethod
    def from_json(text: str | bytes) -> "AnyDensity":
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


def _dump(density: Density) -> dict[str, Any]:
    return {"kind": density.kind, **_adapter(type(density)).dump_python(density)}


def _load(fields: dict[str, Any]) -> Density:
    return _adapter(_KINDS[fields["kind"]]).validate_python(fields)._after_loading()


# Annotates a field that holds another density.
NESTED = pydantic.PlainValidator(_load), pydantic.PlainSerializer(_dump)
# A density whose kind follows from the data, which a type checker cannot know.
AnyDensity: TypeAlias = Any
