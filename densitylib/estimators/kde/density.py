"""A sum of kernels: p(x) = sum of share_i K((x - centre_i) / width_i) / width_i."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from densitylib.core.arrays import Array, log_sum_exp
from densitylib.core.caching import cached_property
from densitylib.core.density import Density
from densitylib.estimators.kde.kernels import KERNELS

BLOCK = 40_000  # pairs of a point and a centre that are held at once
FAINT = 1e-7  # below this, the centres out of reach may matter


@dataclass(frozen=True, eq=False)
class KernelSum(Density, kind="kde"):
    centres: Array  # sorted
    shares: Array
    widths: Array
    bandwidth: float  # the typical width
    kernel: str = "gaussian"

    @property
    def params(self) -> dict[str, Any]:
        return {"bandwidth": self.bandwidth}

    @property
    def parameter_count(self) -> float:
        """About the trace of the smoother: 0.4 for each bandwidth that the rows cover."""
        return 1 + float(np.minimum(0.4 * np.diff(self.centres) / self.widths[1:], 1).sum())

    @property
    def holds_data(self) -> bool:
        return True

    def grain(self, x: Array) -> float:
        return float(self.widths.min()) if self.kernel == "gaussian" else 0.0

    def _logpdf(self, x: Array) -> Array:
        kernel, heights = KERNELS[self.kernel], self.shares / self.widths
        sums = self._near_sum(x, kernel.pdf, heights)
        logs = np.log(sums)
        if kernel.logpdf and (far := np.flatnonzero(sums * self.widths.min() < FAINT)).size:
            for rows in np.array_split(far, 1 + len(far) * len(heights) // BLOCK):
                terms = kernel.logpdf((x[rows, None] - self.centres) / self.widths)
                logs[rows] = log_sum_exp(terms + np.log(heights), axis=1)
        return logs

    def _cdf(self, x: Array) -> Array:
        kernel = KERNELS[self.kernel]
        levels = self._near_sum(x, kernel.cdf, self.shares, cumulative=True)
        if kernel.logpdf and (far := levels < FAINT).any():  # only the first centres count there
            z = (x[far, None] - self.centres[:500]) / self.widths[:500]
            levels[far] = np.maximum(levels[far], kernel.cdf(z) @ self.shares[:500])
        return levels

    def _sf(self, x: Array) -> Array:
        return self._mirror._cdf(-x)

    @cached_property
    def _mirror(self) -> "KernelSum":
        flipped = -self.centres[::-1], self.shares[::-1].copy(), self.widths[::-1].copy()
        return KernelSum(*flipped, self.bandwidth, self.kernel)

    def _sample(self, size: int, rng: np.random.Generator) -> Array:
        chosen = rng.choice(len(self.shares), size, p=self.shares)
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
        start = 0
        while start < len(x):
            first = firsts[start]
            allowed = 2 * max(lasts[start] - first, 40)  # centres, so half the pairs are useful
            stop = min(
                start + max(BLOCK // allowed, 1), lasts.searchsorted(first + allowed, "right")
            )
            near = slice(first, lasts[stop - 1])
            z = x[start:stop, None] - self.centres[near]
            z /= self.widths[near]
            passed = weights[:first].sum() if cumulative else 0.0
            sums[order[start:stop]] = shape(z) @ weights[near] + passed
            start = stop
        return sums
