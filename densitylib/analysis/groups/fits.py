"""Fit a model to each group, tuned on that group's own rows."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from densitylib.analysis.groups.levels import Group, joined, pooling_factors
from densitylib.comparison.ensemble import ensemble
from densitylib.comparison.leaderboard import ENSEMBLE
from densitylib.core.caching import cached_property
from densitylib.core.data.observations import Observations
from densitylib.core.distributions.density import AnyDensity
from densitylib.core.distributions.wrappers import Inflated
from densitylib.core.errors import DataError
from densitylib.core.estimator import RegistryEntry
from densitylib.core.progress import Progress
from densitylib.core.splits import Folds, Split
from densitylib.core.tuning import GridSearch
from densitylib.estimators.registry import models

# A group's ensemble draws on these: every kind of shape, at a fraction of a leaderboard's cost.
# The list is fixed because the pooled leaders suit a mixture of groups, and have seen test rows.
PANEL = (
    "normal",
    "normal_predictive",
    "student_t",
    "lognormal",
    "gamma",
    "weibull",
    "poisson_predictive",
    "negative_binomial",
    "frequencies",
    "mixture",
    "mixture_log",
    "mixture_logit",
    "kde",
)
JOINT_PANEL = ("normal_shrunk", "student_t", "mixture", "kde")
JOINT_KDE_ROWS = 2000  # its cost grows with their square
OWN, STAND_IN, BORROWED = "own", "stand-in", "borrowed"
Test = int | None  # the part that a fit must not see; None for the fit on all rows


@dataclass(frozen=True, eq=False)
class Fit:
    densities: dict[Test, AnyDensity]
    source: str = OWN  # or the ensemble as a STAND_IN, or the pooled curve, BORROWED


@dataclass(frozen=True, eq=False)
class Fitter:
    """Every group is dealt into parts by itself, so each part holds its share of every group."""

    groups: Sequence[Group]
    model: RegistryEntry | None  # None for the ensemble
    split: Split

    @cached_property
    def folds(self) -> list[Folds]:
        return [Folds(group.data, self.split) for group in self.groups]

    @cached_property
    def pooled_folds(self) -> Folds:
        """All rows, each in the part that it has in its group."""
        rows, parts = zip(*(folds.dealt for folds in self.folds), strict=True)
        pooled = Folds(joined(rows, pooling_factors(self.groups)), self.split)
        pooled.parts = max(folds.parts for folds in self.folds)
        pooled.tests = list(range(pooled.parts))[0 if pooled.is_kfold else -1 :]
        pooled.dealt = pooled.data, np.concatenate(parts)
        return pooled

    def pooled(self, tests: Sequence[Test]) -> Fit:
        if fit := self._fit(self.pooled_folds, tests):
            return fit
        raise DataError("No model can be fitted to the rows that have a label.")

    def separate(
        self, tests: Sequence[Test], progress: Progress | None = None, pooled: Fit | None = None
    ) -> list[Fit]:
        fits = []
        for done, (group, folds) in enumerate(zip(self.groups, self.folds, strict=True)):
            if progress:
                progress(done / len(self.groups), group.name)
            if (fit := self._fit(folds, tests)) is None:
                pooled = pooled or self.pooled(tests)
                rows = {test: folds.training(left_out(folds, test)) for test in tests}
                fit = Fit({t: _borrowed(pooled.densities[t], rows[t]) for t in tests}, BORROWED)
            fits.append(fit)
        return fits

    def _fit(self, folds: Folds, tests: Sequence[Test]) -> Fit | None:
        data = folds.data
        if np.isinf(data.low).all() or np.isinf(data.high).all():  # nothing locates the density
            return None
        if self.model and (trials := _trials({"": self.model}, folds, tests)):
            own = trials[""]
            return Fit(
                {t: own.density(left_out(folds, t), own.best(_own(folds, t))) for t in tests}
            )
        if trials := _trials(_panel(data), folds, tests):
            densities = {test: ensemble(trials, folds, _own(folds, test))[0] for test in tests}
            return Fit(densities, STAND_IN if self.model else OWN)
        return None


def offered(data: Observations) -> dict[str, RegistryEntry | None]:
    """The models that the leaderboard would rank, without the wait for it."""
    usable = {
        key: model
        for key, model in models(data.dimensions).items()
        if model.competes and not model.estimator.objection(data.without_masses)
    }
    return {ENSEMBLE: None, **usable}


def _panel(data: Observations) -> dict[str, RegistryEntry]:
    known = models(data.dimensions)
    if data.dimensions == 1:
        return {key: known[key] for key in PANEL}
    return {key: known[key] for key in JOINT_PANEL if key != "kde" or len(data) <= JOINT_KDE_ROWS}


def left_out(folds: Folds, test: Test) -> frozenset[int]:
    return frozenset(part for part in range(folds.parts) if part == test)


def _own(folds: Folds, test: Test) -> Test:
    """A tiny group has fewer parts than the others, and then no rows in some test parts."""
    return test if left_out(folds, test) else None


def _trials(
    entrants: Mapping[str, RegistryEntry], folds: Folds, tests: Sequence[Test]
) -> dict[str, GridSearch]:
    sets = [left_out(folds, test) for test in tests]
    sets += [check.left_out for test in tests for check in folds.validations(_own(folds, test))]
    trials = {}
    if len(folds.data.without_masses):
        for key, model in entrants.items():
            with suppress(DataError):  # the model objects to this group
                trials[key] = GridSearch(model.estimator, folds, sets)
    return trials


def _borrowed(pooled: AnyDensity, rows: Observations) -> AnyDensity:
    """The pooled curve, with the group's own point masses and one imagined pooled row."""
    if not isinstance(pooled, Inflated):
        return pooled
    return replace(pooled, shares=(rows.mass_weights + pooled.shares) / (rows.n_eff + 1))
