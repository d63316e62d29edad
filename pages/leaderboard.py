"""Which model predicts unseen rows best."""

from functools import partial

import streamlit as st

from densitylib.comparison.leaderboard import ENSEMBLE
from densitylib.comparison.verdict import gap_meaning, headline
from densitylib.estimators.registry import models
from densitylib.figures import fit, scores
from densitylib.figures.style import SHORT
from densitylib.sharing.spreadsheet import to_csv
from densitylib.ui import controls, page, several, standings, views
from densitylib.ui.export import export_menu

lab = page.open_page("leaderboard", one_column=False)
verdict = st.container(gap=None)
gaps, overlay = st.columns([2, 3], gap="medium")
options = st.container(horizontal=True, vertical_alignment="center")

with options:
    everything = controls.toggle("all_models", "Show every model")
    joint = several.switch(lab)
    with st.popover("Split"):
        standings.edit_split(lab)
    if lab.choices.by_hand and not joint:
        with st.popover("Rows set by hand"):
            standings.edit_hand_set(lab)
if joint:
    lab = several.choose_columns(lab)
page.name_columns(lab)
if joint:
    several.left_out(lab)

with verdict:
    board = lab.board()
    st.markdown(f"**{headline(board)}** {gap_meaning(board)}")
rows = board.table if everything else standings.shortlist(lab, board)
ticked = standings.table(lab, rows)
st.caption(
    f"Scored on {board.tested_rows:,} held-out rows. A filled dot is close to the best. "
    "Tick rows to draw them."
)

with gaps:
    controls.show(scores.gaps(rows), "gaps")
with overlay:
    if joint:
        controls.show(scores.weights(standings.weights(board)))
    else:
        with options:
            picture = views.axis_choice(lab)
        curves = views.with_truth(lab, standings.overlay(board, rows, ticked))
        controls.show(fit.density(picture, curves).update_layout(height=SHORT))
with options:
    csv = to_csv(board.table.reset_index())
    st.download_button("CSV", csv, "leaderboard.csv", "text/csv", icon=":material/download:")
    export_menu(lab, partial(standings.fitted, lab, board, ticked or [ENSEMBLE]), stretch=False)

with st.expander("What is in the ensemble"):
    st.caption(
        "Weights come from validation rows. The ensemble is scored on test rows like any model."
    )
    weights = standings.weights(board)
    st.markdown("\n".join(f"- {row.weight:.1%} {row.model}" for row in weights.itertuples()))
entrants = models(lab.data.dimensions) | lab.choices.hand_set_models()
standings.skipped(board, {key: model.label for key, model in entrants.items()})
