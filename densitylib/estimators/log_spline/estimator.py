"""Penalised log-spline density estimation: knots, binning and the grid of penalties."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from densitylib.core.arrays import Array, sums_by
from densitylib.core.data.observations import Observations
from densitylib.core.distributions.density import Density
from densitylib.core.errors import DataError
from densitylib.core.estimator import Estimator
from densitylib.core.settings import setting
from densitylib.core.splits import n_nodes
from densitylib.estimators.log_spline.censoring import CensoredRows
from densitylib.estimators.log_spline.density import LogSplineDensity, areas
from densitylib.estimators.log_spline.newton import fit_heights

KNOTS = 56  # a heuristic: enough that the penalty, and not their number, sets the smoothness
PENALTIES = 16 / 2.8 ** np.arange(7)  # a geometric tuning grid, from 16 to 0.03
# A penalty is scaled by (n / 200)^(1/4), a heuristic that lets one grid serve every sample size.
REFERENCE_SIZE, SIZE_EXPONENT = 200, 0.25
CELL_POINTS = np.linspace(0.05, 0.95, 8)  # over which a rounded value is spread in its cell


@dataclass(frozen=True)
class LogSpline(Estimator):
    """A piecewise linear log density. An L1 penalty on changes of slope keeps peaks sharp."""

    method = "Log-spline"
    takes_censored = True
    fewest_rows = 20

    penalty: float | None = setting(
        None, "Penalty", "Roughness penalty. More gives a smoother curve.", range=(1e-3, 1e3)
    )

    def objection(self, data: Observations) -> str | None:
        if len(data.ordered) < 8:
            return "needs at least 8 different values"
        return super().objection(data)

    def candidates(self, data: Observations) -> Sequence[Self]:
        if self.penalty is not None:
            return [self]
        return [replace(self, penalty=float(penalty)) for penalty in PENALTIES]

    def chosen(self, data: Observations) -> dict[str, float]:
        return {"penalty": self.penalty or 0}

    def fit(self, data: Observations) -> Density:
        return self.fit_all([self], [data])[0][0]

    def fit_all(
        self, candidates: Sequence[Self], datasets: Sequence[Observations]
    ) -> list[list[Density]]:
        knots, counts = map(np.array, zip(*map(_bin_linearly, datasets), strict=True))
        summaries = np.array([(data.n_eff, data.spread, data.median) for data in datasets])
        totals, units, medians = summaries.T[..., None, None]
        penalties = (
            np.array([[c.penalty] for c in candidates]) * (totals / REFERENCE_SIZE) ** SIZE_EXPONENT
        )
        knots, counts, hidden = knots[:, None], counts[:, None], np.zeros(2)
        if any(data.censored for data in datasets):
            censored = CensoredRows(datasets, knots[:, 0], counts)
            heights, edfs = fit_heights(knots / units, counts, penalties, censored.e_step)
            hidden = censored.beyond / totals
        else:
            heights, edfs = fit_heights(knots / units, counts, penalties)
        heights -= np.log(areas(knots, heights).sum(axis=-1, keepdims=True))
        heights += np.log1p(-hidden.sum(axis=-1, keepdims=True))
        # The next row is as likely to fall beyond the extremes as in any other gap between rows.
        # From a low end knot that much would reach absurdly far, so a tail decays at least as fast
        # as the exponential that falls to one row between the median and that knot.
        longest_decays = np.abs(knots[..., [0, -1]] - medians) / np.log(totals / 2 + 1)
        unseen = np.minimum(1 / totals, np.exp(heights[..., [0, -1]]) * longest_decays)
        total = 1 + unseen.sum(axis=-1, keepdims=True)
        heights, tails = heights - np.log(total), (hidden + unseen) / total
        return [
            [LogSplineDensity(points, *fit) for fit in zip(*fits, strict=True)]
            for (points,), *fits in zip(knots, heights, tails, edfs.tolist(), strict=True)
        ]


def _bin_linearly(data: Observations) -> tuple[Array, Array]:
    """Knots, evenly spaced in the mean of rank and asinh distance, and linearly binned counts.

    The knots reach every censored row, but the counts leave those rows out.
    """
    rows = data.compress(n_nodes(data))
    x, weights, seen = rows.values, rows.weights, rows.weights * (rows.low == rows.high)
    if data.censored or data.spec.resolution > data.spread / 200:  # or it would peak at each value
        low, high = np.clip(rows.cells, *data.spec.support)
        # Many rows may be censored at one limit, which is no reason to crowd the knots there.
        weights = np.where(np.isinf(high - low), 1 / len(rows), weights)
        low, high = np.where(np.isinf(low), high, low), np.where(np.isinf(high), low, high)
        points = low[:, None] + np.outer(high - low, CELL_POINTS)
        x, merged = np.unique(points.ravel(), return_inverse=True)
        weights, seen = (
            sums_by(merged, np.repeat(own, len(CELL_POINTS))) / len(CELL_POINTS)
            for own in (weights, seen)
        )
    if x[-1] - x[0] < 1e-9 * data.spread:
        raise DataError("This model needs more different values.")
    ranks = np.cumsum(weights) - weights / 2
    distances = np.arcsinh((x - data.quantile(0.5)) / (2 * data.spread))
    along = sum((part - part[0]) / (part[-1] - part[0]) for part in (ranks, distances))
    knots = np.interp(np.linspace(0, 2, KNOTS), along, x)
    knots += np.arange(KNOTS) * max(1e-7 * data.spread, 4 * np.spacing(np.abs(x).max()))
    place = np.interp(x, knots, np.arange(KNOTS))
    left = np.minimum(place.astype(int), KNOTS - 2)
    moved = seen * (place - left)
    counts = sums_by(left, seen - moved, KNOTS) + sums_by(left + 1, moved, KNOTS)
    # Half of each extreme is in its tail. A censored extreme gets half a row in its place, or the
    # curve would fall without limit after the last event.
    counts[[0, -1]] += np.where(seen[[0, -1]] > 0, -np.minimum(seen[[0, -1]], 1), 1) / 2
    return knots, counts
