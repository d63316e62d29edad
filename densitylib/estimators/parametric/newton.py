"""Newton's method on many small problems at once, with derivatives by finite differences."""

from collections.abc import Callable
from functools import cache

import numpy as np

from densitylib.core.arrays import Array, Indices

# (problems, points, coordinates) and which problems they are -> (problems, points)
Objective = Callable[[Array, Indices], Array]

# Finite-difference steps. The usual one for a second derivative is the fourth root of the machine
# precision. It leaves rounding noise of about 1e-6 in the Hessian, which on the nearly flat ridge
# of a four-parameter family changes the search path, and so makes the fit depend on the units.
STEP, RIDGE_STEP, RIDGE_PARAMETERS = 1e-4, 1e-3, 4
KINK_STEP = 0.05  # wide enough to smooth over the corners of a non-smooth likelihood
MAX_RADIUS = 4.0  # of the trust region: a factor of about 50 in a positive parameter


@cache
def _stencil(size: int) -> tuple[Array, Indices, Indices]:
    axes = np.eye(size)
    i, j = np.triu_indices(size, 1)
    return np.vstack([np.zeros(size), axes, -axes, axes[i] + axes[j]]), i, j


def derivatives(
    objective: Objective, at: Array, steps: Array, which: Indices
) -> tuple[Array, Array, Array]:
    """Each problem's value, gradient and Hessian, from one call."""
    size = at.shape[1]
    offsets, i, j = _stencil(size)
    values = objective(at[:, None] + offsets * steps[:, None], which)
    rises = values[:, 1:] - values[:, :1]
    up, down, both = rises[:, :size], rises[:, size : 2 * size], rises[:, 2 * size :]
    hessian = (up + down)[:, :, None] * np.eye(size)
    hessian[:, i, j] = hessian[:, j, i] = both - up[:, i] - up[:, j]
    return values[:, 0], (up - down) / (2 * steps), hessian / (steps[:, :, None] * steps[:, None])


def maximise(
    objective: Objective,
    start: Array,
    tolerance: Array,
    kinked: bool = False,
    max_iterations: int = 200,
) -> tuple[Array, Array]:
    """The maximisers and maxima, by a trust-region method. Each problem stops independently."""
    at, which = start.copy(), np.arange(len(start))
    smooth_step = RIDGE_STEP if at.shape[1] >= RIDGE_PARAMETERS else STEP
    steps = np.full(at.shape, KINK_STEP if kinked else smooth_step)
    value, gradient, hessian = derivatives(objective, at, steps, which)
    radius = np.ones(len(at))
    which = which[np.isfinite(hessian).all(axis=(1, 2))]
    for _ in range(max_iterations):
        if not which.size:
            break
        move, predicted = _newton_step(gradient[which], hessian[which], radius[which])
        length = np.abs(move).max(axis=1)
        # Steps shrink where the curvature is high and, given corners, as the search converges.
        widest = np.clip(length / 2, STEP, KINK_STEP)[:, None] if kinked else smooth_step
        sharpness = np.sqrt(np.abs(np.einsum("bii->bi", hessian[which])) + 1e-300)
        steps = np.clip((KINK_STEP if kinked else 1e-3) / sharpness, 1e-10, widest)
        tried, slope, curvature = derivatives(objective, at[which] + move, steps, which)
        gained = tried - value[which]
        better = (gained > 0) & np.isfinite(curvature).all(axis=(1, 2))
        moved = which[better]
        at[moved] += move[better]
        value[moved], gradient[moved], hessian[moved] = (
            tried[better],
            slope[better],
            curvature[better],
        )
        grown = np.clip(2 * length, radius[which], MAX_RADIUS)
        radius[which] = np.where(better, grown, length / 4)
        which = which[(predicted > tolerance[which]) | (gained > tolerance[which])]
    return at, value


def _newton_step(gradient: Array, hessian: Array, radius: Array) -> tuple[Array, Array]:
    """A saddle-free Newton step of at most about `radius`, and its predicted gain."""
    curvatures, axes = np.linalg.eigh(hessian)
    slopes = np.einsum("bij,bi->bj", axes, gradient)
    along = slopes / np.maximum(np.abs(curvatures), np.abs(slopes) / radius[:, None] + 1e-300)
    return np.einsum("bij,bj->bi", axes, along), (along * slopes).sum(axis=1) / 2
