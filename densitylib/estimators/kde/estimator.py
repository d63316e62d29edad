"""Kernel density estimation, on any scale, with fixed or adaptive bandwidths."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from densitylib.core.arrays import Array, Mask
from densitylib.core.data import compression
from densitylib.core.data.observations import NORMAL_IQR, Observations
from densitylib.core.distributions.transforms import SCALES, Transform
from densitylib.core.distributions.univariate import UnivariateDensity
from densitylib.core.distributions.wrappers import Truncated
from densitylib.core.estimator import Estimator
from densitylib.core.settings import POSITIVE, setting
from densitylib.core.splits import n_fine_nodes
from densitylib.estimators.kde import bandwidths
from densitylib.estimators.kde.density import KdeDensity
from densitylib.estimators.kde.kernels import KERNELS

RULES = {
    "normal_rule": "1.06 rule",
    "silverman": "Silverman's robust rule",
    "sheather_jones": "Sheather-Jones",
}
# The tuning grid, in multiples of Silverman's rule. It is finest near 1, where the optimum of a
# smooth density lies, and reaches far below for skewed or multimodal data.
MULTIPLES = (2.4, 1.6, 1.15, 0.8, 0.55, 0.37, 0.23, 0.13, 0.06, 0.025)
# A final fit must be accurate pointwise, so it merges only rows within this fraction of a
# bandwidth. Non-smooth kernels need narrower runs.
RUN_WIDTHS = {"gaussian": 1 / 4, "box": 1 / 4000}
RUN_WIDTH = 1 / 100
QUICK_RUNS = 3 / 4  # of a kernel's `smooth_within`, for fits that are only scored
FEW_CENTRES = 100  # below this, merging costs more time than it saves
EXACT_CENTRES = 400  # up to this many rows, a final fit is the exact sum
PILOT_NODES = 512  # size of the compressed sample for an adaptive KDE's pilot density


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
    reflect: bool = setting(
        False, "Reflect at bounds", "Boundary correction: mirror kernels at a bound."
    )
    multiple: float = 1.0  # of Silverman's rule; unitless, so it suits every training set

    def objection(self, data: Observations) -> str | None:
        if self.reflect and self.scale == "raw" and np.isinf(data.spec.support).all():
            return "needs a bound to reflect at"
        if self.bandwidth is not None and not data.censored:
            # With nothing to tune, there is no minimum sample size.
            return Transform.objection(self.scale, data)
        return super().objection(data) or Transform.objection(self.scale, data)

    def candidates(self, data: Observations) -> Sequence[Self]:
        if self.bandwidth is not None:
            return [self]
        return [replace(self, multiple=multiple) for multiple in MULTIPLES]

    def chosen(self, data: Observations) -> dict[str, float]:
        return {"bandwidth": self._bandwidths([self], data)[0]}

    def fit(self, data: Observations) -> UnivariateDensity:
        return self._fits([self], data, RUN_WIDTHS.get(self.kernel, RUN_WIDTH), EXACT_CENTRES)[0]

    def fit_all(
        self, candidates: Sequence[Self], datasets: Sequence[Observations]
    ) -> list[list[UnivariateDensity]]:
        run_width = QUICK_RUNS * KERNELS[self.kernel].smooth_within
        continuous = self.kernel != "box"  # its jumps need the finest runs everywhere
        unmerged = FEW_CENTRES if continuous else EXACT_CENTRES
        return [self._fits(candidates, data, run_width, unmerged, continuous) for data in datasets]

    def _fits(
        self,
        candidates: Sequence[Self],
        data: Observations,
        run_width: float,
        unmerged: int,
        by_local_width: bool = False,
    ) -> list[UnivariateDensity]:
        """Rows within `run_width` bandwidths are merged: local ones, or else the narrowest."""
        scale, step = Transform.from_name(self.scale, data), data.spec.recorded_step
        local = _abramson(data, scale) if self.adaptive else None
        warp = _bandwidth_scale(*local) if local and by_local_width else np.asarray
        run_width *= local[1].min() if local and not by_local_width else 1.0
        wanted = self._bandwidths(candidates, data)

        def mergeable(low: Array, high: Array) -> Mask:
            start, end = (warp(scale.positions(x, data.spec)) for x in (low, high))
            return end - start <= run_width * min(wanted)

        # A rule has read every row already, so one pass over them is quicker than compressing.
        by_rule = isinstance(self.bandwidth, str)
        rows = scale.points(
            data.ordered if by_rule else data.compress(n_fine_nodes(data), mergeable)
        )
        centres, weights, fits = rows.values, rows.weights, {}
        for at in np.argsort(wanted):  # each merges the centres of the one before it
            if len(centres) > unmerged:
                centres, weights = _merge_centres(centres, weights, run_width * wanted[at], warp)
            widths = wanted[at] * (np.interp(centres, *local) if local else np.ones(len(centres)))
            if self.bandwidth is None and step:  # a narrower kernel peaks at each rounded value
                widths = np.maximum(
                    widths, step / 2 / scale.jacobian(scale.inverse(centres)).clip(step / 2)
                )
            fit = KdeDensity(centres, weights / weights.sum(), widths, wanted[at], self.kernel)
            reflects = self.reflect and self.scale == "raw"
            fits[at] = _reflect(fit, data) if reflects else scale.untransformed(fit)
        return [fits[at] for at in sorted(fits)]

    def _bandwidths(self, candidates: Sequence[Self], data: Observations) -> list[float]:
        """Candidates differ only in their `multiple`."""
        scale = Transform.from_name(self.scale, data)
        if isinstance(self.bandwidth, str):
            return [bandwidths.RULES[self.bandwidth](scale.points(data))] * len(candidates)
        if self.bandwidth is not None:
            return [float(self.bandwidth)] * len(candidates)
        # Compression preserves the sd, but not the quartiles.
        rows = scale.points(data.compress(n_fine_nodes(data)))
        lower, upper = scale.positions(data.quantile([0.25, 0.75]), data.spec)
        spread = min(float(upper - lower) / NORMAL_IQR, rows.sd) or rows.sd or rows.spread
        silverman = bandwidths.SILVERMAN_FACTOR * spread * data.n_eff**-0.2
        return [max(each.multiple * silverman, rows.spec.recorded_step / 2) for each in candidates]


def _merge_centres(
    values: Array, weights: Array, width: float, warp: Callable[[Array], Array]
) -> tuple[Array, Array]:
    starts = compression.runs_by_width(warp(values), width)
    if np.minimum(np.diff(starts, append=len(values)), 2).sum() < 0.8 * len(values):
        return compression.merge_runs(values, weights, starts)
    return values, weights


def _abramson(data: Observations, scale: Transform) -> tuple[Array, Array]:
    """Points, and local bandwidth factors there, by the square-root law of Abramson (1982)."""
    rows = scale.points(data.compress(n_fine_nodes(data))).compress(PILOT_NODES)
    pilot = Kde(multiple=0.8).fit(rows).logpdf(rows.values)
    return rows.values, np.exp((np.average(pilot, weights=rows.weights) - pilot) / 2)


def _bandwidth_scale(points: Array, factors: Array) -> Callable[[Array], Array]:
    """The monotone map under which the local bandwidth factor is about 1 everywhere."""
    gaps = np.diff(points) / np.minimum(factors[1:], factors[:-1])
    middle = len(gaps) // 2  # sums start here, so that an outlier does not absorb their digits
    below, above = np.cumsum(gaps[:middle][::-1]), np.cumsum(gaps[middle:])
    warped = np.concatenate([-below[::-1], [0], above])
    return lambda x: np.interp(x, points, warped)


def _reflect(fit: KdeDensity, data: Observations) -> UnivariateDensity:
    low, high = data.spec.support
    reach = KERNELS[fit.kernel].reach * fit.widths
    left = np.flatnonzero(fit.centres - reach < low)[::-1]
    right = np.flatnonzero(fit.centres + reach > high)[::-1]
    centres = np.concatenate(
        [2 * low - fit.centres[left], fit.centres, 2 * high - fit.centres[right]]
    )
    source = np.concatenate([left, np.arange(len(reach)), right])
    weights = fit.weights[source] / fit.weights[source].sum()
    mirrored = replace(fit, centres=centres, weights=weights, widths=fit.widths[source])
    return Truncated(mirrored, ((low, high),))
