"""The few hundred numbers that a chart needs, however many rows there are."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage, special

from densitylib.core.arrays import Array, Interval
from densitylib.core.caching import cached_property
from densitylib.core.data.empirical import Empirical
from densitylib.core.data.observations import Observations
from densitylib.core.distributions.univariate import UnivariateDensity

POINTS = 360
MAX_BARS = 45  # counts that span more values than this are drawn as a curve
# The axis covers the central 95% of the data, and at most 0.7 of that width more on each side.
# For normal data that is 4.7 sds, so only heavy tails are cut.
CENTRAL, EXTENSION = (0.025, 0.975), 0.7
Line = tuple[Array, Array]


def can_be_log(data: Observations) -> bool:
    return bool(data.without_masses.ordered.values[0] > 0)


def suits_log(data: Observations) -> bool:
    """Whether a linear axis would squeeze most rows against its left end."""
    low, median, high = data.without_masses.quantile([0.01, 0.5, 0.99])
    few_counts = data.spec.counts and high <= MAX_BARS
    return (
        can_be_log(data)
        and not few_counts
        and bool(high - low > 9 * (median - low) > 0)
        and high > 20 * low
    )


@dataclass(frozen=True, eq=False)
class PlotData:
    """One column on one axis. On a log axis, heights are probability per factor of ten."""

    data: Observations
    log: bool = False
    sharp: bool = False  # show the spikes of a heaped column, which are otherwise smoothed over

    @cached_property
    def empirical(self) -> Empirical:
        return Empirical.from_observations(self.data)

    @cached_property
    def span(self) -> Interval:
        """The range of the data, without tails so long that they would squeeze the rest."""
        rest = self.data.without_masses
        first, last = self._position(
            np.array(rest.ordered.values[[0, -1]] if self.log else rest.trimmed_range)
        )
        low, high = self._position(rest.quantile(CENTRAL))
        width = high - low or last - first
        low, high = max(first, low - EXTENSION * width), min(last, high + EXTENSION * width)
        margin = 1 if self.log else rest.spec.resolution or rest.spread
        low, high = (low, high) if low < high else (first - margin, last + margin)
        ends = self._value(np.array([low, high]) + np.array([-1e-9, 1e-9]) * (high - low))
        return float(ends[0]), float(ends[1])

    @property
    def off_chart(self) -> tuple[int, float]:
        """How many rows lie beyond the span, and the farthest of them."""
        rows = self.data.without_masses.ordered
        start, stop = np.searchsorted(rows.values, self.window)
        count = rows.weights[:start].sum() + rows.weights[stop:].sum()
        ends = rows.values[[0, -1]]
        return round(count), float(ends[np.abs(ends - np.mean(self.span)).argmax()])

    @property
    def as_masses(self) -> bool:
        return self.data.spec.counts and not self.log and np.ptp(self.span) <= MAX_BARS

    @cached_property
    def window(self) -> Interval:
        """The span with a margin, and with any point mass beside it."""
        low, high = self._position(np.array(self.span))
        margin = (high - low) * (0.06 if self.data.n_eff > 100 else 0.25)
        masses = [m for m in self.data.spec.point_masses if m > 0 or not self.log]
        near = [
            m
            for m in self._position(np.array(masses))
            if abs(m - (low + high) / 2) < 2 * (high - low)
        ]
        ends = self._value(np.array([min([low, *near]) - margin, max([high, *near]) + margin]))
        return max(float(ends[0]), -0.5 if self.as_masses else -np.inf), float(ends[1])

    @property
    def masses(self) -> list[tuple[float, float]]:
        """Each point mass and its probability. Empty for counts, where they are ordinary bars."""
        spec, probabilities = self.data.spec, self.data.mass_weights / self.data.n_eff
        return [] if self.as_masses else list(zip(spec.point_masses, probabilities, strict=True))

    @cached_property
    def bars(self) -> Line:
        """Edges and heights of a histogram, with a number of bins of order n^(1/3)."""
        count = int(np.clip(2.5 * np.cbrt(self.data.without_masses.n_eff) + 2, 6, 90))
        edges = self._aligned(self._grid(self.span, count + 1))
        return edges, self._heights(edges, np.diff(self.empirical.cdf(edges)), self.masses)

    @cached_property
    def grid(self) -> Array:
        edges = self._grid(self.window, POINTS + 1)
        return self._aligned(edges) if self.data.spec.counts else edges

    def curve(self, density: UnivariateDensity) -> Line:
        """The mean density between neighbouring grid points, so that no spike is missed."""
        edges = self.grid
        spikes = self.as_masses or (self.sharp and self.data.spec.heaped)
        density = density if spikes else density.curve()
        at = np.array([mass for mass, _ in self.masses])
        jumps = density.probability(np.nextafter(at, -np.inf) - 1e-300, at) if at.size else at
        heights = self._heights(
            edges, np.diff(density.cdf(edges)), list(zip(at, jumps, strict=True))
        )
        midpoints = self._value(self._position(edges[1:]) / 2 + self._position(edges[:-1]) / 2)
        if self.data.spec.heaped and not self.sharp:
            low, high = self.data.spec.bounds
            inside = (low < edges[1:]) & (edges[:-1] < high)  # so that nothing spills over a bound
            width = 0.6 * len(heights) / len(self.bars[1])
            heights[inside] = ndimage.gaussian_filter1d(heights[inside], width)
        return midpoints, heights

    def cumulative(self, source: UnivariateDensity | Empirical) -> Line:
        return self.grid, source.cdf(self.grid)

    def survival(self, source: UnivariateDensity | Empirical) -> Line:
        """P(X > x), over a range that extends into the upper tail."""
        x = self._grid((self.window[0], max(self.window[1], self.data.trimmed_range[1])), POINTS)
        above = source.sf(x) if isinstance(source, UnivariateDensity) else 1 - source.cdf(x)
        return x, np.where(above > 0.02 / self.data.n_eff, above, np.nan)

    @cached_property
    def plotting_positions(self) -> Array:
        """Hazen's (i - 1/2) / n: for every row if they are few, else densest in the tails."""
        total = max(round(self.data.n_eff), 2)
        if total <= 150:
            return (np.arange(total) + 0.5) / total
        ranks = special.expit(np.linspace(-1, 1, 100) * np.log(2 * total)) * total
        return (
            np.unique(np.append(ranks, np.linspace(0, total - 1, 60)).astype(int)) + 0.5
        ) / total

    def quantile_pairs(self, density: UnivariateDensity) -> tuple[Array, Array, Array]:
        """Model and sample quantiles, and (2, points): a 95% band for each order statistic."""
        total, ranks = self.data.n_eff, self.plotting_positions * self.data.n_eff + 0.5
        limits = special.betaincinv(ranks, total + 1 - ranks, np.array([[0.025], [0.975]]))
        model, low, high = density.ppf(np.vstack([self.plotting_positions, limits]))
        half = self.data.spec.resolution / 2 * (not density.discrete)
        sample, band = (
            self.empirical.ppf(self.plotting_positions),
            np.array([low - half, high + half]),
        )
        if self.log:  # zeros have no place on the axis, and would drag the band down with them
            band = np.maximum(band, min(self.window[0], model[model > 0].min(initial=np.inf)))
        return model, sample, band

    def probability_pairs(self, density: UnivariateDensity) -> Line:
        x = np.unique(self.empirical.ppf(self.plotting_positions)) + self.data.spec.resolution / 2
        x = x[np.isfinite(x)]
        return density.cdf(x), self.empirical.cdf(x)

    def _position(self, x: Array) -> Array:
        return np.log10(x) if self.log else x

    def _value(self, position: Array) -> Array:
        return 10**position if self.log else position

    def _grid(self, ends: Interval, size: int) -> Array:
        first, last = self._position(np.array(ends))
        return self._value(np.linspace(first, last, size))

    def _aligned(self, edges: Array) -> Array:
        """Edges between the recorded values, or bars would hold unequal numbers of them."""
        step = self.data.spec.resolution
        if not step:
            return edges
        anchor = self.data.without_masses.mode - step / 2
        cells = (edges - anchor) / step
        first, last = np.floor(cells[0]), np.ceil(cells[-1])
        if self.log:
            cells = np.unique(np.concatenate([[first], np.round(cells), [last]]))
        else:
            stride = 1 if self.as_masses else max(1, round(cells[1] - cells[0]))
            cells = np.arange(first, last + stride, stride)
        aligned = anchor + step * cells
        return np.unique(np.where(aligned > 0, aligned, edges[0])) if self.log else aligned

    def _heights(
        self, edges: Array, probabilities: Array, masses: list[tuple[float, float]]
    ) -> Array:
        for value, mass in masses:
            probabilities = probabilities - mass * ((edges[:-1] < value) & (value <= edges[1:]))
        return np.maximum(probabilities, 0) / np.diff(self._position(edges))
