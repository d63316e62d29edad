"""Rank models by their log-likelihood on rows that they never saw."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache, partial

import pandas as pd

from densitylib.comparison.ensemble import Recipe, ensemble
from densitylib.comparison.standings import Exam
from densitylib.core.data.observations import Observations
from densitylib.core.distributions.density import AnyDensity
from densitylib.core.errors import DataError
from densitylib.core.estimator import RegistryEntry
from densitylib.core.fitting import fit_one
from densitylib.core.progress import Progress
from densitylib.core.splits import Folds, Split
from densitylib.core.threads import one_thread
from densitylib.core.tuning import GridSearch
from densitylib.estimators.naming import all_settings, in_words
from densitylib.estimators.registry import models

ENSEMBLE = "ensemble"


class Refits(Mapping[str, AnyDensity]):
    """Key -> density on all rows, fitted when it is first asked for."""

    def __init__(self, makers: dict[str, Callable[[], AnyDensity]]) -> None:
        self._makers = {key: cache(make) for key, make in makers.items()}

    def __getitem__(self, key: str) -> AnyDensity:
        return self._makers[key]()

    def __iter__(self) -> Iterator[str]:
        return iter(self._makers)

    def __len__(self) -> int:
        return len(self._makers)


@dataclass(frozen=True, eq=False)
class Leaderboard:
    """`table` has a row for each model, best first, with these columns:

    model, method    its name, and its group
    score, score_se  mean held-out log-likelihood in nats per row, and its standard error
    gap, gap_se      how far the score lies below the best, and the paired standard error
    close_to_best    the gap is within two of those errors
    settings         what tuning chose; for a row set by hand, every setting
    parameters       how many numbers were fitted; for a smoother, the effective count
    floored          test rows that the model all but ruled out
    by_hand          its settings were chosen by a person, who may have seen the test rows
    """

    table: pd.DataFrame
    skipped: dict[str, str]
    models: Mapping[str, AnyDensity]
    recipes: Mapping[str, Recipe]
    tested_rows: int

    @property
    def best(self) -> AnyDensity:
        """The ensemble: on new rows it does better, on average, than picking the top model."""
        return self.models[ENSEMBLE]

    @property
    def simplest_close(self) -> str:
        close = self.table[self.table.close_to_best]
        return str(close.parameters.round().idxmin())


@one_thread()
def rank(
    data: Observations,
    split: Split,
    by_hand: Mapping[str, RegistryEntry] | None = None,
    progress: Progress | None = None,
    entrants: Mapping[str, RegistryEntry] | None = None,
) -> Leaderboard:
    """`entrants` default to every model that competes. Those `by_hand` stay out of the ensemble."""
    folds, by_hand = Folds(data, split), by_hand or {}
    if entrants is None:
        entrants = {key: model for key, model in models(data.dimensions).items() if model.competes}
    everyone = {**entrants, **by_hand}
    checks = [check for test in (*folds.tests, None) for check in folds.validations(test)]
    sets = [frozenset(), *(check.left_out for check in checks)]
    exam = Exam(folds)
    trials, skipped, scored = {}, {}, {}
    for done, (key, model) in enumerate(everyone.items()):
        if progress:
            progress(done / (len(everyone) + 1), model.label)
        try:
            own = GridSearch(model.estimator, folds, sets)
            # A person's settings can be finer than the quick fits that rank the rest allow for.
            fit = own.refitted if key in by_hand else own.density
            tested = [fit(frozenset({test}), own.best(test)) for test in folds.tests]
        except DataError as reason:
            skipped[key] = str(reason)
            continue
        trials[key], scored[key] = own, exam.sit(tested)
    members = {key: own for key, own in trials.items() if key not in by_hand}
    if not members:
        raise DataError(f"No model can be fitted. {next(iter(skipped.values()))}")
    scored[ENSEMBLE] = exam.sit([ensemble(members, folds, test)[0] for test in folds.tests])
    best, recipe = ensemble(members, folds, None)
    recipes = {ENSEMBLE: recipe}

    rows = {ENSEMBLE: _describe("Ensemble", "Ensemble", f"{len(best.params)} models", best)}
    makers: dict[str, Callable[[], AnyDensity]] = {ENSEMBLE: lambda: best}
    for key, own in trials.items():
        winner = own.best(None)
        candidate, quick = own.candidates[winner], own.density(frozenset(), winner)
        chosen = candidate.chosen(data.without_masses)
        settings = (
            all_settings(everyone[key].estimator, chosen) if key in by_hand else in_words(chosen)
        )
        rows[key] = _describe(everyone[key].label, candidate.method, settings, quick)
        makers[key] = partial(fit_one, candidate, data)
        recipes[key] = ((1.0, candidate),)
    table = exam.standings(scored).join(pd.DataFrame.from_dict(rows, orient="index"))
    table["by_hand"] = table.index.isin(list(by_hand))
    table = table[["model", "method", *table.columns.drop(["model", "method"])]]
    return Leaderboard(
        table, skipped, Refits({key: makers[key] for key in table.index}), recipes, exam.count
    )


def _describe(label: str, method: str, settings: str, fit: AnyDensity) -> dict[str, object]:
    parameters = round(float(fit.parameter_count), 1)
    return {"model": label, "method": method, "settings": settings, "parameters": parameters}
