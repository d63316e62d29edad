"""Average the contenders, with weights from validation rows."""

from collections.abc import Mapping, Sequence
from itertools import repeat

import numpy as np

from densitylib.comparison.stacking import stacking_weights
from densitylib.core.arrays import Array
from densitylib.core.blend import Blend
from densitylib.core.density import Density
from densitylib.core.estimator import Estimator
from densitylib.core.fitting import with_set_aside
from densitylib.core.observations import Observations
from densitylib.core.splits import Folds
from densitylib.core.tuning import Trials, validation_weights
from densitylib.core.wrappers import Restricted, Rounded

Recipe = tuple[tuple[float, Estimator], ...]  # weighted candidates, ready to be fitted again

DRAWS = 200
SMALLEST_WEIGHT = 0.01


def bootstrap_weights(scores: Array, weights: Array, seed: int) -> Array:
    """Each model's chance of predicting best, over Bayesian-bootstrap reweightings of the rows."""
    noise = np.random.default_rng(seed).normal(size=(len(weights), DRAWS))
    means = scores @ weights / weights.sum()
    totals = (means * weights.sum())[:, None] + (
        (scores - means[:, None]) * np.sqrt(weights)
    ) @ noise
    odds = np.exp(totals - totals.max(axis=0))
    return (odds / odds.sum(axis=0)).mean(axis=1)


def ensemble(
    trials: Mapping[str, Trials], folds: Folds, test: int | None
) -> tuple[Density, Recipe]:
    """The ensemble that never saw the `test` part; with None, the one fitted on all rows."""
    checks = folds.validations(test)
    left_out = frozenset(() if test is None else (test,))
    entries = [
        entry
        for key, own in trials.items()
        for entry in zip(repeat(key), own.candidates, own.rests[left_out])
    ]
    scores = np.vstack([own.scores(checks) for own in trials.values()])
    if folds.data.dimensions > 1:
        weights = stacking_weights(scores, validation_weights(folds, checks))
    else:
        weights = bootstrap_weights(scores, validation_weights(folds, checks), folds.split.seed)
    kept = np.flatnonzero(weights >= min(SMALLEST_WEIGHT, weights.max()))
    names, candidates, members = zip(*(entries[at] for at in kept), strict=True)
    weights = weights[kept] / weights[kept].sum()
    density = blended(members, weights, names, folds.training(left_out))
    return density, tuple(zip(weights.tolist(), candidates, strict=True))


def blended(
    members: Sequence[Density], weights: Array, names: tuple[str, ...], data: Observations
) -> Density:
    """Average fits of `data.rest`, keeping to the column's bounds, counts and point masses."""
    column = data.column
    low, high = column.limits
    window = tuple((max(a, low), min(b, high)) for a, b in column.window if a < high and b > low)
    if data.dimensions == 1 and np.isfinite(window).any():
        members = [Restricted(member, window) for member in members]
    blend: Density = Blend(tuple(members), weights / weights.sum(), names)
    return with_set_aside(Rounded(blend) if column.counts else blend, data)
