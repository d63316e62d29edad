"""The degrees of freedom of a t mixture, from how far the rows lie from their components."""

from dataclasses import replace

import numpy as np

from densitylib.estimators.joint.elliptical import EllipticalMixture, log_generator
from densitylib.estimators.joint.standardize import Standardized

DFS = np.geomspace(1, 200, 40)[:, None]
LARGEST_LEVERAGE = 0.9


def fit_degrees_of_freedom(
    fit: EllipticalMixture, rows: Standardized, prior: float | None = None
) -> EllipticalMixture:
    """With the likeliest degrees of freedom, and the common scale that goes with them.

    A component lies closer to its own rows than to new ones. Given the `prior` that it was fitted
    with, each distance is therefore taken as if its row had been left out (Sherman and Morrison).
    """
    columns, every = fit.dimensions, fit.squares(rows.z)
    own = fit.log_joint(every).argmax(axis=0)
    squares = every[own, np.arange(len(own))]
    if prior is not None and fit.df is not None:
        # A survey row leaves with all its weight; of a counted row, only one copy leaves.
        leaving = rows.weights if rows.n_eff <= len(own) else 1
        pulls = leaving * (fit.df + columns) / (fit.df + squares)
        leverages = pulls * (squares + 1) / (fit.weights[own] * rows.n_eff + prior)
        squares = squares / (1 - np.minimum(leverages, LARGEST_LEVERAGE))
    scales = np.ones_like(DFS)
    for _ in range(4):
        pulls = rows.weights / (DFS * scales + squares)
        scales = (pulls @ squares / pulls.sum(axis=1) / columns + 1e-6)[:, None]
    logs = log_generator(squares / scales, columns, DFS) - columns / 2 * np.log(scales)
    best = (logs @ rows.weights).argmax()
    return replace(fit, covariances=fit.covariances * scales[best], df=DFS[best].item())
