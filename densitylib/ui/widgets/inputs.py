"""Widgets that show a value and hand a person's change to `save`. They hold nothing themselves.

The value is always the widget's default, and is never set through session state: inside a closed
popover, Streamlit would lose it and later report the default as a change. When the value changes
by other means, the widget gets a new key, and so starts again from its default.
"""

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from datetime import date
from typing import Any, TypeVar

import streamlit as st
from pydantic import ValidationError

from densitylib.core.errors import DataError
from densitylib.ui.shell import state
from densitylib.ui.widgets import text

T = TypeVar("T")
N = TypeVar("N", int, float)
Save = Callable[[Any], None]
Options = Sequence[T] | Mapping[T, str]
EMPTY = "\0"  # the option that stands for None


def attempt(change: Callable[[], object]) -> None:
    """A change that is refused leaves the study as it was, and says why."""
    try:
        change()
    except DataError as error:
        st.toast(text.literal(error), icon=":material/error:")
    except ValidationError as error:
        st.toast(text.literal(f"{error.errors()[0]['msg']}."), icon=":material/error:")


def binding(name: str, value: Any, save: Save, context: object = None) -> tuple[str, Any]:
    """The key and the callback for a widget that shows `value`, among the options in `context`."""
    table = state.session().table
    table_id, known = table and table.id, st.session_state.setdefault("widgets", {})
    version, *shown = known.get(name, (0,))
    context = st.session_state.page, context
    version += shown != [table_id, context, value]
    known[name] = version, table_id, context, value
    key = f"{name}:{version}"
    # Streamlit keeps every callback for the whole session, and `save` holds the table. So it is
    # kept here, and only while its table is in use.
    saves = st.session_state.get("saves", {}).get(table_id, {})
    st.session_state.saves, saves[key] = {table_id: saves}, save

    def on_change(new: Any = None) -> None:
        new = st.session_state[key] if new is None else new
        if known[name][0] == version:
            known[name] = version, table_id, context, new
        in_use = table_id == ((current := state.session().table) and current.id)
        if in_use and (kept := st.session_state.saves.get(table_id, {}).get(key)):
            attempt(lambda: kept(new))

    return key, on_change


def _draw(
    widget: Callable[..., Any], name: str, label: str, shown: Any, save: Save, /, **more: Any
) -> None:
    context = label, *(more.get(part) for part in ("options", "min_value", "max_value"))
    labels = list(map(more["format_func"], more["options"])) if "options" in more else None
    key, on_change = binding(name, shown, save, (context, labels))
    widget(label, key=key, on_change=on_change, **more)


def _labelled(options: Options[Any]) -> dict[str, Any]:
    """The browser reports a choice by its label, so no two may be the same."""
    labels = dict(options) if isinstance(options, Mapping) else {own: str(own) for own in options}
    seen: Counter[str] = Counter()
    for option, label in labels.items():
        seen[label] += 1
        labels[option] = label if seen[label] == 1 else f"{label} ({seen[label]})"
    return {"options": list(labels), "format_func": lambda option: labels.get(option, str(option))}


def select(
    name: str,
    label: str,
    options: Options[T],
    value: T | None,
    save: Save,
    *,
    none: str | None = None,
    widget: Callable[..., Any] = st.selectbox,
    **more: Any,
) -> None:
    """`none` labels a first option that stands for None. Without it, None shows no choice."""
    labels: dict[Any, str] = (
        dict(options) if isinstance(options, Mapping) else {o: str(o) for o in options}
    )
    if value is not None:
        labels.setdefault(value, str(value))
    labels = {EMPTY: none} | labels if none else labels
    shown = EMPTY if none and value is None else value
    if widget is st.select_slider:
        labels = _steady_stops(name, labels)
        more["value"] = shown
    else:
        more["index"] = None if shown is None else list(labels).index(shown)
    more |= _labelled(labels)
    _draw(widget, name, label, shown, lambda new: save(None if new == EMPTY else new), **more)


def _steady_stops(name: str, stops: dict[Any, str]) -> dict[Any, str]:
    """A slider keeps the stop that it has just left: without it, it would lose the keyboard."""
    known = st.session_state.setdefault("stops", {})
    before = known.get(name, {})
    if not (stops.keys() <= before.keys() and len(before) == len(stops) + 1):
        known[name] = stops
    return known[name]


def multiselect(
    name: str, label: str, options: Options[T], value: Sequence[T], save: Save, **more: Any
) -> None:
    shown = list(value)
    _draw(st.multiselect, name, label, shown, save, default=shown, **_labelled(options), **more)


def toggle(name: str, label: str, value: bool, save: Save, **more: Any) -> None:
    _draw(st.toggle, name, label, value, save, value=value, **more)


def slider(name: str, label: str, low: N, high: N, value: N, save: Save, **more: Any) -> None:
    _draw(st.slider, name, label, value, save, value=value, min_value=low, max_value=high, **more)


def number(name: str, label: str, value: float, save: Save, **more: Any) -> None:
    written = "%d" if isinstance(value, int) else "%g"
    _draw(st.number_input, name, label, value, save, value=value, format=written, **more)


def day(name: str, label: str, value: date, save: Save, **more: Any) -> None:
    _draw(st.date_input, name, label, value, save, value=value, format="YYYY-MM-DD", **more)


def text_box(name: str, label: str, value: str, save: Save, **more: Any) -> None:
    _draw(st.text_input, name, label, value, save, value=value, **more)


def optional_number(name: str, label: str, value: float | None, save: Save, **more: Any) -> None:
    """A text box, since a number box that has a default cannot be emptied."""
    written = "" if value is None else f"{value:.15g}"
    text_box(
        name, label, written, lambda new: save(typed_number(new) if new.strip() else None), **more
    )


def typed_number(written: str) -> float:
    try:
        value = float(written.replace("−", "-"))
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise DataError(f"“{written:.40}” is not a number. Write it like 1250.5, with no commas.")
    return value


def tabs(name: str, labels: Sequence[str], value: str, save: Save) -> Any:
    """The container of the open tab."""
    # Tabs start again when their default changes, so the default is the one that they began with.
    key, on_change = binding(name, value, save, list(labels))
    first = st.session_state.setdefault("first tabs", {})
    if first.get(name, (None,))[0] != key or key not in st.session_state:
        first[name] = key, value
    drawn = st.tabs(list(labels), default=first[name][1], key=key, on_change=on_change)
    return drawn[labels.index(value)]
