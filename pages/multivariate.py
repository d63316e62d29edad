"""Densities of several columns."""

import streamlit as st

from densitylib.ui import controls, method, page, several
from densitylib.ui.multivariate import components, planes, relations, samples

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

lab = page.open_page("multivariate", one_column=False)
chart, side = page.chart_and_side()

with side, st.popover("Columns", icon=":material/view_column:", width="stretch"):
    lab = several.choose_columns(lab)
page.name_columns(lab)

with chart:
    data = lab.data
    view, tab = controls.tabs("joint_view", list(VIEWS))
    with tab:
        VIEWS[view](lab, side)
    method.account("multivariate")

with side:
    several.left_out(lab)
