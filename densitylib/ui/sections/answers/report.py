"""Answers in words and as a table."""

import math
from collections.abc import Sequence

import pandas as pd
import streamlit as st

from densitylib.analysis.answers.questions import Answer
from densitylib.core import digits
from densitylib.sharing.spreadsheet import to_csv

HELP = {
    "95% interval": "Allows for the noise in the fit, and stretches towards the rows where they "
    "disagree with the model.",
    "Rows alone": "The plain answer from the sample, with no model.",
    "Close models": "The range of answers from the models that are close to best.",
}
EXTRAPOLATED = (
    "This lies beyond the data, so it rests on the model's shape, which no row can check."
)
DISPUTED = "The rows disagree with this model here. Trust the interval over the single number."


def written(answer: Answer, *values: float) -> str:
    """One value or a range, with enough digits to tell the interval's ends apart."""
    if any(map(math.isnan, values)):
        return "–"
    low, high = answer.interval
    # An open interval still has one end to tell from the value.
    width = (
        high - low if math.isfinite(high - low) else min(answer.value - low, high - answer.value)
    )
    write = digits.percent if answer.is_share else digits.number
    words = [write(v, width) if width or answer.is_share else digits.exact(v) for v in values]
    return " to ".join(dict.fromkeys(words))


def headline(answer: Answer, sentence: str) -> None:
    """`sentence` has {} where the value goes."""
    value, interval = written(answer, answer.value), written(answer, *answer.interval)
    badge = " :orange-badge[Extrapolation]" if answer.extrapolated else ""
    st.markdown(f"**{sentence.format(value)}** (95% interval: {interval}).{badge}")
    if answer.extrapolated or answer.disputed:
        st.caption(EXTRAPOLATED if answer.extrapolated else DISPUTED)


def table(answers: Sequence[Answer]) -> None:
    rows = pd.DataFrame(
        {
            "Question": answer.question,
            "Answer": written(answer, answer.value),
            "95% interval": written(answer, *answer.interval),
            "Rows alone": written(answer, answer.sample),
            "Close models": written(answer, *answer.rivals),
            "Note": _note(answer),
        }
        for answer in answers
    )
    columns = {name: st.column_config.Column(help=meaning) for name, meaning in HELP.items()}
    shown = rows if rows.Note.any() else rows.drop(columns="Note")
    st.dataframe(shown, hide_index=True, column_config=columns)
    numbers = pd.DataFrame(
        [(a.question, a.value, *a.interval, a.sample, *a.rivals, _note(a)) for a in answers],
        columns=["question", "answer", "low", "high", "sample", "close_low", "close_high", "note"],
    )
    st.download_button(
        "CSV", to_csv(numbers), "answers.csv", "text/csv", icon=":material/download:"
    )


def _note(answer: Answer) -> str:
    return "Extrapolation" if answer.extrapolated else "Rows disagree" if answer.disputed else ""
