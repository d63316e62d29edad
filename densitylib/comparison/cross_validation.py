"""The one cross-validation: each model is tuned and fitted without a fold, and scored on it."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from densitylib.core.arrays import Array
from densitylib.core.caching import cached_property
from densitylib.core.distributions.density import AnyDensity
from densitylib.core.estimator import Estimator
from densitylib.core.scoring import RowScores, Scorer, mean_and_error
from densitylib.core.splits import Folds, Test, without
from densitylib.core.tuning import Search, Tuner

TEST_NODES = 4096  # a larger test fold is compressed to about this many rows
CLOSE = 2  # paired standard errors, which is about a 95% interval
# The sd, in nats over all test rows, that other training rows would add to the gap between even
# similar models. With it, two errors covered about 95% or more of simulated gaps of every size.
TRAINING_NOISE = 2.0
NOISE_DIGITS = 9  # scores that agree to these decimals belong to the same model


class HeldOutScores(NamedTuple):
    rows: RowScores  # with the floor mixed in; the weights add up to the independent rows
    floored: float  # the weight of the rows whose score is mostly the floor's
    fold_weights: Array  # the total of each test fold, in order


class CrossValidation:
    """`tests` are the folds to hold out. With None among them, all rows are fitted too.

    Estimators that are already `tuned` need no fits for validation.
    """

    def __init__(self, folds: Folds, tests: Sequence[Test], tuned: bool = False) -> None:
        self.folds, self.tests = folds, [test for test in tests if test is not None]
        self._tuner = Tuner(folds, map(without, tests) if tuned else folds.training_sets(tests))

    def search(self, estimator: Estimator) -> Search:
        """Raises `DataError` if the estimator declines the data."""
        return estimator.search(self._tuner)

    @cached_property
    def _scorers(self) -> list[Scorer]:
        held_out, training = self.folds.held_out, self.folds.training
        return [Scorer(held_out(test), training(without(test)), TEST_NODES) for test in self.tests]

    @property
    def tested_rows(self) -> int:
        return round(sum(scorer.rows.n_eff for scorer in self._scorers))

    def score(self, search: Search, full_fits: bool = False) -> HeldOutScores:
        """Of every test row. Full fits are for settings too fine for the quick ones."""
        fit = search.full_fit if full_fits else search.density
        densities: list[AnyDensity] = [fit(test) for test in self.tests]
        parts, floored = zip(*map(Scorer.score, self._scorers, densities), strict=True)
        rows = [own._replace(weights=own.weights / self.folds.design_effect) for own in parts]
        fold_weights = np.array([own.weights.sum() for own in rows if len(own.weights)])
        return HeldOutScores(RowScores.concatenate(rows), sum(floored), fold_weights)


def paired_difference(own: RowScores, other: RowScores, fold_weights: Array) -> tuple[float, float]:
    """The mean difference of two models' scores, and its standard error.

    The rows of a fold share one fit, and so its luck in tuning. If that makes the folds differ more
    than their rows explain, the error is that of the folds' means.
    """
    gaps = own.minus(other)
    mean, by_row = mean_and_error(*gaps)
    if not gaps.scores.round(NOISE_DIGITS).any():
        return mean, by_row
    by_fold = mean_and_error(gaps.average(fold_weights), fold_weights / fold_weights.mean())[1]
    return mean, math.hypot(max(by_row, by_fold), TRAINING_NOISE / fold_weights.sum())


def standings(results: Mapping[str, HeldOutScores]) -> pd.DataFrame:
    """Best first: score, score_se, gap, gap_se, close_to_best and floored."""
    means = {key: mean_and_error(*own.rows) for key, own in results.items()}
    first = means[next(iter(results))][0]
    order = sorted(results, key=lambda key: round(first - means[key][0], NOISE_DIGITS))
    top, _, folds = results[order[0]]
    table = pd.DataFrame(
        [(*means[key], *paired_difference(top, results[key].rows, folds)) for key in order],
        index=pd.Index(order, name="key"),
        columns=["score", "score_se", "gap", "gap_se"],
    )
    table["gap"] = table.gap.clip(lower=0)
    table["close_to_best"] = table.gap <= CLOSE * table.gap_se + 10.0**-NOISE_DIGITS
    table["floored"] = [round(results[key].floored) for key in order]
    return table
