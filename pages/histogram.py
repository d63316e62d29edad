"""Histograms."""

import streamlit as st

from densitylib.estimators.histogram import Histogram
from densitylib.ui import method, page, settings, text, views

lab = page.open_page("histogram")
chart, side = page.chart_and_side()
histogram = method.Method.fitted(lab, "histogram")

with side:
    chosen = histogram.tuned and histogram.tuned.estimator
    asked = chosen.requested_bins(lab.data.rest) if isinstance(chosen, Histogram) else None
    settings.tunable(lab, "histogram", "bins", asked)
    if used := histogram.in_use("bins"):
        text.facts({"Bins in use": f"**{used:,}**"})
    settings.show(lab, "histogram", ["binning", "prior"])
    picture = views.axis_choice(lab)
    histogram.actions()

with chart:
    histogram.warn()
    views.model_views("histogram", picture, histogram.curves, histogram.validation_tab("bins"))
    if picture.log and histogram.tuned:
        st.caption("A bin is flat on a linear axis, so on a log axis it slopes upward.")
    method.account("histogram")
