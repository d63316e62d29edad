"""How much each member of an ensemble counts, from validation scores (members, rows).

Both methods are from Yao, Vehtari, Simpson and Gelman (2018), "Using stacking to average Bayesian
predictive distributions", Bayesian Analysis 13(3).
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from densitylib.comparison.tails import limit_tails
from densitylib.core.arrays import Array, sums_by
from densitylib.core.splits import Folds, Test, without
from densitylib.core.tuning import GridSearch, validation_weights

# These three were chosen by simulation, for a low KL divergence from known densities.
TEMPERATURE = 2  # held-out sums are noisier than likelihoods, so their odds are softened
SIZE_PENALTY = 3.5  # prior odds fall with this power of the number of parameters
PRIOR_ROWS = 20  # the weight of the pseudo-BMA+ weights as a prior for stacking

EM_STEPS = 30  # stopping early leaves the weight spread over members that validate alike
BOOTSTRAP_DRAWS = 200
# A member this many standard errors and nats behind the leader wins no draw, so it is left out.
HOPELESS_ERRORS, HOPELESS_NATS = 3.5, 10 * TEMPERATURE
SMALLEST_PRIOR = 1e-4  # a member with less enters the stack only if it would improve the blend
SMALLEST_WEIGHT = 0.01  # a lighter member costs more time than it gains score
# This model gets weight 1/n, so that the ensemble is positive outside the range of the sample.
DEFENSIVE_COMPONENT = "normal"


class Weights(NamedTuple):
    """One entry for each candidate of each member, in order."""

    blend: Array
    plausibility: Array  # the probability that it is the best single model; intervals draw on it


def choose_weights(folds: Folds, test: Test, searches: Mapping[str, GridSearch]) -> Weights:
    """From the validation rows that go with a `test` fold."""
    names = [name for name, own in searches.items() for _ in own.candidates]
    fits = [fit for own in searches.values() for fit in own.fits(without(test))]
    validations = folds.validations(test)
    scores = np.vstack([own.scores(validations) for own in searches.values()])
    rows = validation_weights(folds, validations)
    if folds.data.dimensions > 1:  # joint models suit different rows by many nats
        weights = stacking_weights(scores, rows)
        return Weights(_prune(weights, scores), weights)
    n_params = np.array([fit.parameter_count for fit in fits])
    n_candidates = np.array([len(searches[name].candidates) for name in names], float)
    weights, prior = one_column_weights(scores, rows, n_params, n_candidates, folds.split.seed)
    training = folds.training(without(test))
    # Outliers on one side widen a normal on both, so its weight falls as they do.
    rest = training.without_masses
    ordinary = min(1.0, 4 * (rest.spread / (rest.sd or rest.spread)) ** 2)
    defensive = (np.array(names) == DEFENSIVE_COMPONENT) * ordinary / training.n_eff
    blend = limit_tails(_prune(weights, scores), fits, rest)
    return Weights(blend + defensive, prior)


def _prune(weights: Array, scores: Array) -> Array:
    """Drop the light members, except those that explain most of some row, as in a far tail."""
    with np.errstate(divide="ignore"):
        needed = (scores + np.log(weights)[:, None]).argmax(axis=0)
    return np.where((weights >= SMALLEST_WEIGHT) | np.isin(range(len(weights)), needed), weights, 0)


def stacking_weights(scores: Array, row_weights: Array, prior: Array | None = None) -> Array:
    """The weights under which the blend predicts best, by EM. `prior` holds pseudo-counts."""
    densities = _relative_densities(scores)
    weights = np.ones(len(scores)) if prior is None else prior / PRIOR_ROWS + 1e-6
    for _ in range(EM_STEPS):
        weights = weights * (densities @ (row_weights / (weights @ densities)))
        weights += 0 if prior is None else prior
        weights = np.maximum(weights / weights.sum(), 1e-30)  # denormal numbers are very slow
    return weights


def one_column_weights(
    scores: Array, row_weights: Array, n_params: Array, n_candidates: Array, seed: int
) -> Weights:
    """Stacking, drawn towards pseudo-BMA+ weights that favour simple members.

    Models of one column differ too little for stacking alone. `n_candidates` counts the candidates
    of each member's model, so that a model gains nothing by entering more of them.
    """
    log_prior = -SIZE_PENALTY * np.log1p(n_params) - np.log(n_candidates)
    prior = pseudo_bma_weights(scores, row_weights, log_prior, seed)
    densities = _relative_densities(scores)
    improves = densities @ (row_weights / (prior @ densities)) > row_weights.sum()
    entered = np.flatnonzero(improves | (prior > SMALLEST_PRIOR))
    pseudo_counts = PRIOR_ROWS * prior[entered] / prior[entered].sum()
    weights = stacking_weights(scores[entered], row_weights, pseudo_counts)
    return Weights(sums_by(entered, weights, len(scores)), prior)


def pseudo_bma_weights(scores: Array, row_weights: Array, log_prior: Array, seed: int) -> Array:
    """Posterior weights, averaged over the normal limit of the Bayesian bootstrap of the rows."""
    sums = scores @ row_weights
    totals, leader = sums + log_prior, (sums + log_prior).argmax()
    mean_differences = ((sums - sums[leader]) / row_weights.sum())[:, None]
    centred = (scores - scores[leader] - mean_differences) * np.sqrt(row_weights)
    reach = HOPELESS_ERRORS * np.linalg.norm(centred, axis=1) + HOPELESS_NATS
    competitive = totals[leader] - totals < reach
    normals = np.random.default_rng(seed).normal(size=(len(row_weights), BOOTSTRAP_DRAWS // 2))
    noise = centred[competitive] @ normals
    drawn = totals[competitive, None] + np.hstack([noise, -noise])  # antithetic pairs
    odds = np.exp(np.maximum(drawn - drawn.max(axis=0), -100) / TEMPERATURE)
    weights = np.zeros(len(scores))
    weights[competitive] = (odds / odds.sum(axis=0)).mean(axis=1)
    return weights


def _relative_densities(scores: Array) -> Array:
    """Over each row's best. The lower limit keeps every blend above zero."""
    return np.exp(np.maximum(scores - scores.max(axis=0), -60))
