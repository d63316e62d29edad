"""The first page: choose data, see how it was read, and see the first answer."""

import streamlit as st

from densitylib.comparison.leaderboard import ENSEMBLE
from densitylib.comparison.verdict import headline
from densitylib.figures import fit
from densitylib.tables.samples import SAMPLES
from densitylib.ui import controls, description, file_report, page, source, standings, views
from densitylib.ui.export import export_menu

lab = page.open_page("", "Density Lab")
source.choose_table(lab.table)
source.upload_problem()
chart, side = page.chart_and_side()
summary = side.container()

# These come before the fit, so that a setting that spoils it can still be undone.
with side.popover("Change how it is read", width="stretch"):
    description.edit_description()
with side.popover("Weights and censoring", width="stretch"):
    description.edit_weights_and_censoring(lab)
with side.popover("Filter rows", width="stretch"):
    description.edit_filters(lab)
left_out = lab.table.reading.left_out_count if lab.table.reading else 0
notes = f", and {left_out:,} note{'s' * (left_out > 1)} on reading it" if left_out else ""
with (report := controls.section("table", f"The table{notes}")):
    file_report.read_options(lab.table.reading)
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
with side:
    export_menu(lab, ENSEMBLE, "Ensemble", best.density, stretch=True)
    page.link("leaderboard", "See the leaderboard")
    page.link("answers", "Ask for a percentile")
