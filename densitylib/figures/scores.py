"""Held-out scores: the leaderboard's gaps, and a validation curve."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from densitylib.core import digits
from densitylib.figures.style import (
    GREY,
    SHORT,
    chart,
    line,
    literal,
    model_colours,
    model_line,
    vertical_line,
)


def gaps(table: pd.DataFrame) -> go.Figure:
    """Error bars are two paired standard errors: one that covers zero is close to the best."""
    colours = list(model_colours(table.index).values())
    # One model far behind would squeeze the others together, so it is drawn at the edge.
    upper = (table.gap + 2 * table.gap_se).to_numpy()
    edge = min(upper.max(), 6 * np.median(upper)) * 1.05 or 1.0
    symbols = np.where(table.close_to_best, "circle", "circle-open")
    points = {
        "type": "scatter",
        "mode": "markers",
        "x": table.gap.clip(upper=0.96 * edge),
        "y": [literal(name) for name in table.model],
        "customdata": table.gap,
        "error_x": {
            "array": 2 * table.gap_se * (table.gap < edge),
            "color": GREY,
            "thickness": 1.2,
            "width": 3,
        },
        "marker": {
            "color": colours,
            "size": 11,
            "symbol": np.where(table.gap < edge, symbols, "triangle-right"),
            "line": {"width": 2, "color": colours},
        },
        "hovertemplate": "%{y}: %{customdata:.3~g}<extra></extra>",
    }
    figure = chart([points], "Gap to the best, nats per row", "")
    figure.update_xaxes(range=[-0.06 * edge, edge], zeroline=True, zerolinecolor=GREY)
    figure.update_yaxes(type="category", autorange="reversed")
    return figure.update_layout(height=max(SHORT, 22 * len(table) + 80))


def validation(curve: pd.DataFrame, key: str, current: float) -> go.Figure:
    """`curve` has the setting in its first column. `current` is the value in use."""
    name = str(curve.columns[0])
    curve = curve.drop_duplicates(name).sort_values(name)
    errors = {"array": 2 * curve.gap_se, "color": GREY, "thickness": 1, "width": 2}
    trace = line(
        curve[name],
        curve.score,
        "Validation rows",
        model_line(key),
        mode="lines+markers",
        error_y=errors,
    )
    wide = curve[name].min() > 0 and curve[name].max() > 15 * curve[name].min()
    figure = chart([trace], name.capitalize(), "Validation log-likelihood, nats per row", wide)
    vertical_line(figure, current)
    at = np.log10(current) if wide else current
    return figure.add_annotation(
        x=at,
        y=1,
        yref="paper",
        yanchor="bottom",
        text=f"in use: {digits.number(current, digits=3)}",
        showarrow=False,
    )


def weights(table: pd.DataFrame) -> go.Figure:
    colours = list(model_colours(table.index).values())
    bars = {"type": "bar", "orientation": "h", "x": table.weight, "y": table.model}
    figure = chart(
        [bars | {"marker": {"color": colours}}], "Weight in the ensemble", "", height=SHORT
    )
    return figure.update_layout(xaxis_tickformat=".0%", yaxis_autorange="reversed")
