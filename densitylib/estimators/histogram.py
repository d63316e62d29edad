"""Histograms: p(x) = (count + prior) / (all counts and priors) / width of x's bin."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field

from densitylib.core.arrays import Array, Interval, Mask
from densitylib.core.caching import cached_property
from densitylib.core.data import compression
from densitylib.core.data.observations import NORMAL_IQR, Observations
from densitylib.core.distributions.univariate import UnivariateDensity, pooled_variance
from densitylib.core.estimator import Estimator
from densitylib.core.settings import setting

MOST_BINS = 2000  # more than a chart has pixels
SCOTT_FACTOR = 3.49  # the best width for normal data is this times sd / n^(1/3) (Scott, 1979)
LLOYD_STEPS = 30  # bounds the work; k-means edges need not converge to make a histogram
RULES = {"sturges": "Sturges", "scott": "Scott", "freedman_diaconis": "Freedman-Diaconis"}
BINNINGS = {"equal_width": "Equal width", "equal_count": "Equal count", "k_means": "K-means"}


@dataclass(frozen=True, eq=False)
class HistogramDensity(UnivariateDensity, kind="histogram"):
    edges: Array
    probabilities: Annotated[Array, Field(alias="shares")]

    @property
    def params(self) -> dict[str, Any]:
        return {"bins": len(self.probabilities)}

    @property
    def parameter_count(self) -> float:
        return int(np.count_nonzero(self.probabilities)) + 1  # the two ends, and all bins but one

    @cached_property
    def _levels(self) -> Array:
        return np.append(0, np.cumsum(self.probabilities))

    def _after_loading(self) -> Self:
        if len(self.edges) != len(self.probabilities) + 1 or not (np.diff(self.edges) > 0).all():
            raise ValueError("The edges must rise, with one bin between each pair.")
        return self

    def support(self) -> Interval:
        filled = np.flatnonzero(self.probabilities)
        return float(self.edges[filled[0]]), float(self.edges[filled[-1] + 1])

    def tail_indices(self) -> Interval:
        return np.inf, np.inf

    def _breakpoints(self) -> Array:
        return self.edges

    def _mean(self) -> float:
        return float(self.probabilities @ (self.edges[:-1] + self.edges[1:]) / 2)

    def _var(self) -> float:
        middles, widths = (self.edges[:-1] + self.edges[1:]) / 2, np.diff(self.edges)
        return pooled_variance(self.probabilities, middles, widths**2 / 12)

    def smooth_between(self, low: Array, high: Array) -> Mask:
        return self.edges.searchsorted(low) == self.edges.searchsorted(high)

    def _logpdf(self, x: Array) -> Array:
        heights = np.concatenate(
            [[0], self.probabilities / (self.edges[1:] - self.edges[:-1]), [0]]
        )
        return np.log(heights[np.searchsorted(self.edges, x) + (x == self.edges[0])])

    def _cdf(self, x: Array) -> Array:
        return np.interp(x, self.edges, self._levels)

    def _sf(self, x: Array) -> Array:
        return np.interp(x, self.edges, np.append(np.cumsum(self.probabilities[::-1])[::-1], 0))

    def _ppf(self, p: Array) -> Array:
        return np.interp(p, self._levels, self.edges)


@dataclass(frozen=True)
class Histogram(Estimator):
    """A density that is flat within each bin.

    Examples
    --------
    >>> dl.fit(np.random.default_rng(0).normal(size=200), "histogram", bins=8)
    HistogramDensity(bins=8)
    """

    method = "Histogram"

    binning: str = setting("equal_width", "Bins", "Where the edges go.", choices=BINNINGS)
    bins: int | str | None = setting(
        None,
        "Number of bins",
        "More bins follow the data more closely, and its noise too.",
        range=(1, MOST_BINS),
        whole=True,
        choices=RULES,
    )
    prior: float = setting(
        0.5,  # Jeffreys's prior for a multinomial
        "Prior count",
        "A pseudo-count added to each bin, so that an empty bin is unlikely and not impossible.",
        range=(0, 100),
    )

    def candidates(self, data: Observations) -> Sequence[Self]:
        if self.bins is not None:
            return [self]
        # Ten counts over a 40-fold range, up to four times the square-root rule.
        most = min(4 * np.sqrt(data.n_eff), data.n_eff / 2, MOST_BINS)
        counts = np.unique(np.geomspace(max(1, most / 40), most, 10).round())
        return [replace(self, bins=int(count)) for count in counts]

    def chosen(self, data: Observations) -> dict[str, float]:
        """The bins in use, which rounding and far rows can make fewer or more than were asked."""
        return {"bins": len(self.edges(data)) - 1}

    def fit(self, data: Observations) -> HistogramDensity:
        rows, edges = data.ordered, self.edges(data)
        below = compression.weight_below(rows.values, rows.weights, edges)
        below[0] = 0
        counts = below[1:] - below[:-1] + self.prior
        return HistogramDensity(edges, counts / counts.sum())

    def requested_bins(self, data: Observations) -> int:
        """The setting as a number, with a rule worked out."""
        if isinstance(self.bins, int):
            return self.bins
        if self.bins == "sturges":
            return int(np.ceil(np.log2(data.n_eff) + 1))
        scale = SCOTT_FACTOR * data.sd if self.bins == "scott" else 2 * NORMAL_IQR * data.spread
        low, high = data.trimmed_range
        return int(
            np.clip(np.ceil((high - low) * np.cbrt(data.n_eff) / (scale or 1)), 1, MOST_BINS)
        )

    def edges(self, data: Observations) -> Array:
        """Rows far outside the bulk get one bin on their side, so that the bulk keeps the rest."""
        rows, count, step = data.ordered, self.requested_bins(data), data.spec.resolution
        inner = (
            _equal_widths(data, count)
            if self.binning == "equal_width"
            else _equal_counts(rows, count)
        )
        if self.binning == "k_means":
            inner = _k_means_edges(data.compress(max(8 * count, 1024)), inner)
        half = step / 2 or (data.spread / 2 if len(rows) == 1 else 0.0)
        first, last = rows.values[0] - half, rows.values[-1] + half
        edges = np.concatenate([[first], inner, [max(last, inner.max(initial=last))]])
        if step:  # to the nearest boundary between recorded values
            anchor = rows.mode - half
            edges = anchor + step * np.floor((edges - anchor) / step + 0.499)
            edges[[0, -1]] += (
                step * np.array([-1, 1]) * [edges[0] >= first + half, edges[-1] < last - half]
            )
        return np.unique(np.clip(edges, *data.spec.support))


def _equal_widths(data: Observations, count: int) -> Array:
    """Across the bulk. With rounded values each bin holds the same whole number of steps."""
    (low, high), step = data.trimmed_range, data.spec.resolution
    if not step:
        return np.linspace(low, high, count + 1)
    steps = round((high - low) / step) + 1
    per_bin = -(-steps // count)
    return low + step * (float(per_bin) * np.arange(-(-steps // per_bin) + 1) - 0.5)


def _equal_counts(rows: Observations, count: int) -> Array:
    cuts = compression.index_at(rows.weights, np.arange(1, count) / count)
    return rows.values[cuts] / 2 + rows.values[np.minimum(cuts + 1, len(rows) - 1)] / 2


def _k_means_edges(rows: Observations, edges: Array) -> Array:
    """Lloyd's steps. On sorted rows each is a look-up in running sums, with no pass over them."""
    weights = np.append(0, np.cumsum(rows.weights))
    moments = np.append(0, np.cumsum(rows.weights * (rows.values - rows.values[0])))
    cuts = np.empty(0, np.intp)
    for _ in range(LLOYD_STEPS):
        before, cuts = cuts, np.concatenate([[0], rows.values.searchsorted(edges), [len(rows)]])
        if np.array_equal(before, cuts):
            break
        weight, moment = weights[cuts], moments[cuts]
        held = weight[1:] - weight[:-1]
        centres = rows.values[0] + (moment[1:] - moment[:-1])[held > 0] / held[held > 0]
        edges = centres[1:] / 2 + centres[:-1] / 2
    return edges
