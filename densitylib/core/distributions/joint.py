"""The density of several columns."""

from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
import pandas as pd

from densitylib.core.arrays import Array, Indices
from densitylib.core.data import frames
from densitylib.core.data.intake import LARGEST_VALUE
from densitylib.core.distributions.density import NESTED, Density
from densitylib.core.distributions.univariate import UnivariateDensity
from densitylib.core.errors import DataError

NEGLIGIBLE_WEIGHT = 1e-14  # relative to the largest weight: near the rounding error of their sum


class JointDensity(Density):
    """A fitted model of several columns, which go by name.

    Subclasses work by position. `_logpdf` maps finite (rows, columns) to (rows,), `_sample` gives
    (rows, columns), and `_marginal` and `_condition` provide margins and conditionals.

    Examples
    --------
    >>> import pandas as pd
    >>> x, noise = np.random.default_rng(0).normal(size=(2, 2000))
    >>> joint = dl.fit(pd.DataFrame({"x": x, "y": 2 * x + noise}), "normal")
    >>> joint.columns
    ('x', 'y')
    >>> round(float(joint.logpdf({"y": 0, "x": 0})), 1)
    -1.8
    >>> joint.sample(100, random_state=0).shape
    (100, 2)
    >>> round(float(joint.marginal("x").cdf(0)), 1)
    0.5
    >>> round(float(joint.conditional("y", {"x": 1}).ppf(0.5)), 1)
    2.0
    """

    @property
    @abstractmethod
    def dimensions(self) -> int:
        """The number of columns."""

    @property
    def columns(self) -> tuple[str, ...]:
        """The names of the columns. Those of an array are "column 1", "column 2" and so on."""
        return tuple(map(frames.default_name, range(self.dimensions)))

    def logpdf(self, x: Any) -> Array:
        """The log density of each row.

        Parameters
        ----------
        x : DataFrame, Series, mapping or array_like
            A pandas, polars or Arrow table, a Series or a mapping is matched by name, and its other
            columns are ignored. An array is read by position, along its last axis.

        Raises
        ------
        DataError
            If a column is missing.
        """
        x = self._rows(x)
        if x.shape[-1:] != (self.dimensions,):
            raise DataError(f"This model needs rows of {self.dimensions} values.")
        rows = x.reshape(-1, self.dimensions)
        finite = np.isfinite(rows).all(axis=1)
        logs = np.where(np.isnan(rows).any(axis=1), np.nan, -np.inf)
        if finite.any():
            with np.errstate(all="ignore"):
                logs[finite] = self._logpdf(rows if finite.all() else rows[finite])
        return logs.reshape(x.shape[:-1])[()]

    def sample(
        self, n: int = 1, random_state: int | np.random.Generator | None = None
    ) -> pd.DataFrame:
        """Draw rows as a DataFrame. `rvs` gives the same draws as an array.

        Parameters
        ----------
        n : int
            The number of rows.
        random_state : int or Generator, optional
            The seed.
        """
        return pd.DataFrame(self.rvs(n, random_state), columns=list(self.columns))

    def marginal(self, names: str | Iterable[str]) -> Any:
        """The density of some columns, with the others integrated out.

        Parameters
        ----------
        names : str or sequence of str
            The columns to keep, in the order of the result.

        Returns
        -------
        UnivariateDensity or JointDensity
            The first for one name, and the second for several.
        """
        joint = self.select(names)
        return joint if joint.dimensions > 1 else joint._condition(np.empty(0))[0]

    def select(self, names: str | Iterable[str]) -> "JointDensity":
        """Like `marginal`, but a `JointDensity` for one name too."""
        listed = [names] if isinstance(names, str) or not isinstance(names, Iterable) else names
        chosen = tuple(map(str, listed))
        if not chosen or len(set(chosen)) < len(chosen):
            raise DataError("Name at least one column, and each only once.")
        inner = self._marginal(frames.find_columns(chosen, self.columns, "The model"))
        return NamedJoint(inner, tuple(range(len(chosen))), len(chosen), chosen)

    def conditional(self, target: str, given: Mapping[str, float]) -> UnivariateDensity:
        """The density of one column when others are fixed: p(y | x) = p(x, y) / p(x).

        Parameters
        ----------
        target : str
            The column to predict.
        given : mapping of str to float
            The fixed columns and their values. Columns that are left out are integrated out.
        """
        fixed = {str(name): value for name, value in given.items()}
        if str(target) in fixed:
            raise DataError("A column cannot be both fixed and predicted.")
        joint = self.select([*fixed, target])
        values = frames.to_numbers(list(fixed.values()))
        if values.ndim != 1 or not (np.abs(values) <= LARGEST_VALUE).all():
            raise DataError("Each fixed value must be a finite number.")
        return joint._condition(values)[0]

    def _rows(self, x: Any) -> Array:
        return frames.align(x, self.columns)

    @abstractmethod
    def _logpdf(self, x: Array) -> Array: ...

    def _marginal(self, columns: Sequence[int]) -> "JointDensity":
        """The density of the columns at these positions, in that order."""
        raise DataError("This model does not define its margins.")

    def _condition(self, x: Array) -> tuple[UnivariateDensity, float]:
        """The density of the last column given that the others equal x, and log p(x)."""
        raise DataError("This model does not define its conditionals.")


NestedJoint = Annotated[JointDensity, NESTED[0], NESTED[1]]


def posterior_weights(log_joint: Array) -> tuple[Indices, Array, float]:
    """Bayes' rule for a mixture: the components that matter, their weights, and log p(x)."""
    top = log_joint.max()
    if not np.isfinite(top):
        raise DataError("The model rules out these values.")
    odds = np.exp(log_joint - top)
    kept = np.flatnonzero(odds > NEGLIGIBLE_WEIGHT)
    return kept, odds[kept] / odds[kept].sum(), float(top + np.log(odds.sum()))


@dataclass(frozen=True, eq=False)
class JointWrapper(JointDensity):
    """A density made from another. It inherits no operation, which would ignore its effect."""

    inner: NestedJoint

    @property
    def dimensions(self) -> int:
        return self.inner.dimensions

    @property
    def params(self) -> dict[str, Any]:
        return self.inner.params

    @property
    def parameter_count(self) -> float:
        return self.inner.parameter_count

    @property
    def holds_data(self) -> bool:
        return self.inner.holds_data


@dataclass(frozen=True, eq=False)
class Annotation(JointWrapper):
    """The same distribution as `inner`, with more information attached."""

    def _logpdf(self, x: Array) -> Array:
        return self.inner._logpdf(x)

    def _sample(self, size: int, rng: np.random.Generator) -> Array:
        return self.inner._sample(size, rng)

    def _marginal(self, columns: Sequence[int]) -> JointDensity:
        return self.inner._marginal(columns)

    def _condition(self, x: Array) -> tuple[UnivariateDensity, float]:
        return self.inner._condition(x)


@dataclass(frozen=True, eq=False)
class NamedJoint(Annotation, kind="selected"):
    """`inner` with the names of its columns. An array may also hold the columns set aside."""

    used: tuple[int, ...]  # positions in the input
    offered: int  # the number of columns in the input
    names: tuple[str, ...] = ()  # models saved by release 0.1 have none

    def __post_init__(self) -> None:
        if len(self.columns) != self.dimensions:
            raise ValueError("There must be one name for each column.")

    @property
    def columns(self) -> tuple[str, ...]:
        return self.names or tuple(map(frames.default_name, self.used))

    def _rows(self, x: Any) -> Array:
        rows = super()._rows(x)
        with_set_aside = self.offered > self.dimensions and rows.shape[-1:] == (self.offered,)
        return rows[..., self.used] if with_set_aside else rows
