"""A sum of kernels: p(x) = sum of share_i K((x - centre_i) / width_i) / width_i."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from densitylib.core.arrays import EVERYWHERE, Array, Indices, Interval, Mask, log_sum_exp
from densitylib.core.caching import cached_property
from densitylib.core.distributions.univariate import UnivariateDensity, pooled_variance
from densitylib.estimators.kde.kernels import KERNELS

BLOCK = 40_000  # pairs of a point and a centre that are held at once
SPARE_CENTRES = 80  # that a block may add to its first point's; fewer would mean more blocks
OUTERMOST = 500  # centres that are summed for a far tail; a limit on work
FAINT = 1e-7  # below this, the centres out of reach may matter


@dataclass(frozen=True, eq=False)
class KdeDensity(UnivariateDensity, kind="kde"):
    centres: Array  # sorted
    weights: Annotated[Array, Field(alias="shares")]
    widths: Array
    bandwidth: float  # the typical width
    kernel: str = "gaussian"

    @property
    def params(self) -> dict[str, Any]:
        return {"bandwidth": self.bandwidth}

    @property
    def parameter_count(self) -> float:
        """About the trace of the smoother: K(0) = 0.4 for each bandwidth that the rows cover."""
        return 1 + float(np.minimum(0.4 * np.diff(self.centres) / self.widths[1:], 1).sum())

    @property
    def holds_data(self) -> bool:
        return True

    def support(self) -> Interval:
        kernel = KERNELS[self.kernel]
        if kernel.logpdf:
            return EVERYWHERE
        reach = kernel.reach * self.widths
        return float((self.centres - reach).min()), float((self.centres + reach).max())

    def tail_indices(self) -> Interval:
        return np.inf, np.inf

    def _mean(self) -> float:
        return float(self.weights @ self.centres)

    def _var(self) -> float:
        # Each kernel has variance 1.
        return pooled_variance(self.weights, self.centres, self.widths**2)

    def length_scale(self, x: Array) -> float:
        return float(self.widths.min()) if self.kernel == "gaussian" else 0.0

    def smooth_between(self, low: Array, high: Array) -> Mask:
        widths = np.minimum(*np.interp([low, high], self.centres, self.widths))
        return high <= low + KERNELS[self.kernel].smooth_within * widths

    def _logpdf(self, x: Array) -> Array:
        kernel, heights = KERNELS[self.kernel], self.weights / self.widths
        sums = self._near_sum(x, kernel.pdf, heights)
        logs = np.log(sums)
        if kernel.logpdf and (far := np.flatnonzero(sums * self.widths.min() < FAINT)).size:
            far = far[np.argsort(x[far])]
            for rows, near in _blocks(*self._beyond_reach(x[far])):
                terms = kernel.logpdf((x[far[rows], None] - self.centres[near]) / self.widths[near])
                logs[far[rows]] = log_sum_exp(terms + np.log(heights[near]), axis=1)
        return logs

    def _cdf(self, x: Array) -> Array:
        kernel = KERNELS[self.kernel]
        levels = self._near_sum(x, kernel.cdf, self.weights, cumulative=True)
        if kernel.logpdf and (far := levels < FAINT).any():  # only the first centres count there
            z = (x[far, None] - self.centres[:OUTERMOST]) / self.widths[:OUTERMOST]
            levels[far] = np.maximum(levels[far], kernel.cdf(z) @ self.weights[:OUTERMOST])
        return levels

    def _sf(self, x: Array) -> Array:
        return self._mirror._cdf(-x)

    @cached_property
    def _mirror(self) -> "KdeDensity":
        flipped = -self.centres[::-1], self.weights[::-1].copy(), self.widths[::-1].copy()
        return KdeDensity(*flipped, self.bandwidth, self.kernel)

    def _sample(self, size: int, rng: np.random.Generator) -> Array:
        chosen = rng.choice(len(self.weights), size, p=self.weights)
        return self.centres[chosen] + self.widths[chosen] * KERNELS[self.kernel].sample(size, rng)

    def _near_sum(
        self, x: Array, shape: Callable[[Array], Array], weights: Array, cumulative: bool = False
    ) -> Array:
        """Sum over the centres within reach, a block of neighbouring points at a time."""
        order = np.argsort(x)
        x, sums = x[order], np.empty(len(x))
        reach = KERNELS[self.kernel].reach * self.widths
        firsts = np.maximum.accumulate(self.centres + reach).searchsorted(x)
        lasts = np.minimum.accumulate((self.centres - reach)[::-1])[::-1].searchsorted(x, "right")
        inverse_widths = 1 / self.widths
        passed = np.append(0, np.cumsum(weights)) if cumulative else np.zeros(len(weights) + 1)
        for rows, near in _blocks(firsts, lasts):
            z = x[rows, None] - self.centres[near]
            z *= inverse_widths[near]
            sums[order[rows]] = shape(z) @ weights[near] + passed[near.start]
        return sums

    def _beyond_reach(self, x: Array) -> tuple[Indices, Indices]:
        """For sorted points far from all centres, the ends of the run of those that matter."""
        above = self.centres.searchsorted(x)
        sides = np.stack([above - 1, above]).clip(0, len(self.centres) - 1)
        nearest = (np.abs(x - self.centres[sides]) / self.widths[sides]).min(axis=0)
        radius = (nearest + KERNELS[self.kernel].reach) * self.widths.max()
        firsts = np.minimum(self.centres.searchsorted(x - radius), sides[0])
        lasts = np.maximum(self.centres.searchsorted(x + radius), sides[1] + 1)
        return np.minimum.accumulate(firsts[::-1])[::-1], np.maximum.accumulate(lasts)


def _blocks(firsts: Indices, lasts: Indices) -> Iterator[tuple[slice, slice]]:
    """Runs of sorted points, each with the centres that any of them needs."""
    start = 0
    for _ in range(len(firsts)):  # a block holds at least one point
        first = firsts[start]
        allowed = lasts[start] - first + SPARE_CENTRES
        stop = min(start + BLOCK // allowed, lasts.searchsorted(first + allowed, "right"))
        stop = max(stop, start + 1)
        yield slice(start, stop), slice(first, lasts[stop - 1])
        if (start := stop) == len(firsts):
            return
