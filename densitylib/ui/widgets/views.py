"""The tabs that show models over the data, the same on every page."""

from collections.abc import Callable, Mapping, Sequence

import plotly.graph_objects as go
import streamlit as st

from densitylib.analysis.plot_data import PlotData, can_be_log, suits_log
from densitylib.core import digits
from densitylib.figures import fit
from densitylib.figures.style import GREY, SHORT
from densitylib.ui.shell.workspace import Workspace
from densitylib.ui.widgets import controls

MAP_NOTE = "MAP is the joint mode of all parameters, so it can differ from this marginal's mode."
READING_HINTS = {
    "CDF": "Cumulative distribution function, P(X ≤ x). A good fit follows the grey steps.",
    "Prior and posterior": (
        "The posterior is proportional to the prior times the likelihood. Log evidence is the log "
        "marginal likelihood: how well the prior predicted the data. " + MAP_NOTE
    ),
    "Tail": "Survival function, P(X > x), on a log scale. A good fit follows the grey steps.",
    "Q-Q": "The data's quantiles against the model's. A good fit lies on the line, tails included.",
    "P-P": "The empirical CDF against the model's. This view is most sensitive in the middle.",
}


def axis_choice(workspace: Workspace) -> PlotData:
    """The column on a linear or a log axis. Draws the switch if there is a choice."""
    data = workspace.data
    log = can_be_log(data) and controls.toggle(
        "log_axis", "Log axis", suits_log(data), workspace.column
    )
    why = "Heaping: many values repeat exactly. By default the curves are smoothed over them."
    return workspace.plot_data(
        log,
        data.spec.heaped and controls.toggle("sharp", "Show spikes", of=workspace.column, help=why),
    )


def with_truth(workspace: Workspace, curves: Sequence[fit.Curve]) -> list[fit.Curve]:
    style = {"color": GREY, "dash": "dash", "width": 2}
    return [
        *curves,
        *([fit.Curve("True density", workspace.truth, style)] if workspace.truth else []),
    ]


def density_notes(plot_data: PlotData) -> None:
    notes = []
    count, farthest = plot_data.off_chart
    if count:
        rows = "1 far row is" if count == 1 else f"{count:,} far rows are"
        notes.append(
            f"{rows} off the chart, out to {digits.exact(farthest)}. Every model counts them."
        )
    if plot_data.bars[1].max() > 1 and not plot_data.as_masses:
        notes.append("A density can exceed 1: it is the area under it that adds up to 1.")
    if plot_data.data.spec.heaped and not plot_data.sharp:
        notes.append("Curves are smoothed over repeated values.")
    if notes:
        st.caption(" ".join(notes))


def with_chart(
    numbers: Callable[[], object], figure: Callable[[], go.Figure]
) -> Callable[[], None]:
    """A tab of numbers, above the chart that they describe."""

    def draw() -> None:
        numbers()
        controls.show(figure().update_layout(height=SHORT))

    return draw


def model_views(
    name: str,
    plot_data: PlotData,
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
            controls.show(fit.VIEWS[view](plot_data, curves))
        if view == "Density":
            density_notes(plot_data)
        elif view in READING_HINTS:
            st.caption(READING_HINTS[view])
