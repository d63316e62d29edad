"""The leaderboard as a table, and choosing a model from it."""

from functools import partial
from itertools import cycle

import pandas as pd
import streamlit as st

from densitylib.analysis.verdict import verdict
from densitylib.comparison.ensemble import ENSEMBLE
from densitylib.comparison.leaderboard import Leaderboard
from densitylib.core import digits
from densitylib.core.data import copies
from densitylib.core.distributions.density import AnyDensity
from densitylib.figures.fit import Curve
from densitylib.figures.style import DASHES, model_colours
from densitylib.sharing.study import HandSet
from densitylib.ui.shell import state
from densitylib.ui.shell.workspace import Workspace, stop_on_error
from densitylib.ui.widgets import controls, inputs, text
from densitylib.ui.widgets.export import Fitted

HEADINGS = {
    "model": ("Model", None),
    "close_to_best": ("Close to best", "The gap is within two of its standard errors."),
    "score": (
        "Score",
        "Mean log-likelihood of rows that the model never saw, in nats. Higher is better.",
    ),
    "score_se": ("± score", "The standard error of the score."),
    "gap": ("Gap", "How far the score lies below the best."),
    "gap_se": ("± gap", "The standard error of the gap, for other test and training rows."),
    "settings": ("Settings", "Chosen on validation rows, unless the model was set by hand."),
    "parameters": (
        "Parameters",
        "Numbers fitted to the data; for a smoother, the effective count.",
    ),
    "floored": (
        "Near-zero density",
        "Test rows given almost no probability. Their score is capped from below, in the same "
        "way for all models.",
    ),
    "method": ("Method", None),
}


def story(board: Leaderboard, gaps: bool = False) -> None:
    """The verdict, and with `gaps` what the scores mean."""
    said = verdict(board)
    advice, simplest, shape = map(text.literal, (said.advice, said.simplest, said.shape))
    st.markdown(f"**{advice}** {simplest}  \n{shape} {text.literal(said.gaps) * gaps}")


def warn_of_copies(workspace: Workspace) -> None:
    if note := copies.note(workspace.data):
        st.warning(note, icon=":material/content_copy:")


def _ticked(workspace: Workspace) -> tuple[str, ...] | None:
    saved = controls.saved("joint_overlay" if workspace.several else "overlay", workspace.owner)
    return saved if isinstance(saved, tuple) else None


def shortlist(workspace: Workspace, board: Leaderboard) -> pd.DataFrame:
    """The best of each method, the simplest close one, and whatever was set by hand or ticked."""
    table = board.table
    leads = ~table.method.duplicated()
    return table[
        leads
        | table.by_hand
        | table.index.isin([board.simplest_close, *(_ticked(workspace) or ())])
    ]


def table(workspace: Workspace, board: Leaderboard, rows: pd.DataFrame) -> list[str]:
    """Draws the rows, and gives the keys of those that are ticked."""
    keys, saved = list(rows.index), _ticked(workspace)
    at_first = list(dict.fromkeys([ENSEMBLE, board.simplest_close, *keys]))[:3]
    ticked = [key for key in keys if key in (at_first if saved is None else saved)]
    places = max(
        digits.decimals(
            rows.gap_se[rows.gap_se > 1e-9].median() if rows.gap_se.max() > 1e-9 else 0.01
        ),
        2,
    )
    formats = dict.fromkeys(["score", "score_se", "gap", "gap_se"], f"%.{places}f")
    formats["parameters"] = "%.0f"
    columns = {
        name: st.column_config.NumberColumn(label, help=help, format=formats[name])
        if name in formats
        else st.column_config.Column(label, help=help)
        for name, (label, help) in HEADINGS.items()
    }
    save = partial(
        controls.remember, "joint_overlay" if workspace.several else "overlay", workspace.owner
    )
    widget, on_change = inputs.binding(f"standings:{workspace.owner}", ticked, save, keys)
    st.dataframe(
        rows[list(HEADINGS)],
        hide_index=True,
        row_height=28,
        column_config=columns,
        key=widget,
        selection_mode="multi-row",
        selection_default={"selection": {"rows": [keys.index(key) for key in ticked]}},
        on_select=lambda: on_change(
            [keys[at] for at in sorted(st.session_state[widget].selection.rows)]
        ),
    )
    return ticked


def edit_split(workspace: Workspace) -> None:
    study = workspace.study
    shares = {10: "A tenth", 5: "A fifth", 4: "A quarter", 3: "A third"}
    shares.setdefault(study.parts, f"One part in {study.parts}")
    inputs.select(
        "parts", "Rows held out", shares, study.parts, lambda new: state.update(parts=new)
    )
    inputs.toggle(
        "last_rows",
        "Test on the last rows",
        study.last_rows,
        lambda new: state.update(last_rows=new),
        help="For data in time order.",
    )
    inputs.number(
        "seed",
        "Seed",
        study.seed,
        lambda new: state.update(seed=new),
        min_value=0,
        max_value=2**32 - 1,
        help="It decides which rows go where.",
    )


def edit_hand_set(workspace: Workspace) -> None:
    def remove(row: HandSet) -> None:
        rows = state.study().about(workspace.column).by_hand
        state.update_column(workspace.column, by_hand=[own for own in rows if own != row])

    for row in workspace.choices.by_hand:
        st.button(
            f"Remove {text.literal(row.model.label)}", row.row_key, on_click=remove, args=[row]
        )


def skipped(board: Leaderboard, labels: dict[str, str]) -> None:
    if board.skipped:
        with st.expander(f"Not ranked: {len(board.skipped)} models"):
            reasons = pd.Series({labels[key]: reason for key, reason in board.skipped.items()})
            grouped = reasons.groupby(reasons, sort=False).groups
            st.markdown(
                "\n".join(f"- **{', '.join(names)}.** {why}" for why, names in grouped.items())
            )


def refitted(board: Leaderboard, key: str) -> AnyDensity:
    with stop_on_error():
        return board.models[key]


def curve(board: Leaderboard, key: str) -> Curve:
    return Curve.for_model(key, board.table.model[key], refitted(board, key))


def fitted(workspace: Workspace, board: Leaderboard, keys: list[str]) -> list[Fitted]:
    return [Fitted(key, *curve(board, key)[:2], workspace.data, workspace.source) for key in keys]


def overlay(board: Leaderboard, rows: pd.DataFrame, ticked: list[str]) -> list[Curve]:
    """In the colours of their dots. Leaders often coincide, so each has its own dash."""
    colours = model_colours(rows.index)
    curves = [curve(board, key) for key in ticked]
    return [
        one._replace(style=one.style | {"color": colours[key], "dash": dash})
        for key, one, dash in zip(ticked, curves, cycle(DASHES))
    ]


def choose_model(workspace: Workspace, board: Leaderboard) -> str:
    """Any model on the leaderboard; the recommended one by default."""
    labels = {ENSEMBLE: "Ensemble (recommended)"} | board.table.model.drop(ENSEMBLE).to_dict()
    return controls.choice(
        "joint_model" if workspace.several else "model", "Model", labels, of=workspace.owner
    )


def weights(board: Leaderboard) -> pd.DataFrame:
    shares = (
        pd.Series(board.best.params)
        .reindex(board.table.index)
        .dropna()
        .sort_values(ascending=False)
    )
    return pd.DataFrame({"model": board.table.model[shares.index], "weight": shares})
