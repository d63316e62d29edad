"""How much each member of a one-column ensemble counts."""

import numpy as np

from densitylib.core.arrays import Array

DRAWS = 200
TEMPERATURE = 2  # held-out sums are noisier than likelihoods, so their odds are softened
SIZE_PENALTY = 3.5  # prior odds fall with this power of the number of parameters
ANCHOR_ROWS = 20  # how firmly stacking is held to the bootstrap's weights
STACKING_STEPS = 30


def one_column_weights(
    scores: Array, weights: Array, sizes: Array, rivals: Array, seed: int
) -> Array:
    """From validation scores (members, rows) and the rows' weights.

    `sizes` are the members' parameter counts. `rivals` says how many candidates each one's model
    has, so that a model gains nothing by entering more of them.
    """
    log_prior = -SIZE_PENALTY * np.log1p(sizes) - np.log(rivals)
    chances = _chances_of_being_best(scores, weights, log_prior, seed)
    # Where a blend beats every member, as with spikes on a smooth curve, stacking finds it.
    densities = np.exp(np.maximum(scores - scores.max(axis=0), -200))
    shares = chances + 1e-6
    for _ in range(STACKING_STEPS):
        shares = shares * (densities @ (weights / (shares @ densities))) + ANCHOR_ROWS * chances
        shares /= shares.sum()
    return shares


def _chances_of_being_best(scores: Array, weights: Array, log_prior: Array, seed: int) -> Array:
    """Posterior weights, averaged over the normal limit of the Bayesian bootstrap of the rows."""
    noise = np.random.default_rng(seed).normal(size=(len(weights), DRAWS))
    sums = scores @ weights
    wobble = ((scores - sums[:, None] / weights.sum()) * np.sqrt(weights)) @ noise
    totals = (sums + log_prior)[:, None] + wobble
    odds = np.exp((totals - totals.max(axis=0)) / TEMPERATURE)
    return (odds / odds.sum(axis=0)).mean(axis=1)
