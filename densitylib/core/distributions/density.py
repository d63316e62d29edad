"""A fitted model: numbers only, immutable, and convertible to and from JSON."""

from abc import ABC, abstractmethod
from functools import cache
from typing import Any, ClassVar, TypeAlias

import numpy as np
import pydantic
import pydantic_core
from numpy.typing import ArrayLike

from densitylib.core.arrays import Array, Mask
from densitylib.core.caching import cached_property
from densitylib.core.data.observations import Observations
from densitylib.core.errors import DataError

FORMAT = "densitylib-model"
VERSION = 1
MOST_NESTED = 20  # densities within densities in a saved model; fits reach about half of it
MOST_SHOWN = 6  # parameters, or entries of one, in a repr
_KINDS: dict[str, type["Density"]] = {}
_adapter = cache(pydantic.TypeAdapter)


class Density(ABC):
    """A fitted model, of one column or of several. Subclasses are frozen dataclasses.

    A subclass's `kind` and field names, or their aliases where they have one, are its stored
    format, which later releases must read.

    Examples
    --------
    >>> d = dl.fit([2.31, 3.97, 1.48, 2.75, 3.12, 2.06], "normal", resolution=0)
    >>> d
    Normal(mean=2.615, sd=0.7957)
    >>> isinstance(d, dl.Density)
    True
    """

    kind: ClassVar[str]

    def __init_subclass__(cls, kind: str = "") -> None:
        if kind:
            cls.kind = kind
            _KINDS[kind] = cls
        # A dataclass would replace an inherited repr with one that lists every array.
        cls.__repr__ = cls.__repr__  # type: ignore[method-assign]

    def __repr__(self) -> str:
        columns = getattr(self, "columns", ())
        shown = ({"columns": list(columns)} if columns else {}) | self.params
        entries = [f"{name}={_abbreviate(value)}" for name, value in shown.items()]
        return f"{self._repr_name()}({_join(entries)})"

    def _repr_name(self) -> str:
        inner = getattr(self, "inner", None)
        return inner._repr_name() if inner else type(self).__name__

    def __getstate__(self) -> dict[str, Any]:
        """Pickles leave out the cached tables, which can be far larger than the model."""
        return {
            name: value
            for name, value in vars(self).items()
            if not isinstance(getattr(type(self), name, None), cached_property)
        }

    @property
    @abstractmethod
    def params(self) -> dict[str, Any]:
        """The parameters, by their textbook names.

        Examples
        --------
        >>> dl.distribution("gamma", shape=2, rate=0.1).params
        {'shape': 2.0, 'rate': 0.1}
        """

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
    def logpdf(self, x: Any) -> Array:
        """The log density at `x`."""

    def pdf(self, x: ArrayLike) -> Array:
        """The density at `x`; for counts, the probability of the nearest whole number.

        Examples
        --------
        >>> dl.distribution("normal", mean=0, sd=1).pdf([0, 1]).round(4)
        array([0.3989, 0.242 ])
        """
        with np.errstate(over="ignore"):  # a density can be unbounded at an end of its range
            return np.exp(self.logpdf(x))

    def rvs(
        self, size: int | tuple[int, ...] = 1, random_state: int | np.random.Generator | None = None
    ) -> Array:
        """Draw random values, or random rows of several columns.

        Parameters
        ----------
        size : int or tuple of int
            How many, or in what shape.
        random_state : int or Generator, optional
            The seed.

        Examples
        --------
        >>> dl.distribution("poisson", rate=4).rvs((2, 3), random_state=0).shape
        (2, 3)
        """
        with np.errstate(all="ignore"):
            draws = self._sample(int(np.prod(size)), np.random.default_rng(random_state))
        return draws.reshape(size + draws.shape[1:]) if isinstance(size, tuple) else draws

    def score(
        self, new: Any, *, weights: ArrayLike | None = None, resolution: float | None = None
    ) -> float:
        """The mean log-likelihood of new rows, in nats. Higher is better.

        A rounded or censored value of one column scores log P(cell) - log(width), with no width
        term for an open interval. Rows with a gap are left out. Unlike on a leaderboard there is
        no floor, so one impossible row gives -inf.

        Parameters
        ----------
        new : number, array, Series, DataFrame or Observations
            One row or many. A joint density matches columns by name.
        weights : array, optional
            A weight or a count for each row.
        resolution : float, optional
            The step that one column was recorded to, or 0 for exact values. By default it is
            inferred from ten or more rows, and fewer are taken as exact.

        Examples
        --------
        >>> d = dl.distribution("exponential", rate=1)
        >>> d.score(2.5), d.score([1.0, 2.0], weights=[3, 1])
        (-2.5, -1.25)
        """
        scores, row_weights = self._row_scores(new, weights, resolution)
        return float(np.average(scores, weights=row_weights))

    def _row_scores(self, new: Any, weights: Any, resolution: float | None) -> tuple[Array, Array]:
        """The scores and the positive weights of the complete rows."""
        if resolution:
            raise DataError("Rows of several columns are scored as exact values.")
        if isinstance(new, Observations):
            weights = new.weights if weights is None else weights
            new = dict(zip(new.names, new.values.T, strict=True)) if new.names else new.values
        scores = np.ravel(self.logpdf(new))
        weights = np.ones(len(scores)) if weights is None else np.asarray(weights, float)
        if weights.shape != scores.shape or (weights < 0).any() or np.isinf(weights).any():
            raise DataError("There must be one finite weight, 0 or more, for each row.")
        if not (kept := ~np.isnan(scores) & (weights > 0)).any():
            raise DataError("There is no complete row to score.")
        return scores[kept], weights[kept]

    def curve(self) -> "AnyDensity":
        """The smooth density under a model of recorded values; any other model is its own.

        Examples
        --------
        >>> x = np.random.default_rng(0).normal(20, 2, 500).round(1)
        >>> best = dl.compare(x, models=["normal"]).best
        >>> best.median(), round(best.curve().median(), 2)
        (19.9, 19.94)
        """
        return self

    def smooth_between(self, low: Array, high: Array) -> Mask:
        """Whether the rows from each `low` to its `high` can be merged and still score the same."""
        return np.ones(len(low), bool)

    @abstractmethod
    def _sample(self, size: int, rng: np.random.Generator) -> Array: ...

    def _after_loading(self) -> "Density":
        """The loaded density, once it is checked. Raises ValueError if its fields are damaged."""
        return self

    def to_json(self) -> str:
        """The model as JSON, which `Density.from_json` reads in this and every later release.

        See `holds_data` before sharing it.

        Examples
        --------
        >>> dl.distribution("poisson", rate=4).to_json()[:41]
        '{"format":"densitylib-model","version":1,'
        """
        try:
            document = {"format": FORMAT, "version": VERSION, "model": _dump(self)}
        except pydantic_core.PydanticSerializationError as error:
            raise DataError(f"A part of this model cannot be saved. {error}") from None
        return pydantic_core.to_json(document, inf_nan_mode="strings").decode()

    @staticmethod
    def from_json(text: str | bytes) -> "AnyDensity":
        """Load a model from the JSON that `to_json` wrote. No code in it is ever run.

        Raises
        ------
        DataError
            If the text is not a model, is damaged, or comes from a newer release.

        Examples
        --------
        >>> dl.Density.from_json(dl.distribution("poisson", rate=4).to_json())
        Poisson(rate=4)
        """
        # No fit makes this kind, so nothing else need have registered it.
        import densitylib.core.distributions.total  # noqa: F401

        try:
            document = pydantic_core.from_json(text)
            if document["format"] == FORMAT and document["version"] > VERSION:
                raise DataError("This model was saved by a newer release of Density Lab.")
            if _depth(document["model"]) > MOST_NESTED:
                raise ValueError("The model is nested too deeply.")
            with np.errstate(all="ignore"):
                density = _load(document["model"])
            # Fields that do not fit together fail here.
            if np.isnan(density.logpdf(density.rvs(1, 0))).any():
                raise ValueError("The model has no density at its own draw.")
        except DataError:
            raise
        except (ValueError, LookupError, TypeError, AttributeError, ArithmeticError) as error:
            raise DataError("This is not a Density Lab model, or it is damaged.") from error
        return density


def _abbreviate(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.4g}" if abs(value) < 1e4 else f"{value:.6g}"
    if isinstance(value, list | tuple | np.ndarray) and np.ndim(value) == 1:
        return f"[{_join([_abbreviate(entry) for entry in value[: MOST_SHOWN + 1]])}]"
    if isinstance(value, list | tuple | np.ndarray):
        return f"<{' x '.join(map(str, np.shape(value)))} array>"
    return f"{value!r:.40}" if isinstance(value, str) else f"{value!s:.40}"


def _join(entries: list[str]) -> str:
    return ", ".join(entries[:MOST_SHOWN] + ["..."] * (len(entries) > MOST_SHOWN))


def _depth(stored: Any) -> int:
    """How many densities lie one within another."""
    if isinstance(stored, dict):
        return ("kind" in stored) + max(map(_depth, stored.values()), default=0)
    holds_densities = isinstance(stored, list) and stored and isinstance(stored[0], dict)
    return max(map(_depth, stored)) if holds_densities else 0


def _dump(density: Density) -> dict[str, Any]:
    if not hasattr(density, "kind"):
        name = type(density).__name__
        raise DataError(f'To be saved, {name} must be a dataclass that is declared with kind="…".')
    return {"kind": density.kind, **_adapter(type(density)).dump_python(density, by_alias=True)}


def _load(fields: dict[str, Any]) -> Density:
    return _adapter(_KINDS[fields["kind"]]).validate_python(fields)._after_loading()


# Annotates a field that holds another density.
NESTED = pydantic.PlainValidator(_load), pydantic.PlainSerializer(_dump)
# A density whose kind follows from the data, which a type checker cannot know.
AnyDensity: TypeAlias = Any
