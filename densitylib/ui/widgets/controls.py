"""Widgets for the study's `view` values.

`of` says whose choice it is: the table's (None), a column's (its name) or the `LAB`'s. A value may
come from a link, so each control checks it before use.
"""

from collections.abc import Mapping, Sequence
from functools import partial
from types import EllipsisType
from typing import Any, TypeVar

import plotly.graph_objects as go
import streamlit as st

from densitylib.sharing.study import View
from densitylib.ui.shell import state
from densitylib.ui.widgets import inputs
from densitylib.ui.widgets.inputs import Options

T = TypeVar("T")
N = TypeVar("N", int, float)
Owner = str | EllipsisType | None
LAB = ...
LARGEST_TYPED = 1e100


def _view(of: Owner) -> View:
    study = state.study()
    return study.view if of is None else study.about(of).view if isinstance(of, str) else study.lab


def remember(name: str, of: Owner, value: Any) -> None:
    view = {key: kept for key, kept in (_view(of) | {name: value}).items() if kept is not None}
    if isinstance(of, str):
        state.update_column(of, view=view)
    else:
        state.update(**{"view" if of is None else "lab": view})


def saved(name: str, of: Owner = None) -> Any:
    return _view(of).get(name)


def _bound(name: str, of: Owner) -> tuple[str, Any, inputs.Save]:
    """The widget's name, its saved value, and the function that saves another."""
    return f"{name}:{of}", saved(name, of), partial(remember, name, of)


def choice(
    name: str,
    label: str,
    options: Options[T],
    default: T | None = None,
    of: Owner = None,
    **more: Any,
) -> T:
    """One of `options`, in a select box unless another `widget` is given."""
    key, value, save = _bound(name, of)
    offered = list(options)
    value = offered[offered.index(next(v for v in (value, default, offered[0]) if v in offered))]
    inputs.select(key, label, options, value, save, **more)
    return value


def choices(
    name: str, label: str, options: Options[T], default: Sequence[T], **more: Any
) -> list[T]:
    key, value, save = _bound(name, None)
    usable = isinstance(value, tuple) and all(own in options for own in value)
    wanted = value if usable else default
    value = [option for option in options if option in wanted]
    inputs.multiselect(key, label, options, value, save, **more)
    return value


def toggle(name: str, label: str, default: bool = False, of: Owner = None, **more: Any) -> bool:
    key, value, save = _bound(name, of)
    value = value if isinstance(value, bool) else bool(default)
    inputs.toggle(key, label, value, save, **more)
    return value


def within(value: Any, low: N, high: N, default: N) -> N:
    usable = isinstance(value, int | float) and low <= value <= high
    return type(low)(value if usable else default)


def slider(name: str, label: str, low: N, high: N, default: N, of: Owner = None, **more: Any) -> N:
    key, value, save = _bound(name, of)
    value = within(value, low, high, default)
    inputs.slider(key, label, low, high, value, save, **more)
    return value


def number(name: str, label: str, default: float, of: Owner = None, **more: Any) -> float:
    key, value, save = _bound(name, of)
    limits = {"min_value": -LARGEST_TYPED, "max_value": LARGEST_TYPED} | more
    value = within(value, limits["min_value"], limits["max_value"], default)
    inputs.number(key, label, value, save, **limits)
    return value


def _pick(name: str, columns: Sequence[str]) -> None:
    state.update(picked_columns=state.study().picked_columns | {name: columns})


def column(name: str, label: str, names: Sequence[str], default: str) -> str:
    """One of the table's columns."""
    picked = state.study().picked_columns.get(name, ())
    value = next((own for own in picked if own in names), default)
    inputs.select(name, label, names, value, lambda new: _pick(name, [new]))
    return value


def columns(
    name: str, label: str, names: Sequence[str], default: Sequence[str], most: int
) -> list[str]:
    picked = state.study().picked_columns.get(name, default)
    value = [own for own in dict.fromkeys(picked) if own in names][:most]
    inputs.multiselect(name, label, names, value, partial(_pick, name), max_selections=most)
    return value


def tabs(name: str, labels: Sequence[str] | Mapping[str, Any], of: Owner = None) -> tuple[str, Any]:
    """The open tab's label and container. Draw only into that one, and the others cost nothing."""
    key, value, save = _bound(name, of)
    value = value if value in list(labels) else next(iter(labels))
    return value, inputs.tabs(key, list(labels), value, save)


def section(name: str, label: str, **more: Any) -> Any:
    """A folded section. Its `.open` says whether its contents are worth computing."""
    return st.expander(label, key=f"section:{name}", on_change="rerun", **more)


def show(figure: go.Figure, key: str = "chart") -> None:
    """A fixed key lets the browser redraw the chart in place."""
    buttons = ["select2d", "lasso2d", "autoScale2d", "zoomIn2d", "zoomOut2d"]
    st.plotly_chart(
        figure, key=key, config={"displaylogo": False, "modeBarButtonsToRemove": buttons}
    )
