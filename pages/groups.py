"""One density for each level of a label: compare the groups, and tell them apart."""

import streamlit as st

from densitylib.comparison.leaderboard import ENSEMBLE
from densitylib.core.errors import DataError
from densitylib.figures import fit
from densitylib.ui import controls, page, several, standings, text, views
from densitylib.ui.export import export_model
from densitylib.ui.groups import classifying, comparing, grouping
from densitylib.ui.workspace import stop_on_error

JOINT = "Classify from several columns"
TABS = {
    "Densities": comparing.densities,
    "Percentiles": comparing.percentiles,
    "Separate or pooled": comparing.separate_or_pooled,
    "Classify": classifying.one_column,
    JOINT: classifying.several_columns,
}

lab = page.open_page("groups", one_column=False)
main, side = page.chart_and_side()

with side:
    label = several.choose_label(lab, "Group by", required=True)
    if joint := label is not None and controls.saved("groups_view") == JOINT:
        with st.popover("Choose columns", width="stretch"):
            lab = several.choose_columns(lab)
page.name_columns(lab)
with main:
    view, tab = controls.tabs("groups_view", TABS) if label else ("", st.container())
with tab:
    data = lab.data  # so that a refusal appears here, and not among the controls
try:
    if label is None:
        raise DataError(
            "This table has no column that names groups. Add one whose values repeat, such as a "
            "supplier or a class, or try the Penguins sample."
        )
    grouping.levels(lab, label).require_groups()
except DataError as reason:
    with tab:
        st.info(text.literal(f"{reason}{'' if joint else ' Here are all rows as one group.'}"))
        if joint:
            st.stop()
        curve = standings.curve(lab.board(), ENSEMBLE)
        with side:
            page.link("", "Choose a table")
            picture = views.axis_choice(lab)
            export_model(lab, ENSEMBLE, curve.label, curve.density)
        controls.show(fit.density(picture, [curve]))
    st.stop()

with side:
    model = grouping.choose_model(lab)
    chosen = grouping.Grouping(lab, label, grouping.choose_levels(lab, label), model)
    options = st.container()
with tab, stop_on_error():
    TABS[view](chosen, options)
    if joint:
        several.left_out(lab)
    else:
        with side:
            chosen.export()
