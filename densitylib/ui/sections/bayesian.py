"""The sections of the Bayesian page, for conjugate and for approximate posteriors."""

from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from densitylib.core import digits
from densitylib.core.distributions.density import Density
from densitylib.core.fitting import complete_density
from densitylib.estimators.conjugate.base import Conjugate
from densitylib.estimators.parametric.density import FAMILIES
from densitylib.figures import fit, inference
from densitylib.figures.style import BLUE, GREEN, ORANGE
from densitylib.inference.bayes.posterior import Posterior, posterior
from densitylib.inference.bayes.summary import ParameterSummary
from densitylib.inference.bayes.updating import first_rows, update
from densitylib.sharing.study import BAYESIAN, UNCHOSEN
from densitylib.ui.sections.parametric import parameter_label
from densitylib.ui.shell.workspace import Workspace, progress_bar
from densitylib.ui.widgets import controls, inputs, settings, text, views
from densitylib.ui.widgets.export import Fitted, export_menu
from densitylib.ui.widgets.method import Method

CONJUGATE = {
    "normal_predictive": "Normal",
    "normal_known_sd": "Normal, sd known",
    "lognormal_predictive": "Lognormal",
    "exponential_predictive": "Exponential",
    "poisson_predictive": "Poisson",
}
MAX_R_HAT = 1.05  # a conventional threshold for convergence
POSTERIOR_TAB = "Prior and posterior"
STYLES: dict[str, dict[str, Any]] = {
    "Posterior predictive": {"color": BLUE, "width": 3},
    "MAP": {"color": GREEN, "dash": "dash"},
    "Maximum likelihood": {"color": ORANGE, "dash": "dot"},
}


def choose_model(workspace: Workspace) -> Method:
    """By default the first exact model that takes this data, else an approximate one."""
    rest = workspace.data.without_masses
    approximate = {
        key: f"{family.label} (approximate)"
        for key, family in FAMILIES.items()
        if not workspace.cached(
            ("objection", key), partial(UNCHOSEN.estimator(key).objection, rest)
        )
    }
    default = next((key for key in CONJUGATE if Method.fitted(workspace, key).tuned), "normal")
    key = controls.choice(
        "bayes_model", "Model", CONJUGATE | approximate, default, workspace.column
    )
    return Method.fitted(workspace, key if key in CONJUGATE else BAYESIAN + key)


def edit_settings(method: Method) -> None:
    workspace, estimator = method.workspace, method.workspace.choices.estimator(method.key)
    names = [name for name in estimator.settings() if name != "estimate"]
    if isinstance(estimator, Conjugate):
        weak = (
            None
            if estimator.objection(workspace.data.without_masses)
            else estimator.weak_prior(workspace.data.without_masses)
        )
        settings.panel(workspace, "Prior", method.key, names, weak)
    else:
        settings.panel(workspace, "Pin a parameter", method.key, names)


def _curves(*densities: Density | None) -> list[fit.Curve]:
    """From the posterior predictive, the MAP and the maximum-likelihood density."""
    pairs = zip(STYLES.items(), densities, strict=True)
    return [fit.Curve(label, density, style) for (label, style), density in pairs if density]


def _export(method: Method, curves: list[fit.Curve], after: str = "") -> None:
    workspace, key = method.workspace, method.key.removeprefix(BAYESIAN)
    name = CONJUGATE.get(key) or FAMILIES[key].label
    fits = [
        Fitted(key, f"{name}: {c.label}{after}", c.density, workspace.data, workspace.source)
        for c in curves
    ]
    export_menu(workspace, lambda: fits)


def _parameter(workspace: Workspace, names: list[str]) -> str:
    if len(names) == 1:
        return names[0]
    return controls.choice(
        "bayes_parameter", "Parameter", {n: parameter_label(n) for n in names}, of=workspace.column
    )


def _facts(summary: ParameterSummary, log_evidence: float) -> dict[str, str]:
    width = summary.high - summary.low

    def formatted(value: float, uncertainty: float = width) -> str:
        return (
            f"**{digits.number(value, uncertainty)}**" if np.isfinite(value) else "does not exist"
        )

    return {
        "MAP": formatted(summary.map, width / 4),
        "Posterior mean": formatted(summary.mean, width / 4),
        "Posterior sd": formatted(summary.sd, summary.sd),
        "95% credible": f"{formatted(summary.low)} to {formatted(summary.high)}",
        "Log evidence": f"**{digits.number(log_evidence, 1)}**",
    }


def _rows_seen(workspace: Workspace, total: int) -> int:
    """A number box and a slider. The default is all rows, however many a filter leaves."""
    seen = controls.within(controls.saved("rows_seen", workspace.column), 0, total, total)

    def save(count: int) -> None:
        controls.remember("rows_seen", workspace.column, None if count == total else count)

    inputs.number(
        f"rows_seen:{workspace.column}", "Rows seen", seen, save, min_value=0, max_value=total
    )
    stops = np.concatenate([np.arange(21), np.geomspace(20, 1e8, 90).round(), [seen]])
    inputs.select(
        f"rows_seen_slider:{workspace.column}",
        "Drag to feed in rows",
        {count: f"{count:,}" for count in np.unique(stops.clip(0, total)).astype(int).tolist()},
        seen,
        save,
        widget=st.select_slider,
        label_visibility="collapsed",
    )
    return seen


def exact(method: Method, chart: Any, side: Any) -> None:
    workspace, data = method.workspace, method.workspace.data
    given = workspace.choices.estimator(method.key)
    assert isinstance(given, Conjugate)
    model = given.with_default_prior(data.without_masses)
    all_rows = workspace.cached(("in file order",), lambda: first_rows(data, int(1e18)))
    with side:
        seen = _rows_seen(workspace, len(all_rows))
        result = workspace.cached(
            ("updated", model, seen), lambda: update(model, first_rows(all_rows, seen))
        )
        fits = (result.posterior.predictive, result.posterior.mode, result.maximum_likelihood)
        curves = _curves(*(density and complete_density(density, data) for density in fits))
        name = _parameter(workspace, list(result.posterior.marginals))
        summary = result.summary(name)
        text.facts(_facts(summary, result.posterior.log_evidence))
        edit_settings(method)
        plot_data = views.axis_choice(workspace)
        method.offer_to_leaderboard()
        _export(method, curves, f" after {seen:,} of the rows" * (seen < len(all_rows)))
    title = f"{name.capitalize()} of {fit.column_name(plot_data)}".replace(
        "of the log of", "of log"
    )
    tabs = {
        POSTERIOR_TAB: lambda: controls.show(
            inference.posterior_curves(title, *result.curves(name), summary)
        )
    }
    with chart:
        views.model_views(
            "bayesian", plot_data, views.with_truth(workspace, curves), tabs, lead=[POSTERIOR_TAB]
        )


def approximate(method: Method, chart: Any, side: Any) -> None:
    workspace, tuned = method.workspace, method.tuned
    assert tuned is not None

    def compute() -> Posterior:
        with progress_bar("Approximating") as progress:
            return posterior(tuned, workspace.data, workspace.study.seed, progress)

    with side:  # before the fit, so that a pin that makes it fail can still be removed
        figures = st.container()
        edit_settings(method)
    with chart:
        result = workspace.cached(("posterior", tuned.estimator, workspace.study.seed), compute)
    table, curves = result.table(), _curves(result.predictive, result.mode, tuned.density)
    with figures:
        name = _parameter(workspace, list(result.chains))
        row, summary = table.loc[name], result.summary(name)
        diagnostics = {
            "R-hat": f"**{row.r_hat:.3f}**",
            "Effective sample size": f"**{row.effective_size:,.0f}**",
        }
        text.facts(_facts(summary, result.log_evidence["Laplace"]) | diagnostics)
        if table.r_hat.max() > MAX_R_HAT:
            st.warning(
                "The chains have not converged, so these numbers are unreliable. "
                "Try a simpler family."
            )
    with side:
        plot_data = views.axis_choice(workspace)
        _export(method, curves)

    def chains() -> None:
        controls.show(inference.traces(parameter_label(name), result.chains[name]))
        headings = {
            "median": "Median",
            "low": "95% from",
            "high": "95% to",
            "r_hat": "R-hat",
            "effective_size": "Effective sample size",
        }
        named = table.rename(index=parameter_label)
        widths = dict.fromkeys(("median", "low", "high"), named.high - named.low)
        text.number_table(named, headings, "Parameter", widths | {"effective_size": 10})
        st.caption(
            "Four of the 16 chains are drawn. They should overlap, with an R-hat below about 1.02."
        )

    def overlay() -> None:
        heights = workspace.cached(
            ("marginal", tuned.estimator, workspace.study.seed, name), lambda: result.curves(name)
        )
        controls.show(inference.posterior_curves(parameter_label(name), *heights, summary))
        st.caption(views.MAP_NOTE)

    with chart:
        tabs = {"Posterior": overlay, "Chains": chains}
        views.model_views(
            "bayesian", plot_data, views.with_truth(workspace, curves), tabs, lead=["Posterior"]
        )
