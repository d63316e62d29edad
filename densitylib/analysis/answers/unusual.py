"""How unusual each row is: its density, and the chance of a row with a density as low."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import expit

from densitylib.comparison.cross_validation import CrossValidation
from densitylib.comparison.leaderboard import Leaderboard
from densitylib.core.arrays import Array
from densitylib.core.data.observations import Observations
from densitylib.core.distributions.density import AnyDensity
from densitylib.core.distributions.mixture import JointMixture
from densitylib.core.distributions.wrappers import innermost
from densitylib.core.progress import Progress, no_progress
from densitylib.core.scoring import Floor, log_scores
from densitylib.core.splits import FoldIds, Folds, Split, without

NODES = 5000  # with over twice as many rows, they are scored roughly first
RAREST = 1000  # and then this many exactly
DRAWS = 10_000  # that measure tail probabilities in several columns
TRAINING_ROWS = (
    20_000  # several columns cannot be compressed, so more rows get two refits on subsamples
)
BLOCK = 50_000  # rows between reports of progress
LEVELS = expit(np.sinh(np.linspace(-3.7, 3.7, 801)))


def smallest_probability(data: Observations) -> float:
    """Tail probabilities are not resolved below this."""
    return 1e-8 if data.dimensions == 1 else 1 / DRAWS


def held_out_scores(board: Leaderboard, key: str, progress: Progress = no_progress) -> pd.DataFrame:
    """Each row's `log_density` and `tail_probability`, by the model refitted without its fold."""
    data, split = board.data, board.split
    folds = Folds(data, split)
    ids, values = folds.row_ids, _impute_censored(data)
    if data.dimensions > 1 and len(data) > TRAINING_ROWS:
        ids = ids % 2
        folds = _two_folds(data, split, ids)
    tests = range(folds.n_folds)
    # Fits of one column are quick in one batch. Joint ones are made in turn, to report progress.
    validation = CrossValidation(folds, tests if data.dimensions == 1 else (), tuned=True)
    search, scores, fits = validation.search(board.estimators[key]), np.empty(len(data)), []
    trainings = [folds.training(without(test)) for test in tests]
    size = BLOCK if data.dimensions > 1 else len(data)
    for test, training in zip(tests, trainings, strict=True):
        progress(test / len(tests), f"fold {test + 1} of {len(tests)}")
        fits.append(search.density(test))
        members = np.flatnonzero(ids == test)
        for start in range(0, len(members), size):
            progress(
                (test + 0.7 + 0.3 * start / len(members)) / len(tests),
                f"fold {test + 1} of {len(tests)}",
            )
            block = members[start : start + size]
            scores[block] = _scores(fits[-1], values[block], training)
    return _with_probabilities(scores, fits, trainings, split.seed)


def new_scores(
    density: AnyDensity, data: Observations, values: Array, seed: int = 0
) -> pd.DataFrame:
    """The same for complete rows from elsewhere, under the model fitted to all of `data`."""
    density = density.curve()  # as for the first file: a value is not unusual for being unrounded
    return _with_probabilities(_scores(density, values, data), [density], [data], seed)


def _two_folds(data: Observations, split: Split, ids: FoldIds) -> Folds:
    kept = np.sort(np.random.default_rng(0).permutation(len(data))[: 2 * TRAINING_ROWS])
    return Folds(data.take(kept), split, ids[kept])


def _impute_censored(data: Observations) -> Array:
    """A censored row is scored at the value it could have that is nearest the median."""
    return np.clip(data.quantile(0.5), data.low, data.high) if data.censored else data.values


def _scores(density: AnyDensity, values: Array, training: Observations) -> Array:
    """With the leaderboard's floor, which ranks the rows that a model rules out by distance."""

    def exact(x: Array) -> Array:
        rows = Observations.from_values(x, specs=training.specs)
        return Floor.fit(rows, training).mix(log_scores(density, rows))

    blend = innermost(density)
    if len(values) <= 2 * NODES or (values.ndim > 1 and not isinstance(blend, JointMixture)):
        return exact(values)
    if values.ndim > 1 and isinstance(blend, JointMixture):
        # A row that the leading member finds ordinary cannot be rare in the blend.
        scores = _scores(blend.members[blend.weights.argmax()], values, training)
    else:
        rows = Observations.from_values(values, specs=training.specs)
        nodes = rows.compress(NODES).values
        scores = np.interp(values, nodes, exact(nodes))
    rarest = np.argpartition(scores, RAREST)[:RAREST]
    scores[rarest] = exact(values[rarest])
    return scores


def _with_probabilities(
    scores: Array, fits: Sequence[AnyDensity], trainings: Sequence[Observations], seed: int
) -> pd.DataFrame:
    """Compares the scores with those of rows that the fits themselves would give."""
    data = trainings[0]
    if data.dimensions == 1:
        typical = [fit.ppf(LEVELS[1::2]) for fit in fits]
        weights = np.tile(np.diff(LEVELS[::2]), len(fits)) / len(fits)
    else:
        rng = np.random.default_rng([seed, 3])
        typical = [fit.rvs(DRAWS // len(fits), rng) for fit in fits]
        weights = np.full(sum(map(len, typical)), 1 / sum(map(len, typical)))
    reference = np.concatenate(list(map(_scores, fits, typical, trainings)))
    order = np.argsort(reference)
    as_low = reference[order].searchsorted(scores + 1e-9, "right")
    chances = np.append(0, np.cumsum(weights[order]))[as_low].clip(smallest_probability(data), 1)
    return pd.DataFrame({"log_density": scores, "tail_probability": chances})
