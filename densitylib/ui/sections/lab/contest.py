"""Which of five classic methods wins, over many data sets."""

from functools import partial

import pandas as pd
import streamlit as st

from densitylib.core.data.multivariate import MOST_COLUMNS
from densitylib.core.observe import observe
from densitylib.core.splits import Split
from densitylib.figures import lab as figures
from densitylib.sharing.spreadsheet import to_csv
from densitylib.tables.columns import numeric_columns
from densitylib.tables.roles import Roles, observations
from densitylib.teaching.contest import METHODS, Contest, Loader, contest
from densitylib.teaching.truth import CONTINUOUS, truth
from densitylib.ui.sections.lab import common
from densitylib.ui.shell import page
from densitylib.ui.shell.table import sample_table
from densitylib.ui.shell.workspace import Workspace, progress_bar
from densitylib.ui.widgets import controls, text
from densitylib.ui.widgets.controls import LAB

REAL = {
    "Exam scores": ("math_scores", "math_score"),
    "Image intensity, red": ("pixels", "red"),
    "Image intensity, blue": ("pixels", "blue"),
    "Weekly wages": ("wages", "weekly_wage_usd"),
    "Penguin bill length": ("penguins", "bill_length_mm"),
    "Penguin flipper length": ("penguins", "flipper_length_mm"),
    "Penguin body mass": ("penguins", "body_mass_g"),
}
SIMPLE, SIMPLE_ROWS = ("normal", "uniform", "exponential", "lognormal", "two_humps"), 1000
PROS_AND_CONS = {
    "normal": ("Two numbers, so few rows will do", "One symmetric hump, whatever the data"),
    "histogram": ("Quick, plain, and keeps hard edges", "Jumps, and wastes bins on a long tail"),
    "histogram_equal_count": ("Fine bins where rows are dense", "Flat and wide in the tails"),
    "kde": ("Smooth, and takes any shape", "One bandwidth for all; spills over bounds"),
    "mixture": ("Smooth and compact; finds clusters", "EM can stall; poor at hard edges"),
}


def show(workspace: Workspace | None) -> None:
    sources = {"classroom": "Classroom data", "table": "Every numeric column of the current table"}
    first, last = st.columns([9, 2], gap="medium", vertical_alignment="bottom")
    with first:
        source = controls.choice(
            "contest_data",
            "Data",
            sources,
            of=LAB,
            widget=st.radio,
            horizontal=True,
            label_visibility="collapsed",
        )
    own = page.require_table(workspace) if source == "table" else None
    with last:
        split = own.study.split if own else Split(common.seed())

    def compute() -> Contest:
        with progress_bar("Ranking") as progress:
            return contest(_columns(own) if own else _classroom(split.seed), split, progress)

    if own:
        roles = _roles(own)
        own.usage.add(*(name for each in roles.values() for name in each.named_columns()))
        result = own.cached(("contest", split, *roles.values()), compute)
    else:
        result = common.RESULTS.get_or_compute(("contest", split), compute)
    tally, count = result.tally, result.results.data.nunique()
    leaders = tally.index[tally.close_to_best == tally.close_to_best.max()]
    names = " and ".join(f"“{METHODS[key].label}”" for key in leaders)
    st.markdown(
        f"**Most often best or close to it: {names}, on {tally.close_to_best.max()} of {count} "
        f"data set{'s' * (count > 1)}.**"
    )
    chart, table = st.columns([6, 5], gap="medium")
    with table:
        st.table(_table(tally), hide_index=True, border="horizontal")
    with chart:
        controls.show(figures.contest(result.results))
        st.caption(
            "A cell is the gap to the best held-out log-likelihood, in nats a row. Blue is close "
            "to best: within two standard errors. Settings are tuned on validation rows."
        )
    csv = to_csv(result.results)
    table.download_button("CSV", csv, "contest.csv", "text/csv", icon=":material/download:")
    if own and len(own.table.fact(numeric_columns)) > MOST_COLUMNS:
        st.caption(f"Only the first {MOST_COLUMNS} numeric columns take part.")
    if result.skipped:
        with st.expander(f"Columns not ranked: {len(result.skipped)}"):
            for name, reason in result.skipped.items():
                st.markdown(text.literal(f"{name}: {reason}"))


def _table(tally: pd.DataFrame) -> pd.DataFrame:
    rows = [
        (METHODS[key].label, best, close, *PROS_AND_CONS[key])
        for key, best, close in tally.itertuples()
    ]
    return pd.DataFrame(rows, columns=["Method", "Times best", "Times close", "Pros", "Cons"])


def _classroom(seed: int) -> dict[str, Loader]:
    real: dict[str, Loader] = {
        name: partial(observe, sample_table(sample).frame[column])
        for name, (sample, column) in REAL.items()
    }
    return real | {
        f"Drawn: {CONTINUOUS[key].lower()}": partial(truth(key).draw, SIMPLE_ROWS, seed, at)
        for at, key in enumerate(SIMPLE)
    }


def own_columns(workspace: Workspace) -> list[str]:
    """The table's columns that take part."""
    return list(_roles(workspace)) if controls.saved("contest_data", LAB) == "table" else []


def _roles(workspace: Workspace) -> dict[str, Roles]:
    """Each column with what was chosen about it. Weights and flags do not take part."""
    study = workspace.study
    taken = {study.weights, *(own.censor_column for own in study.by_column.values())}
    names = [name for name in workspace.table.fact(numeric_columns) if name not in taken]
    return {name: study.roles(name) for name in names[:MOST_COLUMNS]}


def _columns(workspace: Workspace) -> dict[str, Loader]:
    return {
        name: partial(observations, workspace.frame, roles)
        for name, roles in _roles(workspace).items()
    }
