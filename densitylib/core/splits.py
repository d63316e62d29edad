"""Which rows train, validate and test. All models share them."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from densitylib.core.caching import cached_property
from densitylib.core.data.compression import is_unit
from densitylib.core.data.observations import Observations
from densitylib.core.errors import DataError
from densitylib.core.scoring import Scorer

KFOLD_UP_TO = 20_000  # cells of the table; with more, one test part is precise enough
JOINT_ROWS = 3000  # that validate in one part; several columns have no summary


@dataclass(frozen=True)
class Split:
    seed: int = 0
    parts: int = 5  # one part tests, so 5 holds out a fifth
    last_rows: bool = False  # test on the last part, for data in time order

    def __post_init__(self) -> None:
        if not 3 <= self.parts <= 10 or not 0 <= self.seed < 2**32:
            raise DataError("A split has 3 to 10 parts, and a seed from 0 to 4,294,967,295.")


class Fold(NamedTuple):
    """Fit on all parts but those `left_out`, and score on `part`, which is one of them."""

    left_out: frozenset[int]
    part: int


def n_nodes(data: Observations) -> int:
    """A summary size at which merging rows errs far less than sampling them does."""
    return int(np.clip((32 if data.spec.heaped else 8) * np.sqrt(data.n_eff), 96, 3000))


def n_fine_nodes(data: Observations) -> int:
    """The same, where some models need runs split again, which for few rows is not worth it."""
    return max(n_nodes(data), 512)


class Folds:
    """The rows dealt into parts. Small data lets each part take a turn as the test rows."""

    def __init__(self, data: Observations, split: Split) -> None:
        self.data, self.split = data, split
        self._size = len(data) if data.survey else int(data.n_eff)
        self.parts = min(split.parts, self._size)
        if self.parts < 3:
            raise DataError("Holding out rows needs at least 3 of them.")
        small = self._size * data.dimensions <= KFOLD_UP_TO
        self.is_kfold = small and not split.last_rows
        self.tests = list(range(self.parts)) if self.is_kfold else [self.parts - 1]
        self._subsets: dict[frozenset[int], Observations] = {frozenset(): data}
        self._scorers: dict[Fold, Scorer] = {}

    def test(self, part: int) -> Fold:
        return Fold(frozenset({part}), part)

    def validations(self, test: int | None) -> list[Fold]:
        """The checks that choose settings without touching the `test` part.

        With no test part they choose the settings of the final fit, and all parts may serve.
        """
        if test is None:
            tests = [self.test(part) for part in self.tests]
            enough = self.is_kfold or self._size > 10 * KFOLD_UP_TO
            return tests if enough else tests + self.validations(self.tests[0])
        neighbours = [test - 1, test + 1] if self.is_kfold else [test - 1]
        return [Fold(frozenset({test, n % self.parts}), n % self.parts) for n in neighbours]

    def training(self, left_out: frozenset[int]) -> Observations:
        if left_out not in self._subsets:
            rows, labels = self.dealt
            kept = np.logical_and.reduce([labels != part for part in left_out])
            self._subsets[left_out] = rows.take(kept).ordered
        return self._subsets[left_out]

    def held_out(self, part: int) -> Observations:
        return self.training(frozenset(range(self.parts)) - {part})

    def scorer(self, check: Fold) -> Scorer:
        """Of the check's validation rows."""
        if check not in self._scorers:
            rows = self.held_out(check.part)
            rows = rows if rows.dimensions == 1 else rows.subsample(JOINT_ROWS)
            self._scorers[check] = Scorer(rows, self.training(check.left_out), n_fine_nodes(rows))
        return self._scorers[check]

    @cached_property
    def dealt(self) -> tuple[Observations, NDArray[np.uint8]]:
        """The rows, with counts spelled out or shared between parts, and each row's part."""
        rows, rng = self.data.expand_counts(), np.random.default_rng(self.split.seed)
        if not (rows.survey or is_unit(rows.weights)):
            return self._shared_counts(rng)
        if len(rows) > KFOLD_UP_TO and not self.split.last_rows:
            return rows, rng.integers(self.parts, size=len(rows), dtype=np.uint8)
        labels = (np.arange(len(rows)) * self.parts // len(rows)).astype(np.uint8)
        return rows, labels if self.split.last_rows else rng.permutation(labels)

    def _shared_counts(self, rng: np.random.Generator) -> tuple[Observations, NDArray[np.uint8]]:
        counts = self.data.weights
        if self.split.last_rows:
            cuts = np.round(np.linspace(0, self._size, self.parts + 1))
            after = np.cumsum(counts)[:, None]
            shares = np.diff(np.clip(cuts, after - counts[:, None], after))
        else:
            even = np.full(self.parts, 1 / self.parts)
            shares = rng.multinomial(counts.astype(np.int64), even).astype(float)
        row, part = np.nonzero(shares)
        rows = replace(self.data.take(row), weights=shares[row, part])
        return rows, part.astype(np.uint8)
