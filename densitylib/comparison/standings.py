"""Score models on the test parts, and set them against the best."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from densitylib.core.arrays import Array, Mask
from densitylib.core.density import Density
from densitylib.core.score import Floor, log_scores, mean_and_error
from densitylib.core.splits import Folds

TEST_ROWS = 4096  # a larger test part is scored through its summary
CLOSE = 2  # paired standard errors


class Scored(NamedTuple):
    scores: Array  # of each test row, with the floor mixed in
    floored: Mask  # the floor gave most of the score


class Exam:
    """The test parts, scored alike for every model."""

    def __init__(self, folds: Folds) -> None:
        parts = [folds.held_out(test) for test in folds.tests]
        self.rows = [part.summary(TEST_ROWS) for part in parts]
        trainings = [folds.training(frozenset({test})) for test in folds.tests]
        self.floors = list(map(Floor.under, self.rows, trainings))
        self.weights = np.concatenate([rows.weights for rows in self.rows])
        self.count = round(sum(part.total for part in parts))

    def sit(self, densities: Sequence[Density]) -> Scored:
        """One density for each test part, fitted without it."""
        pairs = zip(densities, self.rows, self.floors, strict=True)
        scores = np.concatenate([floor.lifted(log_scores(d, rows)) for d, rows, floor in pairs])
        return Scored(scores, scores < np.concatenate([f.scores for f in self.floors]) + np.log(2))

    def standings(self, results: Mapping[str, Scored]) -> pd.DataFrame:
        """Best first: score, score_se, gap, gap_se, close_to_best and floored."""
        means = {key: mean_and_error(own.scores, self.weights) for key, own in results.items()}
        # Rounding keeps float noise from reordering models that are in truth the same.
        order = sorted(
            results, key=lambda key: round(means[next(iter(results))][0] - means[key][0], 9)
        )
        top = results[order[0]].scores
        table = pd.DataFrame(
            [
                (*means[key], *mean_and_error(top - results[key].scores, self.weights))
                for key in order
            ],
            index=pd.Index(order, name="key"),
            columns=["score", "score_se", "gap", "gap_se"],
        )
        table["gap"] = table.gap.clip(lower=0)
        table["close_to_best"] = table.gap <= CLOSE * table.gap_se + 1e-9
        table["floored"] = [round(self.weights[results[key].floored].sum()) for key in order]
        return table
