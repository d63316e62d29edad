"""A model over its data as one HTML file, which needs no network."""

from collections.abc import Mapping
from functools import partial
from html import escape

import pandas as pd
import plotly.graph_objects as go

from densitylib.analysis.joint.plot_data import Margin, Plane, histogram
from densitylib.analysis.plot_data import PlotData
from densitylib.core import digits
from densitylib.core.data.observations import Observations
from densitylib.figures import fit
from densitylib.figures.joint import planes
from densitylib.sharing.exports.tables import parameter_table, quantile_table

QUANTILE_LEVELS = (0.01, 0.05, 0.25, 0.5, 0.75, 0.95, 0.99)
MOST_MARGINS = 8
GRID_SIZE = 80  # points along each axis of the contours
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
        "Quantiles": quantile_table(curve.density, QUANTILE_LEVELS),
        "How the column was read": pd.DataFrame([recorded]),
    }
    return _document(curve.label, plot_data.data, source, sections | charts)


def several_columns(data: Observations, curve: fit.Curve, source: str) -> str:
    margins = [
        Margin.from_density(curve.density, data, at) for at in range(data.dimensions)[:MOST_MARGINS]
    ]
    plane = Plane.from_density(curve.density, data, (0, 1), GRID_SIZE)
    sections = {
        "The first two columns": planes.over_histogram(plane, histogram(data, (0, 1)), data.names),
        "Parameters": parameter_table(curve.density, data.dimensions),
    }
    sections |= {f"Column: {margin.name}": planes.margin(margin, curve.label) for margin in margins}
    return _document(curve.label, data, source, sections)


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
