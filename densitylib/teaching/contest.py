"""Five classic methods, ranked on many data sets: how often is each best, or close to it?"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import pandas as pd

from densitylib.comparison.cross_validation import CrossValidation, standings
from densitylib.core.data.observations import Observations
from densitylib.core.errors import DataError
from densitylib.core.progress import Progress
from densitylib.core.splits import Folds, Split
from densitylib.estimators.registry import lookup

METHODS = {
    key: lookup(key, 1)
    for key in ("normal", "histogram", "histogram_equal_count", "kde", "mixture")
}
Loader = Callable[[], Observations]


@dataclass(frozen=True, eq=False)
class Contest:
    results: pd.DataFrame  # data, key, score, gap, gap_se, close_to_best, best
    skipped: dict[str, str]  # data set -> why

    @property
    def tally(self) -> pd.DataFrame:
        """By method. The best counts as close to best too."""
        counts = self.results.groupby("key")[["best", "close_to_best"]].sum()
        return counts.reindex(list(METHODS), fill_value=0)


def contest(
    datasets: Mapping[str, Loader], split: Split, progress: Progress | None = None
) -> Contest:
    tables, skipped = {}, {}
    for done, (name, load) in enumerate(datasets.items()):
        if progress:
            progress(done / len(datasets), name)
        try:
            table = _ranked(load(), split)
        except DataError as reason:
            skipped[name] = str(reason)
        else:
            tables[name] = table.assign(best=table.index == table.index[0])
    if not tables:
        raise DataError(next(iter(skipped.values()), "This table has no column of numbers."))
    return Contest(pd.concat(tables, names=["data", "key"]).reset_index(), skipped)


def _ranked(data: Observations, split: Split) -> pd.DataFrame:
    """As on the leaderboard, but with no ensemble for the gaps to be measured from."""
    folds, scores = Folds(data, split), {}
    validation = CrossValidation(folds, folds.tests)
    for key, model in METHODS.items():
        if not model.estimator.objection(data.without_masses):
            scores[key] = validation.score(validation.search(model.estimator))
    if len(scores) < 2:
        raise DataError("There are too few rows for two of the methods to compete.")
    return standings(scores)
