"""The tab that checks a model's tails against the rows."""

import pandas as pd
import streamlit as st

from densitylib.analysis.answers.tail_counts import tail_counts
from densitylib.core import digits
from densitylib.figures import answers, fit
from densitylib.ui.sections.answers.asking import Drawing
from densitylib.ui.sections.answers.subject import Subject
from densitylib.ui.widgets import controls, standings, views

PARETO = "pareto_tail"


def tail_check(subject: Subject) -> Drawing:
    workspace, board = subject.workspace, subject.board
    plot_data = views.axis_choice(workspace)

    def draw() -> None:
        density = subject.curve.density
        counts = workspace.cached(
            ("tails", board, subject.key), lambda: tail_counts(density, workspace.data)
        )
        rows = _readable(counts, workspace.data.without_masses.spread / 10)
        st.markdown(_verdict(rows))
        keys = dict.fromkeys(key for key in (subject.key, PARETO) if key in board.models)
        curves = views.with_truth(workspace, [standings.curve(board, key) for key in keys])
        controls.show(fit.survival(plot_data, curves).update_layout(height=answers.HEIGHT))
        meaning = "Where 99% of samples would fall if the model were right."
        plausible = {"Plausible": st.column_config.Column(help=meaning)}
        st.dataframe(rows, hide_index=True, column_config=plausible, height="content")
        weighted = " Survey rows are counted by their effective size." * workspace.data.survey
        st.caption(
            "The best average score can still miss the tail. The model has seen these rows, so a "
            f"flexible one passes more easily than it would on new rows.{weighted}"
        )

    return draw


def _readable(counts: pd.DataFrame, uncertainty: float) -> pd.DataFrame:
    rows = [
        (
            f"{'Above' if row.side > 0 else 'Below'} {digits.number(row.threshold, uncertainty)}",
            digits.number(row.expected, digits=3),
            f"{row.least:,.0f} to {row.most:,.0f}",
            "–" if pd.isna(row.observed) else f"{row.observed:,.0f}",
            _finding(row.observed, row.least, row.most),
        )
        for row in counts.itertuples()
    ]
    return pd.DataFrame(rows, columns=["Rows", "Expected", "Plausible", "Observed", "Finding"])


def _finding(observed: float, least: float, most: float) -> str:
    if pd.isna(observed):
        return "Hidden by censoring"
    return "Too many" if observed > most else "Too few" if observed < least else "Agrees"


def _verdict(rows: pd.DataFrame) -> str:
    misses = rows[rows.Finding.str.startswith("Too")]
    if misses.empty:
        return "**The tails hold about as many rows as this model expects.**"
    first = misses.iloc[0]
    return (
        f"**This model misses a tail:** it expects {first.Expected} rows {first.Rows.lower()}, "
        f"and the data has {first.Observed}."
    )
