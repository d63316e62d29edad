"""The first page: choose data, see how it was read, and see the first answer."""

import streamlit as st

from densitylib.comparison.leaderboard import ENSEMBLE
from densitylib.comparison.verdict import headline
from densitylib.figures import fit
from densitylib.tables.samples import SAMPLES
from densitylib.ui import (
    controls,
    description,
    file_report,
    filters,
    page,
    reading_options,
    source,
    standings,
    state,
    views,
)
from densitylib.ui.export import export_model

lab = page.open_page("", "Density Lab")
source.choose_table()
source.refusal()
chart, side = page.chart_and_side()
summary = side.container()

# These come before the fit, so that a setting that spoils it can still be undone.
with side.popover("Change how it is read", width="stretch"):
    description.edit_description(lab)
with side.popover("Weights and censoring", width="stretch"):
    description.edit_weights(lab)
    description.edit_censoring(lab)
with side.popover("Filter rows", width="stretch"):
    filters.edit_filters(lab)
with (report := controls.section("table", "The table")):
    reading_options.of_table("reading", lab.table, state.session().load)
    if report.open:
        file_report.preview(lab.table)
    if lab.study.sample:
        st.caption(f"Source: {SAMPLES[lab.study.sample].credit}")

with chart:
    data = lab.data
    with summary:
        description.facts(lab, data)
        picture = views.axis_choice(lab)
    board = lab.board()
    best = standings.curve(board, ENSEMBLE)._replace(
        label="Recommended: an ensemble of the leaders"
    )
    description.offer_censoring(lab)
    st.markdown(f"**{headline(board)}**")
    controls.show(fit.density(picture, views.with_truth(lab, [best])))
    views.density_notes(picture)
    file_report.notes(lab.table)
with side:
    export_model(lab, ENSEMBLE, "Ensemble", best.density)
    page.link("leaderboard", "See the leaderboard")
    page.link("answers", "Ask for a percentile")
