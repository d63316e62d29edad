"""Widgets whose values live in the study, so that page switches and links keep them.

A value in `study.view` may come from a link, so each control checks it before use.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

import plotly.graph_objects as go
import streamlit as st

from densitylib.ui import state

T = TypeVar("T")
N = TypeVar("N", int, float)
PREFIX = "control:"


def bound(
    widget: Callable[..., Any],
    key: str,
    value: Any,
    save: Callable[[Any], object],
    /,
    *args: Any,
    **kwargs: Any,
) -> Any:
    """Draw a widget that shows `value`, and hands a new one to `save` before the page reruns."""
    key = PREFIX + key
    if key not in st.session_state or st.session_state[key] != value:
        st.session_state[key] = value
    return widget(*args, key=key, on_change=lambda: save(st.session_state[key]), **kwargs)


def start_page(address: str) -> None:
    """On another page the same key is a new widget, which shows its default unless it is told."""
    if st.session_state.get("page") != address:
        st.session_state.page = address
        for key in list(st.session_state):
            if str(key).startswith(PREFIX):
                del st.session_state[key]


def field(widget: Callable[..., Any], name: str, /, *args: Any, **kwargs: Any) -> Any:
    """A widget for one field of the study."""
    value = getattr(state.study(), name)
    return bound(widget, name, value, lambda new: state.update(**{name: new}), *args, **kwargs)


def remember(name: str, value: Any) -> None:
    view = state.study().view | {name: tuple(value) if isinstance(value, list) else value}
    state.update(view={key: kept for key, kept in view.items() if kept is not None})


def _viewed(widget: Callable[..., Any], name: str, value: Any, /, *args: Any, **kwargs: Any) -> Any:
    return bound(widget, name, value, lambda new: remember(name, new), *args, **kwargs)


def _labels(options: Sequence[T] | Mapping[T, str]) -> Callable[[T], str]:
    return options.__getitem__ if isinstance(options, Mapping) else str


def choice(
    name: str,
    label: str,
    options: Sequence[T] | Mapping[T, str],
    default: T | None = None,
    **more: Any,
) -> T:
    """One of `options`, in a select box unless another `widget` is given."""
    offered = list(options)
    value = next(v for v in (state.study().view.get(name), default, offered[0]) if v in offered)
    widget = more.pop("widget", st.selectbox)
    return _viewed(widget, name, value, label, offered, format_func=_labels(options), **more)


def choices(
    name: str, label: str, options: Sequence[T] | Mapping[T, str], default: Sequence[T], **more: Any
) -> list[T]:
    saved = state.study().view.get(name)
    wanted = dict.fromkeys(saved if isinstance(saved, tuple) else default)
    value = [option for option in wanted if option in options][: more.get("max_selections")]
    return _viewed(
        st.multiselect, name, value, label, list(options), format_func=_labels(options), **more
    )


def toggle(name: str, label: str, default: bool = False, **more: Any) -> bool:
    saved = state.study().view.get(name)
    return _viewed(st.toggle, name, saved if isinstance(saved, bool) else default, label, **more)


def _number(name: str, low: N, high: N, default: N | None) -> N | None:
    saved = state.study().view.get(name)
    usable = isinstance(saved, int | float) and low <= saved <= high
    return type(low)(saved) if usable else default  # type: ignore[arg-type]


def slider(name: str, label: str, low: N, high: N, default: N, **more: Any) -> N:
    return _viewed(st.slider, name, _number(name, low, high, default), label, low, high, **more)


def number(name: str, label: str, default: float | None, **more: Any) -> float | None:
    """A typed number. With no default it may be left empty."""
    low, high = more.get("min_value", -1e100), more.get("max_value", 1e100)
    value = _number(name, float(low), float(high), default)
    return _viewed(st.number_input, name, value, label, value=None, format="%g", **more)


def tabs(name: str, labels: Sequence[str]) -> tuple[str, Any]:
    """The open tab's label and container. Draw only into that one, and the others cost nothing."""
    saved = state.study().view.get(name)
    current = saved if isinstance(saved, str) and saved in labels else labels[0]
    return current, _viewed(st.tabs, name, current, list(labels))[labels.index(current)]


def section(name: str, label: str, **more: Any) -> Any:
    """A folded section. Its `.open` says whether its contents are worth computing."""
    return st.expander(label, key=f"section:{name}", on_change="rerun", **more)


def show(figure: go.Figure, key: str = "chart") -> None:
    """A fixed key lets the browser redraw the chart in place."""
    buttons = ["select2d", "lasso2d", "autoScale2d", "zoomIn2d", "zoomOut2d"]
    st.plotly_chart(
        figure, key=key, config={"displaylogo": False, "modeBarButtonsToRemove": buttons}
    )
