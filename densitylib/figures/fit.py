"""Models over the data: density, CDF, survival, Q-Q and P-P."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import plotly.graph_objects as go

from densitylib.analysis.plot_data import PlotData
from densitylib.core import digits
from densitylib.core.distributions.density import AnyDensity, Density
from densitylib.figures.style import (
    GREY,
    ORANGE,
    axis_type,
    band,
    chart,
    faded,
    line,
    model_line,
    vertical_line,
)

DATA = {"color": GREY, "width": 2, "shape": "hv"}
GUIDE = {"color": GREY, "width": 1, "dash": "dot"}


class Curve(NamedTuple):
    label: str
    density: AnyDensity
    style: dict[str, Any]
    stepped: bool = False  # whether the density is flat between jumps

    @classmethod
    def for_model(cls, key: str, label: str, density: Density) -> "Curve":
        return cls(label, density, model_line(key), key.startswith("histogram"))


def column_name(plot_data: PlotData) -> str:
    return plot_data.data.names[0] if plot_data.data.names else "value"


def height_title(plot_data: PlotData) -> str:
    if plot_data.as_masses:
        return "Probability"
    return "Probability per factor of ten" if plot_data.log else "Probability density"


def bars(plot_data: PlotData) -> dict[str, Any]:
    """An outline, since Plotly's own bars take their widths in the wrong units on a log axis."""
    edges, heights = plot_data.bars
    name = "Data, allowing for censoring" if plot_data.data.censored else "Data"
    if plot_data.as_masses:
        bar = {"type": "bar", "x": edges[1:] - 0.5, "y": heights, "name": name}
        return bar | {"marker": {"color": faded(GREY, 0.4)}, "hovertemplate": "%{x}: %{y:.3~g}"}
    outline = np.repeat(edges, 3)[1:-1], np.append(np.outer(heights, [0, 1, 1]), 0)
    style = {"color": faded(GREY, 0.55), "width": 0.6}
    return line(*outline, name, style, fill="tozeroy", fillcolor=faded(GREY, 0.28))


def density(plot_data: PlotData, curves: Sequence[Curve], under: Sequence[Any] = ()) -> go.Figure:
    """`under` are further traces, drawn between the data and the curves."""
    mode = "lines+markers" if plot_data.as_masses else "lines"
    steps = {} if plot_data.as_masses else {"shape": "hvh"}
    lines = [
        line(
            *plot_data.curve(c.density), c.label, c.style | (steps if c.stepped else {}), mode=mode
        )
        for c in curves
    ]
    figure = chart(
        [bars(plot_data), *under, *lines],
        column_name(plot_data),
        height_title(plot_data),
        plot_data.log,
    )
    # A curve is cut off at 2.5 times the tallest bar, so that a spike cannot flatten the data.
    tallest = plot_data.bars[1].max()
    top = min(max([tallest, *(trace["y"].max() for trace in lines)]), 2.5 * tallest or np.inf)
    window = np.log10(plot_data.window) if plot_data.log else plot_data.window
    headroom = 1.2 if plot_data.masses else 1.08  # for their labels
    figure.update_layout(xaxis_range=window, yaxis_range=[0, headroom * top], showlegend=True)
    mark_point_masses(figure, plot_data)
    return figure


def mark_point_masses(figure: go.Figure, plot_data: PlotData, sizes: bool = True) -> None:
    """Label each point mass, with its probability if `sizes`. One off the chart gets an arrow."""
    low, high = plot_data.window
    for row, (value, probability) in enumerate(plot_data.masses):
        shown = min(max(value, low), high)
        before, after = "← " * bool(value < shown), " →" * bool(value > shown)
        label = f"{digits.percent(probability)} of rows" if sizes else "Point mass"
        words = f"<b>{before}{label} at {digits.exact(value)}{after}</b>"
        note = {"text": words, "yref": "paper", "y": 1, "yshift": -28 * row, "font": {"size": 14}}
        if shown == value:
            vertical_line(figure, value, width=2)
        side = "right" if shown > (low + high) / 2 else "left"
        at = np.log10(shown) if plot_data.log else shown
        figure.add_annotation(
            note, x=at, xanchor=side, showarrow=False, borderpad=4, bgcolor=faded(ORANGE, 0.25)
        )


def cumulative(plot_data: PlotData, curves: Sequence[Curve]) -> go.Figure:
    data = line(*plot_data.cumulative(plot_data.empirical), "Data", DATA)
    lines = [line(*plot_data.cumulative(c.density), c.label, c.style) for c in curves]
    return chart([data, *lines], column_name(plot_data), "Cumulative probability", plot_data.log)


def survival(plot_data: PlotData, curves: Sequence[Curve]) -> go.Figure:
    data = line(*plot_data.survival(plot_data.empirical), "Data", DATA)
    lines = [line(*plot_data.survival(c.density), c.label, c.style) for c in curves]
    y_axis = {"type": "log", "dtick": 1}
    return chart(
        [data, *lines], column_name(plot_data), "Survival probability", plot_data.log, yaxis=y_axis
    )


def quantiles(plot_data: PlotData, curves: Sequence[Curve]) -> go.Figure:
    traces = []
    for curve in curves:
        model, sample, (low, high) = plot_data.quantile_pairs(curve.density)
        if curve is curves[0]:
            traces += band(model, low, high, "95% pointwise band", GREY)
            traces.append(line(model, model, "Perfect fit", GUIDE))
        traces.append(_points(model, sample, curve))
    name = column_name(plot_data)
    return chart(
        traces,
        f"{name}: model quantile",
        "Data quantile",
        plot_data.log,
        yaxis=axis_type(plot_data.log),
    )


def probabilities(plot_data: PlotData, curves: Sequence[Curve]) -> go.Figure:
    points = [_points(*plot_data.probability_pairs(curve.density), curve) for curve in curves]
    guide = line([0, 1], [0, 1], "Perfect fit", GUIDE)
    return chart([guide, *points], "Model CDF", "Empirical CDF")


def _points(x: Any, y: Any, curve: Curve) -> dict[str, Any]:
    return line(
        x, y, curve.label, {}, mode="markers", marker={"color": curve.style["color"], "size": 5}
    )


VIEWS = {
    "Density": density,
    "CDF": cumulative,
    "Tail": survival,
    "Q-Q": quantiles,
    "P-P": probabilities,
}
