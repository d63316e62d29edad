"""The sections of the mixture page."""

import streamlit as st

from densitylib.analysis import clusters
from densitylib.analysis.components import components
from densitylib.analysis.plot_data import PlotData
from densitylib.core.tuning import Tuned
from densitylib.estimators.mixture.estimator import Mixture
from densitylib.figures import fit, parts
from densitylib.sharing.spreadsheet import to_csv
from densitylib.tables.reading.names import unique_names
from densitylib.ui.shell.workspace import Workspace
from densitylib.ui.widgets import controls, text


def table(workspace: Workspace, tuned: Tuned) -> None:
    rows = workspace.cached(("components", tuned), lambda: clusters.component_table(tuned.density))
    scale = getattr(tuned.estimator, "scale", "raw")
    on_scale = "" if scale == "raw" else f" ({scale} scale)"
    headings = {
        "weight": "Weight",
        "mean": f"Mean{on_scale}",
        "sd": f"Sd{on_scale}",
        "median": "Median",
        "low": "95% from",
        "high": "95% to",
    }
    errors = (rows.high - rows.low) / 4 / (rows.weight * workspace.data.n_eff) ** 0.5
    scaled_errors = rows.sd / (rows.weight * workspace.data.n_eff) ** 0.5
    uncertainties = dict.fromkeys(("median", "low", "high"), errors) | dict.fromkeys(
        ("mean", "sd"), scaled_errors
    )
    text.number_table(rows, headings, "Component", uncertainties | {"weight": 0.01})


def memberships_button(workspace: Workspace, tuned: Tuned) -> None:
    data, frame = workspace.data, workspace.frame

    def content() -> bytes:
        rows = clusters.membership_table(tuned.density, data, frame.index)
        return to_csv(rows.set_axis(unique_names(list(rows.columns)), axis=1))

    st.download_button(
        "Memberships",
        content,
        "memberships.csv",
        "text/csv",
        icon=":material/download:",
        width="stretch",
        help="Responsibilities: the probability that each row came from each component.",
    )


def steps_tab(workspace: Workspace, mixture: Mixture, plot_data: PlotData) -> None:
    steps = workspace.cached(
        ("em steps", mixture), lambda: clusters.em_steps(mixture, workspace.data)
    )
    frames = {
        step: (fit.Curve.for_model("mixture", "Mixture", density), components(density), score)
        for step, (density, score) in steps.items()
    }
    controls.show(parts.em_animation(plot_data, frames), f"steps:{hash(mixture)}")
    st.caption("Plain EM from equal slices of the rows. The fitted model tries more starts.")
