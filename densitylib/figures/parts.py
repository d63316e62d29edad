"""A density with the kernels or components that add up to it."""

from collections.abc import Sequence

import plotly.graph_objects as go

from densitylib.analysis.parts import Parts
from densitylib.analysis.picture import Picture
from densitylib.figures import fit
from densitylib.figures.style import PALETTE, faded, line


def adding_up(
    picture: Picture, curves: Sequence[fit.Curve], parts: Parts, name: str | None = None
) -> go.Figure:
    """With a `name`, the parts share one colour and one legend entry; without, they are numbered."""
    traces = []
    for at, (share, part) in enumerate(parts):
        x, y = picture.curve(part)
        colour = curves[0].style["color"] if name else PALETTE[at % len(PALETTE)]
        legend = {"legendgroup": name, "showlegend": at == 0} if name else {}
        style = {"color": faded(colour, 0.7), "width": 1}
        fill = {"fill": "tozeroy", "fillcolor": faded(colour, 0.05 if name else 0.18)}
        traces.append(line(x, share * y, name or f"{at + 1}", style, **legend, **fill))
    return fit.density(picture, curves, traces)
