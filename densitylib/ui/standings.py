"""The leaderboard as a table, and choosing a model from it."""

from itertools import cycle

import pandas as pd
import streamlit as st

from densitylib.comparison.leaderboard import ENSEMBLE, Leaderboard
from densitylib.core.density import Density
from densitylib.figures.fit import Curve
from densitylib.figures.style import DASHES, model_colours
from densitylib.ui import controls, state
from densitylib.ui.workspace import Workspace, explained

HEADINGS = {
    "model": ("Model", None),
    "close_to_best": ("Close to best", "The gap is within two of its standard errors."),
    "score": (
        "Score",
        "Mean log-likelihood of rows that the model never saw, in nats. Higher is better.",
    ),
    "score_se": ("± score", "The standard error of the score."),
    "gap": ("Gap", "How far the score lies below the best."),
    "gap_se": ("± gap", "The standard error of the gap, paired row by row."),
    "settings": ("Tuned to", "Chosen on validation rows, unless the model was set by hand."),
    "parameters": (
        "Parameters",
        "Numbers fitted to the data; for a smoother, the effective count.",
    ),
    "floored": (
        "Rows missed",
        "Test rows that the model all but ruled out. A common floor scored them.",
    ),
    "method": ("Method", None),
}


def shortlist(board: Leaderboard) -> pd.DataFrame:
    """The best of each method, the simplest close one, and whatever was set by hand."""
    table = board.table
    leads = ~table.method.duplicated()
    return table[leads | table.by_hand | (table.index == board.simplest_close)]


def table(rows: pd.DataFrame) -> list[str]:
    """Draws the rows, and gives the keys of those that are ticked."""
    saved = state.study().view.get("overlay")
    keys = list(rows.index)
    ticked = [key for key in keys if key in (saved if isinstance(saved, tuple) else keys[:3])]
    formats = dict.fromkeys(["score", "score_se", "gap", "gap_se"], "%.4f") | {"parameters": "%.0f"}
    columns = {
        name: st.column_config.NumberColumn(label, help=help, format=formats[name])
        if name in formats
        else st.column_config.Column(label, help=help)
        for name, (label, help) in HEADINGS.items()
    }
    widget = f"standings:{hash((*keys,))}"
    st.dataframe(
        rows[list(HEADINGS)],
        hide_index=True,
        row_height=28,
        column_config=columns,
        key=widget,
        selection_mode="multi-row",
        selection_default={"selection": {"rows": [keys.index(key) for key in ticked]}},
        on_select=lambda: controls.remember(
            "overlay", [keys[at] for at in st.session_state[widget].selection.rows]
        ),
    )
    return ticked


def skipped(board: Leaderboard, labels: dict[str, str]) -> None:
    if board.skipped:
        with st.expander(f"Not ranked: {len(board.skipped)} models"):
            reasons = pd.Series({labels[key]: reason for key, reason in board.skipped.items()})
            grouped = reasons.groupby(reasons, sort=False).groups
            st.markdown(
                "\n".join(f"- **{', '.join(names)}.** {why}" for why, names in grouped.items())
            )


def refitted(board: Leaderboard, key: str) -> Density:
    with explained():
        return board.models[key]


def curve(board: Leaderboard, key: str) -> Curve:
    return Curve.of(key, board.table.model[key], refitted(board, key))


def overlay(board: Leaderboard, rows: pd.DataFrame, ticked: list[str]) -> list[Curve]:
    """In the colours of their dots. Leaders often coincide, so each has its own dash."""
    colours = model_colours(rows.index)
    curves = [curve(board, key) for key in ticked]
    return [
        one._replace(style=one.style | {"color": colours[key], "dash": dash})
        for key, one, dash in zip(ticked, curves, cycle(DASHES))
    ]


def choose_model(lab: Workspace, board: Leaderboard) -> str:
    """Any model on the leaderboard; the recommended one by default."""
    labels = {ENSEMBLE: "Ensemble (recommended)"} | board.table.model.drop(ENSEMBLE).to_dict()
    return controls.choice("joint_model" if lab.several else "model", "Model", labels)


def weights(board: Leaderboard) -> pd.DataFrame:
    shares = (
        pd.Series(board.best.params)
        .reindex(board.table.index)
        .dropna()
        .sort_values(ascending=False)
    )
    return pd.DataFrame({"model": board.table.model[shares.index], "weight": shares})
