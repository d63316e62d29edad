"""Experiments on fitting: more rows, more flexibility, and what maximum likelihood aims at."""

from functools import partial
from typing import Any

import streamlit as st

from densitylib.analysis.experiments import convergence, matching, overfitting
from densitylib.analysis.experiments.contest import METHODS
from densitylib.analysis.experiments.truth import CONTINUOUS, truth
from densitylib.analysis.picture import Picture
from densitylib.estimators.parametric.density import Member
from densitylib.figures import fit
from densitylib.figures import lab as figures
from densitylib.figures.style import BLUE, GREY, model_line
from densitylib.ui import controls, text
from densitylib.ui.lab import common
from densitylib.ui.workspace import Workspace, progress_bar

OWN = "column"


def more_rows(lab: Workspace) -> None:
    first, second, third, last = common.control_row()
    with first:
        key = common.source("rows_source", "two_humps")
    with second:
        rows = common.rows("rows_shown", "Rows", convergence.SIZES, 300)
    with third:
        repeats = controls.slider("rows_repeats", "Samples averaged", 1, 10, 1)
    with last:
        seed = common.seed()

    def run(repeat: int) -> convergence.Run:
        with progress_bar(f"Sample {repeat + 1} of {repeats}") as progress:
            return convergence.run(truth(key), seed, repeat, progress)

    runs = [lab.cached(("more rows", key, seed, n), partial(run, n)) for n in range(repeats)]
    table = convergence.averaged(runs)
    leader = str(table.loc[rows].idxmin())
    st.markdown(
        f"**With {rows:,} rows, “{METHODS[leader].label}” is nearest to the truth, at "
        f"{table.loc[rows, leader]:.2g} nats.**"
    )
    left, right = st.columns(2, gap="medium")
    with left:
        controls.show(figures.convergence(table, rows))
    with right:
        curves = [fit.Curve.of(k, METHODS[k].label, d) for k, d in runs[0].fits[rows].items()]
        figure = fit.density(
            Picture(runs[0].samples[rows]), [*curves, common.true_curve(truth(key))]
        )
        controls.show(figure.update_traces(showlegend=False, selector=_is_method), "fits")
    st.caption(
        r"The KL divergence $\int p \log (p / \hat p)$ is the log-likelihood a row that is lost by "
        "using the fit in place of the truth. A method that cannot take the true shape levels off, "
        "and the others keep falling. Fits stand on the leaderboard's thin floor, or a histogram's "
        "empty tails would cost infinitely much."
    )


def _is_method(trace: Any) -> bool:
    return any(trace.name == model.label for model in METHODS.values())


def overfit(lab: Workspace) -> None:
    first, second, third, last = common.control_row()
    with first:
        key = common.source("overfit_source", "two_humps", CONTINUOUS | {OWN: "The chosen column"})
    with second:
        labels = {method: METHODS[method].label for method in overfitting.LADDERS}
        method = controls.choice("overfit_method", "Method", labels)
    with third:
        rows = common.rows("overfit_rows", "Training rows", (20, 50, 100, 300, 1000), 50)
    with last:
        seed = common.seed()

    def compute() -> overfitting.Sweep:
        with st.spinner("Fitting"):
            if key == OWN:
                return overfitting.sweep(method, *overfitting.divided(lab.data, rows, seed))
            validation = truth(key).draw(overfitting.VALIDATION_ROWS, seed, 1)
            return overfitting.sweep(method, truth(key).draw(rows, seed), validation)

    sweep = lab.cached(("overfit", key, method, rows, seed), compute)
    setting, values = sweep.curve.columns[0], sweep.curve.iloc[:, 0]
    st.markdown(
        f"**Unseen rows are predicted best with {setting} {text.number(values[sweep.best], 3)}; "
        f"the {len(sweep.training):,} training rows would choose "
        f"{text.number(values[sweep.curve.training.argmax()], 3)}.**"
    )
    left, right = st.columns(2, gap="medium")
    with right:
        steps = len(sweep.fits)
        shown = (
            min(controls.slider("overfit_step", "Flexibility", 1, overfitting.STEPS, 10), steps) - 1
        )
        curves = [
            fit.Curve(
                f"{setting.capitalize()} {values[shown]:.3g}", sweep.fits[shown], model_line(method)
            ),
            fit.Curve("Best on validation", sweep.fits[sweep.best], {"color": BLUE, "width": 2.2}),
            *([] if key == OWN else [common.true_curve(truth(key))]),
        ]
        controls.show(
            fit.density(Picture(sweep.training), curves).update_layout(height=346), "fits"
        )
    with left:
        controls.show(figures.overfitting(sweep.curve, shown))
    st.caption(
        "A freer model can follow the accidents of its training rows, so their score keeps rising. "
        "Other rows do not share those accidents, which is why settings are chosen on them."
    )


def kl_matching(lab: Workspace) -> None:
    first, second, _, last = common.control_row()
    with first:
        key = common.source("matching_source", "two_humps")
    with second:
        rows = common.rows("matching_rows", "Rows", (10, 30, 100, 300, 1000, 10_000), 30)
    with last:
        seed = common.seed()
    sample = truth(key).draw(rows, seed)
    result = matching.matching(truth(key), sample)
    st.markdown(
        f"**The likeliest Normal for {rows:,} rows is {result.likeliest_divergence:.3f} nats from "
        f"the truth. No Normal gets nearer than {result.closest_divergence:.3f}.**"
    )
    left, right = st.columns(2, gap="medium")
    with left:
        controls.show(figures.matching(result))
    with right:
        normals = (
            ("Likeliest Normal", result.likeliest, {"color": BLUE, "width": 2.2}),
            ("Nearest Normal", result.closest, {"color": GREY, "width": 2.2}),
        )
        curves = [
            fit.Curve(n, Member.of("normal", mean=m, sd=s), look) for n, (m, s), look in normals
        ]
        controls.show(
            fit.density(Picture(sample), [*curves, common.true_curve(truth(key))]), "fits"
        )
    st.caption(
        r"$\mathrm{KL}(p \,\|\, q) = -H(p) - \mathbb{E}_p[\log q(x)]$, and only the last term "
        r"depends on the model $q$. Estimate it by $\frac{1}{N} \sum_t \log q(x_t)$, and "
        "minimising the divergence is maximising the likelihood. The rings are contours of both. "
        "Add rows, and the blue ones settle on the grey."
    )
