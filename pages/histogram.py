"""Histograms."""

import streamlit as st

from densitylib.estimators.histogram import Histogram
from densitylib.ui.shell import page
from densitylib.ui.widgets import method, settings, text, views

workspace = page.open_page("histogram")
chart, side = page.chart_and_side()
histogram = method.Method.fitted(workspace, "histogram")

with side:
    chosen = histogram.tuned and histogram.tuned.estimator
    asked = (
        chosen.requested_bins(workspace.data.without_masses)
        if isinstance(chosen, Histogram)
        else None
    )
    settings.tunable(workspace, "histogram", "bins", asked)
    if used := histogram.in_use("bins"):
        text.facts({"Bins in use": f"**{used:,}**"})
    settings.show(workspace, "histogram", ["binning", "prior"])
    plot_data = views.axis_choice(workspace)
    histogram.actions()

with chart:
    histogram.warn()
    views.model_views("histogram", plot_data, histogram.curves, histogram.validation_tab("bins"))
    if plot_data.log and histogram.tuned:
        st.caption("A bin is flat on a linear axis, so on a log axis it slopes upward.")
    method.explanation("histogram")
