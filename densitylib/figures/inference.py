"""Charts of parameters: likelihood surfaces, priors and posteriors, and MCMC traces."""

from collections.abc import Mapping, Sequence

import numpy as np
import plotly.graph_objects as go

from densitylib.core.arrays import Array
from densitylib.figures.style import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    PALETTE,
    RED,
    SKY,
    chart,
    faded,
    line,
)
from densitylib.inference.bayes.summary import ParameterSummary

STYLES = {
    "Prior": {"color": GREY, "dash": "dash"},
    "Likelihood": {"color": ORANGE, "dash": "dot"},
    "Posterior": {"color": BLUE},
    "Laplace": {"color": ORANGE, "dash": "dash"},
    "Variational": {"color": GREEN, "dash": "dot"},
    "MCMC": {"color": BLUE},
}
LOG_RATIO_95 = {1: -1.92, 2: -3.0}  # minus half the chi-squared 95% quantile, by its df
LOG_RATIO_TITLE = "Relative log-likelihood"


def surface(
    names: Sequence[str], axes: Sequence[Array], log_ratios: Array, mle: Sequence[float]
) -> go.Figure:
    log_ratios, level = np.maximum(log_ratios, -12).astype("f4"), LOG_RATIO_95[len(names)]
    if len(names) == 1:
        limit = line(axes[0][[0, -1]], [level] * 2, "95% interval", {"color": RED, "dash": "dot"})
        return chart(
            [line(axes[0], log_ratios, "Log-likelihood", {"color": BLUE}), limit],
            names[0],
            LOG_RATIO_TITLE,
        )
    grid = {"type": "contour", "x": axes[0], "y": axes[1], "z": log_ratios}
    shades = grid | {
        "colorscale": [[0, faded(SKY, 0)], [0.1, SKY], [1, "#0b3c66"]],
        "contours": {"start": -9, "end": -1, "size": 1},
        "line": {"width": 0},
        "colorbar": {"title": {"text": LOG_RATIO_TITLE, "side": "right"}, "thickness": 12},
        "hovertemplate": "%{x}, %{y}: %{z:.2f}<extra></extra>",
    }
    region = grid | {
        "contours": {"start": level, "end": level, "size": 1, "coloring": "none"},
        "line": {"color": ORANGE, "width": 2},
        "name": "95% region",
        "hoverinfo": "skip",
    }
    estimate = line(
        mle[:1], mle[1:], "Estimate", {}, mode="markers", marker={"color": ORANGE, "size": 9}
    )
    return chart([shades, region, estimate], names[0], names[1])


def posterior_curves(
    name: str, x: Array, heights: Mapping[str, Array], summary: ParameterSummary
) -> go.Figure:
    """The credible interval is shaded under the posterior, or under MCMC's estimate of it."""
    posterior = heights["Posterior" if "Posterior" in heights else "MCMC"]
    inside = np.linspace(summary.low, summary.high, 120).clip(x[0], x[-1])
    under = np.interp(inside, x, posterior)
    shade = line(
        inside, under, "95% credible", {"width": 0}, fill="tozeroy", fillcolor=faded(BLUE, 0.18)
    )
    traces = [line(x, y, label, STYLES[label] | {"width": 2.4}) for label, y in heights.items()]
    marks = []
    if np.isfinite(summary.map):
        stem = [0, np.interp(summary.map, x, posterior)]
        marks.append(line([summary.map] * 2, stem, "MAP", {"color": RED, "width": 2}))
    if np.isfinite(summary.mean):
        spread = {"array": [summary.sd], "color": BLUE, "visible": bool(np.isfinite(summary.sd))}
        dot = {"mode": "markers", "marker": {"color": BLUE, "size": 10}, "error_x": spread}
        height = [0.15 * posterior.max()]
        marks.append(
            line([summary.mean], height, "Posterior mean ± sd", {}, **dot, hovertemplate="%{x}")
        )
    return chart(
        [*traces, shade, *marks],
        name,
        "Probability density",
        xaxis_range=x[[0, -1]],
        yaxis_rangemode="tozero",
    )


def traces(name: str, chains: Array) -> go.Figure:
    steps = np.arange(chains.shape[1])
    lines = [
        line(steps, chain, f"Chain {at + 1}", {"color": PALETTE[at], "width": 1})
        for at, chain in enumerate(chains[:4])
    ]
    return chart(lines, "Draw, after warm-up", name)
