"""The ensemble: an estimator that averages others, with weights from validation rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from densitylib.comparison.weights import choose_weights
from densitylib.core.arrays import Interval
from densitylib.core.data.observations import Observations
from densitylib.core.distributions.density import AnyDensity
from densitylib.core.distributions.mixture import mixture_of
from densitylib.core.distributions.wrappers import Rounded
from densitylib.core.errors import DataError
from densitylib.core.estimator import Estimator, RegistryEntry
from densitylib.core.fitting import as_recorded, complete_fit, fit_where_possible, within_bounds
from densitylib.core.splits import Split, Test, without
from densitylib.core.tuning import GridSearch, Search, Tuner, tune

ENSEMBLE = "ensemble"
ROWS_TO_TRUST_ZERO = 100  # with as many and none negative, a cut at zero moves no answer by much


@dataclass(frozen=True)
class Ensemble(Estimator):
    """A weighted average of named `members`. Without `weights`, tuning chooses them."""

    method = "Ensemble"
    keeps_to_support = True

    members: tuple[tuple[str, Estimator], ...]
    weights: tuple[float, ...] | None = None
    alternatives: tuple[tuple[Estimator, float], ...] = ()  # see `plausible`

    @classmethod
    def of_models(cls, models: Mapping[str, RegistryEntry]) -> Self:
        blended = {key: model for key, model in models.items() if model.blends} or models
        return cls(tuple((key, model.estimator) for key, model in blended.items()))

    def objection(self, data: Observations) -> None:
        """The members that object are left out."""

    def chosen(self, data: Observations) -> dict[str, float]:
        return {"models": len({name for name, _ in self.members})}

    def plausible(self) -> Sequence[tuple[Estimator, float]]:
        return self.alternatives

    def needs_tuning(self, data: Observations) -> bool:
        return self.weights is None

    def search(self, tuner: Tuner) -> Search:
        return WeightSearch(self, tuner) if self.weights is None else super().search(tuner)

    def fit(self, data: Observations) -> AnyDensity:
        if self.weights is None:
            return tune(self, data, Split()).density
        return as_recorded(self.fit_all([self], [data])[0][0], data)

    def fit_all(
        self, candidates: Sequence[Self], datasets: Sequence[Observations]
    ) -> list[list[AnyDensity]]:
        fits = [fit_where_possible(member, datasets) for _, member in self.members]
        return [[self.blend(own, data)] for data, *own in zip(datasets, *fits, strict=True)]

    def blend(self, fits: Sequence[AnyDensity], data: Observations) -> AnyDensity:
        """The average of the `fits` that are not None, keeping to the bounds and to counts."""
        if not (kept := [at for at, fit in enumerate(fits) if fit is not None]):
            raise DataError("No member of the ensemble can be fitted.")
        fits, names = [fits[at] for at in kept], tuple(self.members[at][0] for at in kept)
        spec, weights = data.spec, np.array(self.weights)[kept]
        if data.dimensions == 1:
            fits = [within_bounds(fit, data, _bounds(data)) for fit in fits]
        mixture = mixture_of(fits, weights / weights.sum(), names)
        return Rounded(mixture) if spec.counts else mixture


def _bounds(data: Observations) -> Interval:
    guessed, (low, high) = data.spec.bounds, data.spec.firm_bounds
    return (max(low, guessed[0]) if data.n_eff >= ROWS_TO_TRUST_ZERO else low), high


class WeightSearch(Search):
    """Weighs every candidate of every member."""

    def __init__(self, ensemble: Ensemble, tuner: Tuner) -> None:
        self.folds, self.searches, reasons = tuner.folds, dict[str, GridSearch](), []
        for name, member in ensemble.members:
            try:
                if own := member.without_unit_limits(self.folds.data):
                    self.searches[name] = tuner.grid_search(own)
            except DataError as reason:
                reasons.append(str(reason))
        if not self.searches:
            raise DataError(f"No model can be fitted. {next(iter(reasons), '')}".strip())
        self._chosen: dict[Test, tuple[Ensemble, list[AnyDensity]]] = {}

    def best(self, test: Test) -> Ensemble:
        return self._choose(test)[0]

    def density(self, test: Test) -> AnyDensity:
        (ensemble, fits), data = self._choose(test), self.folds.training(without(test))
        return complete_fit(ensemble, ensemble.blend(fits, data), data)

    def full_fit(self, test: Test) -> AnyDensity:
        """Scores are of the curve: rounding changes no cell, and heaps would reward memorising."""
        (ensemble, fits), data = self._choose(test), self.folds.training(without(test))
        return complete_fit(ensemble, as_recorded(ensemble.blend(fits, data), data), data)

    def _choose(self, test: Test) -> tuple[Ensemble, list[AnyDensity]]:
        if test not in self._chosen:
            searches = self.searches.items()
            members = [(name, each) for name, own in searches for each in own.candidates]
            fits = [fit for _, own in searches for fit in own.fits(without(test))]
            weights, plausibility = choose_weights(self.folds, test, self.searches)
            kept = np.flatnonzero(weights)
            normalised = tuple((weights[kept] / weights[kept].sum()).tolist())
            # A Bayesian model, or a mixture of one component, repeats a family that is there.
            plausibility = plausibility * [
                own.method != "Bayesian"
                and not (own.method == "Mixture" and fit.parameter_count <= 2)
                for (_, own), fit in zip(members, fits, strict=True)
            ]
            alternatives = tuple(
                (members[at][1], float(plausibility[at] / plausibility.sum()))
                for at in np.flatnonzero(plausibility)
            )
            ensemble = Ensemble(tuple(members[at] for at in kept), normalised, alternatives)
            self._chosen[test] = ensemble, [fits[at] for at in kept]
        return self._chosen[test]
