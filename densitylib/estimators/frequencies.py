"""Smoothed counting: P(k) = (count of k + prior * smooth(k)) / (rows + prior)."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from densitylib.core.arrays import Array, Interval, Mask
from densitylib.core.data.observations import Observations
from densitylib.core.distributions.univariate import NestedDensity, UnivariateDensity
from densitylib.core.distributions.wrappers import Rounded, Truncated
from densitylib.core.estimator import Estimator
from densitylib.core.settings import setting
from densitylib.estimators.kde.estimator import Kde

MOST_VALUES = 2000  # the model stores each one
CURVE_NODES = 200  # of the compressed sample under the smooth curve; a limit on work


@dataclass(frozen=True, eq=False)
class SmoothedPMF(UnivariateDensity, kind="tally"):
    values: Array
    counts: Array
    smooth: NestedDensity  # discrete; it gives unseen values their probability
    prior: float

    @property
    def params(self) -> dict[str, Any]:
        return {"prior": self.prior}

    @property
    def parameter_count(self) -> float:
        weight = self._smooth_weight
        return (1 - weight) * (len(self.values) - 1) + weight * self.smooth.parameter_count

    @property
    def discrete(self) -> bool:
        return True

    @property
    def holds_data(self) -> bool:
        return True

    @property
    def _smooth_weight(self) -> float:
        return self.prior / (self.prior + float(self.counts.sum()))

    def support(self) -> Interval:
        ends = np.append(self.values, self.smooth.support() if self.prior else [])
        return float(ends.min()), float(ends.max())

    def tail_indices(self) -> Interval:
        return self.smooth.tail_indices() if self.prior else (np.inf, np.inf)

    def _breakpoints(self) -> Array:
        return np.append(self.values - 1, self.values)

    def smooth_between(self, low: Array, high: Array) -> Mask:
        return low == high

    def _counted_cdf(self, x: Array) -> Array:
        below = np.append(0, np.cumsum(self.counts))[np.searchsorted(self.values, x, "right")]
        return below / (self.prior + self.counts.sum())

    def _logpdf(self, x: Array) -> Array:
        whole = np.ceil(x - 0.5)
        seen = np.log(self._counted_cdf(whole) - self._counted_cdf(whole - 1))
        return np.logaddexp(seen, np.log(self._smooth_weight) + self.smooth._logpdf(x))

    def _cdf(self, x: Array) -> Array:
        return self._counted_cdf(x) + self._smooth_weight * self.smooth._cdf(x)

    def _sf(self, x: Array) -> Array:
        above = self._counted_cdf(self.values[-1]) - self._counted_cdf(x)
        return above + self._smooth_weight * self.smooth._sf(x)


@dataclass(frozen=True)
class Frequencies(Estimator):
    method = "Histogram"

    prior: float | None = setting(
        None,
        "Prior weight, in rows",
        "Pseudo-counts, spread by a smooth curve, that pull the counts towards it.",
        range=(1e-3, 1e12),
    )

    def objection(self, data: Observations) -> str | None:
        if not data.spec.counts:
            return "needs counts: whole numbers from 0 up"
        if len(data.ordered) > MOST_VALUES:
            return f"needs at most {MOST_VALUES:,} different values"
        return super().objection(data)

    def candidates(self, data: Observations) -> Sequence[Self]:
        if self.prior is not None:
            return [self]
        # From mostly the curve to mostly the counts.
        return [replace(self, prior=float(p)) for p in np.geomspace(4 * data.n_eff, 2, 6).round()]

    def chosen(self, data: Observations) -> dict[str, float]:
        return {"prior": self.prior or 0}

    def fit(self, data: Observations) -> UnivariateDensity:
        return self.fit_all([self], [data])[0][0]

    def fit_all(
        self, candidates: Sequence[Self], datasets: Sequence[Observations]
    ) -> list[list[UnivariateDensity]]:
        fits: list[list[UnivariateDensity]] = []
        for data in datasets:
            curve = Kde(adaptive=True).fit(data.compress(CURVE_NODES))
            smooth = Rounded(Truncated(curve, (data.spec.support,)))
            values, counts = data.ordered.values, np.array(data.ordered.weights)
            fits.append([SmoothedPMF(values, counts, smooth, c.prior or 0) for c in candidates])
        return fits
