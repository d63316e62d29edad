"""Experiments that draw the same kind of sample thousands of times."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
import streamlit as st

from densitylib.figures import lab as figures
from densitylib.teaching import sampling, verdicts
from densitylib.teaching.reference_distributions import REFERENCE_DISTRIBUTIONS
from densitylib.teaching.truth import truth
from densitylib.ui.sections.lab import common
from densitylib.ui.shell import page
from densitylib.ui.shell.workspace import Workspace
from densitylib.ui.widgets import controls
from densitylib.ui.widgets.controls import LAB

SIZES = (2, 3, 5, 10, 20, 50, 100, 300)


def estimators(_: Workspace | None) -> None:
    lessons = {
        "mean": ("First value or mean", _first_or_mean),
        "variance": ("The ML variance is biased", _variance),
        "map": ("MAP shrinkage", _shrinkage),
        "consistency": ("Consistency", _consistency),
    }
    main, side = page.chart_and_side()
    with side:
        labels = {key: label for key, (label, _) in lessons.items()}
        lesson = controls.choice("lesson", "Lesson", labels, of=LAB, widget=st.radio)
    with main:
        lessons[lesson][1](side)


def _theta() -> float:
    return controls.slider("theta", "True value θ", -3.0, 3.0, 0.8, of=LAB, step=0.1)


def _prior_sd() -> float:
    help = "The prior on θ is Normal, with mean 0 and this standard deviation."
    return controls.slider("prior_sd", "Prior spread α", 0.1, 3.0, 0.6, of=LAB, step=0.1, help=help)


def _rows() -> int:
    return common.rows("sample_rows", "Rows in a sample, N", SIZES, 5)


def _first_or_mean(side: Any) -> None:
    with side:
        rows, theta, seed = _rows(), _theta(), common.seed()
    x = sampling.samples(theta, rows, seed)
    first, mean = sampling.first_value(x, theta), sampling.mean(x, theta)
    _compare([first, mean], "Estimate of θ", verdicts.first_or_mean(first, mean))


def _variance(side: Any) -> None:
    with side:
        rows, seed = _rows(), common.seed()
    found = sampling.variances(sampling.samples(0.0, rows, seed))
    _compare(found, "Estimate of the variance", verdicts.variance(*found))


def _shrinkage(side: Any) -> None:
    with side:
        rows, theta, prior_sd, seed = _rows(), _theta(), _prior_sd(), common.seed()
    x = sampling.samples(theta, rows, seed)
    mean, shrunk = sampling.mean(x, theta), sampling.map_estimate(x, theta, prior_sd)
    _compare([mean, shrunk], "Estimate of θ", verdicts.shrinkage(mean, shrunk, rows, prior_sd))


def _compare(
    found: Sequence[sampling.SamplingDistribution], title: str, verdict: verdicts.Verdict
) -> None:
    st.markdown(f"**{verdict.headline}**")
    controls.show(figures.estimates(found, title))
    cells = {
        each.name: {name: "{:.3f} ({:.3f})".format(*pair) for name, pair in each.errors().items()}
        for each in found
    }
    st.table(pd.DataFrame(cells).T.replace({r"-0\.000": "0.000"}, regex=True), border="horizontal")
    st.caption(verdict.caption)


def _consistency(side: Any) -> None:
    with side:
        tolerance = controls.slider("tolerance", "Tolerance ε", 0.05, 1.0, 0.2, of=LAB, step=0.05)
        theta, prior_sd, seed = _theta(), _prior_sd(), common.seed()
    table = sampling.consistency(theta, prior_sd, tolerance, seed)
    verdict = verdicts.consistency(table)
    st.markdown(f"**{verdict.headline}**")
    controls.show(figures.consistency(table))
    st.caption(verdict.caption)


def central_limit(_: Workspace | None) -> None:
    main, side = page.chart_and_side()
    with side:
        key = common.source(
            "limit_source",
            "exponential",
            {k: name for k, (name, _) in REFERENCE_DISTRIBUTIONS.items()},
        )
        rows, seed = (
            common.rows("limit_rows", "Rows in each mean, N", (1, *SIZES), 5),
            common.seed(),
        )
    means = sampling.standardised_means(truth(key), rows, seed)
    verdict = verdicts.central_limit(means, rows)
    with main:
        st.markdown(f"**{verdict.headline}**")
        controls.show(figures.estimates([means], "Standardised mean", "Normal limit"))
        st.caption(verdict.caption)
