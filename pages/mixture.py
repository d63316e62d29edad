"""Gaussian mixtures."""

from functools import partial

import streamlit as st

from densitylib.analysis.parts import components
from densitylib.estimators.mixture.estimator import Mixture
from densitylib.figures import parts
from densitylib.ui import components as sections
from densitylib.ui import controls, method, page, settings, text, views

METHODS = {"mixture": "EM", "mixture_variational": "Variational Bayes"}

lab = page.open_page("mixture", "Gaussian mixture")
data = lab.data  # so that a refusal does not appear among the controls
chart, side = page.chart_and_side()

with side:
    size = st.container()
    key = controls.choice("mixture_method", "Fitted by", METHODS, of=lab.column)
    mixture = method.Method.fitted(lab, key)
    tuned = mixture.tuned
    with size:
        if key == "mixture":
            settings.tunable(lab, key, "components", mixture.in_use("components"))
        elif tuned:
            text.facts(
                {"Components with most evidence": f"**{tuned.density.params['components']}**"}
            )
    picture = views.axis_choice(lab)
    settings.panel(
        lab, "Scale and prior", key, ["scale", "prior"] if key == "mixture" else ["scale"]
    )
    mixture.actions()
    if tuned:
        sections.memberships_button(lab, tuned)

with chart:
    mixture.warn()
    tabs = mixture.validation_tab("components") if key == "mixture" else {}
    if tuned:
        pieces, estimator = components(tuned.density), tuned.estimator
        figure = partial(parts.adding_up, picture, mixture.curves, pieces)
        tabs["Density"] = lambda: controls.show(figure())
        tabs["Components"] = views.with_chart(partial(sections.table, lab, tuned), figure)
        if isinstance(estimator, Mixture):
            tabs["EM steps"] = partial(sections.steps_tab, lab, estimator, picture)
    views.model_views("mixture", picture, mixture.curves, tabs)
    method.account("mixture")
