"""One density for each level of a label: compare the groups, and tell them apart."""

import streamlit as st

from densitylib.comparison.ensemble import ENSEMBLE
from densitylib.core.errors import DataError
from densitylib.figures import fit
from densitylib.ui.sections.groups import classifying, comparing, grouping
from densitylib.ui.shell import page
from densitylib.ui.shell.workspace import stop_on_error
from densitylib.ui.widgets import column_picker, controls, standings, text, views
from densitylib.ui.widgets.export import export_model

JOINT = "Classify from several columns"
TABS = {
    "Densities": comparing.densities,
    "Percentiles": comparing.percentiles,
    "Separate or pooled": comparing.separate_or_pooled,
    "Classify": classifying.one_column,
    JOINT: classifying.several_columns,
}

workspace = page.open_page("groups", one_column=False)
main, side = page.chart_and_side()

with side:
    label = column_picker.choose_label(workspace, "Group by", required=True)
    if joint := label is not None and controls.saved("groups_view") == JOINT:
        with st.popover("Choose columns", width="stretch"):
            workspace = column_picker.choose_columns(workspace)
page.name_columns(workspace)
with main:
    view, tab = controls.tabs("groups_view", TABS) if label else ("", st.container())
with tab:
    data = workspace.data  # so that a refusal appears here, and not among the controls
try:
    if label is None:
        raise DataError(
            "This table has no column that names groups. Add one whose values repeat, such as a "
            "supplier or a class, or try the Penguins sample."
        )
    grouping.levels(workspace, label).require_groups()
except DataError as reason:
    with tab:
        st.info(text.literal(f"{reason}{'' if joint else ' Here are all rows as one group.'}"))
        if joint:
            st.stop()
        curve = standings.curve(workspace.board(), ENSEMBLE)
        with side:
            page.link("", "Choose a table")
            plot_data = views.axis_choice(workspace)
            export_model(workspace, ENSEMBLE, curve.label, curve.density)
        controls.show(fit.density(plot_data, [curve]))
    st.stop()

with side:
    model = grouping.choose_model(workspace)
    chosen = grouping.Grouping(workspace, label, grouping.choose_levels(workspace, label), model)
    options = st.container()
with tab, stop_on_error():
    TABS[view](chosen, options)
    if joint:
        column_picker.left_out(workspace)
    else:
        with side:
            chosen.export()
