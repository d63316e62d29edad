"""The style of all charts, and the escaping of text that comes from a file."""

import html
import zlib
from collections.abc import Iterable
from itertools import cycle
from typing import Any

import plotly.graph_objects as go
from plotly.colors import hex_to_rgb

# Okabe and Ito's colours and Tol's, safe for colour-blind readers and visible on light and dark.
BLUE, ORANGE, GREEN, PINK = "#1f7fc4", "#e69f00", "#009e73", "#cc79a7"
SKY, RED, OLIVE, VIOLET = "#56b4e9", "#d55e00", "#999933", "#8f6fd8"
PALETTE = (BLUE, ORANGE, GREEN, PINK, SKY, RED, OLIVE, VIOLET)
GREY = "#8a8f98"
DASHES = ("solid", "dash", "dot", "dashdot")
HEIGHT, SHORT = 430, 320  # a short chart leaves room for a table

_HUES = {"ensemble": BLUE, "kde": GREEN, "histogram": OLIVE, "mixture": RED, "log": VIOLET}
_OTHER_HUES = (ORANGE, SKY, PINK)


def literal(text: object) -> str:
    """Escape text, since Plotly reads tags in any label and %{...} in a hover template."""
    return html.escape(str(text), quote=False).replace("%{", "%&#123;").replace("$", "&#36;")


def model_line(key: str) -> dict[str, Any]:
    """A model's colour and dash, the same on every page. Variants of a method share its hue."""
    first_word, code = key.split("_")[0].split("#")[0], zlib.crc32(key.encode())
    if first_word in _HUES and key != "log_logistic":
        dash = DASHES[0 if key in _HUES or key == "log_spline" else 1 + code % 3]
        return {"color": _HUES[first_word], "dash": dash, "width": 3 if key == "ensemble" else 2.2}
    return {"color": _OTHER_HUES[code % 3], "dash": "solid", "width": 2.2}


def model_colours(keys: Iterable[str]) -> dict[str, str]:
    """Colours for models side by side. Families outnumber the hues, so they cycle through them."""
    spare = cycle(_OTHER_HUES)
    hues = {key: model_line(key)["color"] for key in keys}
    return {key: next(spare) if hue in _OTHER_HUES else hue for key, hue in hues.items()}


def faded(colour: str, opacity: float) -> str:
    return "rgba({}, {}, {}, {})".format(*hex_to_rgb(colour), opacity)


def chart(traces: list[Any], x: str, y: str, log_x: bool = False, **layout: Any) -> go.Figure:
    """A figure with the shared layout. The axis titles may come from a file."""
    figure = go.Figure(
        traces,
        {
            "height": HEIGHT,
            "margin": {"l": 10, "r": 10, "t": 30, "b": 10},
            "legend": {
                "orientation": "h",
                "yanchor": "bottom",
                "y": 1.0,
                "x": 0,
                "traceorder": "normal",
            },
            "hoverlabel": {"namelength": -1},
            "xaxis": {"title": {"text": literal(x)}, "zeroline": False, **axis_type(log_x)},
            "yaxis": {"title": {"text": literal(y)}, "zeroline": False, "exponentformat": "power"},
        },
    )
    return figure.update_layout(**layout) if layout else figure


def axis_type(log: bool) -> dict[str, Any]:
    return {"type": "log", "minorloglabels": "complete"} if log else {}


def line(x: Any, y: Any, name: str, style: dict[str, Any], **more: Any) -> dict[str, Any]:
    trace = {"type": "scatter", "mode": "lines", "x": x, "y": y, "name": literal(name)}
    return trace | {"line": style, "hovertemplate": "%{x}: %{y:.3~g}"} | more


def vertical_line(figure: go.Figure, x: float, width: float = 1) -> go.Figure:
    style = {"color": GREY, "width": width, "dash": "dot"}
    return figure.add_shape(type="line", x0=x, x1=x, y0=0, y1=1, yref="paper", line=style)


def band(x: Any, low: Any, high: Any, name: str, colour: str) -> list[dict[str, Any]]:
    edge = {"width": 0}
    return [
        line(x, low, name, edge, showlegend=False, hoverinfo="skip", hovertemplate=None),
        line(
            x,
            high,
            name,
            edge,
            fill="tonexty",
            fillcolor=faded(colour, 0.2),
            hoverinfo="skip",
            hovertemplate=None,
        ),
    ]
