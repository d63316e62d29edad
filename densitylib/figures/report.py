"""A model over its data as one HTML file, which needs no network."""

from collections.abc import Mapping
from functools import partial
from html import escape

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from densitylib.analysis.plot_data import PlotData
from densitylib.core import digits
from densitylib.core.data.observations import Observations
from densitylib.figures import fit
from densitylib.figures.style import GREY, chart, faded, line
from densitylib.sharing.exports.tables import parameter_table, quantile_table

SHARES = (0.01, 0.05, 0.25, 0.5, 0.75, 0.95, 0.99)
DRAWS, BINS, MOST_MARGINS = 20_000, 40, 8
POLICY = "default-src 'unsafe-inline' 'unsafe-eval' data: blob:"
STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #262730; max-width: 60rem; margin: 2rem auto;
       padding: 0 1rem; overflow-wrap: break-word }
h2 { font-size: 1.15rem; margin: 2rem 0 0.5rem }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { text-align: left; vertical-align: top;
         padding: 0.2rem 2rem 0.2rem 0; border-bottom: 1px solid #e3e5e8 }
"""
Sections = Mapping[str, go.Figure | pd.DataFrame]


def one_column(plot_data: PlotData, curve: fit.Curve, source: str) -> str:
    charts = {name: draw(plot_data, [curve]) for name, draw in fit.VIEWS.items()}
    column = plot_data.data.spec
    recorded = {
        "Resolution": f"{digits.exact(column.resolution)}" if column.resolution else "exact",
        "Bounds": " to ".join(map(digits.exact, column.bounds)),
        "Point masses": ", ".join(f"{digits.exact(mass)}" for mass in column.point_masses)
        or "none",
    }
    sections = {
        "Density": charts.pop("Density"),
        "Parameters": parameter_table(curve.density, 1),
        "Quantiles": quantile_table(curve.density, SHARES),
        "How the column was read": pd.DataFrame([recorded]),
    }
    return _document(curve.label, plot_data.data, source, sections | charts)


def several_columns(data: Observations, curve: fit.Curve, source: str) -> str:
    draws = curve.density.rvs(DRAWS, random_state=0)
    columns = data.values.T[:MOST_MARGINS]
    edges = [np.histogram_bin_edges(np.quantile(x, [0.001, 0.999]), BINS) for x in columns]
    sections = {
        "The first two columns": _pair(data, draws, edges, curve),
        "Parameters": parameter_table(curve.density, data.dimensions),
    }
    for at, name in enumerate(data.names[:MOST_MARGINS]):
        sections[f"Column: {name}"] = _margin(data, draws, edges[at], at, curve)
    return _document(curve.label, data, source, sections)


def _margin(
    data: Observations, draws: np.ndarray, edges: np.ndarray, at: int, curve: fit.Curve
) -> go.Figure:
    middles, width = edges[1:] / 2 + edges[:-1] / 2, edges[1] - edges[0]
    seen = np.histogram(data.values[:, at], edges, weights=data.weights)[0] / data.n_eff / width
    drawn = np.histogram(draws[:, at], edges)[0] / len(draws) / width
    bars = go.Bar(x=middles, y=seen, name="Data", marker_color=faded(GREY, 0.4))
    traces = [bars, line(middles, drawn, curve.label, curve.style)]
    return chart(traces, data.names[at], "Probability density", height=300, bargap=0)


def _pair(
    data: Observations, draws: np.ndarray, edges: list[np.ndarray], curve: fit.Curve
) -> go.Figure:
    x, y = (ends[::2] for ends in edges[:2])
    seen = np.histogramdd(data.values[:, :2], (x, y), weights=data.weights)[0].T / data.n_eff
    drawn = np.histogramdd(draws[:, :2], (x, y))[0].T / len(draws)
    grid = {"x": x[1:] / 2 + x[:-1] / 2, "y": y[1:] / 2 + y[:-1] / 2}
    shared = grid | {"showscale": False, "showlegend": True}
    stroke = {"color": curve.style["color"], "width": 1.5}
    cells = go.Heatmap(z=seen, name="Data", colorscale=["white", GREY], **shared)
    contours = go.Contour(
        z=drawn, name="Model", contours_coloring="none", line=stroke, ncontours=8, **shared
    )
    return chart([cells, contours], data.names[0], data.names[1])


def _document(label: str, data: Observations, source: str, sections: Sections) -> str:
    body, script_needed = [], True
    for heading, content in sections.items():
        body.append(f"<h2>{escape(heading)}</h2>")
        if isinstance(content, pd.DataFrame):
            body.append(
                content.to_html(
                    index=False, border=0, float_format=partial(digits.number, digits=10)
                )
            )
        else:
            content.update_layout(template="plotly_white")
            options = {"include_plotlyjs": script_needed, "config": {"displaylogo": False}}
            body.append(content.to_html(full_html=False, **options))
            script_needed = False
    about = f"Fitted by Density Lab to {len(data):,} rows of {', '.join(data.names)} in {source}."
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{POLICY}">
<title>{escape(label)}</title>
<style>{STYLE}</style>
</head>
<body>
<h1>{escape(label)}</h1>
<p>{escape(about)}</p>
{"".join(body)}
</body>
</html>
"""
