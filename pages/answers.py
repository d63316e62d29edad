"""Questions put to the fitted density."""

import streamlit as st

from densitylib.ui import controls, page, several
from densitylib.ui.answers import asking, tails, unusual
from densitylib.ui.answers.subject import Subject
from densitylib.ui.export import export_model

TABS = {
    "Percentile": asking.percentile,
    "Probability": asking.probability,
    "Most likely": asking.most_likely,
    "Tail check": tails.tail_check,
    "Unusual rows": unusual.unusual_rows,
}

lab = page.open_page("answers", one_column=False)
view, tab = controls.tabs("answers_view", list(TABS))
with tab:
    answer, side = page.chart_and_side()

with side:
    joint = view == "Unusual rows" and several.switch(lab)
    question, model = st.container(), st.container()
if joint:
    with question.popover("Choose columns", width="stretch"):
        lab = several.choose_columns(lab, several.WHOLE_ROW)
page.name_columns(lab)
with answer:
    if joint:
        _ = lab.data  # so that a refusal appears here, and not among the controls
        with side:
            several.left_out(lab)
    board = lab.board()
with model:
    subject = Subject.chosen(lab, board)
    export_model(lab, subject.key, subject.curve.label, subject.curve.density)
with question:
    draw = TABS[view](subject)
with answer:
    draw()
