"""The degrees of freedom of a t mixture, from how far the rows lie from their components."""

from dataclasses import replace

import numpy as np

from densitylib.estimators.joint.elliptical import EllipticalMixture, log_generator
from densitylib.estimators.joint.standardize import Standardized

DFS = np.geomspace(1, 200, 40)[:, None]  # from the Cauchy to nearly the normal
LARGEST_LEVERAGE = 0.9  # so that leaving a row out multiplies its squared distance by at most 10
SCALE_STEPS = 4  # of the fixed-point iteration for the scale at each of them


def fit_degrees_of_freedom(
    fit: EllipticalMixture, rows: Standardized, prior: float | None = None
) -> EllipticalMixture:
    """With the maximum-likelihood degrees of freedom, and a common scale factor.

    A component lies closer to its own rows than to new ones. Given the `prior` that it was fitted
    with, each distance is therefore taken as if its row had been left out (Sherman and Morrison).
    """
    columns, every = fit.dimensions, fit.squares(rows.z)
    own = fit.log_joint(every).argmax(axis=0)
    squares = every[own, np.arange(len(own))]
    if prior is not None and fit.df is not None:
        # A survey row leaves with all its weight; of a counted row, only one copy leaves.
        leaving = rows.weights if rows.n_eff <= len(own) else 1
        latent_weights = leaving * (fit.df + columns) / (fit.df + squares)
        leverages = latent_weights * (squares + 1) / (fit.weights[own] * rows.n_eff + prior)
        squares = squares / (1 - np.minimum(leverages, LARGEST_LEVERAGE))
    scales = np.ones_like(DFS)
    for _ in range(SCALE_STEPS):
        latent_weights = rows.weights / (DFS * scales + squares)
        scales = (latent_weights @ squares / latent_weights.sum(axis=1) / columns + 1e-6)[:, None]
    logs = log_generator(squares / scales, columns, DFS) - columns / 2 * np.log(scales)
    best = (logs @ rows.weights).argmax()
    return replace(fit, covariances=fit.covariances * scales[best], df=DFS[best].item())
