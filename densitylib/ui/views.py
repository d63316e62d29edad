"""The tabs that show models over the data, the same on every page."""

from collections.abc import Callable, Mapping, Sequence

import plotly.graph_objects as go
import streamlit as st

from densitylib.analysis.picture import Picture, can_be_log, suits_log
from densitylib.core import digits
from densitylib.figures import fit
from densitylib.figures.style import GREY, SHORT
from densitylib.ui import controls
from densitylib.ui.workspace import Workspace

MAP_NOTE = "MAP is the peak for all parameters together, so it can lie beside this curve's peak."
READING_HINTS = {
    "CDF": "The share of rows at or below each value. A good fit follows the grey steps.",
    "Prior and posterior": (
        "The prior is the belief before the rows, the likelihood is what the rows say, and the "
        "posterior joins the two. Log evidence is how well the prior predicted the rows. "
        + MAP_NOTE
    ),
    "Tail": "The share of rows above each value, on a log scale. A good fit follows the steps.",
    "Q-Q": "The data's quantiles against the model's. A good fit lies on the line, tails included.",
    "P-P": "The data's cumulative shares against the model's. This view weighs the middle most.",
}


def axis_choice(lab: Workspace) -> Picture:
    """The column on a linear or a log axis. Draws the switch if there is a choice."""
    data = lab.data
    log = can_be_log(data) and controls.toggle("log_axis", "Log axis", suits_log(data), lab.column)
    why = "Many values repeat exactly, as pay grades do. The curves are drawn smoothed over them."
    return lab.picture(
        log, data.column.heaped and controls.toggle("sharp", "Show spikes", of=lab.column, help=why)
    )


def with_truth(lab: Workspace, curves: Sequence[fit.Curve]) -> list[fit.Curve]:
    style = {"color": GREY, "dash": "dash", "width": 2}
    return [*curves, *([fit.Curve("True density", lab.truth, style)] if lab.truth else [])]


def density_notes(picture: Picture) -> None:
    notes = []
    count, farthest = picture.off_chart
    if count:
        rows = "1 far row is" if count == 1 else f"{count:,} far rows are"
        notes.append(
            f"{rows} off the chart, out to {digits.exact(farthest)}. Every model counts them."
        )
    if picture.bars[1].max() > 1 and not picture.as_masses:
        notes.append("A density can exceed 1: it is the area under it that adds up to 1.")
    if picture.data.column.heaped and not picture.sharp:
        notes.append("Curves are smoothed over repeated values.")
    if notes:
        st.caption(" ".join(notes))


def with_chart(
    numbers: Callable[[], object], figure: Callable[[], go.Figure]
) -> Callable[[], None]:
    """A tab of numbers, above the picture that they describe."""

    def draw() -> None:
        numbers()
        controls.show(figure().update_layout(height=SHORT))

    return draw


def model_views(
    name: str,
    picture: Picture,
    curves: Sequence[fit.Curve],
    more: Mapping[str, Callable[[], object]] | None = None,
    lead: Sequence[str] = (),
) -> None:
    """`more` adds tabs, or replaces a standard one. The labels in `lead` come first."""
    more = more or {}
    view, tab = controls.tabs(f"{name}_view", list(dict.fromkeys([*lead, *fit.VIEWS, *more])))
    with tab:
        if view in more:
            more[view]()
        else:
            controls.show(fit.VIEWS[view](picture, curves))
        if view == "Density":
            density_notes(picture)
        elif view in READING_HINTS:
            st.caption(READING_HINTS[view])
