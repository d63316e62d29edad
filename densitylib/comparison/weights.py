"""How much each member of a one-column ensemble counts."""

import numpy as np

from densitylib.core.arrays import Array, sums_by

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
    densities = np.exp(np.maximum(scores - scores.max(axis=0), -60))
    helpful = densities @ (weights / (chances @ densities)) > weights.sum()
    entered = np.flatnonzero(helpful | (chances > 1e-4))
    densities, chances = densities[entered], chances[entered]
    anchor, shares = ANCHOR_ROWS * chances, chances + 1e-6
    for _ in range(STACKING_STEPS):
        shares = shares * (densities @ (weights / (shares @ densities))) + anchor
        shares = np.maximum(shares / shares.sum(), 1e-30)  # denormal numbers are very slow
    return sums_by(entered, shares, len(scores))


def _chances_of_being_best(scores: Array, weights: Array, log_prior: Array, seed: int) -> Array:
    """Posterior weights, averaged over the normal limit of the Bayesian bootstrap of the rows."""
    sums = scores @ weights
    totals, leader = sums + log_prior, (sums + log_prior).argmax()
    gaps = scores - scores[leader]
    wobbles = (gaps - ((sums - sums[leader]) / weights.sum())[:, None]) * np.sqrt(weights)
    hopeful = totals[leader] - totals < 3.5 * np.linalg.norm(wobbles, axis=1) + 10 * TEMPERATURE
    noise = wobbles[hopeful] @ np.random.default_rng(seed).normal(size=(len(weights), DRAWS // 2))
    drawn = totals[hopeful, None] + np.hstack([noise, -noise])
    odds = np.exp(np.maximum(drawn - drawn.max(axis=0), -100) / TEMPERATURE)
    chances = np.zeros(len(scores))
    chances[hopeful] = (odds / odds.sum(axis=0)).mean(axis=1)
    return chances
