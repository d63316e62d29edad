"""Histograms."""

import streamlit as st

from densitylib.ui import method, page, settings, views

lab = page.open_page("histogram")
chart, side = page.chart_and_side()
histogram = method.Method.fitted(lab, "histogram")

with side:
    settings.tunable("histogram", "bins", histogram.in_use("bins"))
    settings.widgets("histogram", ["binning", "prior"])
    picture = views.axis_choice(lab)
    histogram.actions()

with chart:
    histogram.warn()
    views.model_views("histogram", picture, histogram.curves, histogram.validation_tab("bins"))
    if picture.log and histogram.tuned:
        st.caption("A bin is flat on a linear axis, so on a log axis it slopes upward.")
    method.account("histogram")
