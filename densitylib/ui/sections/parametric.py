"""The sections of the parametric page."""

import numpy as np
import pandas as pd
import streamlit as st

from densitylib.comparison.leaderboard import Leaderboard
from densitylib.comparison.verdict import clearly_behind
from densitylib.core import digits
from densitylib.estimators.parametric.density import FAMILIES
from densitylib.figures import inference
from densitylib.inference.estimates import Estimates
from densitylib.inference.goodness_of_fit import Goodness, goodness
from densitylib.ui.shell.workspace import Workspace, progress_bar
from densitylib.ui.widgets import controls, text

SPOKEN = {"df": "degrees of freedom", "meanlog": "mean of the log", "sdlog": "sd of the log"}


def choose_family(workspace: Workspace, board: Leaderboard) -> str:
    """Those that were ranked come first, in order. The best is the default."""
    ranked = [key for key in board.table.index if key in FAMILIES]
    labels = {key: f"{place}. {FAMILIES[key].label}" for place, key in enumerate(ranked, 1)}
    labels |= {key: family.label for key, family in FAMILIES.items() if key not in labels}
    return controls.choice(
        "family", "Family, best first", labels, of=workspace.column, help="Ranked on held-out rows."
    )


def say_if_none_fits(board: Leaderboard) -> None:
    families = board.table[board.table.method == "Parametric"]
    if clearly_behind(families).all():
        rival = board.table[board.table.method != "Ensemble"].model.iloc[0]
        rival = rival if rival not in families.model.to_numpy() else "Ensemble"
        st.caption(f"**No family fits this column well**: “{rival}” predicts it clearly better.")


def spoken(name: str) -> str:
    return SPOKEN.get(name, name.replace("_", " "))


def key_figures(workspace: Workspace, estimates: Estimates) -> None:
    key = estimates.tuned.estimator
    table = workspace.cached(("estimates", key), estimates.table)
    summary = workspace.cached(("summary", key), estimates.summary)
    lines = {
        spoken(str(name)): _estimate(row, workspace.data.precision)
        for name, row in table.iterrows()
    }
    text.facts(lines)
    moments = {name.capitalize(): summary[name] for name in ("mean", "sd", "median")}
    text.facts(
        {
            name: "does not exist"
            if np.isnan(v)
            else f"**{digits.number(v, workspace.data.precision)}**"
            for name, v in moments.items()
        }
    )
    if workspace.data.spec.windowed:
        st.caption("These describe the family itself, apart from point masses and cut-offs.")


def _estimate(row: pd.Series, precision: float) -> str:
    """One without a standard error is an end of the range, and is written like the data."""
    if row.pinned:
        return f"**{digits.exact(row.estimate)}** (pinned)"
    if not row.se > 0:
        return f"**{digits.number(row.estimate, precision)}**"
    return "**{}** ± {}".format(*digits.with_error(row.estimate, row.se).split(" ± "))


def details(workspace: Workspace, estimates: Estimates) -> None:
    key = estimates.tuned.estimator
    table = workspace.cached(("estimates", key), estimates.table)
    summary = workspace.cached(("summary", key), estimates.summary)
    headings = {"estimate": "Estimate", "se": "Standard error", "low": "95% from", "high": "95% to"}
    errors = dict.fromkeys(headings, table.se.where(table.se > 0, workspace.data.precision))
    text.number_table(table.rename(index=spoken), headings, "Parameter", errors)
    if (table.se.isna() & ~table.pinned).any():
        st.caption(
            "An end of the range, or a parameter that the data hardly constrains, "
            "has no standard error."
        )
    criteria = {"log_likelihood": "Log-likelihood", "aic": "AIC", "bic": "BIC"}
    st.markdown(
        " · ".join(
            f":gray[{label}] **{digits.number(summary[name], 1)}**"
            for name, label in criteria.items()
        )
    )


def surface_tab(workspace: Workspace, estimates: Estimates) -> None:
    free = estimates.likelihood.free
    if not free:
        st.info(
            "The likelihood has no smooth peak: each parameter is pinned or an end of the range."
        )
        return
    chart = st.container()
    pairs = {
        f"{a},{b}": f"{spoken(a)} and {spoken(b)}"
        for at, a in enumerate(free)
        for b in free[at + 1 :]
    }
    names = tuple(
        controls.choice("surface_pair", "Parameters", pairs, of=workspace.column).split(",")
        if len(pairs) > 1
        else free
    )
    axes, drops = workspace.cached(
        ("surface", estimates.tuned.estimator, names), lambda: estimates.surface(names)
    )
    peak = [estimates.member.values[name] for name in names]
    with chart:
        controls.show(inference.surface([spoken(name) for name in names], axes, drops, peak))


def tests_tab(workspace: Workspace, estimates: Estimates) -> None:
    def compute() -> Goodness:
        with progress_bar("Simulating") as progress:
            return goodness(estimates.tuned, workspace.data, workspace.study.seed, progress)

    result = workspace.cached(
        ("goodness", estimates.tuned.estimator, workspace.study.seed), compute
    )
    tests = {
        "Anderson-Darling": result.anderson_darling,
        "Kolmogorov-Smirnov": result.kolmogorov_smirnov,
    }
    rejected = min(test.p_value for test in tests.values()) <= 0.05
    st.markdown(
        "**The data does not look like a sample from this family.**"
        if rejected
        else "**The tests find nothing against this family.** "
        "That does not prove it, least of all with few rows."
    )
    table = pd.DataFrame({name: vars(test) for name, test in tests.items()}).T
    text.number_table(
        table, {"statistic": "Statistic", "p_value": "p-value"}, "Test", {"p_value": 0.1}
    )
    subset = (
        f" A random {result.rows:,} rows were tested." if result.rows < len(workspace.data) else ""
    )
    st.caption(
        "Each p-value is the share of 199 samples from the fit that look at least as bad, after "
        "being rounded, censored and refitted like the data. "
        f"The smallest possible is 0.005.{subset}"
    )
