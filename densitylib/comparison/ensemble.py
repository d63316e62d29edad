"""Average the contenders, with weights from validation rows."""

from collections.abc import Mapping, Sequence
from itertools import repeat

import numpy as np

from densitylib.comparison.stacking import stacking_weights
from densitylib.comparison.weights import one_column_weights
from densitylib.core.arrays import Array
from densitylib.core.data.observations import Observations
from densitylib.core.distributions.density import AnyDensity
from densitylib.core.distributions.mixture import mixture_of
from densitylib.core.distributions.wrappers import Rounded, Truncated
from densitylib.core.estimator import Estimator
from densitylib.core.fitting import add_point_masses
from densitylib.core.splits import Folds
from densitylib.core.tuning import GridSearch, validation_weights

Recipe = tuple[tuple[float, Estimator], ...]  # weighted candidates, ready to be fitted again

SMALLEST_WEIGHT = 0.01
# This model always weighs one row, since the winners may end too sharply just past the data.
CAUTIOUS = "normal"


def ensemble(
    trials: Mapping[str, GridSearch], folds: Folds, test: int | None
) -> tuple[AnyDensity, Recipe]:
    """The ensemble that never saw the `test` part; with None, the one fitted on all rows."""
    checks = folds.validations(test)
    left_out = frozenset(() if test is None else (test,))
    entries = [
        entry
        for key, own in trials.items()
        for entry in zip(repeat(key), own.candidates, own.rests[left_out])
    ]
    scores = np.vstack([own.scores(checks) for own in trials.values()])
    rows = validation_weights(folds, checks)
    if folds.data.dimensions > 1:
        weights = stacking_weights(scores, rows)
    else:
        sizes = np.array([member.parameter_count for _, _, member in entries])
        rivals = np.array([len(trials[key].candidates) for key, _, _ in entries], float)
        weights = one_column_weights(scores, rows, sizes, rivals, folds.split.seed)
    # A light member stays if some row is explained mostly by it, as in a far tail.
    with np.errstate(divide="ignore"):
        needed = np.unique((scores + np.log(weights)[:, None]).argmax(axis=0))
    weights[(weights < SMALLEST_WEIGHT) & ~np.isin(np.arange(len(weights)), needed)] = 0
    if folds.data.dimensions == 1:
        weights += [(key == CAUTIOUS) / folds.training(left_out).n_eff for key, _, _ in entries]
    kept = np.flatnonzero(weights)
    names, candidates, members = zip(*(entries[at] for at in kept), strict=True)
    weights = weights[kept] / weights[kept].sum()
    density = blended(members, weights, names, folds.training(left_out))
    return density, tuple(zip(weights.tolist(), candidates, strict=True))


def blended(
    members: Sequence[AnyDensity], weights: Array, names: tuple[str, ...], data: Observations
) -> AnyDensity:
    """Average fits of `data.rest`, keeping to the column's bounds, counts and point masses."""
    column = data.spec
    low, high = column.support
    window = tuple(
        (max(a, low), min(b, high)) for a, b in column.continuous_support if a < high and b > low
    )
    if data.dimensions == 1 and np.isfinite(window).any():
        members = [Truncated(member, window) for member in members]
    blend: AnyDensity = mixture_of(tuple(members), weights / weights.sum(), names)
    return add_point_masses(Rounded(blend) if column.counts else blend, data)
