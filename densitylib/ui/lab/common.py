"""Controls that several experiments share."""

from collections.abc import Mapping, Sequence
from typing import Any

import streamlit as st

from densitylib.analysis.experiments.truth import CONTINUOUS, Truth
from densitylib.figures.fit import Curve
from densitylib.figures.style import GREY
from densitylib.ui import controls


def control_row() -> list[Any]:
    """Room for three controls, and a narrow place for the seed."""
    return st.columns([3, 3, 3, 2], gap="medium")


def seed() -> int:
    help = "The same seed gives the same rows. Change it to draw again."
    limits = {"min_value": 0.0, "max_value": 9999.0, "step": 1.0}
    return int(controls.number("lab_seed", "Seed", 0.0, help=help, **limits) or 0)


def source(name: str, default: str, options: Mapping[str, str] = CONTINUOUS) -> str:
    return controls.choice(name, "Draw from", options, default)


def rows(name: str, label: str, sizes: Sequence[int], default: int) -> int:
    """One of a few sizes, so that no link can ask for more work than the largest."""
    options = {size: f"{size:,}" for size in sizes}
    return int(controls.choice(name, label, options, default, widget=st.select_slider))


def true_curve(truth: Truth) -> Curve:
    return Curve("True density", truth.density, {"color": GREY, "dash": "dash", "width": 2})
