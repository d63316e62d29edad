"""Weights for an ensemble of several columns: those under which the blend predicts best.

With several columns, different models suit different rows by many nats. A blend then beats each
of its members, which weighing them by their chance of being the best one would miss.
"""

import numpy as np

from densitylib.core.arrays import Array

STEPS = 30  # stopping early leaves the weight spread over members that validate alike


def stacking_weights(scores: Array, weights: Array) -> Array:
    """From log densities (models, rows), by EM from equal weights."""
    densities = np.exp(np.maximum(scores - scores.max(axis=0), -200))
    shares = np.full(len(scores), 1 / len(scores))
    for _ in range(STEPS):
        shares *= densities @ (weights / (shares @ densities)) / weights.sum()
    return shares
