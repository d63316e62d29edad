"""The sections of the parametric page."""

import numpy as np
import pandas as pd
import streamlit as st

from densitylib.analysis.verdict import clearly_behind
from densitylib.comparison.leaderboard import Leaderboard
from densitylib.core import digits
from densitylib.estimators.parametric.density import FAMILIES
from densitylib.figures import inference
from densitylib.inference.estimates import Estimates
from densitylib.inference.goodness_of_fit import N_SAMPLES, GoodnessOfFit, goodness
from densitylib.ui.shell.workspace import Workspace, progress_bar
from densitylib.ui.widgets import controls, text

PARAMETER_LABELS = {
    "df": "degrees of freedom",
    "meanlog": "mean of the log",
    "sdlog": "sd of the log",
}


def choose_family(workspace: Workspace, board: Leaderboard) -> str:
    """The ranked families come first, in order. The best is the default."""
    ranked = [key for key in board.table.index if key in FAMILIES]
    labels = {key: f"{place}. {FAMILIES[key].label}" for place, key in enumerate(ranked, 1)}
    labels |= {key: family.label for key, family in FAMILIES.items() if key not in labels}
    return controls.choice(
        "family", "Family, best first", labels, of=workspace.column, help="Ranked on held-out rows."
    )


def say_if_none_fits(board: Leaderboard) -> None:
    families = board.table[board.table.method == "Parametric"]
    if clearly_behind(families).all():
        best = board.table[board.table.method != "Ensemble"].model.iloc[0]
        best = best if best not in families.model.to_numpy() else "Ensemble"
        st.caption(f"**No family fits this column well**: “{best}” predicts it clearly better.")


def parameter_label(name: str) -> str:
    return PARAMETER_LABELS.get(name, name.replace("_", " "))


def key_figures(workspace: Workspace, estimates: Estimates) -> None:
    key = estimates.tuned.estimator
    table = workspace.cached(("estimates", key), estimates.table)
    summary = workspace.cached(("summary", key), estimates.summary)
    lines = {
        parameter_label(str(name)): _estimate(row, workspace.data.precision)
        for name, row in table.iterrows()
    }
    text.facts(lines)
    moments = {name.capitalize(): summary[name] for name in ("mean", "sd", "median")}
    text.facts(
        {
            name: "does not exist"
            if not np.isfinite(v)
            else f"**{digits.number(v, workspace.data.precision)}**"
            for name, v in moments.items()
        }
    )
    if workspace.data.spec.windowed:
        st.caption("These describe the family itself, apart from point masses and truncation.")


def _estimate(row: pd.Series, precision: float) -> str:
    """An estimate without a standard error is an endpoint, and is rounded like the data."""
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
    text.number_table(table.rename(index=parameter_label), headings, "Parameter", errors)
    if (table.se.isna() & ~table.pinned).any():
        st.caption(
            "An endpoint of the support, or a parameter that the data hardly constrains, "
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
        st.info("The likelihood has no smooth maximum: each parameter is pinned or an endpoint.")
        return
    chart = st.container()
    pairs = {
        f"{a},{b}": f"{parameter_label(a)} and {parameter_label(b)}"
        for at, a in enumerate(free)
        for b in free[at + 1 :]
    }
    names = tuple(
        controls.choice("surface_pair", "Parameters", pairs, of=workspace.column).split(",")
        if len(pairs) > 1
        else free
    )
    axes, log_ratios = workspace.cached(
        ("surface", estimates.tuned.estimator, names), lambda: estimates.surface(names)
    )
    mle = [estimates.fitted.values[name] for name in names]
    with chart:
        controls.show(
            inference.surface([parameter_label(name) for name in names], axes, log_ratios, mle)
        )


def tests_tab(workspace: Workspace, estimates: Estimates) -> None:
    def compute() -> GoodnessOfFit:
        with progress_bar("Simulating") as progress:
            return goodness(estimates.tuned, workspace.data, workspace.study.seed, progress)

    result = workspace.cached(
        ("goodness", estimates.tuned.estimator, workspace.study.seed), compute
    )
    table = result.table()
    st.markdown(
        "**The data does not look like a sample from this family.**"
        if table.p_value.min() <= 0.05
        else "**The tests find nothing against this family.** "
        "That does not prove it, least of all with few rows."
    )
    text.number_table(
        table, {"statistic": "Statistic", "p_value": "p-value"}, "Test", {"p_value": 0.1}
    )
    subset = f" A random {result.n:,} rows were tested." if result.n < len(workspace.data) else ""
    st.caption(
        f"Parametric bootstrap: each p-value is the fraction of {N_SAMPLES} samples from the fit "
        "whose statistic is at least as large, after being rounded, censored and refitted like "
        f"the data. The smallest possible is {1 / (N_SAMPLES + 1):g}.{subset}"
    )
