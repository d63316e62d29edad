"""How unusual each row is: its density, and the chance of a row with a density as low."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import expit

from densitylib.analysis.answers.refits import refits
from densitylib.comparison.leaderboard import Leaderboard
from densitylib.core.arrays import Array, Indices
from densitylib.core.data.compression import is_unit, unit_weights
from densitylib.core.data.observations import Observations
from densitylib.core.distributions.density import AnyDensity
from densitylib.core.distributions.mixture import JointMixture
from densitylib.core.distributions.wrappers import innermost
from densitylib.core.progress import Progress, no_progress
from densitylib.core.scoring import Floor, log_scores
from densitylib.core.splits import Folds, Split

NODES = 5000  # with over twice as many rows, they are scored roughly first
RAREST = 1000  # and then this many exactly
DRAWS = 10_000  # that measure tail probabilities in several columns
TRAINING_ROWS = 20_000  # several columns have no summary, so more rows get two thinned refits
BLOCK = 50_000  # rows between reports of progress
LEVELS = expit(np.sinh(np.linspace(-3.7, 3.7, 801)))


def smallest_probability(data: Observations) -> float:
    """Tail probabilities are not resolved below this."""
    return 1e-8 if data.dimensions == 1 else 1 / DRAWS


def held_out_scores(
    board: Leaderboard, key: str, data: Observations, split: Split, progress: Progress = no_progress
) -> pd.DataFrame:
    """Each row's `log_density` and `tail_probability`, by the model refitted without its part."""
    folds = Folds(data, split)
    long_table = data.dimensions > 1 and len(data) > TRAINING_ROWS
    count = 2 if long_table else folds.parts
    trainings = [folds.training(frozenset(range(at, folds.parts, count))) for at in range(count)]
    trainings = [rows.subsample(TRAINING_ROWS) for rows in trainings] if long_table else trainings
    fits = refits(board, key, trainings, lambda share, step: progress(0.7 * share, step))
    values, parts, scores = _likeliest(data), _parts(folds) % count, np.empty(len(data))
    size, done = BLOCK if data.dimensions > 1 else len(data), 0
    for part, fit in enumerate(fits):
        members = np.flatnonzero(parts == part)
        for start in range(0, len(members), size):
            progress(0.7 + 0.3 * done / len(data), f"{done:,} of {len(data):,} rows")
            block = members[start : start + size]
            scores[block] = _scores(fit, values[block], trainings[part])
            done += len(block)
    return _with_probabilities(scores, fits, trainings, split.seed)


def new_scores(
    density: AnyDensity, data: Observations, values: Array, seed: int = 0
) -> pd.DataFrame:
    """The same for complete rows from elsewhere, under the model fitted to all of `data`."""
    return _with_probabilities(_scores(density, values, data), [density], [data], seed)


def _likeliest(data: Observations) -> Array:
    """A censored row gets the benefit of the doubt: the value it could have nearest the median."""
    return np.clip(data.quantile(0.5), data.low, data.high) if data.censored else data.values


def _parts(folds: Folds) -> Indices:
    """A row that stands for several is judged as the first of them."""
    data, (dealt, parts) = folds.data, folds.dealt
    if data.survey or is_unit(data.weights):
        return parts.astype(np.intp)
    firsts = np.cumsum(data.weights) - data.weights + 0.5
    return parts[np.cumsum(dealt.weights).searchsorted(firsts)].astype(np.intp)


def _scores(density: AnyDensity, values: Array, training: Observations) -> Array:
    """With the leaderboard's floor, which ranks the rows that a model rules out by distance."""

    def exact(x: Array) -> Array:
        rows = Observations(x, x, unit_weights(len(x)), training.spec)
        return Floor.fit(rows, training).mix(log_scores(density, rows))

    blend = innermost(density)
    if len(values) <= 2 * NODES or (values.ndim > 1 and not isinstance(blend, JointMixture)):
        return exact(values)
    if values.ndim > 1 and isinstance(blend, JointMixture):
        # A row that the leading member finds ordinary cannot be rare in the blend.
        scores = _scores(blend.members[blend.weights.argmax()], values, training)
    else:
        rows = Observations(values, values, unit_weights(len(values)), training.spec)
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
        shares = np.tile(np.diff(LEVELS[::2]), len(fits)) / len(fits)
    else:
        rng = np.random.default_rng([seed, 3])
        typical = [fit.rvs(DRAWS // len(fits), rng) for fit in fits]
        shares = np.full(sum(map(len, typical)), 1 / sum(map(len, typical)))
    reference = np.concatenate(list(map(_scores, fits, typical, trainings)))
    order = np.argsort(reference)
    as_low = reference[order].searchsorted(scores + 1e-9, "right")
    chances = np.append(0, np.cumsum(shares[order]))[as_low].clip(smallest_probability(data), 1)
    return pd.DataFrame({"log_density": scores, "tail_probability": chances})
