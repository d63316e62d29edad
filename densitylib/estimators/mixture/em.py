"""Expectation-maximisation for Gaussian mixtures: any number of columns, many problems at once.

A component's log density is linear in a row's quadratic features (1, x_i, x_i x_j). So the E-step
is two matrix products: coefficients times features, and responsibilities times features. The
second gives each component's sums, from which an M-step makes the next coefficients.
"""

from collections.abc import Callable

import numpy as np

from densitylib.core.arrays import Array

# Sums (problems, components, features) -> each problem's objective there, and the next sums.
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

    Gives each row's log density, and its weight shared between the components.
    """
    top = logs.max(axis=-2, keepdims=True)
    logs -= top
    shares = np.exp(np.maximum(logs, -700, out=logs), out=logs)  # exp is slow where it underflows
    totals = shares.sum(axis=-2, keepdims=True)
    shares *= weights[..., None, :] / totals
    return (np.log(totals) + top)[..., 0, :], shares


def expect(coefficients: Array, features: Array, weights: Array) -> tuple[Array, Array]:
    """Each problem's log-likelihood, and each component's weighted sums of the features."""
    likelihood, sums = np.zeros(coefficients.shape[:-2]), np.zeros_like(coefficients)
    for start in range(0, features.shape[-1], CHUNK):
        block, weight = features[..., start : start + CHUNK], weights[..., start : start + CHUNK]
        logs, shares = responsibilities(coefficients @ block, weight)
        likelihood += np.vecdot(logs, weight)
        sums += shares @ block.mT
    return likelihood, sums


def converge(step: Step, sums: Array, tolerance: Array | float, cycles: int) -> tuple[Array, Array]:
    """The final sums and objectives. A problem stops when a cycle gains under `tolerance`.

    Each cycle takes two steps and leaps along their curve (Varadhan and Roland's SQUAREM). A leap
    that loses ground is dropped, so the objective never falls.
    """
    value, once = step(sums)
    moving = np.ones(value.shape, bool)
    longest = np.full(value.shape, 4.0)
    for _ in range(cycles):
        plain, twice = step(once)
        move, bend = once - sums, twice - 2 * once + sums
        ratio = np.square(move).sum(axis=(-2, -1)) / (np.square(bend).sum(axis=(-2, -1)) + 1e-300)
        length = np.minimum(np.maximum(np.sqrt(ratio), 1), longest)[..., None, None]
        leap = sums + 2 * length * move + length**2 * bend
        reached, onward = step(leap)
        good = reached >= plain
        longest = np.where(good, longest * 2, np.maximum(longest / 4, 1))
        leapt, update = good[..., None, None], moving[..., None, None]
        sums = np.where(update, np.where(leapt, leap, once), sums)
        once = np.where(update, np.where(leapt, onward, twice), once)
        gain = np.where(moving, np.where(good, reached, plain) - value, 0)
        value = value + gain
        moving &= (gain > tolerance) | (~good & (gain > tolerance / 10))
        if not moving.any():
            break
    return once, value
