"""Choosing several columns, and the column that labels groups."""

import streamlit as st

from densitylib.core.several import MOST_COLUMNS
from densitylib.tables.columns import label_columns, measurements, numeric_columns
from densitylib.ui import controls, state, text, widgets
from densitylib.ui.workspace import Workspace, one_column_role

DEFAULT_COLUMNS = 6
WHOLE_ROW = 50  # a row may be unusual in any of its columns


def switch(lab: Workspace) -> bool:
    """Whether to model several columns. It is offered only if the table has them."""
    offered = len(lab.table.fact(numeric_columns)) > 1
    return offered and controls.toggle("several", "Several columns")


def choose_columns(lab: Workspace, at_first: int = DEFAULT_COLUMNS) -> Workspace:
    """Draws the picker, and gives the workspace of the chosen columns."""
    frame, study = lab.table.frame, lab.study
    numeric = lab.table.fact(numeric_columns)
    names = [name for name in numeric if frame[name].dtype.kind in "fiu" and name != study.weights]
    if study.columns is None:
        plain = [name for name in names if not one_column_role(study.about(name))]
        likely = [name for name in lab.table.fact(measurements) if name in plain]
        chosen = next((own for own in (likely, plain) if len(own) > 1), names)[:at_first]
    else:
        chosen = [name for name in dict.fromkeys(study.columns) if name in names]
    lab.usage.defaults["columns"] = chosen
    save = lambda new: state.update(columns=new)  # noqa: E731
    widgets.multiselect("columns", "Columns", names, chosen, save, max_selections=MOST_COLUMNS)
    return lab.joint(chosen)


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
    """The column that names groups. Unless it is `required`, there may be none."""
    study, taken = lab.study, lab.roles.named_columns() if required else [lab.study.weights]
    # A label that was chosen stays on offer when a filter or a link leaves it few rows.
    kept = [study.label] if study.label in lab.table.frame.columns else []
    names = [n for n in dict.fromkeys([*lab.table.fact(label_columns), *kept]) if n not in taken]
    chosen = study.label if study.label in names else next(iter(names * required), None)
    save = lambda new: state.update(label=new)  # noqa: E731
    widgets.select("label", label, names, chosen, save, none=None if required else "None")
    if chosen is not None:
        lab.usage.add(chosen)
        lab.usage.defaults["label"] = chosen
    return chosen
