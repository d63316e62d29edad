"""The charts of the teaching lab."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from densitylib.figures.groups import cell_text
from densitylib.figures.style import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    chart,
    faded,
    line,
    literal,
    model_line,
    vertical_line,
)
from densitylib.teaching.contest import METHODS
from densitylib.teaching.matching import Matching
from densitylib.teaching.sampling import SamplingDistribution

ESTIMATE_COLOURS = (ORANGE, BLUE, GREEN)
_POWERS = {"type": "log", "dtick": 1, "exponentformat": "none"}


def contest(results: pd.DataFrame) -> go.Figure:
    """A cell holds the gap to the best method on that data set."""
    names = list(dict.fromkeys(results.data))
    cells = results.assign(
        standing=results.best.astype(int) + results.close_to_best,
        text=np.where(results.best, "<b>best</b>", results.gap.map("{:.3f}".format)),
    ).pivot(index="data", columns="key", values=["standing", "text"])
    standing, text = (cells[part].reindex(names, columns=METHODS) for part in ("standing", "text"))
    grid = {
        "type": "heatmap",
        "z": standing.to_numpy(float),
        "colorscale": [[0, faded(GREY, 0.06)], [0.5, faded(BLUE, 0.16)], [1, faded(GREEN, 0.25)]],
        "zmin": 0,
        "zmax": 2,
        "showscale": False,
        "hoverinfo": "skip",
        "xgap": 2,
        "ygap": 2,
    }
    labels = [literal(name if len(name) < 34 else f"{name[:20]}…{name[-10:]}") for name in names]
    rows = {
        "tickvals": np.arange(len(names)),
        "ticktext": labels,
        "range": [len(names) - 0.5, -0.5],
    }
    headings = [model.label.replace(" ", "<br>", 1) for model in METHODS.values()]
    columns = {
        "tickvals": np.arange(len(METHODS)),
        "ticktext": headings,
        "range": [-0.5, len(METHODS) - 0.5],
    }
    axes = {"xaxis": columns | {"side": "top"}, "yaxis": rows | {"showgrid": False}}
    return chart(
        [grid, cell_text(text.fillna("no fit").to_numpy())],
        "",
        "",
        height=max(27 * len(names) + 70, 180),
    ).update_layout(axes)


def convergence(table: pd.DataFrame, rows: int) -> go.Figure:
    traces = [
        line(table.index, table[key], model.label, model_line(key), mode="lines+markers")
        for key, model in METHODS.items()
    ]
    figure = chart(traces, "Rows", "KL divergence from the truth, nats", True, yaxis=_POWERS)
    return vertical_line(figure.update_xaxes(tickvals=table.index, tickformat=","), rows)


def overfitting(curve: pd.DataFrame, shown: int) -> go.Figure:
    """`curve` has the setting first, from least to most flexible. `shown` is one of its rows."""
    name = str(curve.columns[0])
    x = curve[name]
    traces = [
        line(x, curve[part], f"{part.title()} rows", {"color": colour}, mode="lines+markers")
        for part, colour in (("training", ORANGE), ("validation", BLUE))
    ]
    title = f"{name.capitalize()}: more flexible to the right"
    figure = chart(traces, title, "Log-likelihood, nats per row", bool(x.max() > 15 * x.min()))
    figure.update_xaxes(tickvals=x[::2], tickformat=".3~g")
    if x.iloc[0] > x.iloc[-1]:
        figure.update_xaxes(autorange="reversed")
    return vertical_line(figure, x.iloc[shown])


def matching(result: Matching) -> go.Figure:
    levels = {"start": result.exact.min() + 0.02, "end": result.exact.min() + 0.43, "size": 0.1}
    surfaces = [
        ("KL divergence", result.exact, "Minimum divergence", result.closest, GREY, "dash"),
        (
            "Sample estimate",
            result.estimated,
            "Maximum likelihood",
            result.mle,
            BLUE,
            "solid",
        ),
    ]
    traces = []
    for name, heights, best, (mean, sd), colour, dash in surfaces:
        offset = heights.min() - result.exact.min()  # a constant moves no minimum
        contours = {"type": "contour", "x": result.means, "y": result.sds, "z": heights - offset}
        contours |= {"contours": levels | {"coloring": "none"}, "name": name, "hoverinfo": "skip"}
        traces.append(contours | {"line": {"color": colour, "dash": dash, "width": 1.5}})
        marker = {"color": colour, "size": 11, "symbol": "x" if dash == "dash" else "circle"}
        traces.append(line([mean], [sd], best, {}, mode="markers", marker=marker))
    return chart(traces, "Mean of the Normal", "Standard deviation of the Normal")


def estimates(
    estimators: Sequence[SamplingDistribution], title: str, label: str = "theory"
) -> go.Figure:
    """Each estimator's simulated sampling distribution, under its theoretical density."""
    traces = []
    for each, colour in zip(estimators, ESTIMATE_COLOURS[len(estimators) == 1 :], strict=False):
        low, high = each.exact.ppf([0.0005, 0.998 if each.exact.family.positive else 0.9995])
        low, high = (
            min(low, np.quantile(each.values, 0.002)),
            max(high, np.quantile(each.values, 0.995)),
        )
        counts, edges = np.histogram(each.values, 40, (low, high))
        heights = counts / np.diff(edges) / len(each.values)
        outline = np.repeat(edges, 2), np.concatenate([[0], np.repeat(heights, 2), [0]])
        fill = {"fill": "tozeroy", "fillcolor": faded(colour, 0.3)}
        traces.append(line(*outline, each.name, {"width": 0}, **fill))
        x = np.linspace(edges[:2].mean(), high, 200)
        traces.append(line(x, each.exact.pdf(x), f"{each.name}: {label}", {"color": colour}))
    return vertical_line(
        chart(traces, title, "Probability density", height=400), estimators[0].target
    )


def consistency(table: pd.DataFrame) -> go.Figure:
    traces = []
    for (name, rows), colour in zip(
        table.groupby("name", sort=False), ESTIMATE_COLOURS, strict=True
    ):
        dots: dict[str, Any] = {"mode": "markers", "marker": {"color": colour}, "showlegend": False}
        traces.append(line(rows.rows, rows.exact, str(name), {"color": colour}))
        traces.append(line(rows.rows, rows.simulated, str(name), {}, **dots))
    axis = {"tickformat": ".0%", "range": [-0.02, 1.02]}
    return chart(traces, "Rows in a sample, N", "Probability of an error over ε", True, yaxis=axis)
