"""A copula's margins, each kept as its column's map to normal scores."""

from dataclasses import replace

import numpy as np
from scipy.special import ndtri

from densitylib.core.arrays import Array
from densitylib.core.data.observations import Observations
from densitylib.core.distributions.univariate import UnivariateDensity
from densitylib.estimators.joint.elliptical import log_generator
from densitylib.estimators.joint.johnson_su import fit_johnson_su
from densitylib.estimators.joint.spline import RationalQuadraticSpline
from densitylib.estimators.joint.standardize import Standardized
from densitylib.estimators.mixture.estimator import VariationalMixture
from densitylib.estimators.parametric.density import distribution

MARGINS = {"flexible": "Flexible: a mixture", "smooth": "Smooth: Johnson's SU"}
QUANTILE_KNOTS = np.linspace(0, 1, 49)  # levels; with the midpoints, a knot for each 1% of rows
EVEN_KNOTS = 16  # over the range, for the gaps between clusters
OUTER_KNOTS = np.geomspace(0.003, 30, 14)  # past the extremes, in sds, each twice as far
# A little of a wide Cauchy keeps the scores increasing through gaps and tails, where F is flat.
BACKGROUND, BACKGROUND_WEIGHT = distribution("cauchy", centre=0, scale=3), 1e-4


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
    inner = np.union1d(column.quantile(QUANTILE_KNOTS), np.linspace(low, high, EVEN_KNOTS))
    inner = np.concatenate([inner, inner[:-1] + np.diff(inner) / 2])
    knots = np.sort(np.concatenate([low - OUTER_KNOTS, inner, high + OUTER_KNOTS]))
    return knots[np.append(True, np.diff(knots) > 1e-6)]


def _flexible(columns: list[Observations]) -> list[RationalQuadraticSpline]:
    """A variational mixture, whose size is tuned by its evidence and costs no validation rows."""
    estimator = VariationalMixture()
    fits = estimator.fit_all([estimator], columns)
    return [_tabulate(fit, _knots(column)) for (fit,), column in zip(fits, columns, strict=True)]


def _tabulate(density: UnivariateDensity, knots: Array) -> RationalQuadraticSpline:
    own = 1 - BACKGROUND_WEIGHT
    below = own * density.cdf(knots) + BACKGROUND_WEIGHT * BACKGROUND.cdf(knots)
    heights = own * density.pdf(knots) + BACKGROUND_WEIGHT * BACKGROUND.pdf(knots)
    scores = ndtri(below)
    rising = np.append(True, np.diff(np.maximum.accumulate(scores)) > 1e-9)
    slopes = heights / np.exp(log_generator(scores**2, 1, None))
    return RationalQuadraticSpline(
        knots[rising], scores[rising], slopes[rising], density.parameter_count
    )


def _smooth(rows: Standardized, columns: list[Observations]) -> list[RationalQuadraticSpline]:
    pairs = zip(fit_johnson_su(rows), map(_knots, columns), strict=True)
    return [
        RationalQuadraticSpline(knots, *grid.transform(choice, knots), n_params=4)
        for (grid, choice), knots in pairs
    ]
