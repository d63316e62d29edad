"""What columns say about each other: one given the others, and the dependence of each pair."""

from functools import partial

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from densitylib.analysis import dependence as measures
from densitylib.analysis.joint.prediction import predict
from densitylib.core import digits
from densitylib.core.arrays import Array
from densitylib.core.distributions.joint import JointDensity
from densitylib.core.errors import DataError
from densitylib.figures.joint import summaries
from densitylib.ui.sections.multivariate import model, picking
from densitylib.ui.shell.workspace import Workspace, progress_bar
from densitylib.ui.widgets import controls, text

LEVELS = {0.5: "50%", 0.8: "80%", 0.9: "90%", 0.95: "95%", 0.99: "99%"}
UNUSUAL = 0.01  # fixed values outside the model's 99% region get a warning


def _fixed_value(workspace: Workspace, at: int) -> float:
    name, values = workspace.data.names[at], workspace.data.subsample(2000).values[:, at]
    spread = np.ptp(np.quantile(values, [0.25, 0.75])) / 4
    step = 10 ** np.floor(np.log10(max(spread, workspace.data.specs[at].resolution) or 1))
    typical = float(f"{np.round(np.median(values) / step) * step:.12g}")
    return controls.number("given", text.literal(name), typical, of=name, step=float(step))


def conditional(workspace: Workspace, side: DeltaGenerator) -> None:
    with side:
        chosen, target = model.choose(workspace), picking.one(workspace, "joint_target", "Predict")
        fixed = picking.some(workspace, "joint_given", "Given", usual=1, most=20, apart_from=target)
        name = workspace.data.names[target]
        given = {workspace.data.names[at]: _fixed_value(workspace, at) for at in fixed}
        level = controls.choice("joint_level", "Interval", LEVELS, 0.9)
    result = chosen.cached(
        ("predict", name, level, *given.items()), lambda fit: predict(fit, name, given, level)
    )
    low, high = result.interval
    mode, start, end = (
        digits.number(value, (high - low) / 4) for value in (result.mode, low, high)
    )
    st.markdown(
        f"{text.literal(name)} is most likely **{mode}**, and lies between "
        f"**{start}** and **{end}** with probability {level:.0%}."
    )
    if result.typicality < UNUSUAL:
        st.warning("Hardly any rows are like the fixed values, so this is an extrapolation.")
    controls.show(summaries.prediction(result, name, level), "conditional")
    st.caption("Columns that are not fixed are averaged out. The model's own error is not shown.")


def dependence(workspace: Workspace, side: DeltaGenerator) -> None:
    with side:
        chosen = model.choose(workspace)
        columns = picking.some(workspace, "joint_related", "Shown", usual=6, most=12)
    if len(columns) < 2:
        st.info("Choose at least two columns to show.")
        return
    data, verdict = workspace.data, st.empty()
    names = [data.names[at] for at in columns]
    verdict.markdown("Comparing the model with independent columns…")

    def measure(fit: JointDensity) -> tuple[Array, Array]:
        with progress_bar("Measuring") as progress:
            nats = measures.mutual_information(
                fit, names, progress=lambda done: progress(done, "each pair")
            )
        return measures.correlations(data, columns), nats.to_numpy()

    maps = chosen.cached(("dependence", columns), measure)
    controls.show(summaries.dependence(*maps, names), "dependence")
    st.caption(
        "Correlation measures linear relations in the data. Mutual information measures any "
        "relation in the model, and is coloured as the Gaussian correlation that it equals."
    )
    with model.working("Scoring held-out rows"):
        verdict.markdown(_gain(chosen))


def _gain(chosen: model.Chosen) -> str:
    workspace, estimator, split = chosen.workspace, chosen.estimator, chosen.workspace.study.split
    try:
        compute = partial(measures.gain, estimator, workspace.data, split)
        nats, error = workspace.cached_or_raise(("gain", estimator, split), compute)
    except DataError as reason:
        return f"There is no comparison with independent columns. {text.literal(reason)}"
    return (
        f"On held-out rows this model scores **{digits.with_error(abs(nats), error)}** nats per "
        f"row {'below' if nats < 0 else 'above'} independent columns."
    ) + " Its margins fit worse than theirs: try a copula." * (nats < -2 * error)
