"""How the column was read, and the controls that change it."""

import re
from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from densitylib.core.observations import Observations
from densitylib.tables.columns import label_columns, numeric_columns
from densitylib.tables.roles import CENSORING, Filter, as_text
from densitylib.ui import controls, state, text
from densitylib.ui.workspace import Workspace

MOST_LEVELS = 1000
NO_MASS = "none"
UNFINISHED = re.compile(r"(still )?(running|working|alive)|censored|ongoing|suspended", re.I)


def facts(lab: Workspace, data: Observations) -> None:
    column, missing = data.column, len(lab.frame) - len(data)
    rows = f"{len(data):,}"
    if lab.study.weights:
        rows += f", worth {data.total:,.0f}"
    if data.censored:
        rows += f" ({np.count_nonzero(data.low < data.high):,} censored)"
    low, high = (text.number(end) for end in column.bounds)
    listed = {
        "Rows used": rows,
        "Missing": f"{missing:,}",
        "Resolution": "1 (counts)"
        if column.counts
        else text.number(column.resolution)
        if column.resolution
        else "exact",
        "Bounds": "none" if np.isinf(column.bounds).all() else f"{low} to {high}",
        "Point masses": "; ".join(f"at {text.number(at)}" for at in column.point_masses) or "none",
    }
    text.facts({name: f"**{value}**" for name, value in listed.items()})


def edit_description() -> None:
    study = state.study()
    st.caption("Leave a box empty to have it inferred.")
    controls.field(
        st.number_input,
        "resolution",
        "Resolution",
        min_value=0.0,
        value=None,
        format="%g",
        help="The step that values were recorded to. Each is scored as a cell this wide. "
        "0 means exact.",
    )
    _limits(
        "bounds", "Bound", "Values cannot lie beyond it. Giving one leaves the other side open."
    )
    if study.bounds != (None, None):
        st.button(
            "No bounds", on_click=state.update, kwargs={"bounds": (None, None)}, type="tertiary"
        )
    else:
        st.button(
            "Infer the bounds", on_click=state.update, kwargs={"bounds": None}, type="tertiary"
        )
    masses = study.point_masses
    written = "" if masses is None else "; ".join(f"{mass:.15g}" for mass in masses) or NO_MASS
    controls.bound(
        st.text_input,
        "point_masses",
        written,
        _save_masses,
        "Point masses",
        placeholder=f"0; 100, or {NO_MASS}",
        help="Values that many rows take exactly, such as zero or a cap. "
        "Separate them with semicolons.",
    )
    _limits("truncation", "Cut-off", "Values beyond it exist, but could not have been recorded.")


def _save_masses(written: str) -> None:
    words = written.replace(";", " ").replace(", ", " ").split()
    try:
        state.update(
            point_masses=[word for word in words if word.lower() != NO_MASS] if words else None
        )
    except ValueError:
        st.toast("Write up to 20 point masses as numbers, such as 0; 100.", icon=":material/error:")


def _pair(key: str, label: str, ends: Any, save: Any, help: str | None = None) -> None:
    for side, (column, word) in enumerate(zip(st.columns(2), ("Lower", "Upper"), strict=True)):
        with column:
            controls.bound(
                st.number_input,
                f"{key}:{side}",
                ends[side],
                lambda value, side=side: save((ends[0], value) if side else (value, ends[1])),  # type: ignore[misc]
                f"{word} {label.lower()}",
                value=None,
                format="%g",
                help=help,
            )


def _limits(name: str, label: str, help: str) -> None:
    def save(ends: tuple[float | None, float | None]) -> None:
        state.update(**{name: None if ends == (None, None) else ends})

    _pair(name, label, getattr(state.study(), name) or (None, None), save, help)


def _optional(name: str, label: str, options: Any, **more: Any) -> Any:
    """A field of the study that may be left empty."""
    if getattr(state.study(), name) not in options:
        state.update(**{name: None})
    return controls.field(st.selectbox, name, label, list(options), index=None, **more)


def _levels(lab: Workspace, name: str) -> list[str]:
    column = lab.table.frame[name]
    return sorted(as_text(column.value_counts().index[:MOST_LEVELS].to_series()))


def edit_weights_and_censoring(lab: Workspace) -> None:
    frame = lab.table.frame
    numeric = [name for name in numeric_columns(frame) if name != lab.study.column]
    if _optional("weights", "Weight column", numeric, placeholder="Every row counts once"):
        kinds = {"counts": "Counts: how often the value occurred", "survey": "Survey weights"}
        controls.field(
            st.radio, "weight_kind", "It holds", list(kinds), index=None, format_func=kinds.get
        )
    kind = _optional(
        "censoring",
        "Censoring",
        CENSORING,
        format_func=CENSORING.get,
        placeholder="None",
        help="For rows known only to lie beyond a value, like a part that is still running. "
        "Cells such as <0.5 need no setting.",
    )
    if kind == "interval":
        _optional(
            "censor_column", "Upper bound column", numeric, help="An empty cell is an open end."
        )
    elif kind and (flag := _optional("censor_column", "Flag column", label_columns(frame))):
        _optional("censor_level", "Its value on a censored row", _levels(lab, flag))


def offer_censoring(lab: Workspace) -> None:
    """Lifetimes come out too short, with no sign of it, if unfinished ones count as finished."""
    if lab.study.censoring is not None:
        return
    flags = lab.table.remembered("table", "unfinished", lambda: _unfinished(lab))
    for name, level in flags[:1]:
        with st.container(horizontal=True, vertical_alignment="center"):
            question = f"Some rows have {name} “{level}”. Is their value only a lower limit?"
            st.markdown(f":orange[:material/help:] {text.literal(question)}", width="content")
            roles = {"censoring": "right", "censor_column": name, "censor_level": level}
            st.button("Treat as censored", on_click=state.update, kwargs=roles)


def _unfinished(lab: Workspace) -> list[tuple[str, str]]:
    frame = lab.table.frame
    names = [name for name in label_columns(frame) if frame[name].dtype.kind == "O"]
    return [(n, level) for n in names for level in _levels(lab, n) if UNFINISHED.fullmatch(level)]


def edit_filters(lab: Workspace) -> None:
    frame, rules = lab.table.frame, {rule.column: rule for rule in lab.study.filters}
    names = controls.bound(
        st.multiselect,
        "filters",
        [name for name in rules if name in frame.columns],
        lambda names: state.update(
            filters=[rules.get(name, Filter(column=name)) for name in names]
        ),
        "Filter by",
        list(frame.columns),
        max_selections=10,
    )

    def save(name: str, part: str, value: Any) -> None:
        changed = Filter.model_validate(dict(rules[name]) | {part: value})
        state.update(filters=list((rules | {name: changed}).values()))

    for name in names:
        levels = _levels(lab, name)
        if frame[name].dtype.kind in "fiu" and len(levels) > 12:
            st.text(name)
            _pair(f"filter:{name}", "Limit", rules[name].limits, partial(save, name, "limits"))
        else:
            kept = [level for level in rules[name].levels if level in levels]
            controls.bound(
                st.multiselect,
                f"filter:{name}",
                kept,
                partial(save, name, "levels"),
                text.literal(name),
                levels,
                placeholder="Keep every value",
            )
