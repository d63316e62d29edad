"""Densities of several columns."""

import streamlit as st

from densitylib.ui.sections.multivariate import components, planes, relations, samples
from densitylib.ui.shell import page
from densitylib.ui.widgets import column_picker, controls, method, standings

VIEWS = {
    "Contours": planes.contours,
    "Surface": planes.surface,
    "Pairs": planes.pair_grid,
    "Conditional": relations.conditional,
    "Dependence": relations.dependence,
    "PCA": components.pca,
    "Autoencoder": samples.autoencoder,
    "Samples": samples.samples,
}

workspace = page.open_page("multivariate", one_column=False)
chart, side = page.chart_and_side()

with side, st.popover("Columns", icon=":material/view_column:", width="stretch"):
    workspace = column_picker.choose_columns(workspace)
page.name_columns(workspace)

with chart:
    standings.warn_of_copies(workspace)
    view, tab = controls.tabs("joint_view", list(VIEWS))
    with tab:
        VIEWS[view](workspace, side)
    with (advice := controls.section("joint_verdict", "Which model to use")):
        if advice.open:  # it takes a fit of every model
            standings.story(workspace.board())
    method.explanation("multivariate")

with side:
    column_picker.left_out(workspace)
