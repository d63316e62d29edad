"""One density for each level of a label: compare the groups, and tell them apart."""

import streamlit as st

from densitylib.comparison.leaderboard import ENSEMBLE
from densitylib.core.errors import DataError
from densitylib.figures import fit
from densitylib.ui import controls, page, several, standings, text, views
from densitylib.ui.groups import classifying, comparing, grouping
from densitylib.ui.workspace import explained

JOINT = "Classify from several columns"
TABS = {
    "Densities": comparing.densities,
    "Percentiles": comparing.percentiles,
    "Separate or pooled": comparing.separate_or_pooled,
    "Classify": classifying.one_column,
    JOINT: classifying.several_columns,
}

lab = page.open_page("groups")
main, side = page.chart_and_side()

with side:
    label = several.choose_label(lab, "Group by", required=True)
try:
    if label is None:
        raise DataError(
            "This table has no column that names groups. Add one whose values repeat, such as a "
            "supplier or a class, or try the Penguins sample."
        )
    grouping.levels(lab).require_groups()
except DataError as reason:
    with side:
        page.link("", "Choose a table")
        picture = views.axis_choice(lab)
    with main:
        st.info(text.literal(f"{reason} Here are all rows as one group."))
        controls.show(fit.density(picture, [standings.curve(lab.board(), ENSEMBLE)]))
    st.stop()

with main:
    view, tab = controls.tabs("groups_view", list(TABS))
if view == JOINT:
    with side.popover("Choose columns", width="stretch"):
        lab = several.choose_columns(lab)
with tab, explained():
    _ = lab.data  # so that a refusal appears here, and not among the controls
    with side:
        model = grouping.choose_model(lab)
        chosen = grouping.Grouping(lab, grouping.choose_levels(lab), model)
    TABS[view](chosen, side)
    if view == JOINT:
        several.left_out(lab)
