"""What a page computes with: the study and its table, with every result cached."""

import time
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import pandas as pd
import streamlit as st

from densitylib.analysis.plot_data import PlotData
from densitylib.comparison.leaderboard import Leaderboard, rank
from densitylib.core.data.observations import Observations
from densitylib.core.distributions.density import Density
from densitylib.core.errors import DataError
from densitylib.core.estimator import Estimator
from densitylib.core.progress import Progress
from densitylib.core.tuning import Tuned, tune
from densitylib.sharing.study import ColumnChoices, Study
from densitylib.tables.filters import filtered
from densitylib.tables.roles import Roles, observations
from densitylib.tables.samples import SAMPLES
from densitylib.ui.shell.table import Cache, Table
from densitylib.ui.widgets import text

T = TypeVar("T")
PROGRESS_EVERY = 0.15  # seconds; each update makes the browser lay the page out again


@contextmanager
def stop_on_error() -> Iterator[None]:
    """Data that cannot be used ends the page with the reason."""
    try:
        yield
    except DataError as error:
        text.problem(error)
        st.stop()


@contextmanager
def progress_bar(doing: str) -> Iterator[Progress]:
    """Updating the bar is also what lets Streamlit abandon work that nobody waits for."""
    slot, due = st.empty(), 0.0

    def report(done: float, step: str) -> None:
        nonlocal due
        if time.monotonic() >= due:
            slot.progress(done, f"{doing}: {text.literal(step)}")
            due = time.monotonic() + PROGRESS_EVERY

    try:
        yield report
    finally:
        slot.empty()


@dataclass
class Usage:
    """What a page has shown so far, which is what its link should carry."""

    columns: dict[str, None] = field(default_factory=dict)  # in order
    defaults: dict[str, Any] = field(default_factory=dict)  # the study's fields that it filled in
    not_shared: list[str] = field(default_factory=list)  # sentences on what no link can carry

    def add(self, *columns: str) -> None:
        self.columns |= dict.fromkeys(columns)


@dataclass(frozen=True)
class Workspace:
    table: Table
    study: Study
    usage: Usage = field(default_factory=Usage)
    columns: tuple[str, ...] | None = None  # if given, `data` has these and not the study's column

    @property
    def several(self) -> bool:
        return self.columns is not None

    @property
    def column(self) -> str:
        return str(self.study.column)

    @property
    def choices(self) -> ColumnChoices:
        return self.study.about(self.column)

    @property
    def owner(self) -> str | None:
        """Whose choice a model is: the column's, or with several columns the table's."""
        return None if self.several else self.column

    @property
    def roles(self) -> Roles:
        study = self.study
        return (
            study.roles(study.column) if self.columns is None else study.joint_roles(self.columns)
        )

    def joint(self, columns: Sequence[str]) -> "Workspace":
        return replace(self, columns=tuple(columns))

    def cached_or_raise(self, key: tuple[Hashable, ...], compute: Callable[[], T]) -> T:
        """The result of `compute`, once for each data set and `key`. It may raise `DataError`."""
        roles, active = self.roles, tuple(rule for rule in self.study.filters if rule.active)
        self.usage.add(*roles.named_columns())
        dataset = roles, active, self.several and self.study.seed  # which jitters several columns
        return self.table.datasets.get_or_compute(dataset, Cache).get_or_compute(key, compute)

    def cached(self, key: tuple[Hashable, ...], compute: Callable[[], T]) -> T:
        """A `DataError` ends the page with its message."""
        with stop_on_error():
            return self.cached_or_raise(key, compute)

    @property
    def frame(self) -> pd.DataFrame:
        """The rows that pass the filters. `data.kept` says which of them are in `data`."""
        return self.cached(("frame",), lambda: filtered(self.table.frame, self.study.filters))

    @property
    def data(self) -> Observations:
        with stop_on_error():
            self._require_roles_apply()
        rows = self.frame
        return self.cached(("data",), lambda: observations(rows, self.roles, self.study.seed))

    def _require_roles_apply(self) -> None:
        for name in self.columns or ():
            if role := one_column_role(self.study.about(name)):
                raise DataError(
                    f"“{name}” has {role}, which a model of several columns cannot allow for. "
                    f"Choose other columns, or remove the {role}."
                )

    @property
    def truth(self) -> Density | None:
        """The density that a generated sample was drawn from."""
        study = self.study
        whole = not (any(rule.active for rule in study.filters) or study.weights)
        return SAMPLES[study.sample].truth if whole and study.sample else None

    @property
    def source(self) -> str:
        return self.table.name + ", filtered" * any(rule.active for rule in self.study.filters)

    def plot_data(self, log: bool, sharp: bool = False) -> PlotData:
        return self.cached(("picture", log, sharp), lambda: PlotData(self.data, log, sharp))

    def tuned(self, estimator: Estimator) -> Tuned:
        """May raise `DataError`, since a page can often go on without one model."""
        data, split = self.data, self.study.split
        return self.cached_or_raise(
            ("tuned", estimator, split), lambda: tune(estimator, data, split)
        )

    def board(self) -> Leaderboard:
        data, split = self.data, self.study.split
        by_hand = {} if self.several else self.choices.hand_set_models()

        def compute() -> Leaderboard:
            with progress_bar("Fitting") as progress:
                return rank(data, split, by_hand, progress)

        return self.cached(("board", split, *by_hand.items()), compute)


def one_column_role(choices: ColumnChoices) -> str | None:
    """A role without which the column's values would be misread."""
    return "censoring" if choices.censoring else "cut-offs" if choices.truncation else None
