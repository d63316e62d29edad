"""What a visitor keeps from page to page: a study, and the table that it is about."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import cache, lru_cache
from typing import Any, NamedTuple, TypeVar

import pandas as pd
import streamlit as st

from densitylib.core.errors import DataError
from densitylib.sharing.study import Study
from densitylib.tables.reading import Reading, ReadOptions, read
from densitylib.tables.samples import SAMPLES

T = TypeVar("T")
DATASETS_KEPT, RESULTS_KEPT = 3, 100


def _new_shelves() -> Callable[[Hashable], Callable[[Hashable], list[Any]]]:
    return lru_cache(DATASETS_KEPT)(lambda _: lru_cache(RESULTS_KEPT)(lambda _: []))


class Origin(NamedTuple):
    """The query of the link that a table came from, and the study that was sent with it."""

    query: dict[str, str]
    study: Study


@dataclass(frozen=True, eq=False)
class Table:
    """A table owns the results computed from it, so they can reach nobody who does not hold it."""

    name: str
    frame: pd.DataFrame
    reading: Reading | None = None  # how an uploaded file was read
    origin: Origin | None = None
    _shelves: Callable[[Hashable], Callable[[Hashable], list[Any]]] = field(
        default_factory=_new_shelves
    )

    def remembered(self, dataset: Hashable, key: Hashable, compute: Callable[[], T]) -> T:
        box = self._shelves(dataset)(key)
        if not box:
            box.append(compute())
        return box[0]


@dataclass(frozen=True, eq=False)
class Upload:
    """A file's bytes, kept in memory so that it can be read again with other options."""

    name: str
    content: bytes
    options: ReadOptions
    loaded: bool  # whether the table in use came from these bytes
    error: DataError | None = None  # why it could not be read with these options


@cache
def sample_table(key: str) -> Table:
    return Table(SAMPLES[key].label, SAMPLES[key].load())


def study() -> Study:
    return st.session_state.study


def replace_study(new: Study) -> None:
    st.session_state.study = new


def update(**changes: Any) -> None:
    replace_study(study().changed(**changes))


def own_table() -> Table | None:
    """The person's upload, or the table of a shared link. It stays while they look at samples."""
    return st.session_state.get("table")


def table() -> Table | None:
    sample = study().sample
    return own_table() if sample is None else sample_table(sample)


def upload() -> Upload | None:
    return st.session_state.get("upload")


def load(name: str, content: bytes, options: ReadOptions, same_file: bool = False) -> None:
    """Read a file. If that fails, the table that was loaded stays."""
    try:
        reading = read(content, options)
    except DataError as error:
        st.session_state.upload = Upload(
            name, content, options, same_file, error.with_traceback(None)
        )
        return
    before = study()
    # After a reload the address still has the settings, and they wait for their file.
    resumes = before.sample is None and (same_file or own_table() is None)
    keeps = resumes and set(before.named_columns()) <= set(reading.frame.columns)
    replace_study((before if keeps else Study(sample=None)).changed(reading=options))
    st.session_state.upload = Upload(name, content, options, loaded=True)
    st.session_state.table = Table(name, reading.frame, reading)
