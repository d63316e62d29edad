"""Kernel density estimation."""

import streamlit as st

from densitylib.analysis.parts import single_kernels
from densitylib.core.scales import Scale
from densitylib.estimators.kde.estimator import Kde
from densitylib.figures import parts
from densitylib.ui import controls, method, page, settings, views

lab = page.open_page("kde", "Kernel density")
data = lab.data
chart, side = page.chart_and_side()
kde = method.Method.fitted(lab, "kde")

with side:
    scale = str(lab.study.settings.get("kde", {}).get("scale", "raw"))
    usable = "raw" if Scale.objection(scale, data.rest) else scale
    typical = lab.cached(("typical", usable), lambda: Kde(scale=usable).chosen(data.rest))
    settings.tunable("kde", "bandwidth", kde.in_use("bandwidth"), typical["bandwidth"])
    picture = views.axis_choice(lab)
    with st.expander("Kernel, scale and bounds"):
        settings.widgets("kde", ["kernel", "scale", "adaptive", "reflect"])
    kde.actions()

with chart:
    kde.warn()
    tabs = kde.validation_tab("bandwidth")
    if kde.tuned and (kernels := single_kernels(kde.tuned.density)):
        tabs["Density"] = lambda: controls.show(
            parts.adding_up(picture, kde.curves, kernels, "Single kernels")
        )
    views.model_views("kde", picture, kde.curves, tabs)
    method.account("kde")
