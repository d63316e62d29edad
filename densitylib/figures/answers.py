"""A density with its confidence band, and the region that a question is about."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from densitylib.analysis.answers.band import curve_band
from densitylib.analysis.plot_data import PlotData
from densitylib.core.arrays import Array, Interval
from densitylib.figures import fit
from densitylib.figures.style import GREY, ORANGE, RED, band, chart, faded, line
from densitylib.inference.bootstrap import Bootstrap
from densitylib.inference.replicates import recorded_grid

HEIGHT = 370  # leaves room for the first rows of the table


def shaded(
    plot_data: PlotData,
    curve: fit.Curve,
    bootstrap: Bootstrap,
    region: Sequence[Interval],
    name: str,
    marks: Sequence[float],
    interval: Interval | None = None,
) -> go.Figure:
    """`marks` get a vertical line, and `interval` a horizontal bar."""
    x, lowest, highest = curve_band(bootstrap, plot_data)
    under = band(x, lowest, highest, "95% band", curve.style["color"])
    figure = fit.density(plot_data, [curve], [_filled(plot_data, curve, region, name), *under])
    top = figure.layout.yaxis.range[1]
    top = np.clip(highest.max(), top, 1.5 * top)
    low, high = plot_data.window
    for mark in marks:
        if low <= mark <= high:
            rule = {"color": RED, "width": 1.5}
            figure.add_shape(type="line", x0=mark, x1=mark, y0=0, y1=1, yref="paper", line=rule)
    if interval and interval[0] <= high and interval[1] >= low:
        height = [top / 2] * 2
        bar = line(np.clip(interval, low, high), height, "95% interval", {"color": RED, "width": 2})
        ticks = {"mode": "lines+markers", "marker": {"symbol": "line-ns-open", "size": 10}}
        figure.add_trace(bar | ticks | {"hovertemplate": "%{x}"})
    return figure.update_layout(height=HEIGHT, yaxis_range=[0, top])


def _filled(
    plot_data: PlotData, curve: fit.Curve, region: Sequence[Interval], name: str
) -> dict[str, Any]:
    x, y = plot_data.curve(curve.density)
    outline: list[tuple[Array, Array]] = [(np.empty(0), np.empty(0))]
    grid = recorded_grid(curve.density, plot_data.data)
    for low, high in region:
        if grid and not plot_data.as_masses:  # a recorded value stands for its whole cell
            low, high = grid.edge_above(np.array([low, high]))
        if plot_data.as_masses:
            inside = (low < x) & (x <= high)
            corners = x[inside, None] + [-0.4, -0.4, 0.4, 0.4]
            outline.append((corners.ravel(), np.outer(y[inside], [0, 1, 1, 0]).ravel()))
        elif (low := max(low, x[0])) < (high := min(high, x[-1])):
            at = np.concatenate([[low], x[(low < x) & (x < high)], [high]])
            outline.append((np.pad(at, 1, "edge"), np.pad(np.interp(at, x, y), 1)))
    xs, ys = map(np.concatenate, zip(*outline, strict=True))
    fill = {"fill": "tozeroy", "fillcolor": faded(ORANGE, 0.45), "hovertemplate": None}
    return line(xs, ys, name, {"width": 0}, hoverinfo="skip", **fill)


def unusual_values(plot_data: PlotData, curve: fit.Curve, values: Array) -> go.Figure:
    """Rows beyond the axis are drawn at its end."""
    figure = fit.density(plot_data, [curve])
    height = np.full(len(values), figure.layout.yaxis.range[1] / 25)
    points = _markers(np.clip(values, *plot_data.window), height, "Most unusual", RED, 9)
    figure.add_trace(points | {"customdata": values, "hovertemplate": "%{customdata}"})
    return figure.update_layout(height=HEIGHT)


def unusual_points(names: Sequence[str], ordinary: Array, unusual: Array) -> go.Figure:
    """Both tables are (rows, 2)."""
    others = _markers(ordinary[:, 0], ordinary[:, 1], "Rows", faded(GREY, 0.45), 5)
    marked = _markers(unusual[:, 0], unusual[:, 1], "Most unusual", RED, 9)
    return chart([others, marked], names[0], names[1], height=HEIGHT)


def _markers(x: Array, y: Array, name: str, colour: str, size: int) -> dict[str, Any]:
    marker = {"color": colour, "size": size}
    return line(x, y, name, {}, mode="markers", marker=marker, cliponaxis=False)
