"""Rank models by their log-likelihood on rows that they never saw."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from textwrap import fill
from typing import Any

import pandas as pd

from densitylib.comparison.cross_validation import CrossValidation, paired_difference, standings
from densitylib.comparison.ensemble import ENSEMBLE, Ensemble
from densitylib.comparison.models import competitors
from densitylib.core.arrays import Array
from densitylib.core.data import copies
from densitylib.core.data.observations import Observations
from densitylib.core.distributions.density import AnyDensity
from densitylib.core.errors import DataError
from densitylib.core.estimator import Estimator, RegistryEntry
from densitylib.core.fitting import fit_one
from densitylib.core.progress import Progress, no_progress
from densitylib.core.scoring import RowScores
from densitylib.core.splits import Folds, Split
from densitylib.core.threads import one_thread
from densitylib.estimators.naming import all_settings, in_words
from densitylib.estimators.parametric.density import british_spelling
from densitylib.inference.bootstrap import Bootstrap, Estimate

ROWS_IN_HTML, ROWS_IN_REPR = 15, 5
SHOWN_COLUMNS = ["model", "score", "gap", "gap_se", "close_to_best", "settings"]


class Refits(Mapping[str, AnyDensity]):
    """Key -> density on all rows, fitted when it is first asked for."""

    def __init__(
        self, estimators: Mapping[str, Estimator], data: Observations, ready: dict[str, AnyDensity]
    ) -> None:
        self._estimators, self._data, self._fits = estimators, data, ready

    def __getitem__(self, key: str) -> AnyDensity:
        key = key if key in self._estimators else british_spelling(key)
        if key not in self._estimators:
            raise KeyError(f"{key!r:.60} is not on this leaderboard. See `table` and `skipped`.")
        if key not in self._fits:
            self._fits[key] = fit_one(self._estimators[key], self._data)
        return self._fits[key]

    def __contains__(self, key: object) -> bool:
        return key in self._estimators

    def __iter__(self) -> Iterator[str]:
        return iter(self._estimators)

    def __len__(self) -> int:
        return len(self._estimators)

    def __repr__(self) -> str:
        return f"<{len(self)} models, each fitted when it is first asked for>"


@dataclass(frozen=True, eq=False, repr=False)
class Leaderboard:
    """Models ranked on held-out rows, as `compare` returns them. A pickled one holds the data.

    Attributes
    ----------
    table : DataFrame
        A row for each model, best first, indexed by key:

        model, method    its name, and its group
        score, score_se  mean held-out log-likelihood in nats per row, and its standard error
        gap, gap_se      how far the score lies below the best, and the paired standard error
        close_to_best    the gap is within two of those errors
        floored          test rows given almost no probability, whose score is the common floor's
        settings         what tuning chose; for a row set by hand, every setting
        parameters       how many numbers were fitted; for a smoother, the effective count
        by_hand          its settings were chosen by a person, who may have seen the test rows
    skipped : dict
        Key -> why that model was not ranked.
    models : mapping
        Key -> the density, fitted on all rows when first asked for.
    estimators : dict
        Key -> the estimator, with the settings that tuning chose.

    Examples
    --------
    >>> x = np.random.default_rng(0).exponential(5, 300)
    >>> board = dl.compare(x, models=["normal", "exponential", "poisson"])
    >>> board.table.close_to_best[["exponential", "normal"]].tolist(), list(board.skipped)
    ([True, False], ['poisson'])
    """

    table: pd.DataFrame
    skipped: dict[str, str]
    models: Mapping[str, AnyDensity]
    estimators: Mapping[str, Estimator]
    data: Observations
    split: Split
    row_scores: Mapping[str, RowScores]  # of the test rows, in the same order for every model
    tested_rows: int
    fold_weights: Array  # how the weight of `row_scores` divides between the test folds
    _bootstraps: dict[tuple[str, float], Bootstrap] = field(default_factory=dict)

    @property
    def best(self) -> AnyDensity:
        """The ensemble: on new rows it does better, on average, than picking the top model."""
        return self.models[ENSEMBLE]

    @property
    def simplest_close(self) -> str:
        """The key of the single model with the fewest parameters among those close to best.

        One that scores below a model that is not close owes its place to a wide error, and is
        passed over. Of equally simple ones, a named family comes first. With none, it is the
        ensemble's key.
        """
        singles = self.table.drop(ENSEMBLE)
        close = singles[singles.close_to_best.cummin()]
        close = close.sort_values("method", key=lambda own: own != "Parametric", kind="stable")
        return str(close.parameters.round().idxmin()) if len(close) else ENSEMBLE

    def estimate(
        self, statistic: Callable[[Any], Any], model: str = ENSEMBLE, level: float = 0.95
    ) -> Estimate:
        """Any function of a density, with its confidence interval.

        A named family has its profile-likelihood interval. Any other model has the percentile
        interval of its replicates, extended to cover that of a model-free bootstrap. The ensemble's
        replicates also come from every plausible family. An end is infinite where the data set no
        limit.

        Parameters
        ----------
        statistic : callable
            Takes a density, and returns a number or an array.
        model : str
            The key of a model on this leaderboard.
        level : float
            From 0.5 to 0.99.

        Returns
        -------
        Estimate
            A named tuple of `value`, `low` and `high`.

        Examples
        --------
        >>> board = dl.compare(np.random.default_rng(0).normal(50, 10, 2000), models=["normal"])
        >>> [round(end) for end in board.estimate(lambda d: d.ppf(0.9))]
        [63, 62, 63]
        """
        if not callable(statistic):
            raise DataError("The statistic is a function of a density, as in lambda d: d.mean().")
        return self.bootstrap(model, level).estimate(statistic)

    def bootstrap(
        self, model: str = ENSEMBLE, level: float = 0.95, progress: Progress = no_progress
    ) -> Bootstrap:
        """What `estimate` uses, drawn once for each model. Its `refits` are densities."""
        key = self.ranked_key(model)
        if (key, level) not in self._bootstraps:
            density, estimator = self.models[key], self.estimators[key]
            self._bootstraps[key, level] = Bootstrap.draw(
                density, estimator, self.data, [self.split.seed], level, progress
            )
        return self._bootstraps[key, level]

    def difference(self, model: str, baseline: str) -> tuple[float, float]:
        """How far one model's score lies above another's, and the paired standard error.

        Examples
        --------
        >>> x = np.random.default_rng(0).gamma(2, 1, 500)
        >>> board = dl.compare(x, models=["gamma", "normal"])
        >>> gain, error = board.difference("gamma", "normal")
        >>> gain > 2 * error
        True
        """
        own, other = (self.row_scores[self.ranked_key(key)] for key in (model, baseline))
        return paired_difference(own, other, self.fold_weights)

    def ranked_key(self, model: str) -> str:
        """The model's key in `table`. Raises `DataError` with the reason if it is not there."""
        key = model if model in self.estimators else british_spelling(model)
        if key not in self.estimators:
            reason = self.skipped.get(key, "It was not among those compared.")
            raise DataError(f"The model {model!r:.60} is not on this leaderboard. {reason}")
        return key

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_bootstraps": {}}

    def _title(self) -> str:
        names = ", ".join(self.data.names[:4]) + ", …" * (len(self.data.names) > 4)
        subject = f" of {names:.80}" * bool(names)
        ranked = f"{len(self.table)} models{subject}, scored on {self.tested_rows:,} held-out rows"
        return ranked + f"; {len(self.skipped)} skipped" * bool(self.skipped)

    def __repr__(self) -> str:
        top = self.table.head(ROWS_IN_REPR)[["score", "gap", "gap_se", "close_to_best"]]
        text = f"Leaderboard: {self._title()}\n{top.rename_axis(None).round(4)}"
        return f"{text}\n{fill(copies.note(self.data), 80)}".rstrip()

    def _repr_html_(self) -> str:
        top = self.table.head(ROWS_IN_HTML)[SHOWN_COLUMNS].rename_axis(None)
        top = top.rename_axis(columns=self._title())
        note = copies.note(self.data)
        return top.to_html(float_format="{:.4f}".format, border=0) + f"<p>{note}</p>" * bool(note)


@one_thread()
def rank(
    data: Observations,
    split: Split,
    by_hand: Mapping[str, RegistryEntry] | None = None,
    progress: Progress = no_progress,
    entrants: Mapping[str, RegistryEntry] | None = None,
) -> Leaderboard:
    """`entrants` default to every model that competes. Those `by_hand` stay out of the ensemble."""
    folds, by_hand = Folds(data, split), by_hand or {}
    entrants = competitors(data.dimensions) if entrants is None else entrants
    ensemble = RegistryEntry("Ensemble", Ensemble.of_models(entrants))
    everyone = {**entrants, **by_hand, ENSEMBLE: ensemble}
    validation = CrossValidation(folds, [None, *folds.tests])
    searches, scores, skipped = {}, {}, {}
    for done, (key, model) in enumerate(everyone.items()):
        progress(done / len(everyone), model.label)
        try:
            search = validation.search(model.estimator)
            scores[key], searches[key] = validation.score(search, key in by_hand), search
        except DataError as reason:
            skipped[key] = str(reason)
    if ENSEMBLE in skipped:
        raise DataError(skipped[ENSEMBLE])

    table = standings(scores)
    tuned = {key: searches[key].best(None) for key in table.index}
    fits = {key: searches[key].density(None) for key in table.index}
    table.insert(0, "model", [everyone[key].label for key in tuned])
    table.insert(1, "method", [estimator.method for estimator in tuned.values()])
    table["settings"] = [
        all_settings(by_hand[key].estimator, own.chosen(data.without_masses))
        if key in by_hand
        else in_words(own.chosen(data.without_masses))
        for key, own in tuned.items()
    ]
    table["parameters"] = [round(float(fit.parameter_count), 1) for fit in fits.values()]
    table["by_hand"] = table.index.isin(list(by_hand))
    models = Refits(tuned, data, {ENSEMBLE: searches[ENSEMBLE].full_fit(None)})
    row_scores = {key: scores[key].rows for key in tuned}
    tested = validation.tested_rows, scores[ENSEMBLE].fold_weights
    return Leaderboard(table, skipped, models, tuned, data, split, row_scores, *tested)
