"""Histograms."""

import streamlit as st

from densitylib.ui import method, page, settings, text, views

lab = page.open_page("histogram")
chart, side = page.chart_and_side()
histogram = method.Method.fitted(lab, "histogram")

with side:
    settings.tunable(lab, "histogram", "bins", histogram.in_use("bins"))
    if histogram.tuned:
        text.facts({"Bins in use": f"**{histogram.tuned.density.params['bins']:,}**"})
    settings.show(lab, "histogram", ["binning", "prior"])
    picture = views.axis_choice(lab)
    histogram.actions()

with chart:
    histogram.warn()
    views.model_views("histogram", picture, histogram.curves, histogram.validation_tab("bins"))
    if picture.log and histogram.tuned:
        st.caption("A bin is flat on a linear axis, so on a log axis it slopes upward.")
    method.account("histogram")
