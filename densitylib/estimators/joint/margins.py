"""A copula's margins, each kept as its column's map to normal scores."""

from dataclasses import replace

import numpy as np
from scipy.special import ndtri

from densitylib.core.arrays import Array
from densitylib.core.data.observations import Observations
from densitylib.core.distributions.univariate import UnivariateDensity
from densitylib.estimators.joint.elliptical import log_generator
from densitylib.estimators.joint.johnson_su import likeliest_bends
from densitylib.estimators.joint.spline import RationalQuadraticSpline
from densitylib.estimators.joint.standardize import Standardized
from densitylib.estimators.mixture.estimator import VariationalMixture

MARGINS = {"flexible": "Flexible: a mixture", "smooth": "Smooth: Johnson's SU"}
LEVELS = np.linspace(0, 1, 49)
BEYOND = np.geomspace(0.003, 30, 14)  # knots past the extremes, in standard units


def margins(data: Observations, kind: str) -> tuple[RationalQuadraticSpline, ...]:
    """Several models share the margins of a training set, which are most of their cost."""
    return data.cached(("margins", kind), lambda: _fit_margins(data, kind))


def _fit_margins(data: Observations, kind: str) -> tuple[RationalQuadraticSpline, ...]:
    rows = Standardized.robust(data)
    columns = [Observations.from_values(z, data.weights).ordered for z in rows.z.T]
    standard = _flexible(columns) if kind == "flexible" else _smooth(rows, columns)
    return tuple(
        replace(spline, knots=centre + unit * spline.knots, slopes=spline.slopes / unit)
        for spline, centre, unit in zip(standard, rows.centre, rows.unit, strict=True)
    )


def _knots(column: Observations) -> Array:
    """Quantiles, with even steps across the gaps between them, and a few far outside."""
    low, high = column.values[[0, -1]]
    inner = np.union1d(column.quantile(LEVELS), np.linspace(low, high, 16))
    inner = np.concatenate([inner, inner[:-1] + np.diff(inner) / 2])
    knots = np.sort(np.concatenate([low - BEYOND, inner, high + BEYOND]))
    return knots[np.append(True, np.diff(knots) > 1e-6)]


def _flexible(columns: list[Observations]) -> list[RationalQuadraticSpline]:
    """A variational mixture, whose size is tuned by its evidence and costs no validation rows."""
    estimator = VariationalMixture()
    fits = estimator.fit_all([estimator], columns)
    return [_tabulated(fit, _knots(column)) for (fit,), column in zip(fits, columns, strict=True)]


def _tabulated(density: UnivariateDensity, knots: Array) -> RationalQuadraticSpline:
    # A faint wide Cauchy keeps the scores rising through gaps and tails, where F is flat.
    share, wide = 1e-4, 3.0
    below = (1 - share) * density.cdf(knots) + share * np.arctan2(wide, -knots) / np.pi
    heights = (1 - share) * density.pdf(knots) + share * wide / np.pi / (wide**2 + knots**2)
    scores = ndtri(below)
    rising = np.append(True, np.diff(np.maximum.accumulate(scores)) > 1e-9)
    slopes = heights / np.exp(log_generator(scores**2, 1, None))
    return RationalQuadraticSpline(
        knots[rising], scores[rising], slopes[rising], density.parameter_count
    )


def _smooth(rows: Standardized, columns: list[Observations]) -> list[RationalQuadraticSpline]:
    pairs = zip(likeliest_bends(rows), map(_knots, columns), strict=True)
    return [
        RationalQuadraticSpline(knots, *bends.at(choice, knots), free=4)
        for (bends, choice), knots in pairs
    ]
