"""Choose settings on validation rows: fit each candidate, score it, keep the curve."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from densitylib.core.arrays import Array
from densitylib.core.data.observations import Observations
from densitylib.core.distributions.density import AnyDensity
from densitylib.core.errors import DataError
from densitylib.core.estimator import Estimator
from densitylib.core.fitting import complete_fit, fit_folds, fit_one, require_fit
from densitylib.core.scoring import RowScores, mean_and_error
from densitylib.core.splits import Fold, Folds, Split, Test, without
from densitylib.core.threads import one_thread

TIE = 1e-6  # nats in all; a smaller lead is float noise


class Search(ABC):
    """How an estimator's open settings are chosen, without the rows of a `test` fold."""

    @abstractmethod
    def best(self, test: Test) -> Estimator:
        """The estimator with nothing left to choose."""

    @abstractmethod
    def density(self, test: Test) -> AnyDensity:
        """Its quick fit to the other rows; see `Estimator.fit_all`."""

    def full_fit(self, test: Test) -> AnyDensity:
        """The fit that a person is given."""
        return self.density(test)

    def curve(self) -> pd.DataFrame | None:
        """The validation curve, if there is one setting to draw it along."""
        return None


class Tuner:
    """The searches on one set of folds. An ensemble shares those of its members.

    Each estimator is fitted to all the `training_sets` in one batch, and to others when asked.
    """

    def __init__(self, folds: Folds, training_sets: Iterable[frozenset[int]]) -> None:
        self.folds, self._training_sets = folds, list(training_sets)
        self._searches: dict[int, tuple[Estimator, GridSearch | str]] = {}

    def grid_search(self, estimator: Estimator) -> "GridSearch":
        """Raises `DataError` if the estimator declines the data."""
        if id(estimator) not in self._searches:  # a person's own estimator need not be hashable
            try:
                found: GridSearch | str = GridSearch(estimator, self.folds, self._training_sets)
            except DataError as error:
                found = str(error)  # its traceback would keep every fit alive in a cycle
            self._searches[id(estimator)] = estimator, found
        if isinstance(found := self._searches[id(estimator)][1], str):
            raise DataError(found)
        return found


class GridSearch(Search):
    """An estimator's candidates, each fitted on several training sets."""

    def __init__(self, estimator: Estimator, folds: Folds, sets: Sequence[frozenset[int]]) -> None:
        require_fit(estimator, folds.data)
        self.estimator, self.folds = estimator, folds
        self.candidates = estimator.candidates(folds.data)
        self._fits = self._fit(sets) if sets else {}
        self._row_scores: dict[Fold, list[RowScores]] = {}
        self._scores: dict[Fold, Array] = {}

    def best(self, test: Test) -> Estimator:
        return self.candidates[self._best(test)]

    def density(self, test: Test) -> AnyDensity:
        return self._density(without(test), self._best(test))

    def full_fit(self, test: Test) -> AnyDensity:
        return fit_one(self.best(test), self.folds.training(without(test)))

    def curve(self) -> pd.DataFrame:
        """Each candidate's settings, mean validation score, and paired error against the best."""
        by_fold = map(self._scored, self.folds.validations(None))
        scores = [RowScores.concatenate(parts) for parts in zip(*by_fold, strict=True)]
        best = max(scores, key=lambda row: row.scores @ row.weights)
        return pd.DataFrame(
            candidate.chosen(self.folds.data.without_masses)
            | {"score": mean_and_error(*row)[0]}
            | {"gap_se": mean_and_error(*row.minus(best))[1]}
            for candidate, row in zip(self.candidates, scores, strict=True)
        )

    def fits(self, left_out: frozenset[int]) -> Sequence[AnyDensity]:
        """Each candidate's density of the training rows that are not on a point mass."""
        if left_out not in self._fits:
            self._fits |= self._fit([left_out])
        return self._fits[left_out]

    def scores(self, folds: Sequence[Fold]) -> Array:
        """(candidates, rows): floored scores, on the compressed rows that all models share."""
        for fold in folds:
            if fold not in self._scores:
                weights = self.folds.scorer(fold).compressed.weights
                self._scores[fold] = np.array([own.average(weights) for own in self._scored(fold)])
        return np.hstack([self._scores[fold] for fold in folds])

    def _fit(self, sets: Sequence[frozenset[int]]) -> dict[frozenset[int], Sequence[AnyDensity]]:
        datasets = [self.folds.training(left_out) for left_out in sets]
        return dict(zip(sets, fit_folds(self.estimator, self.candidates, datasets), strict=True))

    def _density(self, left_out: frozenset[int], at: int) -> AnyDensity:
        return complete_fit(self.estimator, self.fits(left_out)[at], self.folds.training(left_out))

    def _scored(self, fold: Fold) -> list[RowScores]:
        if fold not in self._row_scores:
            fits = (self._density(fold.left_out, at) for at in range(len(self.candidates)))
            self._row_scores[fold] = [self.folds.scorer(fold).score(fit)[0] for fit in fits]
        return self._row_scores[fold]

    def _best(self, test: Test) -> int:
        """The simplest candidate within one paired standard error of the top score.

        The top score alone often goes to a candidate with humps that are only noise.
        """
        if len(self.candidates) == 1:
            return 0
        validations = self.folds.validations(test)
        scores, weights = self.scores(validations), validation_weights(self.folds, validations)
        gaps = scores[np.argmax(scores @ weights)] - scores
        totals = gaps @ weights
        errors = np.sqrt((gaps - totals[:, None] / weights.sum()) ** 2 @ weights)
        return int(np.argmax(totals <= errors + TIE))


def validation_weights(folds: Folds, validations: Sequence[Fold]) -> Array:
    return np.concatenate([folds.scorer(fold).compressed.weights for fold in validations])


@dataclass(frozen=True, eq=False)
class Tuned:
    estimator: Estimator  # the winning candidate
    density: AnyDensity  # that candidate, fitted on all rows
    curve: pd.DataFrame | None  # None if there was no setting to choose


@one_thread()
def tune(estimator: Estimator, data: Observations, split: Split) -> Tuned:
    """Choose what the estimator leaves open on validation rows, and fit it to all rows."""
    require_fit(estimator, data)
    if not estimator.needs_tuning(data):
        (only,) = estimator.candidates(data)
        return Tuned(only, fit_one(only, data), None)
    folds = Folds(data, split)
    search = estimator.search(Tuner(folds, (fold.left_out for fold in folds.validations(None))))
    return Tuned(search.best(None), search.full_fit(None), search.curve())
