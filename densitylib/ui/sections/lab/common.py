"""Controls that several experiments share."""

from collections.abc import Mapping, Sequence
from typing import Any

import streamlit as st

from densitylib.core.data.observations import Observations
from densitylib.figures.fit import Curve
from densitylib.figures.style import GREY
from densitylib.teaching.truth import CONTINUOUS, Truth
from densitylib.ui.shell.table import Cache
from densitylib.ui.shell.workspace import Workspace
from densitylib.ui.widgets import controls
from densitylib.ui.widgets.controls import LAB
from densitylib.ui.widgets.export import Fitted, export_menu

RESULTS = Cache()  # of experiments on drawn or sample data, which are the same for every visitor


def control_row() -> list[Any]:
    """Room for three controls, and a narrow place for the seed."""
    return st.columns([3, 3, 3, 2], gap="medium")


def seed() -> int:
    help = "The same seed gives the same rows. Change it to draw again."
    return int(
        controls.number("lab_seed", "Seed", 0, LAB, min_value=0, max_value=2**32 - 1, help=help)
    )


def source(name: str, default: str, options: Mapping[str, str] = CONTINUOUS) -> str:
    return controls.choice(name, "Draw from", options, default, LAB)


def rows(name: str, label: str, sizes: Sequence[int], default: int) -> int:
    """One of a few sizes, so that no link can ask for more work than the largest."""
    options = {size: f"{size:,}" for size in sizes}
    return int(controls.choice(name, label, options, default, LAB, widget=st.select_slider))


def export(curves: Sequence[Curve], data: Observations, workspace: Workspace | None = None) -> None:
    source = workspace.source if workspace else "a sample drawn in the Lab"
    fits = [Fitted("model", curve.label, curve.density, data, source) for curve in curves]
    export_menu(workspace, lambda: fits, stretch=False)


def true_curve(truth: Truth) -> Curve:
    return Curve("True density", truth.density, {"color": GREY, "dash": "dash", "width": 2})
