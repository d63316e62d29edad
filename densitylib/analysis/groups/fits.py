"""Fit a model to each group, tuned on that group's own rows."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from densitylib.analysis.groups.levels import Group, joined, pooling_factors
from densitylib.comparison.cross_validation import CrossValidation
from densitylib.comparison.ensemble import ENSEMBLE, Ensemble
from densitylib.comparison.models import competitors
from densitylib.core.caching import cached_property
from densitylib.core.data.observations import Observations
from densitylib.core.distributions.density import AnyDensity
from densitylib.core.distributions.wrappers import Inflated
from densitylib.core.errors import DataError
from densitylib.core.estimator import Estimator, RegistryEntry
from densitylib.core.progress import Progress, no_progress
from densitylib.core.splits import Folds, Split, Test, without
from densitylib.core.tuning import Search, Tuner
from densitylib.estimators.registry import lookup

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


@dataclass(frozen=True)
class GroupEnsemble(Ensemble):
    """Takes its members from the panel that suits each group's rows."""

    members: tuple[tuple[str, Estimator], ...] = ()

    def search(self, tuner: Tuner) -> Search:
        data = tuner.folds.data
        joint = [key for key in JOINT_PANEL if key != "kde" or len(data) <= JOINT_KDE_ROWS]
        keys = PANEL if data.dimensions == 1 else joint
        return Ensemble.of_models({key: lookup(key, data.dimensions) for key in keys}).search(tuner)


@dataclass(frozen=True, eq=False)
class Fit:
    densities: dict[Test, AnyDensity]
    estimator: Estimator | None = None  # as tuned on all rows, if those were fitted
    source: str = OWN  # or the ensemble as a STAND_IN, or the pooled curve, BORROWED


@dataclass(frozen=True, eq=False)
class Fitter:
    """Every group is put into folds by itself, so each fold holds its part of every group."""

    groups: Sequence[Group]
    estimator: Estimator
    split: Split

    @cached_property
    def folds(self) -> list[Folds]:
        return [Folds(group.data, self.split) for group in self.groups]

    @cached_property
    def pooled_folds(self) -> Folds:
        """All rows, each in the fold that it has in its group."""
        rows, ids = zip(*(folds.assignment for folds in self.folds), strict=True)
        return Folds(joined(rows, pooling_factors(self.groups)), self.split, np.concatenate(ids))

    def pooled(self, tests: Sequence[Test]) -> Fit:
        if fit := self._fit(self.pooled_folds, tests):
            return fit
        raise DataError("No model can be fitted to the rows that have a label.")

    def separate(
        self, tests: Sequence[Test], progress: Progress = no_progress, pooled: Fit | None = None
    ) -> list[Fit]:
        fits = []
        for done, (group, folds) in enumerate(zip(self.groups, self.folds, strict=True)):
            progress(done / len(self.groups), group.name)
            # Held-out scores need the pooled cells. A fit that is shown has the group's own.
            own = Folds(group.own_data, self.split) if list(tests) == [None] else folds
            if (fit := self._fit(own, tests)) is None:
                pooled = pooled or self.pooled(tests)
                rows = {test: folds.training(without(own_test(folds, test))) for test in tests}
                borrowed = {test: _borrow(pooled.densities[test], rows[test]) for test in tests}
                fit = Fit(borrowed, source=BORROWED)
            fits.append(fit)
        return fits

    def _fit(self, folds: Folds, tests: Sequence[Test]) -> Fit | None:
        data = folds.data
        # Rows that are all on a point mass, or all open on one side, locate no density.
        if not len(data.without_masses) or np.isinf(data.low).all() or np.isinf(data.high).all():
            return None
        own = {test: own_test(folds, test) for test in tests}
        validation = CrossValidation(folds, list(own.values()))
        for estimator, source in ((self.estimator, OWN), (GroupEnsemble(), STAND_IN)):
            with suppress(DataError):  # the model declines this group
                search = validation.search(estimator)
                fits = {
                    t: search.full_fit(None) if t is None else search.density(own[t]) for t in own
                }
                return Fit(fits, search.best(None) if None in own else None, source)
        return None


def offered(data: Observations) -> dict[str, RegistryEntry]:
    """The models that the leaderboard would rank, without the wait for it."""
    models = competitors(data.dimensions).items()
    usable = {key: own for key, own in models if not own.estimator.objection(data.without_masses)}
    return {ENSEMBLE: RegistryEntry("Ensemble (recommended)", GroupEnsemble()), **usable}


def own_test(folds: Folds, test: Test) -> Test:
    """A tiny group has fewer folds than the others, and so no rows in some test folds."""
    return test if test is not None and test < folds.n_folds else None


def _borrow(pooled: AnyDensity, rows: Observations) -> AnyDensity:
    """The pooled curve with the group's own point masses, and a pooled pseudo-count of one."""
    if not isinstance(pooled, Inflated):
        return pooled
    return replace(
        pooled, probabilities=(rows.mass_weights + pooled.probabilities) / (rows.n_eff + 1)
    )
