"""Experiments that draw the same kind of sample thousands of times."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
import streamlit as st

from densitylib.analysis.experiments import sampling
from densitylib.analysis.experiments.truth import truth
from densitylib.analysis.known import KNOWN
from densitylib.figures import lab as figures
from densitylib.ui import controls, page
from densitylib.ui.lab import common
from densitylib.ui.workspace import Workspace

SIZES = (2, 3, 5, 10, 20, 50, 100, 300)
SETUP = (
    rf"Each of {sampling.REPEATS:,} samples has $N$ rows $x_t = \theta + \text{{noise}}$, with "
    "Normal noise of variance 1."
)


def estimators(_: Workspace) -> None:
    lessons = {
        "mean": ("First value or mean", _first_or_mean),
        "variance": ("The ML variance is biased", _variance),
        "map": ("MAP shrinkage", _shrinkage),
        "consistency": ("Consistency", _consistency),
    }
    main, side = page.chart_and_side()
    with side:
        labels = {key: label for key, (label, _) in lessons.items()}
        lesson = controls.choice("lesson", "Lesson", labels, widget=st.radio)
    with main:
        lessons[lesson][1](side)


def _theta() -> float:
    return controls.slider("theta", "True value θ", -3.0, 3.0, 0.8, step=0.1)


def _prior_sd() -> float:
    help = "The prior on θ is Normal, with mean 0 and this standard deviation."
    return controls.slider("prior_sd", "Prior spread α", 0.1, 3.0, 0.6, step=0.1, help=help)


def _rows() -> int:
    return common.rows("sample_rows", "Rows in a sample, N", SIZES, 5)


def _first_or_mean(side: Any) -> None:
    with side:
        rows, theta, seed = _rows(), _theta(), common.seed()
    x = sampling.samples(theta, rows, seed)
    first, mean = sampling.first_value(x, theta), sampling.mean(x, theta)
    ratio = first.values.var() / mean.values.var()
    st.markdown(
        f"**Both are right on average, but the first value has {ratio:.3g} times the variance.**"
    )
    _compare([first, mean], "Estimate of θ", r"Their variances are $1$ and $1/N$.")


def _variance(side: Any) -> None:
    with side:
        rows, seed = _rows(), common.seed()
    found = sampling.variances(sampling.samples(0.0, rows, seed))
    st.markdown(
        f"**Dividing by N gives {found[1].values.mean():.3f} on average, and the truth is 1.**"
    )
    formula = (
        r"Rows lie nearer to their own mean $\bar x$ than to $\theta$, so "
        r"$\frac{1}{N} \sum_t (x_t - \bar x)^2$ averages $(N - 1)/N$. Its squared error is "
        "still the smaller."
    )
    _compare(found, "Estimate of the variance", formula)


def _shrinkage(side: Any) -> None:
    with side:
        rows, theta, prior_sd, seed = _rows(), _theta(), _prior_sd(), common.seed()
    x = sampling.samples(theta, rows, seed)
    found = [sampling.mean(x, theta), sampling.shrunk_mean(x, theta, prior_sd)]
    plain, shrunk = (each.errors()["Mean squared error"][1] for each in found)
    st.markdown(
        "**The prior pulls the estimate towards 0. Here that "
        f"makes its squared error {shrunk / plain:.2f} times the mean's.**"
    )
    formula = (
        r"The MAP estimate $\sum_t x_t \,/\, (N + 1/\alpha^2)$ trades bias for variance. It pays "
        r"when $\theta$ is near the prior's guess, and fades once $N$ is well above $1/\alpha^2$."
    )
    _compare(found, "Estimate of θ", formula)


def _compare(found: Sequence[sampling.Estimates], title: str, formula: str) -> None:
    controls.show(figures.estimates(found, title))
    cells = {
        each.name: {name: "{:.3f} ({:.3f})".format(*pair) for name, pair in each.errors().items()}
        for each in found
    }
    st.table(pd.DataFrame(cells).T.replace({r"-0\.000": "0.000"}, regex=True), border="horizontal")
    st.caption(f"{SETUP} {formula} The dotted line is the truth. Theory is in brackets.")


def _consistency(side: Any) -> None:
    with side:
        tolerance = controls.slider("tolerance", "Tolerance ε", 0.05, 1.0, 0.2, step=0.05)
        theta, prior_sd, seed = _theta(), _prior_sd(), common.seed()
    st.markdown(
        "**With enough rows, the mean and the MAP estimate stop missing. "
        "The first value misses as often as ever.**"
    )
    controls.show(figures.consistency(sampling.consistency(theta, prior_sd, tolerance, seed)))
    st.caption(
        rf"{SETUP} An estimator is consistent if $P(|\hat\theta - \theta| > \varepsilon) \to 0$ "
        r"for every $\varepsilon$. That is not the same as unbiased: the first value is only "
        "unbiased, and MAP only consistent. Dots are simulated, and lines are theory."
    )


def central_limit(_: Workspace) -> None:
    main, side = page.chart_and_side()
    with side:
        key = common.source(
            "limit_source", "exponential", {k: name for k, (name, _) in KNOWN.items()}
        )
        rows, seed = (
            common.rows("limit_rows", "Rows in each mean, N", (1, *SIZES), 5),
            common.seed(),
        )
    means = sampling.standardised_means(truth(key), rows, seed)
    gap = sampling.largest_gap(means.values, means.law)
    with main:
        st.markdown(
            f"**At N = {rows}, the share of means below any value is within "
            f"{gap:.1%} of the Normal's.** "
            f"Chance alone gives up to {sampling.chance_gap():.1%}."
        )
        controls.show(figures.estimates([means], "Standardised mean", "Normal limit"))
        st.caption(
            f"{sampling.REPEATS:,} means, each standardised as "
            r"$\sqrt N (\bar x - \mu) / \sigma$. For independent rows with a finite variance, they "
            "tend to the standard Normal as $N$ grows. Skewed and heavy-tailed rows take longer."
        )
