"""Experiments on fitting: more rows, more flexibility, and what maximum likelihood aims at."""

from functools import partial
from typing import Any

import streamlit as st

from densitylib.analysis.plot_data import PlotData
from densitylib.core import digits
from densitylib.estimators.parametric.density import distribution
from densitylib.figures import fit
from densitylib.figures import lab as figures
from densitylib.figures.style import BLUE, GREY, model_line
from densitylib.teaching import convergence, matching, overfitting, verdicts
from densitylib.teaching.contest import METHODS
from densitylib.teaching.truth import CONTINUOUS, truth
from densitylib.ui.sections.lab import common
from densitylib.ui.shell import page
from densitylib.ui.shell.workspace import Workspace, progress_bar
from densitylib.ui.widgets import controls
from densitylib.ui.widgets.controls import LAB

OWN = "column"


def more_rows(_: Workspace | None) -> None:
    first, second, third, last = common.control_row()
    with first:
        key = common.source("rows_source", "two_humps")
    with second:
        rows = common.rows("rows_shown", "Rows", convergence.SIZES, 300)
    with third:
        repeats = controls.slider("rows_repeats", "Samples averaged", 1, 10, 1, LAB)
    with last:
        seed = common.seed()

    def run(repeat: int) -> convergence.Run:
        with progress_bar(f"Sample {repeat + 1} of {repeats}") as progress:
            return convergence.run(truth(key), seed, repeat, progress)

    runs = [
        common.RESULTS.get_or_compute(("more rows", key, seed, n), partial(run, n))
        for n in range(repeats)
    ]
    table = convergence.mean_divergences(runs)
    verdict = verdicts.more_rows(table, rows)
    st.markdown(f"**{verdict.headline}**")
    left, right = st.columns(2, gap="medium")
    with left:
        controls.show(figures.convergence(table, rows))
    with right:
        curves = [
            fit.Curve.for_model(k, METHODS[k].label, d) for k, d in runs[0].fits[rows].items()
        ]
        figure = fit.density(
            PlotData(runs[0].samples[rows]), [*curves, common.true_curve(truth(key))]
        )
        controls.show(figure.update_traces(showlegend=False, selector=_is_method), "fits")
    st.caption(verdict.caption)
    common.export(curves, runs[0].samples[rows])


def _is_method(trace: Any) -> bool:
    return any(trace.name == model.label for model in METHODS.values())


def overfit(workspace: Workspace | None) -> None:
    first, second, third, last = common.control_row()
    with first:
        key = common.source("overfit_source", "two_humps", CONTINUOUS | {OWN: "The chosen column"})
    with second:
        labels = {method: METHODS[method].label for method in overfitting.CANDIDATES}
        method = controls.choice("overfit_method", "Method", labels, of=LAB)
    with third:
        rows = common.rows("overfit_rows", "Training rows", (20, 50, 100, 300, 1000), 50)
    with last:
        seed = common.seed()

    own = page.require_table(workspace) if key == OWN else None

    def compute() -> overfitting.Sweep:
        with st.spinner("Fitting"):
            if own:
                return overfitting.sweep(method, *overfitting.split_rows(own.data, rows, seed))
            validation = truth(key).draw(overfitting.VALIDATION_ROWS, seed, 1)
            return overfitting.sweep(method, truth(key).draw(rows, seed), validation)

    cached = own.cached if own else common.RESULTS.get_or_compute
    sweep = cached(("overfit", key, method, rows, seed), compute)
    setting, values = sweep.curve.columns[0], sweep.curve.iloc[:, 0]
    verdict = verdicts.overfitting(sweep)
    st.markdown(f"**{verdict.headline}**")
    left, right = st.columns(2, gap="medium")
    with right:
        steps = len(sweep.fits)
        shown = (
            min(
                controls.slider("overfit_step", "Flexibility", 1, overfitting.STEPS, 10, LAB), steps
            )
            - 1
        )
        curves = [
            fit.Curve(
                f"{setting.capitalize()} {digits.number(values[shown], digits=3)}",
                sweep.fits[shown],
                model_line(method),
            ),
            fit.Curve("Best on validation", sweep.fits[sweep.best], {"color": BLUE, "width": 2.2}),
            *([] if key == OWN else [common.true_curve(truth(key))]),
        ]
        controls.show(
            fit.density(PlotData(sweep.training), curves).update_layout(height=346), "fits"
        )
    with left:
        controls.show(figures.overfitting(sweep.curve, shown))
    st.caption(verdict.caption)
    common.export(curves[:2], sweep.training, own)


def kl_matching(_lab: Workspace | None) -> None:
    first, second, _, last = common.control_row()
    with first:
        key = common.source("matching_source", "two_humps")
    with second:
        rows = common.rows("matching_rows", "Rows", (10, 30, 100, 300, 1000, 10_000), 30)
    with last:
        seed = common.seed()
    sample = truth(key).draw(rows, seed)
    result = matching.matching(truth(key), sample)
    verdict = verdicts.matching(result, rows)
    st.markdown(f"**{verdict.headline}**")
    left, right = st.columns(2, gap="medium")
    with left:
        controls.show(figures.matching(result))
    with right:
        normals = (
            ("Maximum-likelihood Normal", result.mle, {"color": BLUE, "width": 2.2}),
            ("Nearest Normal", result.closest, {"color": GREY, "width": 2.2}),
        )
        curves = [
            fit.Curve(n, distribution("normal", mean=m, sd=s), look) for n, (m, s), look in normals
        ]
        controls.show(
            fit.density(PlotData(sample), [*curves, common.true_curve(truth(key))]), "fits"
        )
    st.caption(verdict.caption)
    common.export(curves, sample)
