"""Which model predicts unseen rows best."""

from functools import partial

import streamlit as st

from densitylib.comparison.ensemble import ENSEMBLE
from densitylib.estimators.registry import models
from densitylib.figures import fit, scores
from densitylib.figures.style import SHORT
from densitylib.sharing.spreadsheet import to_csv
from densitylib.ui.shell import page
from densitylib.ui.widgets import column_picker, controls, standings, views
from densitylib.ui.widgets.export import export_menu

workspace = page.open_page("leaderboard", one_column=False)
verdict = st.container()
gaps, overlay = st.columns([2, 3], gap="medium")
options = st.container(horizontal=True, vertical_alignment="center")

with options:
    everything = controls.toggle("all_models", "Show every model")
    joint = column_picker.switch(workspace)
    with st.popover("Split"):
        standings.edit_split(workspace)
    if workspace.choices.by_hand and not joint:
        with st.popover("Rows set by hand"):
            standings.edit_hand_set(workspace)
if joint:
    workspace = column_picker.choose_columns(workspace)
page.name_columns(workspace)
if joint:
    column_picker.left_out(workspace)

with verdict:
    board = workspace.board()
    standings.warn_of_copies(workspace)
    standings.story(board, gaps=True)
rows = board.table if everything else standings.shortlist(workspace, board)
ticked = standings.table(workspace, board, rows)
st.caption(
    f"Scored on {'the equivalent of ' * board.data.survey}{board.tested_rows:,} held-out rows. "
    "A filled dot is close to the best. Tick rows to draw them."
)

with gaps:
    controls.show(scores.gaps(rows), "gaps")
with overlay:
    if joint:
        controls.show(scores.weights(standings.weights(board)))
    else:
        with options:
            plot_data = views.axis_choice(workspace)
        curves = views.with_truth(workspace, standings.overlay(board, rows, ticked))
        controls.show(fit.density(plot_data, curves).update_layout(height=SHORT))
with options:
    csv = to_csv(board.table.reset_index())
    st.download_button("CSV", csv, "leaderboard.csv", "text/csv", icon=":material/download:")
    export_menu(
        workspace, partial(standings.fitted, workspace, board, ticked or [ENSEMBLE]), stretch=False
    )

with st.expander("What is in the ensemble"):
    st.caption(
        "Weights come from validation rows. The ensemble is scored on test rows like any model."
    )
    weights = standings.weights(board)
    st.markdown("\n".join(f"- {row.weight:.1%} {row.model}" for row in weights.itertuples()))
entrants = models(workspace.data.dimensions) | workspace.choices.hand_set_models()
standings.skipped(board, {key: model.label for key, model in entrants.items()})
