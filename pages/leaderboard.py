"""Which model predicts unseen rows best."""

import streamlit as st

from densitylib.comparison.verdict import gap_meaning, headline
from densitylib.estimators.registry import models
from densitylib.figures import fit, scores
from densitylib.figures.style import SHORT
from densitylib.sharing.spreadsheet import to_csv
from densitylib.ui import controls, page, several, standings, state, views
from densitylib.ui.export import export_menu

lab = page.open_page("leaderboard")
verdict = st.container(gap=None)
gaps, overlay = st.columns([2, 3], gap="medium")
options = st.container(horizontal=True, vertical_alignment="center")

with options:
    everything = controls.toggle("all_models", "Show every model")
    joint = several.switch(lab)
    with st.popover("Split"):
        shares = {10: "A tenth", 5: "A fifth", 4: "A quarter", 3: "A third"}
        shares.setdefault(lab.study.parts, f"One part in {lab.study.parts}")
        controls.field(st.selectbox, "parts", "Rows held out", list(shares), format_func=shares.get)
        controls.field(
            st.toggle, "last_rows", "Test on the last rows", help="For data in time order."
        )
        controls.field(
            st.number_input, "seed", "Seed", 0, 2**32 - 1, help="It decides which rows go where."
        )
    if lab.study.by_hand:
        st.button("Remove rows set by hand", on_click=state.update, kwargs={"by_hand": ()})
if joint:
    lab = several.choose_columns(lab)
    several.left_out(lab)

with verdict:
    board = lab.board()
    st.markdown(f"**{headline(board)}** {gap_meaning(board)}")
rows = board.table if everything else standings.shortlist(board)
ticked = standings.table(rows)
st.caption(
    f"Scored on {board.tested_rows:,} held-out rows. A filled dot is close to the best. "
    "Tick rows to draw them. Export takes the first."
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
    if ticked:
        export_menu(lab, ticked[0], *standings.curve(board, ticked[0])[:2])

with st.expander("What is in the ensemble"):
    st.caption(
        "Weights come from validation rows. The ensemble is scored on test rows like any model."
    )
    weights = standings.weights(board)
    st.markdown("\n".join(f"- {row.weight:.1%} {row.model}" for row in weights.itertuples()))
entrants = models(lab.data.dimensions) | lab.study.hand_set_models()
standings.skipped(board, {key: model.label for key, model in entrants.items()})
