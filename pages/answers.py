"""Questions put to the fitted density."""

import streamlit as st

from densitylib.ui.sections.answers import asking, tails, unusual
from densitylib.ui.sections.answers.subject import Subject
from densitylib.ui.shell import page
from densitylib.ui.widgets import column_picker, controls
from densitylib.ui.widgets.export import export_model

TABS = {
    "Percentile": asking.percentile,
    "Probability": asking.probability,
    "Most likely": asking.most_likely,
    "Tail check": tails.tail_check,
    "Unusual rows": unusual.unusual_rows,
}

workspace = page.open_page("answers", one_column=False)
view, tab = controls.tabs("answers_view", list(TABS))
with tab:
    answer, side = page.chart_and_side()

with side:
    joint = view == "Unusual rows" and column_picker.switch(workspace)
    question, model = st.container(), st.container()
if joint:
    with question.popover("Choose columns", width="stretch"):
        workspace = column_picker.choose_columns(workspace, column_picker.WHOLE_ROW)
page.name_columns(workspace)
with answer:
    if joint:
        _ = workspace.data  # so that a refusal appears here, and not among the controls
        with side:
            column_picker.left_out(workspace)
    board = workspace.board()
with model:
    subject = Subject.chosen(workspace, board)
    export_model(workspace, subject.key, subject.curve.label, subject.curve.density)
with question:
    draw = TABS[view](subject)
with answer:
    draw()
