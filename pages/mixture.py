"""Gaussian mixtures."""

from functools import partial

import streamlit as st

from densitylib.analysis.components import components
from densitylib.estimators.mixture.estimator import Mixture
from densitylib.figures import parts
from densitylib.ui.sections import mixture as sections
from densitylib.ui.shell import page
from densitylib.ui.widgets import controls, method, settings, text, views

METHODS = {"mixture": "EM", "mixture_variational": "Variational Bayes"}

workspace = page.open_page("mixture", "Gaussian mixture")
data = workspace.data  # so that a refusal does not appear among the controls
chart, side = page.chart_and_side()

with side:
    size = st.container()
    key = controls.choice("mixture_method", "Fitted by", METHODS, of=workspace.column)
    mixture = method.Method.fitted(workspace, key)
    tuned = mixture.tuned
    with size:
        if key == "mixture":
            settings.tunable(workspace, key, "components", mixture.in_use("components"))
        elif tuned:
            text.facts(
                {"Components with most evidence": f"**{tuned.density.params['components']}**"}
            )
    plot_data = views.axis_choice(workspace)
    settings.panel(
        workspace, "Scale and prior", key, ["scale", "prior"] if key == "mixture" else ["scale"]
    )
    mixture.actions()
    if tuned:
        sections.memberships_button(workspace, tuned)

with chart:
    mixture.warn()
    tabs = mixture.validation_tab("components") if key == "mixture" else {}
    if tuned:
        pieces, estimator = components(tuned.density), tuned.estimator
        figure = partial(parts.with_components, plot_data, mixture.curves, pieces)
        tabs["Density"] = lambda: controls.show(figure())
        tabs["Components"] = views.with_chart(partial(sections.table, workspace, tuned), figure)
        if isinstance(estimator, Mixture):
            tabs["EM steps"] = partial(sections.steps_tab, workspace, estimator, plot_data)
    views.model_views("mixture", plot_data, mixture.curves, tabs)
    method.explanation("mixture")
