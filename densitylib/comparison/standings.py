"""Score models on the test parts, and set them against the best."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import pandas as pd

from densitylib.core.distributions.density import Density
from densitylib.core.scoring import RowScores, Scorer, mean_and_error
from densitylib.core.splits import Folds

TEST_ROWS = 4096  # a larger test part is scored through its summary
CLOSE = 2  # paired standard errors


class Scored(NamedTuple):
    rows: RowScores  # with the floor mixed in
    floored: float  # rows whose score is mostly the floor's


class Exam:
    """The test parts, scored alike for every model."""

    def __init__(self, folds: Folds) -> None:
        self.scorers = [
            Scorer(folds.held_out(test), folds.training(frozenset({test})), TEST_ROWS)
            for test in folds.tests
        ]
        self.count = round(sum(scorer.rows.n_eff for scorer in self.scorers))

    def sit(self, densities: Sequence[Density]) -> Scored:
        """One density for each test part, fitted without it."""
        parts, floored = zip(*map(Scorer.score, self.scorers, densities), strict=True)
        return Scored(RowScores.joined(parts), sum(floored))

    def standings(self, results: Mapping[str, Scored]) -> pd.DataFrame:
        """Best first: score, score_se, gap, gap_se, close_to_best and floored."""
        means = {key: mean_and_error(*own.rows) for key, own in results.items()}
        # Rounding keeps float noise from reordering models that are in truth the same.
        order = sorted(
            results, key=lambda key: round(means[next(iter(results))][0] - means[key][0], 9)
        )
        top = results[order[0]].rows
        table = pd.DataFrame(
            [(*means[key], *mean_and_error(*top.minus(results[key].rows))) for key in order],
            index=pd.Index(order, name="key"),
            columns=["score", "score_se", "gap", "gap_se"],
        )
        table["gap"] = table.gap.clip(lower=0)
        table["close_to_best"] = table.gap <= CLOSE * table.gap_se + 1e-9
        table["floored"] = [round(results[key].floored) for key in order]
        return table
