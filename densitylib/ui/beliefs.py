"""The two halves of the Bayesian page: exact posteriors, and approximate ones."""

from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from densitylib.analysis.bayes.posterior import Posterior, posterior
from densitylib.analysis.bayes.summary import ParameterSummary
from densitylib.analysis.bayes.updating import first_rows, updated
from densitylib.core import digits
from densitylib.core.density import Density
from densitylib.core.fitting import completed
from densitylib.estimators.conjugate import Conjugate
from densitylib.estimators.parametric.density import FAMILIES
from densitylib.figures import fit, inference
from densitylib.figures.style import BLUE, GREEN, ORANGE
from densitylib.sharing.study import BAYESIAN, UNCHOSEN
from densitylib.ui import controls, settings, text, views, widgets
from densitylib.ui.export import Fitted, export_menu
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
STYLES: dict[str, dict[str, Any]] = {
    "Posterior predictive": {"color": BLUE, "width": 3},
    "MAP": {"color": GREEN, "dash": "dash"},
    "Maximum likelihood": {"color": ORANGE, "dash": "dot"},
}


def choose_model(lab: Workspace) -> Method:
    """By default the first exact model that takes this data, else an approximate one."""
    rest = lab.data.rest
    approximate = {
        key: f"{family.label} (approximate)"
        for key, family in FAMILIES.items()
        if not lab.cached(("objection", key), partial(UNCHOSEN.estimator(key).objection, rest))
    }
    default = next((key for key in CONJUGATE if Method.fitted(lab, key).tuned), "normal")
    key = controls.choice("bayes_model", "Model", CONJUGATE | approximate, default, lab.column)
    return Method.fitted(lab, key if key in CONJUGATE else BAYESIAN + key)


def edit_settings(method: Method) -> None:
    lab, estimator = method.lab, method.lab.choices.estimator(method.key)
    names = [name for name in estimator.settings() if name != "estimate"]
    if isinstance(estimator, Conjugate):
        weak = None if estimator.objection(lab.data.rest) else estimator.weak_prior(lab.data.rest)
        settings.panel(lab, "Prior", method.key, names, weak)
    else:
        settings.panel(lab, "Pin a parameter", method.key, names)


def _curves(*densities: Density | None) -> list[fit.Curve]:
    """From the posterior predictive, the MAP and the maximum-likelihood density."""
    pairs = zip(STYLES.items(), densities, strict=True)
    return [fit.Curve(label, density, style) for (label, style), density in pairs if density]


def _export(method: Method, curves: list[fit.Curve], after: str = "") -> None:
    lab, key = method.lab, method.key.removeprefix(BAYESIAN)
    name = CONJUGATE.get(key) or FAMILIES[key].label
    fits = [
        Fitted(key, f"{name}: {c.label}{after}", c.density, lab.data, lab.source) for c in curves
    ]
    export_menu(lab, lambda: fits)


def _parameter(lab: Workspace, names: list[str]) -> str:
    if len(names) == 1:
        return names[0]
    return controls.choice(
        "bayes_parameter", "Parameter", {n: spoken(n) for n in names}, of=lab.column
    )


def _facts(summary: ParameterSummary, log_evidence: float) -> dict[str, str]:
    width = summary.high - summary.low

    def written(value: float, uncertainty: float = width) -> str:
        return (
            f"**{digits.number(value, uncertainty)}**" if np.isfinite(value) else "does not exist"
        )

    return {
        "MAP": written(summary.map, width / 4),
        "Posterior mean": written(summary.mean, width / 4),
        "Posterior sd": written(summary.sd, summary.sd),
        "95% credible": f"{written(summary.low)} to {written(summary.high)}",
        "Log evidence": f"**{digits.number(log_evidence, 1)}**",
    }


def _rows_seen(lab: Workspace, total: int) -> int:
    """Typed or dragged. All rows are the default, however many a filter leaves."""
    seen = controls.within(controls.saved("rows_seen", lab.column), 0, total, total)

    def save(count: int) -> None:
        controls.remember("rows_seen", lab.column, None if count == total else count)

    widgets.number(f"rows_seen:{lab.column}", "Rows seen", seen, save, min_value=0, max_value=total)
    stops = np.concatenate([np.arange(21), np.geomspace(20, 1e8, 90).round(), [seen]])
    widgets.select(
        f"rows_seen_slider:{lab.column}",
        "Drag to feed in rows",
        {count: f"{count:,}" for count in np.unique(stops.clip(0, total)).astype(int).tolist()},
        seen,
        save,
        widget=st.select_slider,
        label_visibility="collapsed",
    )
    return seen


def exact(method: Method, chart: Any, side: Any) -> None:
    lab, data = method.lab, method.lab.data
    given = lab.choices.estimator(method.key)
    assert isinstance(given, Conjugate)
    model = given.resolved(data.rest)
    everything = lab.cached(("in file order",), lambda: first_rows(data, int(1e18)))
    with side:
        seen = _rows_seen(lab, len(everything))
        result = lab.cached(
            ("updated", model, seen), lambda: updated(model, first_rows(everything, seen))
        )
        fits = (result.posterior.predictive, result.posterior.mode, result.maximum_likelihood)
        curves = _curves(*(density and completed(density, data) for density in fits))
        name = _parameter(lab, list(result.posterior.marginals))
        summary = result.summary(name)
        text.facts(_facts(summary, result.posterior.log_evidence))
        edit_settings(method)
        picture = views.axis_choice(lab)
        method.offer_to_leaderboard()
        _export(method, curves, f" after {seen:,} of the rows" * (seen < len(everything)))
    title = f"{name.capitalize()} of {fit.column_name(picture)}".replace("of the log of", "of log")
    tabs = {BELIEF: lambda: controls.show(inference.beliefs(title, *result.curves(name), summary))}
    with chart:
        views.model_views("bayesian", picture, views.with_truth(lab, curves), tabs, lead=[BELIEF])


def approximate(method: Method, chart: Any, side: Any) -> None:
    lab, tuned = method.lab, method.tuned
    assert tuned is not None

    def compute() -> Posterior:
        with progress_bar("Approximating") as progress:
            return posterior(tuned, lab.data, lab.study.seed, progress)

    with side:  # before the fit, so that a pin that spoils it can still be removed
        figures = st.container()
        edit_settings(method)
    with chart:
        result = lab.cached(("posterior", tuned.estimator, lab.study.seed), compute)
    table, curves = result.table(), _curves(result.predictive, result.mode, tuned.density)
    with figures:
        name = _parameter(lab, list(result.chains))
        row, summary = table.loc[name], result.summary(name)
        diagnostics = {
            "R-hat": f"**{row.r_hat:.3f}**",
            "Effective draws": f"**{row.effective_size:,.0f}**",
        }
        text.facts(_facts(summary, result.log_evidence["Laplace"]) | diagnostics)
        if table.r_hat.max() > 1.05:
            st.warning("The chains disagree, so do not trust these numbers. Try a simpler family.")
    with side:
        picture = views.axis_choice(lab)
        _export(method, curves)

    def chains() -> None:
        controls.show(inference.traces(spoken(name), result.chains[name]))
        headings = {
            "median": "Median",
            "low": "95% from",
            "high": "95% to",
            "r_hat": "R-hat",
            "effective_size": "Effective draws",
        }
        named = table.rename(index=spoken)
        widths = dict.fromkeys(("median", "low", "high"), named.high - named.low)
        text.number_table(named, headings, "Parameter", widths | {"effective_size": 10})
        st.caption(
            "Four of the 16 chains are drawn. They should overlap, with an R-hat below about 1.02."
        )

    def overlay() -> None:
        heights = lab.cached(
            ("marginal", tuned.estimator, lab.study.seed, name), lambda: result.curves(name)
        )
        controls.show(inference.beliefs(spoken(name), *heights, summary))
        st.caption(views.MAP_NOTE)

    with chart:
        tabs = {"Posterior": overlay, "Chains": chains}
        views.model_views(
            "bayesian", picture, views.with_truth(lab, curves), tabs, lead=["Posterior"]
        )
