"""How the column was read, and the controls that change it."""

import re
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from densitylib.core import digits
from densitylib.core.data.observations import Observations
from densitylib.tables.columns import commonest_levels, flag_columns, numeric_columns
from densitylib.tables.fields import Limits
from densitylib.tables.roles import CENSORING
from densitylib.ui.shell import state
from densitylib.ui.shell.workspace import Workspace
from densitylib.ui.widgets import inputs, text

NO_MASS = "none"
UNFINISHED = re.compile(r"(still )?(running|working|alive)|censored|ongoing|suspended", re.I)
WEIGHT_KINDS = {"counts": "Counts: how often the value occurred", "survey": "Survey weights"}


def facts(workspace: Workspace, data: Observations) -> None:
    column, rows = data.spec, f"{len(data):,}"
    if workspace.roles.weights:
        rows += f", worth {data.n_eff:,.0f}"
    if data.censored:
        rows += f" ({np.count_nonzero(data.low < data.high):,} censored)"
    unused = ~np.asarray(data.kept)  # an empty cell can also be the open end of an interval
    empty = workspace.cached(
        ("empty",), lambda: int((workspace.frame[workspace.column].isna() & unused).sum())
    )
    others, hidden = (
        len(workspace.frame) - len(data) - empty,
        len(workspace.table.frame) - len(workspace.frame),
    )
    reading = workspace.table.reading
    if (
        reading and workspace.frame.shape[1] == 1 and not hidden
    ):  # where an empty line is an empty cell
        empty += reading.empty_rows
    lowest, highest = (digits.exact(end) for end in data.ordered.values[[0, -1]])
    step = digits.number(column.resolution) if column.resolution else "exact"
    if column.heaped:
        recorded = digits.exact(column.recorded_step) if column.recorded_step else "exact"
        step = f"{recorded} (scored at {step}, as values repeat)"
    bounds = max(column.bounds[0], column.firm_bounds[0]), column.firm_bounds[1]
    listed = {
        "Rows used": rows,
        "Missing": f"{empty:,}",
        **({"Filtered out": f"{hidden:,}"} if hidden else {}),
        **({"No weight or flag": f"{others:,}"} if others else {}),
        "Minimum": lowest,
        "Maximum": highest,
        "Resolution": "1 (counts)" if column.counts else step,
        "Bounds": "none"
        if np.isinf(bounds).all()
        else " to ".join(map(digits.exact, bounds))
        + " (inferred)" * ("bounds" not in column.declared),
        "Point masses": "; ".join(f"at {digits.exact(at)}" for at in column.point_masses) or "none",
    }
    text.facts({name: f"**{value}**" for name, value in listed.items()})


def _saver(workspace: Workspace, field: str) -> inputs.Save:
    return lambda value: state.update_column(workspace.column, **{field: value})


def edit_description(workspace: Workspace) -> None:
    choices, name = workspace.choices, workspace.column
    st.caption("Leave a box empty to have it inferred.")
    inputs.optional_number(
        f"resolution:{name}",
        "Resolution",
        choices.resolution,
        _saver(workspace, "resolution"),
        help="The step that values were recorded to. Each is scored as a cell this wide. "
        "0 means exact.",
    )
    _limits(
        workspace,
        "bounds",
        "bound",
        "Values cannot lie beyond it. Giving one leaves the other side open.",
    )
    unbounded = choices.bounds == (None, None)
    st.button(
        "Infer the bounds" if unbounded else "No bounds",
        on_click=_saver(workspace, "bounds"),
        args=[None if unbounded else (None, None)],
        type="tertiary",
    )
    masses = choices.point_masses
    inputs.text_box(
        f"point_masses:{name}",
        "Point masses",
        "" if masses is None else "; ".join(f"{mass:.15g}" for mass in masses) or NO_MASS,
        lambda written: state.update_column(name, point_masses=_masses(written)),
        placeholder=f"0; 100, or {NO_MASS}",
        help="Values that many rows take exactly, such as zero or a cap. "
        "Separate them with semicolons.",
    )
    _limits(
        workspace,
        "truncation",
        "cut-off",
        "Truncation: values beyond it exist, but could not have been recorded.",
    )


def _masses(written: str) -> list[float] | None:
    words = written.replace(";", " ").replace(", ", " ").split()
    return [inputs.typed_number(w) for w in words if w.lower() != NO_MASS] if words else None


def _limits(workspace: Workspace, field: str, label: str, help: str) -> None:
    def save(side: int, value: float | None) -> None:
        ends = with_end(getattr(state.study().about(workspace.column), field), side, value)
        state.update_column(workspace.column, **{field: None if ends == (None, None) else ends})

    edit_limits(
        f"{field}:{workspace.column}", label, getattr(workspace.choices, field), save, help=help
    )


def edit_limits(name: str, label: str, ends: Limits | None, save: Any, **more: Any) -> None:
    """`save` takes the side, 0 or 1, and its new value."""
    for side, (place, word) in enumerate(zip(st.columns(2), ("Lower", "Upper"), strict=True)):
        with place:
            value = ends[side] if ends else None
            inputs.optional_number(
                f"{name}:{side}", f"{word} {label}", value, partial(save, side), **more
            )


def with_end(ends: tuple[Any, Any] | None, side: int, value: Any) -> tuple[Any, Any]:
    low, high = ends or (None, None)
    return (low, value) if side else (value, high)


def edit_weights(workspace: Workspace) -> None:
    study = workspace.study
    inputs.select(
        "weights",
        "Weight column",
        [name for name in workspace.table.fact(numeric_columns) if name != workspace.column],
        study.weights,
        lambda new: state.update(weights=new, weight_kind=None),
        none="Every row counts once",
    )
    if study.weights:
        save = lambda new: state.update(weight_kind=new)  # noqa: E731
        inputs.select(
            "weight_kind", "It holds", WEIGHT_KINDS, study.weight_kind, save, widget=st.radio
        )


def edit_censoring(workspace: Workspace) -> None:
    choices, name = workspace.choices, workspace.column

    def save_kind(kind: str | None) -> None:
        keeps_flag = {kind, choices.censoring} <= {"left", "right"}
        cleared = {} if keeps_flag else {"censor_column": None, "censor_level": None}
        state.update_column(name, censoring=kind, **cleared)

    inputs.select(
        f"censoring:{name}",
        "Censoring",
        CENSORING,
        choices.censoring,
        save_kind,
        none="None",
        help="For rows known only to lie beyond a value, like a part that is still running. "
        "Cells such as <0.5 need no setting.",
    )
    if choices.censoring is None:
        return
    interval, flag = choices.censoring == "interval", choices.censor_column
    inputs.select(
        f"censor_column:{name}",
        "Upper bound column" if interval else "Flag column",
        [
            own
            for own in workspace.table.fact(numeric_columns if interval else flag_columns)
            if own != name
        ],
        flag,
        lambda new: state.update_column(name, censor_column=new, censor_level=None),
        help="An empty cell is an open end." if interval else None,
    )
    if flag and flag in workspace.table.frame.columns and not interval:
        levels, save = (
            workspace.table.fact(commonest_levels, flag),
            _saver(workspace, "censor_level"),
        )
        label = "Its value on a censored row"
        inputs.select(f"censor_level:{name}", label, levels, choices.censor_level, save)


def offer_censoring(workspace: Workspace) -> None:
    """Lifetimes come out too short, with no sign of it, if unfinished ones count as finished."""
    if workspace.choices.censoring is not None:
        return
    for name, level in workspace.table.fact(_unfinished)[:1]:
        with st.container(horizontal=True, vertical_alignment="center"):
            question = f"Some rows have {name} “{level}”. Is their value only a lower limit?"
            st.markdown(f":orange[:material/help:] {text.literal(question)}", width="content")
            roles = {"censoring": "right", "censor_column": name, "censor_level": level}
            st.button(
                "Treat as censored",
                on_click=state.update_column,
                args=[workspace.column],
                kwargs=roles,
            )


def _unfinished(frame: pd.DataFrame) -> list[tuple[str, str]]:
    names = [name for name in flag_columns(frame) if frame[name].dtype.kind == "O"]
    return [
        (n, own) for n in names for own in commonest_levels(frame[n]) if UNFINISHED.fullmatch(own)
    ]
