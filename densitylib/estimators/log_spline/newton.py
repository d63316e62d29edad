"""Maximise counts . heights - integral of exp(spline) - penalty * sum of |changes of slope|.

Newton's method, with each absolute value majorised by a quadratic (iteratively reweighted least
squares). The Hessians are banded, so all data sets and penalties form one long banded system.
"""

from collections.abc import Callable

import numpy as np
from scipy.linalg import solveh_banded

from densitylib.core.arrays import Array

# From the parts of each segment's area that belong to its left and right knots, to the counts.
EStep = Callable[[Array, Array], Array]

STEPS, SMOOTH_STEPS = 14, 3  # the first steps use a quadratic penalty, as a warm start
EM_STEPS = 50  # EM converges linearly, and slowly where most rows are censored
MAX_MOVE = 3  # of a log density in one step, so that exp cannot overshoot far
LEVERAGE = 2.8  # about 2 sqrt(2): a Whittaker smoother's leverage tends to 1 / (that lambda^(1/4))
_NODES = 0.5 + np.array([-1, 0, 1]) * 0.15**0.5  # Gauss-Legendre nodes on a segment from 0 to 1
_MOMENTS = (
    np.array([1 - _NODES, _NODES, (1 - _NODES) ** 2, _NODES**2, _NODES * (1 - _NODES)])
    * [5, 8, 5]
    / 18
).T


def fit_heights(
    knots: Array, counts: Array, penalties: Array, e_step: EStep | None = None
) -> tuple[Array, Array]:
    """Heights (..., knots), not yet normalised, and the effective number of parameters (...).

    With an `e_step`, the `counts` are only a start, and each Newton step is the M-step of EM.
    """
    widths = np.diff(knots)
    spans = (widths[..., 1:] + widths[..., :-1]) / 2
    before, after = 1 / widths[..., :-1], 1 / widths[..., 1:]
    # A change of slope costs less between close knots, where the data are dense.
    stencil = np.stack([before, -before - after, after]) * np.sqrt(10 * spans)
    triples = [np.s_[..., i : knots.shape[-1] - 2 + i] for i in range(3)]
    cover = np.concatenate([widths[..., :1] / 2, spans, widths[..., -1:] / 2], axis=-1)
    heights = np.log((counts + 1) / cover) + np.zeros_like(penalties)
    for step in range(EM_STEPS if e_step else STEPS):
        slope_changes = sum(stencil[i] * heights[triples[i]] for i in range(3))
        stiffness = penalties * (3 if step < SMOOTH_STEPS else (slope_changes**2 + 1e-4) ** -0.5)
        moments = _segment_moments(heights, widths)
        counts = e_step(moments[0], moments[1]) if e_step else counts
        gradient, bands = _likelihood_derivatives(moments, counts + np.zeros_like(heights))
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


def _segment_moments(heights: Array, widths: Array) -> Array:
    """(5, ..., segments): integrals of exp(spline) times two hat functions and their products."""
    inside = np.exp(heights[..., :-1, None] + np.diff(heights)[..., None] * _NODES)
    return np.moveaxis(inside @ _MOMENTS, -1, 0) * widths


def _likelihood_derivatives(moments: Array, counts: Array) -> tuple[Array, Array]:
    """The gradient, and the three lower bands of minus the Hessian."""
    left, right, left_squared, right_squared, both = moments
    gradient, bands = counts.copy(), np.zeros((3, *counts.shape))
    gradient[..., :-1] -= left
    gradient[..., 1:] -= right
    bands[0, ..., :-1] = left_squared
    bands[0, ..., 1:] += right_squared
    bands[1, ..., :-1] = both
    return gradient, bands
