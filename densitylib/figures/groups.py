"""Groups side by side: densities, percentiles, and the classes that Bayes' rule gives."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from densitylib.analysis.groups.levels import Group
from densitylib.analysis.plot_data import PlotData
from densitylib.core import digits
from densitylib.core.arrays import Array
from densitylib.core.distributions.univariate import UnivariateDensity
from densitylib.figures.fit import column_name, height_title, mark_point_masses
from densitylib.figures.style import BLUE, DASHES, GREY, PALETTE, chart, faded, line, literal

COLOURS = (*PALETTE, "#b5651d", "#44aa99", "#aa4499", "#e05a6d")
PLANE_ROWS = 1200  # dots on a scatter plot
LONGEST_NAME = 28


def _colour(groups: Sequence[Group], at: int) -> str:
    return GREY if groups[at].levels > 1 else COLOURS[at % len(COLOURS)]


def _style(groups: Sequence[Group], at: int) -> dict[str, Any]:
    return {"color": _colour(groups, at), "width": 2.2, "dash": DASHES[at // len(COLOURS)]}


def _name(group: Group) -> str:
    name = group.name
    return name if len(name) <= LONGEST_NAME else f"{name[:16]}…{name[-10:]}"


def _group_axis(groups: Sequence[Group], **more: Any) -> dict[str, Any]:
    """By position, since names may look like numbers, or alike once shortened."""
    names = [literal(_name(group)) for group in groups]
    return {"tickvals": list(range(len(groups))), "ticktext": names, "showgrid": False} | more


def _fit_height(figure: go.Figure, lines: int) -> go.Figure:
    return figure.update_layout(height=max(figure.layout.height, 26 * lines + 80))


def densities(
    plot_data: PlotData,
    groups: Sequence[Group],
    fits: Sequence[UnivariateDensity],
    scales: Array,
    ridges: bool,
) -> go.Figure:
    """Each curve has area `scales[i]`. With `ridges`, a ridgeline plot, the first group on top."""
    curves = [plot_data.curve(density) for density in fits]
    if plot_data.as_masses:  # no count lies below zero
        curves = [(x[x >= 0], y[x >= 0]) for x, y in curves]
    peaks = np.array([y.max() for _, y in curves]) * scales
    top = min(peaks.max(), 5 * np.median(peaks)) or 1.0  # one spike must not flatten the others
    traces = []
    for at, ((x, y), scale) in enumerate(zip(curves, scales, strict=True)):
        style, name, heights = _style(groups, at), _name(groups[at]), y * scale
        options: dict[str, Any] = {"mode": "lines+markers" if plot_data.as_masses else "lines"}
        if ridges:
            base = np.array([at, at])
            traces.append(line(x[[0, -1]], base, name, {"width": 0}, hovertemplate=None))
            traces[-1]["hoverinfo"] = "skip"
            options |= {"customdata": heights, "hovertemplate": "%{x}: %{customdata:.3~g}"}
            options |= {"fill": "tonexty", "fillcolor": faded(style["color"], 0.3)}
            heights = at - 1.3 * np.minimum(heights / top, 1)
        else:
            name += _point_mass_note(plot_data, groups[at])
        if not ridges and len(groups) <= 4 and not plot_data.as_masses:
            options |= {"fill": "tozeroy", "fillcolor": faded(style["color"], 0.12)}
        traces.append(line(x, heights, name, style, **options))
    y_title = height_title(plot_data) + (" × proportion of rows" if scales.min() < 1 else "")
    figure = chart(traces, column_name(plot_data), "" if ridges else y_title, plot_data.log)
    figure.update_xaxes(range=np.log10(plot_data.window) if plot_data.log else plot_data.window)
    mark_point_masses(figure, plot_data, sizes=False)
    if not ridges:
        return figure.update_yaxes(range=[0, 1.08 * top])
    axis = _group_axis(groups, range=[len(groups) - 0.9, -1.4])
    return _fit_height(figure.update_layout(showlegend=False, yaxis=axis), len(groups))


def _point_mass_note(plot_data: PlotData, group: Group) -> str:
    """A curve cannot show a point mass, so the legend does."""
    pairs = zip(plot_data.masses, group.data.mass_weights / group.data.n_eff, strict=False)
    note = ", ".join(f"{p:.0%} at {digits.exact(value)}" for (value, _), p in pairs)
    return f" ({note})" if note else ""


def _dots(x: Any, y: Any, low: Any, high: Any, name: str, colour: Any) -> dict[str, Any]:
    bars = {"array": np.nan_to_num(high - x), "arrayminus": np.nan_to_num(x - low)}
    symbols = np.where(np.isnan(low), "circle-open", "circle")
    return line(
        x,
        y,
        name,
        {},
        mode="markers",
        marker={"color": colour, "size": 9, "symbol": symbols},
        error_x=bars | {"color": colour if isinstance(colour, str) else GREY, "width": 0},
        hovertemplate="%{x}",
    )


def percentiles(
    groups: Sequence[Group], tables: dict[int, pd.DataFrame], title: str, log: bool, zero: bool
) -> go.Figure:
    """`tables` are by the group's position. With `zero`, they hold differences."""
    traces = []
    for order, (at, rows) in enumerate(tables.items()):
        y = np.arange(len(rows)) + 0.7 * ((order + 0.5) / len(tables) - 0.5)
        name = _name(groups[at])
        traces.append(_dots(rows.estimate, y, rows.low, rows.high, name, _colour(groups, at)))
    ticks = {"tickvals": np.arange(len(rows)), "ticktext": [f"{p:.0%}" for p in rows.level]}
    figure = chart(traces, title, "Percentile", log, showlegend=True, height=360, yaxis=ticks)
    return figure.update_xaxes(
        zeroline=zero, zerolinecolor=GREY, rangemode="tozero" if zero else "normal"
    )


def gains(groups: Sequence[Group], table: pd.DataFrame) -> go.Figure:
    colours, margin = [_colour(groups, at) for at in table.index], 2 * table.gain_se
    dots = _dots(table.gain, table.index, table.gain - margin, table.gain + margin, "Gain", colours)
    figure = chart([dots], "Gain over the pooled density, nats per row", "")
    figure.update_xaxes(zeroline=True, zerolinecolor=GREY, rangemode="tozero")
    axis = _group_axis(groups, range=[len(groups) - 0.5, -0.5])
    return _fit_height(figure.update_layout(yaxis=axis), len(groups))


def along(
    plot_data: PlotData, groups: Sequence[Group], x: Array, probabilities: Array
) -> go.Figure:
    traces = [
        line(x, row, _name(groups[at]), _style(groups, at), hovertemplate="%{x}: %{y:.1%}")
        for at, row in enumerate(probabilities)
    ]
    axis = {"tickformat": ".0%", "range": [-0.02, 1.02]}
    return chart(
        traces, column_name(plot_data), "Probability of the group", plot_data.log, yaxis=axis
    )


def plane(groups: Sequence[Group], x: Array, y: Array, probabilities: Array) -> go.Figure:
    """Posterior probabilities of the groups as opacity, under a subsample of their rows."""
    shades, dots = [], []
    for at, group in enumerate(groups):
        colour = _colour(groups, at)
        scale = [[0, faded(colour, 0)], [1, faded(colour, 0.35)]]
        shade = {
            "type": "heatmap",
            "x": x,
            "y": y,
            "z": np.round(100 * probabilities[at]).astype("u1"),
        }
        shade |= {"zmin": 0, "zmax": 100, "zsmooth": "best", "colorscale": scale}
        shades.append(shade | {"showscale": False, "hoverinfo": "skip"})
        xs, ys = group.data.subsample(PLANE_ROWS // len(groups)).values.T
        marker = {"color": colour, "size": 5}
        dots.append(line(xs, ys, _name(group), {}, mode="markers", marker=marker))
    figure = chart([*shades, *dots], groups[0].data.names[0], groups[0].data.names[1])
    return figure.update_layout(xaxis_range=x[[0, -1]], yaxis_range=y[[0, -1]])


def cell_text(words: np.ndarray) -> dict[str, Any]:
    """Text to lay over a heatmap, whose built-in text would not follow the theme."""
    y, x = np.indices(words.shape).reshape(2, -1)
    trace = {"type": "scatter", "mode": "text", "x": x, "y": y, "text": words.ravel().tolist()}
    return trace | {"hoverinfo": "skip", "showlegend": False, "textfont": {"size": 13}}


def confusion(groups: Sequence[Group], counts: Array) -> go.Figure:
    """A confusion matrix, shaded by row proportions so that a small group's errors show too."""
    cells = {
        "type": "heatmap",
        "z": counts / np.maximum(counts.sum(axis=1, keepdims=True), 1e-300),
        "hovertemplate": "%{z:.1%} of this true group<extra></extra>",
        "colorscale": [[0, faded(BLUE, 0.03)], [1, faded(BLUE, 0.3)]],
        "showscale": False,
        "xgap": 2,
        "ygap": 2,
    }
    words = np.array([[f"{count:,.0f}" if count >= 0.5 else "" for count in row] for row in counts])
    last = len(groups) - 0.5
    axes = {
        "xaxis": _group_axis(groups, range=[-0.5, last]),
        "yaxis": _group_axis(groups, range=[last, -0.5]),
    }
    figure = chart(
        [cells, cell_text(words)], "Predicted group", "True group", height=320
    ).update_layout(axes)
    return _fit_height(figure, len(groups))
