"""Maximum likelihood for any family: the closed form where there is one, else Newton's method."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from densitylib.core.arrays import Array
from densitylib.core.data.observations import Observations
from densitylib.core.errors import DataError
from densitylib.core.estimator import Estimator
from densitylib.core.settings import ANY_NUMBER, POSITIVE, Setting, setting
from densitylib.estimators.parametric.density import FAMILIES, ParametricDensity, respell
from densitylib.estimators.parametric.family import Family, Kind
from densitylib.estimators.parametric.likelihood import Batch, Likelihood
from densitylib.estimators.parametric.newton import maximise

FINAL_NODES = 1024  # the size of the compressed sample in a final fit
MOST_TRIALS = 1000  # that a fit considers; the beta-binomial's CDF sums over them
RANGES = {
    Kind.POSITIVE: POSITIVE,
    Kind.POSITIVE_BELOW_DATA: POSITIVE,
    Kind.PROBABILITY: (0.0, 1.0),
    Kind.OVER_ONE: (1 + 1e-9, 1e3),
    Kind.TRIALS: (1, MOST_TRIALS),
}


@dataclass(frozen=True)
class Parametric(Estimator):
    """Every parameter is also a setting, and giving it a value pins it.

    Examples
    --------
    >>> fit = dl.fit([1.2, 3.4, 0.7, 2.7], "gamma", shape=1, resolution=0)
    >>> round(fit.params["rate"], 3)
    0.5
    """

    method = "Parametric"
    takes_censored = True
    fewest_rows = 2

    key: str
    pinned: tuple[tuple[str, float], ...] = ()
    free_threshold: bool = setting(
        False, "Free the threshold", "Estimate where the density starts, and a beta's end."
    )

    @property
    def family(self) -> Family:
        return FAMILIES[self.key]

    @property
    def _has_limits(self) -> bool:
        return bool(self.family.default_limits)

    def settings(self) -> dict[str, Setting]:
        pins = {
            name: Setting(
                name.replace("_", " "),
                "Hold this parameter at a value. Leave it empty to estimate it.",
                RANGES.get(kind, ANY_NUMBER),
                whole=kind is Kind.TRIALS,
            )
            for name, kind in self.family.kinds.items()
        }
        return pins | (super().settings() if self.family.positive or self._has_limits else {})

    def configured(self, **values: Any) -> Self:
        pins = self._checked(respell(values))
        free = pins.pop("free_threshold", self.free_threshold)
        return replace(self, pinned=tuple((dict(self.pinned) | pins).items()), free_threshold=free)

    def objection(self, data: Observations) -> str | None:
        family, pinned = self.family, dict(self.candidates(data)[0].pinned)
        free = len(family.parameters.keys() - pinned.keys()) + self.free_threshold
        fewest = free if self.key == "normal" else 2 * free  # so that some model fits any column
        if data.n_eff < fewest or (len(data.ordered) < free and not data.censored):
            return f"needs at least {fewest} rows and {free} different values"
        if free > 1 and data.censored and data.ordered.low.max() <= data.ordered.high.min():
            return "has no maximum likelihood fit, since a single value would explain every row"
        ends = data.compress(FINAL_NODES).cells
        first, last = ends[1].min(), ends[0].max()  # the support must reach into every row
        if family.discrete:
            if not (data.spec.counts or _exact_counts(data)):
                return "needs counts: whole numbers from 0 up"
            if family.smallest_count and first < family.smallest_count:
                return f"needs counts from {family.smallest_count} up"
            if "extra_zeros" in family.parameters and (first >= 1 or data.spec.windowed):
                return "needs zeros that are not already a point mass"
            if "trials" in family.parameters and last > pinned.get("trials", MOST_TRIALS):
                return f"needs counts of at most {pinned.get('trials', MOST_TRIALS):g}"
        if family.positive and not self.free_threshold:
            threshold = pinned.get("threshold", 0)
            if first < threshold or (first == threshold and not family.dense_at_threshold):
                return f"needs values above {threshold:g}"
            if data.spread < 1e-5 * (first - threshold):  # scipy's formulas run out of digits
                return f"cannot follow values that vary so little, so far from {threshold:g}"
        if self._has_limits and not pinned.get("lower", -np.inf) < first:
            return "needs values strictly between its limits"
        if self._has_limits and not last < pinned.get("upper", np.inf):
            return "needs values strictly between its limits"
        return None

    def candidates(self, data: Observations) -> Sequence[Self]:
        """The one candidate, with the limits that the column's description gives."""
        known: dict[str, float] = {}
        low, high = data.spec.bounds
        if self._has_limits and not self.free_threshold:
            margin = 0.5 if data.spec.counts else 0.0
            if np.isfinite(high - low):
                known = {"lower": low - margin, "upper": high + margin}
            elif low == 0 and data.ordered.values[-1] < 1:
                known = self.family.default_limits
        elif "trials" in self.family.parameters and high <= MOST_TRIALS:
            known = {"trials": np.floor(high)}
        return [replace(self, pinned=tuple((known | dict(self.pinned)).items()))]

    def without_unit_limits(self, data: Observations) -> Self:
        guesses = self._has_limits and np.isinf(data.spec.bounds[1]) and data.ordered.values[-1] < 1
        return replace(self, free_threshold=True) if guesses else self

    def likelihood(self, batch: Batch, **held: Any) -> Likelihood:
        free = self.free_threshold and self.family.positive
        return Likelihood(self.family, batch, dict(self.pinned) | held, free)

    def fit(self, data: Observations) -> ParametricDensity:
        (member,), (score,) = self.members([data], FINAL_NODES, tolerance=1e-5, steps=200)
        if not np.isfinite(score) and (self.pinned or np.isnan(list(member.values.values())).any()):
            raise DataError(f"No {self.family.label} with these settings can give every row.")
        return member

    def fit_all(
        self, candidates: Sequence[Self], datasets: Sequence[Observations]
    ) -> list[list[ParametricDensity]]:
        return [
            [member]
            for member in candidates[0].members(datasets, None, tolerance=0.03, steps=24)[0]
        ]

    @np.errstate(all="ignore")  # the search visits parameters that overflow, and turns back
    def members(
        self, datasets: Sequence[Observations], size: int | None, tolerance: float, steps: int
    ) -> tuple[list[ParametricDensity], Array]:
        """Each data set's fit and mean log-likelihood, to `tolerance` nats over all its rows."""
        options, held = 1, {}
        if "trials" in self.family.parameters and "trials" not in dict(self.pinned):
            trials = np.array([_trials_to_try(data) for data in datasets])
            options, held = trials.shape[1], {"trials": trials.ravel()}
        batch = Batch([data for data in datasets for _ in range(options)], size)
        likelihood = self.likelihood(batch, **held)
        values = {name: value.astype(float) for name, value in likelihood.guess.items()}
        if likelihood.free and (open_ := np.flatnonzero(~likelihood.solved)).size:
            best, _ = maximise(
                lambda points, which: likelihood(points, open_[which]),
                likelihood.start[open_],
                tolerance / batch.n_eff[open_],
                self.family.nonsmooth,
                steps,
            )
            for name, value in likelihood.parameters(best[:, None], open_).items():
                values[name][open_] = value[:, 0]
        everyone = np.arange(len(batch.n_eff))
        scores = likelihood.at({n: v[:, None] for n, v in values.items()}, everyone)[:, 0]
        winners = everyone[::options] + scores.reshape(-1, options).argmax(axis=1)
        pinned = tuple(dict(self.pinned))
        members = [
            ParametricDensity(
                self.key, {name: float(value[at]) for name, value in values.items()}, pinned
            )
            for at in winners
        ]
        return members, scores[winners]


def _exact_counts(data: Observations) -> bool:
    if data.spec.resolution or data.censored:
        return False
    values = data.ordered.values
    in_range = values[0] >= 0 and values[-1] < 1e14
    return in_range and not (values[:100] % 1).any() and not (values % 1).any()


def _trials_to_try(data: Observations) -> Array:
    """From the largest count upwards, and closely around the estimate by moments."""
    largest = max(np.ceil(data.ordered.values[-1]), 1)
    by_moments = data.mean**2 / max(data.mean - data.sd**2, data.mean / 10, 1e-9)
    near = np.round(by_moments) + np.arange(-1, 2)
    further = np.append(largest + np.arange(3), np.ceil(largest * np.array([1.3, 2, 5])))
    return np.clip(np.append(further, near), largest, MOST_TRIALS)
