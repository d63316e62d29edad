"""Which rows train, validate and test. All models share them."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from numbers import Integral
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from densitylib.core.arrays import Mask
from densitylib.core.caching import cached_property
from densitylib.core.data import copies
from densitylib.core.data.compression import is_unit
from densitylib.core.data.observations import Observations
from densitylib.core.errors import DataError
from densitylib.core.scoring import Scorer

KFOLD_UP_TO = 20_000  # cells of the table; with more, one test fold is precise enough
NESTED_UP_TO = 500  # rows; with more, twice the validation is not worth a third more time
ONE_VALIDATION_FROM = 200_000  # rows; with as many, one fold is enough to choose settings on
JOINT_VALIDATION_ROWS = 3000  # in one fold; several columns cannot be compressed
SCARCE_ROWS = 100  # with more, chance shares them between the folds evenly enough
FEWEST_FOLDS, MOST_FOLDS = 3, 10  # one each must train, validate and test

FoldIds = NDArray[np.uint8]
Test = int | None  # the fold that a fit must not see; None for the fit on all rows


@dataclass(frozen=True)
class Split:
    """How rows are held out."""

    seed: int = 0
    parts: int = 5  # the number of folds, so 5 holds out a fifth
    last_rows: bool = False  # test on the last fold, for data in time order

    def __post_init__(self) -> None:
        whole = isinstance(self.parts, Integral) and isinstance(self.seed, Integral)
        if not (whole and FEWEST_FOLDS <= self.parts <= MOST_FOLDS and 0 <= self.seed < 2**32):
            raise DataError("A split has 3 to 10 parts, and a seed from 0 to 4,294,967,295.")


class Fold(NamedTuple):
    """Fit on all folds but those `left_out`, and score on `scored`, which is one of them."""

    left_out: frozenset[int]
    scored: int


def n_nodes(data: Observations) -> int:
    """A compressed size at which merging rows errs far less than sampling them does.

    It grows as the root of the rows, like the precision. Heaped values need more, to keep spikes.
    """
    return int(np.clip((32 if data.spec.heaped else 8) * np.sqrt(data.n_eff), 96, 3000))


def n_fine_nodes(data: Observations) -> int:
    """The same for narrow models, which split runs again. For few rows that is not worth it."""
    return max(n_nodes(data), 512)


def without(test: Test) -> frozenset[int]:
    return frozenset(() if test is None else (test,))


class Folds:
    """The rows in folds: K-fold cross-validation for small data, and one holdout for large.

    `ids` gives each row's fold. Without them the rows are dealt by the `split`.
    """

    def __init__(self, data: Observations, split: Split, ids: FoldIds | None = None) -> None:
        self.data, self.split, self._ids = data, split, ids
        self._size = len(data) if data.survey else int(data.n_eff)
        if self._size < FEWEST_FOLDS:
            raise DataError(f"Holding out rows needs at least {FEWEST_FOLDS} of them.")
        self.n_folds = min(split.parts, self._size) if ids is None else int(ids.max()) + 1
        self.is_kfold = self._size * data.dimensions <= KFOLD_UP_TO and not split.last_rows
        self.tests = list(range(self.n_folds)) if self.is_kfold else [self.n_folds - 1]
        self._subsets: dict[frozenset[int], Observations] = {frozenset(): data}
        self._scorers: dict[Fold, Scorer] = {}

    def validations(self, test: Test) -> list[Fold]:
        """The folds that choose settings without touching the `test` fold.

        With no test fold they choose the settings of the final fit, and all rows may serve.
        """
        if test is None:
            tests = [Fold(without(own), own) for own in self.tests]
            enough = self.is_kfold or self._size > ONE_VALIDATION_FROM
            return tests if enough else tests + self.validations(self.tests[0])
        # A fold and its neighbour share one training set, which halves the fits.
        neighbours = dict.fromkeys((test + step) % self.n_folds for step in self._steps)
        return [Fold(frozenset({test, n}), n) for n in neighbours]

    @cached_property
    def _steps(self) -> tuple[int, ...]:
        """From a test fold to those that validate for it. Of five, four are all the others."""
        if not self.is_kfold:
            return (-1,)
        small = self._size <= NESTED_UP_TO and self.data.dimensions == 1
        # Two scarce rows lie two folds apart, and no training set may lack both.
        return (-1, 1, -2, 2) if small and not _scarce(self.data).any() else (-1, 1)

    def training_sets(self, tests: Iterable[Test]) -> list[frozenset[int]]:
        """The folds left out by each fit that tuning and fitting without these `tests` needs."""
        tests = list(tests)
        validations = [fold.left_out for test in tests for fold in self.validations(test)]
        return list(dict.fromkeys([*map(without, tests), *validations]))

    def training(self, left_out: frozenset[int]) -> Observations:
        if left_out not in self._subsets:
            rows, ids = self.assignment
            kept = np.logical_and.reduce([ids != fold for fold in left_out])
            self._subsets[left_out] = rows.take(kept).ordered
        return self._subsets[left_out]

    def held_out(self, fold: int) -> Observations:
        return self.training(frozenset(range(self.n_folds)) - {fold})

    def scorer(self, fold: Fold) -> Scorer:
        """Of the fold's validation rows, whose weights add up to their effective number."""
        if fold not in self._scorers:
            rows = self.held_out(fold.scored)
            rows = rows if rows.dimensions == 1 else rows.subsample(JOINT_VALIDATION_ROWS)
            if self.design_effect > 1:
                rows = replace(rows, weights=rows.weights / self.design_effect)
            self._scorers[fold] = Scorer(rows, self.training(fold.left_out), n_fine_nodes(rows))
        return self._scorers[fold]

    @cached_property
    def design_effect(self) -> float:
        return copies.design_effect(self.data)

    @cached_property
    def assignment(self) -> tuple[Observations, FoldIds]:
        """The rows, with counts expanded or divided between folds, and each row's fold."""
        if self._ids is not None:
            return self.data, self._ids
        rows, rng = self.data.expand_counts(), np.random.default_rng(self.split.seed)
        if not (rows.survey or is_unit(rows.weights)):
            return self._divide_counts(rng)
        scarce, bundles = _scarce(rows), copies.bundles(self.data)
        if bundles is None:
            return rows, self._deal(scarce, rng)
        return rows, self._deal(np.bincount(bundles, scarce) > 0, rng)[bundles]

    def _deal(self, scarce: Mask, rng: np.random.Generator) -> FoldIds:
        """A fold for each row, or for each bundle of copies. The `scarce` ones are stratified."""
        size, last_rows = len(scarce), self.split.last_rows
        if scarce.any() and not last_rows:
            turns, ids = self._in_turn(size), np.empty(size, np.uint8)
            ids[scarce], ids[~scarce] = map(rng.permutation, np.split(turns, [scarce.sum()]))
            return ids
        if size > KFOLD_UP_TO and not last_rows:
            return rng.integers(self.n_folds, size=size, dtype=np.uint8)
        ids = (np.arange(size) * self.n_folds // size).astype(np.uint8)
        return ids if last_rows else rng.permutation(ids)

    def _in_turn(self, size: int) -> FoldIds:
        """Alternate folds come first, since neighbours are left out of a training set together."""
        folds = np.arange(self.n_folds, dtype=np.uint8)
        return np.tile(np.append(folds[::2], folds[1::2]), size // self.n_folds + 1)[:size]

    @property
    def row_ids(self) -> FoldIds:
        """The fold of each row of `data`. A row with a count goes by the first of its copies."""
        data, (rows, ids) = self.data, self.assignment
        if data.survey or is_unit(data.weights):
            return ids
        firsts = np.cumsum(data.weights) - data.weights + 0.5
        return ids[np.cumsum(rows.weights).searchsorted(firsts)]

    def _divide_counts(self, rng: np.random.Generator) -> tuple[Observations, FoldIds]:
        counts = self.data.weights
        if self.split.last_rows:
            cuts = np.round(np.linspace(0, self._size, self.n_folds + 1))
            after = np.cumsum(counts)[:, None]
            divided = np.diff(np.clip(cuts, after - counts[:, None], after))
        else:
            even = np.full(self.n_folds, 1 / self.n_folds)
            divided = rng.multinomial(counts.astype(np.int64), even).astype(float)
            scarce = _scarce(self.data)
            rows = np.repeat(np.flatnonzero(scarce), counts[scarce].astype(np.intp))
            divided[scarce] = 0
            np.add.at(divided, (rows, rng.permutation(self._in_turn(len(rows)))), 1)
        row, fold = np.nonzero(divided)
        return replace(self.data.take(row), weights=divided[row, fold]), fold.astype(np.uint8)


def _scarce(rows: Observations) -> Mask:
    """The rows that are neither censored nor on a point mass, if few. Every fit needs some."""
    plain = rows.low == rows.high if rows.censored else np.ones(len(rows), bool)
    for mass in rows.spec.point_masses:
        plain &= ~rows.on_mass(mass)
    few = (
        not plain.all()
        and (plain.sum() if rows.survey else rows.weights[plain].sum()) < SCARCE_ROWS
    )
    return plain & few
