"""A density with the kernels or components that add up to it."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from densitylib.analysis.components import Components
from densitylib.analysis.plot_data import PlotData
from densitylib.figures import fit
from densitylib.figures.style import BLUE, GREEN, PALETTE, faded, line


def with_components(
    plot_data: PlotData, curves: Sequence[fit.Curve], parts: Components, name: str | None = None
) -> go.Figure:
    """With a `name`, the components have one colour and legend entry; else they are numbered."""
    return fit.density(plot_data, curves, _traces(plot_data, parts, name))


def _traces(plot_data: PlotData, parts: Components, name: str | None) -> list[dict[str, Any]]:
    traces = []
    for at, (weight, part) in enumerate(parts):
        x, y = plot_data.curve(part)
        colour = GREEN if name else PALETTE[at % len(PALETTE)]
        legend = {"legendgroup": name, "showlegend": at == 0} if name else {}
        style = {"color": faded(colour, 0.7), "width": 1}
        fill = {"fill": "tozeroy", "fillcolor": faded(colour, 0.05 if name else 0.18)}
        traces.append(line(x, weight * y, name or f"{at + 1}", style, **legend, **fill))
    return traces


def em_animation(
    plot_data: PlotData, steps: Mapping[int, tuple[fit.Curve, Components, float]]
) -> go.Figure:
    """The fit after each step, beside the log-likelihood so far. It plays in the browser."""
    numbers, scores = list(steps), [score for _, _, score in steps.values()]

    def frame_traces(step: int) -> list[dict[str, Any]]:
        curve, parts, _ = steps[step]
        whole = line(*plot_data.curve(curve.density), curve.label, curve.style)
        done = numbers.index(step) + 1
        progress = line(
            numbers[:done], scores[:done], "Log-likelihood", {"color": BLUE}, mode="lines+markers"
        )
        return [*_traces(plot_data, parts, None), whole, progress | {"xaxis": "x2", "yaxis": "y2"}]

    figure = fit.density(plot_data, [], frame_traces(numbers[0]))
    changed = list(range(1, len(figure.data)))
    figure.frames = [
        {
            "name": str(step),
            "traces": changed,
            "data": [
                {"x": t["x"], "y": t["y"]} if "xaxis" in t else {"y": t["y"].astype("f4")}
                for t in frame_traces(step)
            ],
        }
        for step in numbers
    ]
    timing = {
        "frame": {"duration": 450, "redraw": False},
        "transition": {"duration": 0},
        "mode": "immediate",
    }
    margin = 0.08 * np.ptp(scores) or 0.01
    play = {"label": "▶ Play", "method": "animate", "args": [None, timing]}
    stops = [{"label": str(n), "method": "animate", "args": [[str(n)], timing]} for n in numbers]
    return figure.update_layout(
        showlegend=False,
        xaxis_domain=[0, 0.66],
        xaxis2={
            "domain": [0.78, 1],
            "anchor": "y2",
            "title": {"text": "Step"},
            "range": [-0.04 * numbers[-1], 1.04 * numbers[-1]],
        },
        yaxis2={
            "anchor": "x2",
            "title": {"text": "Log-likelihood per row"},
            "range": [min(scores) - margin, max(scores) + margin],
        },
        updatemenus=[
            {
                "type": "buttons",
                "buttons": [play],
                "x": 0,
                "y": -0.24,
                "xanchor": "left",
                "showactive": False,
            }
        ],
        sliders=[
            {"steps": stops, "x": 0.13, "len": 0.87, "y": -0.2, "currentvalue": {"visible": False}}
        ],
    )
