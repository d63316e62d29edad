"""Choosing several columns, and the column that labels groups."""

import streamlit as st

from densitylib.core.several import MOST_COLUMNS
from densitylib.tables.columns import label_columns, measurements, numeric_columns
from densitylib.ui import controls, page, state, text
from densitylib.ui.workspace import Workspace

DEFAULT_COLUMNS = 6
WHOLE_ROW = 50  # a row may be unusual in any of its columns


def switch(lab: Workspace) -> bool:
    """Whether to model several columns. It is offered only if the table has them."""
    offered = len(numeric_columns(lab.table.frame)) > 1
    return offered and controls.toggle("several", "Several columns")


def choose_columns(lab: Workspace, at_first: int = DEFAULT_COLUMNS) -> Workspace:
    """Draws the picker, and gives the workspace of the chosen columns."""
    frame = lab.table.frame
    names = [name for name in numeric_columns(frame) if frame[name].dtype.kind in "fiu"]
    chosen = [name for name in lab.study.columns if name in names]
    if not chosen:
        likely = [
            name for name in measurements(frame) if name in names and name != lab.study.weights
        ]
        chosen = (likely if len(likely) > 1 else names)[:at_first]
    state.update(columns=chosen)
    page.write_address()
    page.name_columns(lab, *chosen)
    controls.bound(
        st.multiselect,
        "columns",
        chosen,
        lambda new: state.update(columns=new),
        "Columns",
        names,
        max_selections=MOST_COLUMNS,
    )
    return lab.joint


def left_out(lab: Workspace) -> None:
    """Names the columns that were set aside, and counts the incomplete rows."""
    data = lab.data
    notes = [f"“{name}” {reason}" for _, name, reason in data.column.set_aside]
    notes = [f"Set aside: {'; '.join(notes)}."] if notes else []
    if data.kept is not None and (incomplete := int((~data.kept).sum())):
        notes.append(
            f"{incomplete:,} incomplete row{'s are' if incomplete > 1 else ' is'} left out."
        )
    if notes:
        st.caption(text.literal(" ".join(notes)))


def choose_label(lab: Workspace, label: str, required: bool = False) -> str | None:
    """The column that names groups. Unless it is `required`, the box can be cleared."""
    names = [
        name
        for name in lab.table.remembered("table", "labels", lambda: label_columns(lab.table.frame))
        if name not in (lab.study.column, lab.study.weights, lab.study.censor_column)
    ]
    if lab.study.label not in names:
        state.update(label=next(iter(names), None) if required else None)
        page.write_address()
    return controls.field(
        st.selectbox, "label", label, names, index=0 if required else None, placeholder="None"
    )
