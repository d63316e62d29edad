"""Maximise counts . heights - area under exp(line) - penalty * sum of |bends|.

Newton's method, with each |bend| replaced by the parabola that touches it. The Hessians are banded,
so all data sets and penalties are solved as one long banded system.
"""

import numpy as np
from scipy.linalg import solveh_banded

from densitylib.core.arrays import Array

STEPS, SMOOTH_STEPS = 14, 3
_AT = 0.5 + np.array([-1, 0, 1]) * 0.15**0.5  # Gauss-Legendre nodes on a segment from 0 to 1
_MOMENTS = (np.array([1 - _AT, _AT, (1 - _AT) ** 2, _AT**2, _AT * (1 - _AT)]) * [5, 8, 5] / 18).T


def maximise(knots: Array, counts: Array, penalties: Array) -> tuple[Array, Array]:
    """Heights (..., knots), not yet normalised, and the effective number of parameters (...)."""
    widths = np.diff(knots)
    spans = (widths[..., 1:] + widths[..., :-1]) / 2
    before, after = 1 / widths[..., :-1], 1 / widths[..., 1:]
    # A change of slope costs less between close knots, where many rows vouch for it.
    stencil = np.stack([before, -before - after, after]) * np.sqrt(10 * spans)
    trios = [np.s_[..., i : knots.shape[-1] - 2 + i] for i in range(3)]
    cover = np.concatenate([widths[..., :1] / 2, spans, widths[..., -1:] / 2], axis=-1)
    heights = np.log((counts + 1) / cover) + np.zeros_like(penalties)
    for step in range(STEPS):
        bends = sum(stencil[i] * heights[trios[i]] for i in range(3))
        stiffness = penalties * (3 if step < SMOOTH_STEPS else (bends**2 + 1e-4) ** -0.5)
        gradient, bands = _likelihood_derivatives(heights, widths, counts)
        information = bands[0][trios[1]].copy()
        for i in range(3):
            pull = stiffness * stencil[i]
            gradient[trios[i]] -= pull * bends
            for j in range(i, 3):
                bands[j - i][trios[i]] += pull * stencil[j]
        bands[0] += 1e-11 * bands[0] + 1e-6
        move = solveh_banded(bands.reshape(3, -1), gradient.ravel(), lower=True, check_finite=False)
        move = move.reshape(heights.shape)
        heights += move / np.maximum(np.abs(move).max(axis=-1, keepdims=True) / 3, 1)
    # Each knot's leverage, as in an evenly spaced smoother of the same stiffness.
    roughness = stiffness * stencil[1] ** 2 / (6 * information + 1e-9)
    return heights, 3 + (1 / (1 + 2.8 * roughness**0.25)).sum(axis=-1)


def _likelihood_derivatives(heights: Array, widths: Array, counts: Array) -> tuple[Array, Array]:
    """The gradient, and the three lower bands of minus the Hessian."""
    inside = np.exp(heights[..., :-1, None] + np.diff(heights)[..., None] * _AT)
    left, right, left_squared, right_squared, both = np.moveaxis(inside @ _MOMENTS, -1, 0) * widths
    gradient, bands = counts + np.zeros_like(heights), np.zeros((3, *heights.shape))
    gradient[..., :-1] -= left
    gradient[..., 1:] -= right
    bands[0, ..., :-1] = left_squared
    bands[0, ..., 1:] += right_squared
    bands[1, ..., :-1] = both
    return gradient, bands
