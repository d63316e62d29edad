"""Johnson's SU margins: z = a + b asinh((x - origin) / scale), from a straight line to a logarithm.

The columns' parameters are chosen together, to maximise the Gaussian likelihood of the whole table.
That also straightens power-law relations between columns, which no single column shows.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from densitylib.core.arrays import Array
from densitylib.estimators.joint.standardize import Standardized, regularize_covariance

SCALES = np.geomspace(30, 0.01, 10)  # in sds: from linear over the data to logarithmic
INNER_ORIGINS = (0.5, 0.3, 0.7, 0.1, 0.9, 0.02, 0.98, 0, 1)  # quantiles, for two heavy tails
OUTER_ORIGINS = np.array([0.05, 0.15, 0.4, 1, 3])  # sds beyond the extremes, for skew
SEARCH_CELLS, FEWEST_SEARCH_ROWS = 30_000, 600  # of the subsample that is searched, for speed
SWEEPS = 3  # of coordinate ascent
TINY = 1e-9  # keeps variances positive


@dataclass(frozen=True, eq=False)
class JohnsonSUGrid:
    """The candidate transforms of one column. The first is nearly linear."""

    origins: Array
    scales: Array
    means: Array
    sds: Array
    scores: Array  # (candidates, rows), standardised, and scaled so that products are correlations
    log_jacobians: Array  # the mean over the rows

    @classmethod
    def build(cls, x: Array, weights: Array, low: float, high: float) -> Self:
        """`weights` add up to 1."""
        places = [*np.quantile(x, INNER_ORIGINS), *(low - OUTER_ORIGINS), *(high + OUTER_ORIGINS)]
        origins, scales = np.repeat(places, len(SCALES)), np.tile(SCALES, len(places))
        offsets = (x - origins[:, None]) / scales[:, None]
        scores = np.arcsinh(offsets)
        means = scores @ weights
        scores -= means[:, None]
        sds = np.sqrt(np.square(scores) @ weights) + TINY
        scores *= np.sqrt(weights) / sds[:, None]
        log_jacobians = -np.log1p(np.square(offsets)) @ weights / 2 - np.log(scales * sds)
        return cls(origins, scales, means, sds, scores, log_jacobians)

    def transform(self, choice: int, x: Array) -> tuple[Array, Array]:
        """One candidate's z and dz/dx."""
        offsets, scale, sd = x - self.origins[choice], self.scales[choice], self.sds[choice]
        scores = (np.arcsinh(offsets / scale) - self.means[choice]) / sd
        return scores, 1 / (sd * np.hypot(offsets, scale))


def fit_johnson_su(rows: Standardized) -> list[tuple[JohnsonSUGrid, int]]:
    """Each column's choice, searched from linear maps and from each column's own best."""
    some = rows.subsample(max(SEARCH_CELLS // rows.columns, FEWEST_SEARCH_ROWS))
    columns = zip(some.z.T, rows.z.min(axis=0), rows.z.max(axis=0), strict=True)
    grids = [JohnsonSUGrid.build(x, some.weights / some.n_eff, *ends) for x, *ends in columns]
    starts = [0] * len(grids), [int(grid.log_jacobians.argmax()) for grid in grids]
    choices = starts[1]
    if some.n_eff > 2 * rows.columns:  # with fewer rows, the correlations are mostly noise
        _, choices = max(_coordinate_ascent(grids, start, some.n_eff) for start in starts)
    return list(zip(grids, choices, strict=True))


def _coordinate_ascent(
    grids: list[JohnsonSUGrid], choices: list[int], n_eff: float
) -> tuple[float, list[int]]:
    """Maximise the Gaussian log-likelihood over one column's parameters at a time."""
    scores = np.array([grid.scores[at] for grid, at in zip(grids, choices, strict=True)])
    correlations = scores @ scores.T
    for _ in range(SWEEPS):
        for at, grid in enumerate(grids):
            others = np.arange(len(grids)) != at
            cross = grid.scores @ scores[others].T
            among = regularize_covariance(correlations[others][:, others], n_eff)
            precision = np.linalg.inv(among + TINY * np.eye(len(among)))
            unexplained = np.maximum(1 - np.vecdot(cross @ precision, cross), TINY)
            choices[at] = int((grid.log_jacobians - np.log(unexplained) / 2).argmax())
            scores[at] = grid.scores[choices[at]]
            correlations[at, others] = correlations[others, at] = cross[choices[at]]
    log_jacobian = sum(grid.log_jacobians[at] for grid, at in zip(grids, choices, strict=True))
    log_determinant = np.linalg.slogdet(regularize_covariance(correlations, n_eff))[1]
    return log_jacobian - log_determinant / 2, choices
