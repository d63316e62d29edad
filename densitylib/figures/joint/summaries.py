"""Principal components, dependence, a conditional density, and rows as images."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from densitylib.analysis.dependence import as_correlation
from densitylib.analysis.joint.prediction import Prediction
from densitylib.core.arrays import Array
from densitylib.figures.joint.planes import TALL
from densitylib.figures.style import BLUE, GREY, ORANGE, SKY, band, chart, line, literal

SIGNED = [[0, ORANGE], [0.5, "#f4f4f4"], [1, SKY]]  # light enough for dark text
MOST_LOADINGS = 10
IMAGE_LINES = 2
MOST_WRITTEN = 160  # cells of a heat map whose numbers can still be read


def explained(fractions: Array) -> go.Figure:
    x = np.arange(1, len(fractions) + 1)
    bars = {"type": "bar", "x": x, "y": fractions, "name": "Each", "marker": {"color": BLUE}}
    hover = {"hovertemplate": "%{x}: %{y:.1%}"}
    total = line(x, fractions.cumsum(), "Together", {"color": ORANGE}, mode="lines+markers")
    figure = chart([bars | hover, total | hover], "Component", "Explained variance", height=TALL)
    return figure.update_layout(yaxis_tickformat=".0%", xaxis_dtick=1 if len(x) < 16 else None)


def _heat(z: Array, x: Sequence[str], y: Sequence[str], **more: Any) -> dict[str, Any]:
    return {
        "type": "heatmap",
        "z": z,
        "x": [literal(name) for name in x],
        "y": [literal(name) for name in y],
        "text": np.where(np.isnan(z), "", np.char.mod("%.2f", z)),
        "texttemplate": "%{text}" if z.size <= MOST_WRITTEN else "",
        "hovertemplate": "%{y}, %{x}: %{text}<extra></extra>",
        "textfont": {"color": "#111"},
        "hoverongaps": False,
        "colorscale": SIGNED,
        "zmin": -1,
        "zmax": 1,
        "showscale": z.size > MOST_WRITTEN,
        "xgap": 1,
        "ygap": 1,
    } | more


def _named_axes(figure: go.Figure) -> go.Figure:
    figure.update_xaxes(type="category", showgrid=False)
    return figure.update_yaxes(type="category", autorange="reversed", showgrid=False)


def loadings(values: Array, names: Sequence[str]) -> go.Figure:
    shown = values[:, :MOST_LOADINGS]
    trace = _heat(shown, [str(at + 1) for at in range(shown.shape[1])], names)
    return _named_axes(chart([trace], "Component", "", height=TALL))


def dependence(correlations: Array, nats: Array, names: Sequence[str]) -> go.Figure:
    """Both maps share one colour scale: information is coloured as the correlation it equals."""
    linear = _heat(np.where(np.isnan(nats), np.nan, correlations), names, names)
    general = _heat(nats, names, names, xaxis="x2") | {"z": as_correlation(nats)}
    figure = chart([linear, general], "", "", height=TALL - 40).update_layout(
        xaxis={"domain": [0, 0.48]}, xaxis2={"domain": [0.52, 1]}
    )
    for axis, title in (("x", "Correlation"), ("x2", "Mutual information, nats")):
        place = {"x": 0.5, "xref": f"{axis} domain", "y": 1, "yref": "paper", "yanchor": "bottom"}
        figure.add_annotation(text=f"<b>{title}</b>", showarrow=False, **place)
    return _named_axes(figure)


def prediction(result: Prediction, name: str, level: float) -> go.Figure:
    low, high = result.interval
    inside = np.array([low, *result.x[(result.x > low) & (result.x < high)], high])
    under = np.interp(inside, result.x, result.heights)
    peak = np.interp(result.mode, result.x, result.heights)
    traces = [
        *band(inside, np.zeros_like(under), under, f"{level:.0%} interval", BLUE),
        line(result.x, result.before, "Nothing fixed", {"color": GREY, "dash": "dash"}),
        line(result.x, result.heights, "Given the fixed values", {"color": BLUE, "width": 3}),
        line([result.mode] * 2, [0, peak], "Most likely", {"color": ORANGE, "dash": "dot"}),
    ]
    return chart(traces, name, "Density", height=TALL - 40)


def images(strips: Mapping[str, Array]) -> go.Figure:
    """Title -> (images, height, width), each drawn as a block. The first sets the grey scale."""
    first, blocks = next(iter(strips.values())), []
    for own in strips.values():
        framed = np.pad(own, [(0, 0), (0, 1), (0, 1)], constant_values=np.nan)
        block = np.vstack([np.hstack([*line]) for line in np.split(framed, IMAGE_LINES)])
        blocks.append(np.pad(block, [(2, 1), (0, 0)], constant_values=np.nan))
    trace = {
        "type": "heatmap",
        "z": np.vstack(blocks).astype(np.float32),
        "colorscale": [[0, "#f4f4f4"], [1, "#000"]],
        "zmin": first.min(),
        "zmax": first.max(),
        "showscale": False,
        "hoverinfo": "skip",
    }
    middles = (np.arange(len(strips)) + 0.5) * len(blocks[0])
    labels = {"tickvals": middles, "ticktext": list(strips), "showgrid": False}
    return chart([trace], "", "", height=TALL).update_layout(
        xaxis={"visible": False, "constrain": "domain"},
        yaxis=labels | {"autorange": "reversed", "scaleanchor": "x", "constrain": "domain"},
    )
