"""Choosing several columns, and the column that labels groups."""

import streamlit as st

from densitylib.core.data.multivariate import MOST_COLUMNS
from densitylib.tables.columns import label_columns, measurements, numeric_columns
from densitylib.ui.shell import state
from densitylib.ui.shell.workspace import Workspace, one_column_role
from densitylib.ui.widgets import controls, inputs, text

DEFAULT_COLUMNS = 6
WHOLE_ROW = 50  # a row may be unusual in any of its columns


def switch(workspace: Workspace) -> bool:
    """Whether to model several columns. It is offered only if the table has them."""
    offered = len(workspace.table.fact(numeric_columns)) > 1
    return offered and controls.toggle("several", "Several columns")


def choose_columns(workspace: Workspace, at_first: int = DEFAULT_COLUMNS) -> Workspace:
    """Draws the picker, and gives the workspace of the chosen columns."""
    frame, study = workspace.table.frame, workspace.study
    numeric = workspace.table.fact(numeric_columns)
    names = [name for name in numeric if frame[name].dtype.kind in "fiu" and name != study.weights]
    if study.columns is None:
        plain = [name for name in names if not one_column_role(study.about(name))]
        likely = [name for name in workspace.table.fact(measurements) if name in plain]
        chosen = next((own for own in (likely, plain) if len(own) > 1), names)[:at_first]
    else:
        chosen = [name for name in dict.fromkeys(study.columns) if name in names]
    workspace.usage.defaults["columns"] = chosen
    save = lambda new: state.update(columns=new)  # noqa: E731
    inputs.multiselect("columns", "Columns", names, chosen, save, max_selections=MOST_COLUMNS)
    return workspace.joint(chosen)


def left_out(workspace: Workspace) -> None:
    """Names the columns that were set aside, and counts the incomplete rows."""
    data = workspace.data
    notes = [f"“{name}” {reason}" for _, name, reason in data.set_aside]
    notes = [f"Set aside: {'; '.join(notes)}."] if notes else []
    if data.kept is not None and (incomplete := int((~data.kept).sum())):
        notes.append(
            f"{incomplete:,} incomplete row{'s are' if incomplete > 1 else ' is'} left out."
        )
    if notes:
        st.caption(text.literal(" ".join(notes)))


def choose_label(workspace: Workspace, label: str, required: bool = False) -> str | None:
    """The column that names groups. Unless it is `required`, there may be none."""
    study, taken = (
        workspace.study,
        workspace.roles.named_columns() if required else [workspace.study.weights],
    )
    # A label that was chosen stays on offer when a filter or a link leaves it few rows.
    kept = [study.label] if study.label in workspace.table.frame.columns else []
    names = [
        n for n in dict.fromkeys([*workspace.table.fact(label_columns), *kept]) if n not in taken
    ]
    chosen = study.label if study.label in names else next(iter(names * required), None)
    save = lambda new: state.update(label=new)  # noqa: E731
    inputs.select("label", label, names, chosen, save, none=None if required else "None")
    if chosen is not None:
        workspace.usage.add(chosen)
        workspace.usage.defaults["label"] = chosen
    return chosen
