"""Newton's method on many small problems at once, with derivatives by finite differences."""

from collections.abc import Callable
from functools import cache

import numpy as np

from densitylib.core.arrays import Array, Indices

# (problems, points, coordinates) and which problems they are -> (problems, points)
Objective = Callable[[Array, Indices], Array]

STEP = 1e-4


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
    most_steps: int = 200,
) -> tuple[Array, Array]:
    """The best points and their values. Each problem stops by itself, whatever the others do."""
    at, which = start.copy(), np.arange(len(start))
    # Wide differences smooth over corners, and narrow as the search closes in.
    steps = np.full(at.shape, 0.05 if kinked else STEP)
    value, gradient, hessian = derivatives(objective, at, steps, which)
    radius = np.ones(len(at))
    which = which[np.isfinite(hessian).all(axis=(1, 2))]
    for _ in range(most_steps):
        if not which.size:
            break
        move, promised = _ascent(gradient[which], hessian[which], radius[which])
        length = np.abs(move).max(axis=1)
        widest = np.clip(length / 2, STEP, 0.05)[:, None] if kinked else STEP
        sharpness = np.sqrt(np.abs(np.einsum("bii->bi", hessian[which])) + 1e-300)
        steps = np.clip((0.05 if kinked else 1e-3) / sharpness, 1e-10, widest)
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
        radius[which] = np.where(better, np.clip(2 * length, radius[which], 4), length / 4)
        which = which[(promised > tolerance[which]) | (gained > tolerance[which])]
    return at, value


def _ascent(gradient: Array, hessian: Array, radius: Array) -> tuple[Array, Array]:
    """An uphill move of about `radius` at most, even at a saddle, and the gain that it promises."""
    curvatures, axes = np.linalg.eigh(hessian)
    slopes = np.einsum("bij,bi->bj", axes, gradient)
    along = slopes / np.maximum(np.abs(curvatures), np.abs(slopes) / radius[:, None] + 1e-300)
    return np.einsum("bij,bj->bi", axes, along), (along * slopes).sum(axis=1) / 2
