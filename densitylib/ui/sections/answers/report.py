"""Answers in words and as a table."""

import math
from collections.abc import Sequence

import pandas as pd
import streamlit as st

from densitylib.analysis.answers.questions import Answer
from densitylib.sharing.spreadsheet import to_csv

HELP = {
    "95% interval": "For a named family, its profile-likelihood interval. For the ensemble it also "
    "allows for doubt about the model.",
    "Empirical": "The plain answer from the sample, with no model.",
    "Close models": "The range of answers from the models that are close to best.",
}
EXTRAPOLATED = (
    "This lies beyond the data, so it rests on the model's shape, which no row can check."
)
CONFLICT = "The rows disagree with this model here. Do not rely on this number."


def headline(answer: Answer, sentence: str) -> None:
    """`sentence` has {} where the value goes."""
    value, interval = answer.written(answer.value), answer.written(*answer.interval)
    badge = " :orange-badge[Extrapolation]" if answer.extrapolated else ""
    if answer.unlimited:  # the single number is then the model's guess, and stays in the table
        ends = zip(("at least", "at most"), answer.interval, strict=True)
        known = [f"{words} {answer.written(end)}" for words, end in ends if math.isfinite(end)]
        value = known[0] if known else "unknown"
        st.markdown(f"**{sentence.format(value)}.** {answer.unlimited}, at 95%.{badge}")
    else:
        st.markdown(f"**{sentence.format(value)}** (95% interval: {interval}).{badge}")
    if answer.extrapolated or answer.conflicts:
        st.caption(EXTRAPOLATED if answer.extrapolated else CONFLICT)


def table(answers: Sequence[Answer]) -> None:
    rows = pd.DataFrame(
        {
            "Question": answer.question,
            "Answer": answer.written(answer.value),
            "95% interval": answer.written(*answer.interval),
            "Empirical": answer.written(answer.empirical),
            "Close models": answer.written(*answer.close_models),
            "Note": _note(answer),
        }
        for answer in answers
    )
    columns = {name: st.column_config.Column(help=meaning) for name, meaning in HELP.items()}
    shown = rows if rows.Note.any() else rows.drop(columns="Note")
    st.dataframe(shown, hide_index=True, column_config=columns)
    numbers = pd.DataFrame(
        [
            (a.question, a.value, *a.interval, a.empirical, *a.close_models, _note(a))
            for a in answers
        ],
        columns=["question", "answer", "low", "high", "sample", "close_low", "close_high", "note"],
    )
    st.download_button(
        "CSV", to_csv(numbers), "answers.csv", "text/csv", icon=":material/download:"
    )


def _note(answer: Answer) -> str:
    if answer.extrapolated or answer.unlimited:
        return answer.unlimited or "Extrapolation"
    return "Conflicts with the data" * answer.conflicts
