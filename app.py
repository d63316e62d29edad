"""The first page: choose data, see how it was read, and see the first answer."""

import streamlit as st

from densitylib.comparison.ensemble import ENSEMBLE
from densitylib.figures import fit
from densitylib.tables.samples import SAMPLES
from densitylib.ui.sections.data import description, file_report, filters
from densitylib.ui.shell import page, reading_options, source, state
from densitylib.ui.widgets import controls, standings, views
from densitylib.ui.widgets.export import export_model

workspace = page.open_page("", "Density Lab")
source.choose_table()
source.refusal()
chart, side = page.chart_and_side()
summary = side.container()

# These come before the fit, so that a setting that spoils it can still be undone.
with side.popover("Change how it is read", width="stretch"):
    description.edit_description(workspace)
with side.popover("Weights and censoring", width="stretch"):
    description.edit_weights(workspace)
    description.edit_censoring(workspace)
with side.popover("Filter rows", width="stretch"):
    filters.edit_filters(workspace)
with (report := controls.section("table", "The table")):
    reading_options.of_table("reading", workspace.table, state.session().load)
    if report.open:
        file_report.preview(workspace.table)
    if workspace.study.sample:
        st.caption(f"Source: {SAMPLES[workspace.study.sample].credit}")

with chart:
    data = workspace.data
    with summary:
        description.facts(workspace, data)
        plot_data = views.axis_choice(workspace)
    board = workspace.board()
    best = standings.curve(board, ENSEMBLE)._replace(label="Ensemble (recommended)")
    description.offer_censoring(workspace)
    standings.warn_of_copies(workspace)
    standings.story(board)
    controls.show(fit.density(plot_data, views.with_truth(workspace, [best])))
    views.density_notes(plot_data)
    file_report.notes(workspace.table)
with side:
    export_model(workspace, ENSEMBLE, "Ensemble", best.density)
    page.link("leaderboard", "See the leaderboard")
    page.link("answers", "Ask for a percentile")
