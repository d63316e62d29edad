"""The two halves of the Bayesian page: exact posteriors, and approximate ones."""

from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from densitylib.analysis.bayes.posterior import Posterior, posterior
from densitylib.analysis.bayes.updating import first_rows, updated
from densitylib.core.density import Density
from densitylib.core.fitting import completed
from densitylib.estimators.conjugate import Conjugate
from densitylib.estimators.parametric.density import FAMILIES
from densitylib.figures import fit, inference
from densitylib.figures.style import BLUE, GREEN, ORANGE
from densitylib.ui import controls, settings, text, views
from densitylib.ui.families import spoken
from densitylib.ui.method import Method
from densitylib.ui.workspace import Workspace, progress_bar

CONJUGATE = {
    "normal_predictive": "Normal",
    "normal_known_sd": "Normal, sd known",
    "lognormal_predictive": "Lognormal",
    "exponential_predictive": "Exponential",
    "poisson_predictive": "Poisson",
}
BELIEF = "Prior and posterior"


def choose_model(lab: Workspace) -> str:
    """By default the first exact model that takes this data, else an approximate one."""
    rest = lab.data.rest
    approximate = {
        key: f"{family.label} (approximate)"
        for key, family in FAMILIES.items()
        if not lab.cached(("objection", key), partial(lab.study.estimator(key).objection, rest))
    }
    default = next((key for key in CONJUGATE if Method.fitted(lab, key).tuned), "normal")
    return controls.choice("bayes_model", "Model", CONJUGATE | approximate, default)


def _three(
    lab: Workspace, plain: Density | None, mode: Density | None, predictive: Density
) -> list[fit.Curve]:
    curves = (
        ("Posterior predictive", predictive, {"color": BLUE, "width": 3}),
        ("MAP", mode, {"color": GREEN, "dash": "dash"}),
        ("Maximum likelihood", plain, {"color": ORANGE, "dash": "dot"}),
    )
    return views.with_truth(lab, [fit.Curve(label, d, style) for label, d, style in curves if d])


def _parameter(names: list[str]) -> str:
    labels = {name: spoken(name) for name in names}
    return controls.choice("bayes_parameter", "Parameter", labels) if len(names) > 1 else names[0]


def exact(method: Method, chart: Any, side: Any) -> None:
    lab, data = method.lab, method.lab.data
    given = lab.study.estimator(method.key)
    assert isinstance(given, Conjugate)
    model = given.resolved(data.rest)
    everything = lab.cached(("in file order",), lambda: first_rows(data, int(1e18)))
    with side:
        stops = np.unique(
            np.append(np.arange(21), np.geomspace(20, 1e8, 90).round()).clip(0, len(everything))
        )
        stops = stops.astype(int).tolist()
        seen = controls.choice(
            "rows_seen",
            "Rows seen",
            {n: f"{n:,}" for n in stops},
            stops[-1],
            widget=st.select_slider,
        )
        result = lab.cached(
            ("updated", model, seen), lambda: updated(model, first_rows(everything, seen))
        )
        name = _parameter(list(result.posterior.marginals))
        low, _, high = result.interval(name)
        text.facts(
            {
                "95% credible": f"**{text.number(low)}** to **{text.number(high)}**",
                "Log evidence": f"**{result.posterior.log_evidence + 0.0:,.1f}**",
            }
        )
        with st.expander("Prior", expanded=method.key in lab.study.settings):
            names = [setting for setting in given.settings() if setting != "estimate"]
            settings.widgets(method.key, names, given.weak_prior(data.rest))
        picture = views.axis_choice(lab)
    fits = (result.maximum_likelihood, result.posterior.mode, result.posterior.predictive)
    plain, mode, predictive = (density and completed(density, data) for density in fits)
    assert predictive is not None
    title = f"{name.capitalize()} of {fit.column_name(picture)}".replace("of the log of", "of log")
    tabs = {
        BELIEF: lambda: controls.show(inference.beliefs(title, *result.curves(name), (low, high)))
    }
    with chart:
        views.model_views(
            "bayesian", picture, _three(lab, plain, mode, predictive), tabs, lead=[BELIEF]
        )


def approximate(method: Method, chart: Any, side: Any) -> None:
    lab, tuned = method.lab, method.tuned
    assert tuned is not None

    def compute() -> Posterior:
        with progress_bar("Approximating") as progress:
            return posterior(tuned, lab.data, lab.study.seed, progress)

    with chart:
        result = lab.cached(("posterior", tuned.estimator, lab.study.seed), compute)
    table = result.table()
    with side:
        name = _parameter(list(result.chains))
        row = table.loc[name]
        text.facts(
            {
                "95% credible": f"**{text.number(row.low)}** to **{text.number(row.high)}**",
                "Log evidence": f"**{result.log_evidence['Laplace']:,.1f}**",
                "R-hat": f"**{row.r_hat:.3f}**",
                "Effective draws": f"**{row.effective_size:,.0f}**",
            }
        )
        if table.r_hat.max() > 1.05:
            st.warning("The chains disagree, so do not trust these numbers. Try a simpler family.")
        picture = views.axis_choice(lab)

    def chains() -> None:
        controls.show(inference.traces(spoken(name), result.chains[name]))
        headings = {
            "median": "Median",
            "low": "95% from",
            "high": "95% to",
            "r_hat": "R-hat",
            "effective_size": "Effective draws",
        }
        text.number_table(table.rename(index=spoken), headings, "Parameter")
        st.caption(
            "Four of the 16 chains are drawn. They should overlap, with an R-hat below about 1.02."
        )

    def overlay() -> None:
        curves = lab.cached(
            ("marginal", tuned.estimator, lab.study.seed, name), lambda: result.curves(name)
        )
        controls.show(inference.beliefs(spoken(name), *curves, (row.low, row.high)))

    with chart:
        curves = _three(lab, tuned.density, result.mode, result.predictive)
        views.model_views(
            "bayesian",
            picture,
            curves,
            {"Posterior": overlay, "Chains": chains},
            lead=["Posterior"],
        )
