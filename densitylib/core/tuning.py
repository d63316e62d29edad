"""Choose settings on validation rows: fit each candidate, score it, keep the curve."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from densitylib.core.arrays import Array
from densitylib.core.data.observations import Observations
from densitylib.core.distributions.density import AnyDensity
from densitylib.core.estimator import Estimator
from densitylib.core.fitting import complete_density, fit_folds, fit_one, require_fit
from densitylib.core.scoring import RowScores, mean_and_error
from densitylib.core.splits import Fold, Folds, Split
from densitylib.core.threads import one_thread


class GridSearch:
    """An estimator's candidates, each fitted on several training sets."""

    def __init__(self, estimator: Estimator, folds: Folds, sets: Iterable[frozenset[int]]) -> None:
        require_fit(estimator, folds.data)
        self.folds = folds
        self.candidates = estimator.candidates(folds.data)
        sets = list(dict.fromkeys(sets))
        fits = fit_folds(estimator, self.candidates, [folds.training(s) for s in sets])
        self.rests = dict(zip(sets, fits, strict=True))
        self._scored: dict[Fold, list[RowScores]] = {}
        self._scores: dict[Fold, Array] = {}

    def density(self, left_out: frozenset[int], candidate: int) -> AnyDensity:
        return complete_density(self.rests[left_out][candidate], self.folds.training(left_out))

    def refitted(self, left_out: frozenset[int], candidate: int) -> AnyDensity:
        """Like `density`, but by the estimator's full `fit`, as the model on a page is."""
        return fit_one(self.candidates[candidate], self.folds.training(left_out))

    def scores(self, checks: Sequence[Fold]) -> Array:
        """(candidates, rows): floored scores, on the summaries that all models share."""
        for check in checks:
            if check not in self._scores:
                weights = self.folds.scorer(check).summary.weights
                self._scores[check] = np.array(
                    [s.averaged(weights) for s in self._row_scores(check)]
                )
        return np.hstack([self._scores[check] for check in checks])

    def _row_scores(self, check: Fold) -> list[RowScores]:
        if check not in self._scored:
            fits = (self.density(check.left_out, at) for at in range(len(self.candidates)))
            self._scored[check] = [self.folds.scorer(check).score(fit)[0] for fit in fits]
        return self._scored[check]

    def best(self, test: int | None) -> int:
        """The candidate that validates best without the `test` part; of equals, the simplest."""
        if len(self.candidates) == 1:
            return 0
        checks = self.folds.validations(test)
        totals = self.scores(checks) @ validation_weights(self.folds, checks)
        return int(np.argmax(totals >= totals.max() - 1e-6))

    def curve(self) -> pd.DataFrame:
        """Each candidate's settings, mean validation score, and paired error against the best."""
        by_check = map(self._row_scores, self.folds.validations(None))
        scores = [RowScores.joined(parts) for parts in zip(*by_check, strict=True)]
        best = scores[self.best(None)]
        return pd.DataFrame(
            candidate.chosen(self.folds.data.without_masses)
            | {"score": mean_and_error(*row)[0]}
            | {"gap_se": mean_and_error(*row.minus(best))[1]}
            for candidate, row in zip(self.candidates, scores, strict=True)
        )


def validation_weights(folds: Folds, checks: Sequence[Fold]) -> Array:
    return np.concatenate([folds.scorer(check).summary.weights for check in checks])


@dataclass(frozen=True, eq=False)
class Tuned:
    estimator: Estimator  # the winning candidate
    density: AnyDensity  # that candidate, refitted on all rows
    curve: pd.DataFrame | None  # None if there was nothing to choose


@one_thread()
def tune(estimator: Estimator, data: Observations, split: Split) -> Tuned:
    require_fit(estimator, data)
    winner, *rivals = estimator.candidates(data)
    if not rivals:
        return Tuned(winner, fit_one(winner, data), None)
    folds = Folds(data, split)
    trials = GridSearch(estimator, folds, (check.left_out for check in folds.validations(None)))
    winner = trials.candidates[trials.best(None)]
    return Tuned(winner, fit_one(winner, data), trials.curve())
