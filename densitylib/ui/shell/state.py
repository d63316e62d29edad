"""The visitor's `Session`. A page only reads it; the callbacks of widgets change it."""

from typing import Any

import streamlit as st

from densitylib.sharing.study import Study
from densitylib.ui.shell.session import Session


def session() -> Session:
    return st.session_state.session


def study() -> Study:
    return session().study


def update(**changes: Any) -> None:
    session().choose(study().changed(**changes))


def update_column(column: str, /, **changes: Any) -> None:
    session().choose(study().with_choices(column, **changes))
