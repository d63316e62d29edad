"""Expectation-maximisation for Gaussian mixtures: any number of columns, many problems at once.

A component's log density is linear in a row's quadratic features (1, x_i, x_i x_j). So the E-step
is two matrix products: coefficients times features, and responsibilities times features. The
second gives the sufficient statistics, from which an M-step computes the next coefficients.
"""

from collections.abc import Callable

import numpy as np

from densitylib.core.arrays import Array

# One EM step: statistics (problems, components, features) -> the objective, and the next ones.
Step = Callable[[Array], tuple[Array, Array]]

CHUNK = 4096  # rows whose responsibilities stay in the processor's cache


def quadratic_features(rows: Array) -> Array:
    """From (..., columns, rows) to (..., features, rows): 1, each x_i, each x_i x_j for i <= j."""
    *batch, columns, length = rows.shape
    features = np.empty((*batch, (columns + 1) * (columns + 2) // 2, length))
    features[..., 0, :], features[..., 1 : 1 + columns, :] = 1, rows
    end = 1 + columns
    for at in range(columns):  # in place, because the products of a wide table are many
        start, end = end, end + columns - at
        np.multiply(rows[..., at, None, :], rows[..., at:, :], out=features[..., start:end, :])
    return features


def responsibilities(logs: Array, weights: Array) -> tuple[Array, Array]:
    """From log joint densities (..., components, rows), which it overwrites.

    Returns each row's log density, and its responsibilities times its weight.
    """
    top = logs.max(axis=-2, keepdims=True)
    logs -= top
    resp = np.exp(np.maximum(logs, -700, out=logs), out=logs)  # exp is slow where it underflows
    totals = resp.sum(axis=-2, keepdims=True)
    resp *= weights[..., None, :] / totals
    return (np.log(totals) + top)[..., 0, :], resp


def e_step(coefficients: Array, features: Array, weights: Array) -> tuple[Array, Array]:
    """The E-step: each problem's log-likelihood, and each component's sufficient statistics."""
    likelihood, stats = np.zeros(coefficients.shape[:-2]), np.zeros_like(coefficients)
    for start in range(0, features.shape[-1], CHUNK):
        block, weight = features[..., start : start + CHUNK], weights[..., start : start + CHUNK]
        logs, resp = responsibilities(coefficients @ block, weight)
        likelihood += np.vecdot(logs, weight)
        stats += resp @ block.mT
    return likelihood, stats


def squarem(step: Step, stats: Array, tolerance: Array | float, cycles: int) -> tuple[Array, Array]:
    """EM accelerated by SQUAREM (Varadhan and Roland, 2008): the final statistics and objectives.

    Each cycle takes two EM steps and extrapolates from them. An extrapolation that lowers the
    objective is rejected. A problem stops when a cycle gains less than `tolerance`.
    """
    value, once = step(stats)
    active = np.ones(value.shape, bool)
    max_length = np.full(value.shape, 4.0)  # doubled after a success, quartered after a failure
    for _ in range(cycles):
        plain, twice = step(once)
        r, v = once - stats, twice - 2 * once + stats
        ratio = np.square(r).sum(axis=(-2, -1)) / (np.square(v).sum(axis=(-2, -1)) + 1e-300)
        length = np.minimum(np.maximum(np.sqrt(ratio), 1), max_length)[..., None, None]
        extrapolated = stats + 2 * length * r + length**2 * v
        reached, following = step(extrapolated)
        accepted = reached >= plain
        max_length = np.where(accepted, max_length * 2, np.maximum(max_length / 4, 1))
        jumped, update = accepted[..., None, None], active[..., None, None]
        stats = np.where(update, np.where(jumped, extrapolated, once), stats)
        once = np.where(update, np.where(jumped, following, twice), once)
        gain = np.where(active, np.where(accepted, reached, plain) - value, 0)
        value = value + gain
        # A rejected cycle is only a plain EM step, whose gain is smaller.
        active &= (gain > tolerance) | (~accepted & (gain > tolerance / 10))
        if not active.any():
            break
    return once, value
