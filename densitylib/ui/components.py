"""The sections of the mixture page."""

import pandas as pd
import streamlit as st

from densitylib.analysis import clusters
from densitylib.analysis.parts import components
from densitylib.analysis.picture import Picture
from densitylib.core.tuning import Tuned
from densitylib.estimators.mixture.estimator import Mixture
from densitylib.figures import fit, parts
from densitylib.sharing.spreadsheet import to_csv
from densitylib.ui import controls, text
from densitylib.ui.workspace import Workspace


def table(lab: Workspace, tuned: Tuned) -> None:
    rows = lab.cached(("components", tuned), lambda: clusters.component_table(tuned.density))
    scale = getattr(tuned.estimator, "scale", "raw")
    on_scale = "" if scale == "raw" else f" ({scale} scale)"
    headings = {
        "share": "Share of rows",
        "mean": f"Mean{on_scale}",
        "sd": f"Sd{on_scale}",
        "median": "Median",
        "low": "95% from",
        "high": "95% to",
    }
    text.number_table(rows, headings, "Component")


def memberships_button(lab: Workspace, tuned: Tuned) -> None:
    data, frame = lab.data, lab.frame

    def file() -> bytes:
        chances = clusters.memberships(tuned.density, data)
        rows = pd.DataFrame(chances.round(6)).rename(columns=lambda at: f"component {at + 1}")
        rows.insert(0, data.names[0], data.values, allow_duplicates=True)
        rows.insert(0, "row", frame.index[data.kept] + 1, allow_duplicates=True)
        return to_csv(rows)

    st.download_button(
        "Memberships",
        file,
        "memberships.csv",
        "text/csv",
        icon=":material/download:",
        width="stretch",
        help="For each row, the chance that each component made it.",
    )


def steps_tab(lab: Workspace, mixture: Mixture, picture: Picture) -> None:
    steps = lab.cached(("em steps", mixture), lambda: clusters.em_steps(mixture, lab.data))
    frames = {
        step: (fit.Curve.of("mixture", "Mixture", density), components(density), score)
        for step, (density, score) in steps.items()
    }
    controls.show(parts.em_animation(picture, frames), f"steps:{hash(mixture)}")
    st.caption("Plain EM from equal slices of the rows. The page's own fit tries more starts.")
