"""The views of a model over pairs of columns. Each draws its own controls into `side`."""

from itertools import combinations

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from densitylib.analysis.joint.plot_data import CONTOUR_LEVELS, Margin, Plane, off_chart
from densitylib.figures.joint import planes
from densitylib.ui.sections.multivariate import model, picking
from densitylib.ui.shell.workspace import Workspace
from densitylib.ui.widgets import controls

_LEVELS = ", ".join(f"{level:.0%}" for level in CONTOUR_LEVELS[::-1])
RINGS = f"Contours hold {_LEVELS} of the probability."


def _plane(chosen: model.Chosen, pair: tuple[int, int], size: int) -> Plane:
    data = chosen.workspace.data
    return chosen.cached(
        ("plane", pair, size), lambda fit: Plane.from_density(fit, data, pair, size)
    )


def _margins(chosen: model.Chosen, columns: tuple[int, ...]) -> list[Margin]:
    data = chosen.workspace.data
    return chosen.cached(
        ("margins", columns), lambda fit: [Margin.from_density(fit, data, at) for at in columns]
    )


def _far_rows(workspace: Workspace, columns: tuple[int, ...]) -> str:
    count = workspace.cached(("off chart", columns), lambda: off_chart(workspace.data, columns))
    return f"{count:,} far row{'s are' if count > 1 else ' is'} off the chart." if count else ""


def contours(workspace: Workspace, side: DeltaGenerator) -> None:
    with side:
        chosen, pair, drawn = (
            model.choose(workspace),
            picking.pair(workspace),
            picking.drawn(workspace),
        )
    xy = workspace.data.values[drawn.rows][:, pair]
    controls.show(
        planes.contours(_plane(chosen, pair, 100), _margins(chosen, pair), xy, drawn.groups)
    )
    st.caption(f"{RINGS} {drawn.note} {_far_rows(workspace, pair)}")
    side.caption(chosen.summary)


def surface(workspace: Workspace, side: DeltaGenerator) -> None:
    with side:
        chosen, pair = model.choose(workspace), picking.pair(workspace)
    names = [workspace.data.names[at] for at in pair]
    controls.show(planes.surface(_plane(chosen, pair, 100), names), "surface")
    st.caption("The model's density of these two columns, with the others averaged out.")
    side.caption(chosen.summary)


def pair_grid(workspace: Workspace, side: DeltaGenerator) -> None:
    with side:
        chosen = model.choose(workspace)
        columns = picking.some(workspace, "joint_grid", "Shown", usual=4, most=5)
        drawn = picking.drawn(workspace, 300)
    if len(columns) < 2:
        st.info("Choose at least two columns to show.")
        return
    data, pairs = workspace.data, list(combinations(range(len(columns)), 2))
    grids = chosen.cached(
        ("planes", columns),
        lambda fit: {
            (i, j): Plane.from_density(fit, data, (columns[i], columns[j]), 40) for i, j in pairs
        },
    )
    rows = data.values[drawn.rows][:, columns]
    controls.show(planes.pair_grid(grids, _margins(chosen, columns), rows, drawn.groups), "grid")
    st.caption(f"{RINGS} {drawn.note} {_far_rows(workspace, columns)}")
    side.caption(chosen.summary)
