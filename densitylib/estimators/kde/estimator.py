"""Kernel density estimation, on any scale, with fixed or adaptive bandwidths."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from densitylib.core import summary
from densitylib.core.arrays import Array
from densitylib.core.density import Density
from densitylib.core.estimator import Estimator
from densitylib.core.observations import Observations
from densitylib.core.scales import SCALES, Scale
from densitylib.core.settings import POSITIVE, setting
from densitylib.core.splits import detail
from densitylib.core.wrappers import Restricted
from densitylib.estimators.kde import bandwidths
from densitylib.estimators.kde.density import KernelSum
from densitylib.estimators.kde.kernels import KERNELS

RULES = {
    "normal_rule": "1.06 rule",
    "silverman": "Silverman's robust rule",
    "sheather_jones": "Sheather-Jones",
}
MULTIPLES = (2.4, 1.6, 1.15, 0.8, 0.55, 0.37, 0.23, 0.13, 0.06, 0.025)  # of Silverman's rule
# Rows within this share of a bandwidth are merged. Kernels with corners need finer runs.
RUN_WIDTHS = {"gaussian": 1 / 4, "box": 1 / 4000}
RUN_WIDTH = 1 / 100


@dataclass(frozen=True)
class Kde(Estimator):
    method = "KDE"

    bandwidth: float | str | None = setting(
        None,
        "Bandwidth",
        "The standard deviation of each kernel, in the units of the chosen scale.",
        range=POSITIVE,
        choices=RULES,
    )
    kernel: str = setting(
        "gaussian",
        "Kernel",
        "The shape placed on each row. It matters far less than the bandwidth.",
        choices={name: kernel.label for name, kernel in KERNELS.items()},
    )
    scale: str = setting("raw", "Scale", "Smooth on this scale, then map back.", choices=SCALES)
    adaptive: bool = setting(False, "Adaptive", "Widen the kernels where rows are sparse.")
    reflect: bool = setting(False, "Reflect at bounds", "Fold back what spills over a bound.")
    multiple: float = 1.0  # a candidate without units, so that it suits every training set

    def objection(self, data: Observations) -> str | None:
        if self.reflect and self.scale == "raw" and np.isinf(data.column.limits).all():
            return "needs a bound to reflect at"
        if self.bandwidth is not None and not data.censored:
            return Scale.objection(self.scale, data)  # with nothing to tune, any few rows will do
        return super().objection(data) or Scale.objection(self.scale, data)

    def candidates(self, data: Observations) -> Sequence[Self]:
        if self.bandwidth is not None:
            return [self]
        return [replace(self, multiple=multiple) for multiple in MULTIPLES]

    def chosen(self, data: Observations) -> dict[str, float]:
        return {"bandwidth": self._bandwidth(Scale.of(self.scale, data).points(data))}

    def fit(self, data: Observations) -> Density:
        return self._fits([self], data, exact=True)[0]

    def fit_all(
        self, candidates: Sequence[Self], datasets: Sequence[Observations]
    ) -> list[list[Density]]:
        return [self._fits(candidates, data, exact=False) for data in datasets]

    def _fits(self, candidates: Sequence[Self], data: Observations, exact: bool) -> list[Density]:
        scale = Scale.of(self.scale, data)
        rows = scale.points(data if exact else data.summary(detail(data))).ordered
        local = _abramson(rows) if self.adaptive else None
        step, fits = data.column.step, []
        for candidate in candidates:
            bandwidth = candidate._bandwidth(rows)
            narrowest = bandwidth * (local[1].min() if local else 1.0)
            centres, weights = _merged(rows, narrowest * RUN_WIDTHS.get(self.kernel, RUN_WIDTH))
            factors = np.interp(centres, *local) if local else np.ones(len(centres))
            widths = bandwidth * factors
            if candidate.bandwidth is None and step:  # any narrower, and the curve is a comb
                widths = np.maximum(
                    widths, step / 2 / scale.stretch(scale.backward(centres)).clip(step / 2)
                )
            fit = KernelSum(centres, weights / weights.sum(), widths, bandwidth, self.kernel)
            reflects = self.reflect and self.scale == "raw"
            fits.append(_reflected(fit, data) if reflects else scale.untransformed(fit))
        return fits

    def _bandwidth(self, rows: Observations) -> float:
        if isinstance(self.bandwidth, float):
            return self.bandwidth
        if self.bandwidth is not None:
            return bandwidths.RULES[self.bandwidth](rows)
        tuned = self.multiple * 0.9 * min(rows.spread, rows.sd or np.inf) * rows.total**-0.2
        return max(tuned, rows.column.step / 2)


def _merged(rows: Observations, width: float) -> tuple[Array, Array]:
    values, weights = rows.values, rows.weights
    if len(rows) <= 400:
        return values, weights
    starts = summary.runs_by_width(values, width)
    return (
        summary.merge_runs(values, weights, starts)
        if len(starts) < len(rows) / 3
        else (values, weights)
    )


def _abramson(rows: Observations) -> tuple[Array, Array]:
    """Points, and the factor on the bandwidth there: one over the root of a pilot density."""
    rows = rows.summary(512)
    pilot = Kde(multiple=0.8).fit(rows).logpdf(rows.values)
    return rows.values, np.exp((np.average(pilot, weights=rows.weights) - pilot) / 2)


def _reflected(fit: KernelSum, data: Observations) -> Density:
    low, high = data.column.limits
    reach = KERNELS[fit.kernel].reach * fit.widths
    left = np.flatnonzero(fit.centres - reach < low)[::-1]
    right = np.flatnonzero(fit.centres + reach > high)[::-1]
    centres = np.concatenate(
        [2 * low - fit.centres[left], fit.centres, 2 * high - fit.centres[right]]
    )
    source = np.concatenate([left, np.arange(len(reach)), right])
    shares = fit.shares[source] / fit.shares[source].sum()
    mirrored = replace(fit, centres=centres, shares=shares, widths=fit.widths[source])
    return Restricted(mirrored, ((low, high),))
