"""The figures of `densitylib.plot`."""

from collections.abc import Sequence
from itertools import cycle

import numpy as np
import plotly.graph_objects as go

from densitylib.analysis.joint.plot_data import Margin, Plane, some_rows
from densitylib.analysis.plot_data import PlotData, can_be_log, suits_log
from densitylib.comparison.ensemble import ENSEMBLE
from densitylib.comparison.leaderboard import Leaderboard
from densitylib.core.data.observations import Observations
from densitylib.core.distributions.density import AnyDensity
from densitylib.core.distributions.joint import JointDensity
from densitylib.core.errors import DataError
from densitylib.core.observe import observe
from densitylib.figures import fit, scores
from densitylib.figures.joint import planes
from densitylib.figures.style import DASHES, model_colours, model_line

LEADERS_DRAWN, SCORES_DRAWN, POINTS_DRAWN = 3, 15, 1500
STAND_IN_ROWS = 2000  # of a density's own, which lay out its axes when there is no data
VIEWS = {name.lower(): draw for name, draw in fit.VIEWS.items()}


def of_leaderboard(board: Leaderboard, view: str, log: bool | None) -> go.Figure:
    if view == "scores":
        return _finish(scores.gaps(board.table.head(SCORES_DRAWN)))
    if board.data.dimensions > 1:
        return of_density(board.best, board.data, view, log)
    keys = [ENSEMBLE, *board.table.index.drop(ENSEMBLE)[:LEADERS_DRAWN]]
    colours, curves = model_colours(keys), []
    for key, dash in zip(keys, cycle(DASHES)):
        curve = fit.Curve.for_model(key, board.table.model[key], board.models[key])
        curves.append(curve._replace(style=curve.style | {"color": colours[key], "dash": dash}))
    return _one_column(curves, board.data, view, log)


def of_density(
    density: AnyDensity, data: Observations | None, view: str, log: bool | None
) -> go.Figure:
    if isinstance(density, JointDensity):
        return _finish(_joint(density, data, view))
    curves = [fit.Curve("Model", density, model_line(ENSEMBLE))]
    if data is not None:
        return _one_column(curves, data, view, log)
    if view in ("q-q", "p-p"):
        raise DataError(f"The view {view!r} needs the data.")
    quantiles = density.ppf((np.arange(STAND_IN_ROWS) + 0.5) / STAND_IN_ROWS)
    figure = _one_column(curves, observe(quantiles), view, log)
    figure.data = figure.data[1:]
    return figure


def _one_column(
    curves: Sequence[fit.Curve], data: Observations, view: str, log: bool | None
) -> go.Figure:
    if view not in VIEWS:
        raise DataError(f"There is no view {view!r:.30} here. Try: {', '.join(VIEWS)}.")
    if data.dimensions > 1:
        raise DataError("This is a density of one column, and the data has several.")
    if log and not can_be_log(data):
        raise DataError("A log axis needs positive values.")
    return _finish(VIEWS[view](PlotData(data, suits_log(data) if log is None else log), curves))


def _joint(density: JointDensity, data: Observations | None, view: str) -> go.Figure:
    if view != "density" or density.dimensions < 2:
        raise DataError("A joint density is drawn as contours over its first two columns.")
    rows = observe(density.sample(STAND_IN_ROWS, 0)) if data is None else data
    if missing := [name for name in density.columns[:2] if name not in rows.names]:
        raise DataError(f"The data has no column “{missing[0]}”.")
    x, y = (rows.names.index(name) for name in density.columns[:2])
    margins = [Margin.from_density(density, rows, at) for at in (x, y)]
    points = rows.values[some_rows(rows, POINTS_DRAWN)][:, [x, y]]
    groups = {} if data is None else {"": np.arange(len(points))}
    return planes.contours(Plane.from_density(density, rows, (x, y), 100), margins, points, groups)


def _finish(figure: go.Figure) -> go.Figure:
    """The dashboard's theme is Streamlit's, which a notebook lacks."""
    return figure.update_layout(template="plotly_white")
