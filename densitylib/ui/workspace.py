"""What a page computes with: the study and its table, with every result remembered."""

import time
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import TypeVar

import pandas as pd
import streamlit as st

from densitylib.analysis.picture import Picture
from densitylib.comparison.leaderboard import Leaderboard, Progress, rank
from densitylib.core.density import Density
from densitylib.core.errors import DataError
from densitylib.core.estimator import Estimator
from densitylib.core.observations import Observations
from densitylib.core.tuning import Tuned, tune
from densitylib.sharing.study import Study
from densitylib.tables.roles import Roles, filtered, observations
from densitylib.tables.samples import SAMPLES
from densitylib.ui import state, text

T = TypeVar("T")
PROGRESS_EVERY = 0.15  # seconds; each update makes the browser lay the page out again
_FOR_SEVERAL = {"columns", "filters", "weights", "weight_kind", "seed"}
_FOR_ONE = set(Roles.model_fields) - {"columns", "label"}


@contextmanager
def explained() -> Iterator[None]:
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

    def report(share: float, step: str) -> None:
        nonlocal due
        if time.monotonic() >= due:
            slot.progress(share, f"{doing}: {text.literal(step)}")
            due = time.monotonic() + PROGRESS_EVERY

    try:
        yield report
    finally:
        slot.empty()


@dataclass(frozen=True)
class Workspace:
    table: state.Table
    several: bool = False  # whether `data` is the study's `columns` or its `column`

    @property
    def study(self) -> Study:
        return state.study()

    @property
    def joint(self) -> "Workspace":
        return replace(self, several=True)

    def attempt(self, key: tuple[Hashable, ...], compute: Callable[[], T]) -> T:
        """The result of `compute`, once for each data set and `key`. It may raise `DataError`."""
        dataset = self.study.model_dump_json(include=_FOR_SEVERAL if self.several else _FOR_ONE)
        return self.table.remembered(dataset, key, compute)

    def cached(self, key: tuple[Hashable, ...], compute: Callable[[], T]) -> T:
        """Like `attempt`, but a `DataError` ends the page with its message."""
        with explained():
            return self.attempt(key, compute)

    @property
    def frame(self) -> pd.DataFrame:
        """The rows that pass the filters. `data.kept` says which of them are in `data`."""
        return self.cached(("frame",), lambda: filtered(self.table.frame, self.study.filters))

    @property
    def data(self) -> Observations:
        study, rows = self.study, self.frame
        return self.cached(("data",), lambda: observations(rows, study, study.seed, self.several))

    @property
    def truth(self) -> Density | None:
        """The density that a generated sample was drawn from."""
        study = self.study
        whole = study.sample is not None and not (study.filters or study.weights)
        return SAMPLES[study.sample].truth if whole and study.sample else None

    def picture(self, log: bool, sharp: bool = False) -> Picture:
        return self.cached(("picture", log, sharp), lambda: Picture(self.data, log, sharp))

    def tuned(self, estimator: Estimator) -> Tuned:
        """May raise `DataError`, since a page can often go on without one model."""
        data, split = self.data, self.study.split
        return self.attempt(("tuned", estimator, split), lambda: tune(estimator, data, split))

    def board(self) -> Leaderboard:
        data, split = self.data, self.study.split
        by_hand = {} if self.several else self.study.hand_set_models()

        def compute() -> Leaderboard:
            with progress_bar("Fitting") as progress:
                return rank(data, split, by_hand, progress)

        return self.cached(("board", split, *by_hand.values()), compute)
