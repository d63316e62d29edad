"""Two columns at a time: contours over the points, a surface, and a grid of pairs."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from densitylib.analysis.joint.plot_data import CONTOUR_LEVELS, Margin, Plane
from densitylib.core.arrays import Array, Indices
from densitylib.figures.style import BLUE, GREY, PALETTE, chart, faded, line, literal

TALL = 520
MODEL = "#c0392b"  # in no group's colour, so that the model stands out from them all
Groups = Mapping[str, Indices]
Trace = dict[str, Any]


def points(xy: Array, groups: Groups, size: float = 6, **more: Any) -> list[Trace]:
    """One trace a group. The only group is grey if it is unnamed."""
    return [
        {
            "type": "scatter",
            "mode": "markers",
            "x": xy[rows, 0],
            "y": xy[rows, 1],
            "name": literal(name),
            "legendgroup": f"group {at}",
            "showlegend": bool(name),
            "marker": {
                "color": PALETTE[at % len(PALETTE)] if name else GREY,
                "symbol": "circle" if at < len(PALETTE) else "x",
                "size": size * (1 if len(xy) < 500 else 0.75),
                "opacity": 0.65,
            },
            "hovertemplate": "%{x}, %{y}",
        }
        | more
        for at, (name, rows) in enumerate(groups.items())
    ]


def _rings(plane: Plane, width: float, **more: Any) -> Trace:
    levels = {"start": 0, "end": len(CONTOUR_LEVELS) - 1, "size": 1, "coloring": "none"}
    return {
        "type": "contour",
        "x": plane.x,
        "y": plane.y,
        "z": plane.rings.astype(np.float32),
        "contours": levels,
        "line": {"color": MODEL, "width": width},
        "name": "Model",
        "zorder": 1,
        "hoverinfo": "skip",
    } | more


def _margin(margin: Margin, upright: bool = True, **axes: str) -> list[Trace]:
    along, up = "xy" if upright else "yx"
    bars = {
        "type": "bar",
        along: (margin.edges[1:] + margin.edges[:-1]) / 2,
        up: margin.bars,
        "orientation": "v" if upright else "h",
        "marker": {"color": faded(GREY, 0.45)},
    }
    xy = (margin.x, margin.curve) if upright else (margin.curve, margin.x)
    curve = line(*xy, "Model", {"color": MODEL, "width": 1.8}, hovertemplate=None)
    return [trace | {"showlegend": False, "hoverinfo": "skip"} | axes for trace in (bars, curve)]


def contours(plane: Plane, margins: Sequence[Margin], xy: Array, groups: Groups) -> go.Figure:
    across, up = margins
    traces = [*points(xy, groups), _rings(plane, 1.6, showlegend=True)]
    traces += [*_margin(across, yaxis="y2"), *_margin(up, upright=False, xaxis="x2")]
    edge = {"visible": False, "fixedrange": True}
    return chart(traces, across.name, up.name, height=TALL, bargap=0.05).update_layout(
        xaxis={"domain": [0, 0.89], "range": plane.x[[0, -1]]},
        yaxis={"domain": [0, 0.85], "range": plane.y[[0, -1]]},
        xaxis2=edge | {"domain": [0.9, 1]},
        yaxis2=edge | {"domain": [0.86, 1]},
    )


def margin(column: Margin, label: str) -> go.Figure:
    bars, curve = _margin(column)
    shown = {"showlegend": True, "hoverinfo": "x+y"}
    traces = [bars | shown | {"name": "Data"}, curve | shown | {"name": literal(label)}]
    return chart(traces, column.name, "Probability density", height=300, bargap=0)


def over_histogram(plane: Plane, histogram: Sequence[Array], names: Sequence[str]) -> go.Figure:
    """Contours over binned counts, for a file that should not hold single rows."""
    cells: Trace = dict(zip("xyz", histogram, strict=True))
    cells |= {"type": "heatmap", "name": "Data", "colorscale": ["white", GREY], "showscale": False}
    traces = [cells | {"showlegend": True}, _rings(plane, 1.5, showlegend=True)]
    return chart(traces, names[0], names[1])


def surface(plane: Plane, names: Sequence[str]) -> go.Figure:
    trace = {
        "type": "surface",
        "x": plane.x,
        "y": plane.y,
        "z": np.exp(plane.logs),
        "colorscale": [[0, "#dbe9f6"], [0.4, BLUE], [1, "#0b2f55"]],
        "showscale": False,
        "hovertemplate": "%{x}, %{y}: %{z:.3~g}<extra></extra>",
    }
    titles = zip("xyz", [*names, "Density"], strict=True)
    scene: Trace = {f"{axis}axis": {"title": {"text": literal(name)}} for axis, name in titles}
    scene["zaxis"]["exponentformat"] = "e"
    scene["aspectratio"] = {"x": 1.3, "y": 1.3, "z": 0.6}
    scene["camera"] = {"eye": {"x": -1.1, "y": -1.5, "z": 0.9}, "center": {"z": -0.25}}
    return chart([trace], "", "", height=TALL, scene=scene, margin={"t": 0})


def pair_grid(
    planes: Mapping[tuple[int, int], Plane], margins: Sequence[Margin], rows: Array, groups: Groups
) -> go.Figure:
    """`planes` maps (across, down) to a pair's density. Margins lie on the diagonal."""
    count, traces = len(margins), []
    layout: Trace = {}
    for at, margin in enumerate(margins):
        own, tall = _number(at), _number(count + at)
        axis = {"title": {"text": literal(margin.name), "font": {"size": 12}}, "zeroline": False}
        axis |= {"range": margin.x[[0, -1]], "nticks": 4, "showgrid": False}
        start, end = (at + 0.03) / count, (at + 0.97) / count
        layout[f"xaxis{own}"] = axis | {"domain": [start, end], "anchor": f"y{count}"}
        layout[f"yaxis{own}"] = axis | {"domain": [1 - end, 1 - start], "anchor": "x"}
        layout[f"yaxis{tall}"] = {"domain": [1 - end, 1 - start], "visible": False}
        traces += _margin(margin, xaxis=f"x{own}", yaxis=f"y{tall}")
    for (i, j), plane in planes.items():
        axes: Trace = {"xaxis": f"x{_number(i)}", "yaxis": f"y{_number(j)}"}
        quiet: Trace = {} if (i, j) == (0, 1) else {"showlegend": False}
        traces += points(rows[:, [i, j]], groups, 4, **axes, **quiet)
        traces.append(_rings(plane, 1, showlegend=False, **axes))
    legend = {"orientation": "v", "x": 1, "xanchor": "right", "yanchor": "top"}
    legend["itemsizing"] = "constant"
    return chart(traces, "", "", height=TALL, bargap=0.05, legend=legend).update_layout(layout)


def _number(at: int) -> str:
    return str(at + 1) if at else ""


def scatter(xy: Array, groups: Groups, names: Sequence[str]) -> go.Figure:
    return chart(points(xy, groups), names[0], names[1], height=TALL)


def side_by_side(
    panels: Mapping[str, tuple[Array, Groups, Sequence[str]]], square: bool = False
) -> go.Figure:
    """Two scatter plots on the same scales: title -> points, groups and axis names."""
    figure = chart([], "", "", height=TALL, margin={"t": 55}, legend={"y": 1.06})
    for at, (title, (xy, groups, names)) in enumerate(panels.items()):
        x, y = f"x{_number(at)}", f"y{_number(at)}"
        quiet: Trace = {"showlegend": False} if at else {}
        figure.add_traces(points(xy, groups, xaxis=x, yaxis=y, **quiet))
        across: Trace = {"domain": [0.56 * at, 0.56 * at + 0.44], "anchor": y}
        up: Trace = {"anchor": x}
        if at:
            across["matches"], up["matches"] = "x", "y"
        elif square:
            up["scaleanchor"] = "x"
        for letter, axis, name in zip("xy", (across, up), names, strict=True):
            titled = axis | {"title": {"text": literal(name)}, "zeroline": False}
            figure.update_layout({f"{letter}axis{_number(at)}": titled})
        place = {"x": 0.5, "xref": f"{x} domain", "y": 1, "yref": "paper", "yanchor": "bottom"}
        figure.add_annotation(text=f"<b>{title}</b>", showarrow=False, **place)
    return figure
