"""Maximise counts . heights - integral of exp(spline) - penalty * sum of |changes of slope|.

Newton's method, with each absolute value majorised by a quadratic (iteratively reweighted least
squares). The Hessians are banded, so all data sets and penalties form one long banded system.
"""

import numpy as np
from scipy.linalg import solveh_banded

from densitylib.core.arrays import Array

STEPS, SMOOTH_STEPS = 14, 3  # the first steps use a quadratic penalty, as a warm start
MAX_MOVE = 3  # of a log density in one step, so that exp cannot overshoot far
LEVERAGE = 2.8  # about 2 sqrt(2): a Whittaker smoother's leverage tends to 1 / (that lambda^(1/4))
_NODES = 0.5 + np.array([-1, 0, 1]) * 0.15**0.5  # Gauss-Legendre nodes on a segment from 0 to 1
_MOMENTS = (
    np.array([1 - _NODES, _NODES, (1 - _NODES) ** 2, _NODES**2, _NODES * (1 - _NODES)])
    * [5, 8, 5]
    / 18
).T


def fit_heights(knots: Array, counts: Array, penalties: Array) -> tuple[Array, Array]:
    """Heights (..., knots), not yet normalised, and the effective number of parameters (...)."""
    widths = np.diff(knots)
    spans = (widths[..., 1:] + widths[..., :-1]) / 2
    before, after = 1 / widths[..., :-1], 1 / widths[..., 1:]
    # A change of slope costs less between close knots, where the data are dense.
    stencil = np.stack([before, -before - after, after]) * np.sqrt(10 * spans)
    triples = [np.s_[..., i : knots.shape[-1] - 2 + i] for i in range(3)]
    cover = np.concatenate([widths[..., :1] / 2, spans, widths[..., -1:] / 2], axis=-1)
    heights = np.log((counts + 1) / cover) + np.zeros_like(penalties)
    for step in range(STEPS):
        slope_changes = sum(stencil[i] * heights[triples[i]] for i in range(3))
        stiffness = penalties * (3 if step < SMOOTH_STEPS else (slope_changes**2 + 1e-4) ** -0.5)
        gradient, bands = _likelihood_derivatives(heights, widths, counts)
        information = bands[0][triples[1]].copy()
        for i in range(3):
            weighted = stiffness * stencil[i]
            gradient[triples[i]] -= weighted * slope_changes
            for j in range(i, 3):
                bands[j - i][triples[i]] += weighted * stencil[j]
        bands[0] += 1e-11 * bands[0] + 1e-6
        move = solveh_banded(bands.reshape(3, -1), gradient.ravel(), lower=True, check_finite=False)
        move = move.reshape(heights.shape)
        heights += move / np.maximum(np.abs(move).max(axis=-1, keepdims=True) / MAX_MOVE, 1)
    # Sum each knot's leverage, approximated by that of an evenly spaced smoother.
    roughness = stiffness * stencil[1] ** 2 / (6 * information + 1e-9)
    return heights, 3 + (1 / (1 + LEVERAGE * roughness**0.25)).sum(axis=-1)


def _likelihood_derivatives(heights: Array, widths: Array, counts: Array) -> tuple[Array, Array]:
    """The gradient, and the three lower bands of minus the Hessian."""
    inside = np.exp(heights[..., :-1, None] + np.diff(heights)[..., None] * _NODES)
    left, right, left_squared, right_squared, both = np.moveaxis(inside @ _MOMENTS, -1, 0) * widths
    gradient, bands = counts + np.zeros_like(heights), np.zeros((3, *heights.shape))
    gradient[..., :-1] -= left
    gradient[..., 1:] -= right
    bands[0, ..., :-1] = left_squared
    bands[0, ..., 1:] += right_squared
    bands[1, ..., :-1] = both
    return gradient, bands
