"""The most likely value, and the smallest region that holds a given probability."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from densitylib.analysis.answers.band import continuous_probabilities
from densitylib.analysis.answers.questions import Answer, span
from densitylib.analysis.plot_data import PlotData, suits_log
from densitylib.core.arrays import Array, Interval, Mask
from densitylib.core.data.grid import Grid
from densitylib.core.distributions.quantiles import Cdf
from densitylib.core.distributions.univariate import UnivariateDensity
from densitylib.inference.bootstrap import Bootstrap, central
from densitylib.inference.replicates import recorded_grid

CELLS = 700  # so that the mode is resolved to a small part of its interval
NEGLIGIBLE_GAP = 0.004  # a gap with less probability than this is not worth naming
QUESTIONS = ("Most likely value", "Start of the region", "End of the region", "Peak of the curve")


class Peak(NamedTuple):
    answers: list[Answer]
    pieces: list[Interval]  # of the highest-density region, ends included


def peak(bootstrap: Bootstrap, rivals: Sequence[UnivariateDensity], level: float) -> Peak:
    """A point mass outranks any density, so it is in the region before anything else."""
    spec = bootstrap.data.spec
    grid = recorded_grid(bootstrap.density, bootstrap.data)
    edges = _edges(bootstrap, grid)
    cells = Cells(edges, grid, () if bootstrap.density.discrete else spec.point_masses)
    # Between the edges of cells, the curves give the same probabilities without the tables' steps.
    source = bootstrap if bootstrap.density.has_heaps else bootstrap.smooth
    values = cells.mode_and_region(bootstrap.density.cdf, level)
    intervals = central(cells.mode_and_region(source.refit_cdfs, level), bootstrap.tail)
    others = np.array([cells.mode_and_region(rival.cdf, level) for rival in rivals])
    pieces = np.array(cells.pieces(bootstrap.density.cdf, level))
    for end in bootstrap.density.support():  # the outermost cell stands for the end itself
        for found in (values, intervals, others, pieces):
            found[np.abs(found - end) < 1e-3 * bootstrap.data.without_masses.spread] = end
    bars = PlotData(bootstrap.data, suits_log(bootstrap.data)).bars[0]
    coarse = cells._replace(edges=np.union1d(bars, edges[[0, -1]]))
    sample = coarse.mode_and_region(bootstrap.sample.cdf, level)
    first, last = bootstrap.sample.range
    answers = [
        Answer(
            question,
            float(value),
            span(np.append(intervals[:, at], value)),
            float(sample[at])
            if first <= sample[at] <= last and not bootstrap.data.censored
            else np.nan,
            span(others[:, at]),
            extrapolated=not first <= value <= last,
        )
        for at, (question, value) in enumerate(zip(QUESTIONS, values, strict=True))
    ]
    # With no point mass, the peak of the curve is the most likely value over again.
    return Peak(answers if cells.masses else answers[:-1], list(map(tuple, pieces.tolist())))


def _edges(bootstrap: Bootstrap, grid: Grid | None) -> Array:
    """Fine where there is much probability, and across the gaps between humps too."""
    far = np.geomspace(1e-5, 0.01, 60)
    x = bootstrap.density.ppf(np.concatenate([far, np.linspace(0.01, 0.99, CELLS), 1 - far]))
    low, high = bootstrap.density.ppf([0.001, 0.999])
    x = np.append(x, np.linspace(low, high, CELLS))
    if grid:
        return grid.origin + grid.step * np.union1d(grid.index(x) - 0.5, grid.index(x) + 0.5)
    x, repeats = np.unique(x, return_counts=True)
    heaps, margin = x[repeats > 1], 1e-7 * bootstrap.data.spread  # each gets a narrow cell
    x = np.union1d(x[repeats == 1], [heaps - margin, heaps + margin])
    return x[np.append(True, np.diff(x) > 1e-13 * np.abs(x[1:]) + 1e-9 * bootstrap.data.spread)]


class Cells(NamedTuple):
    """Intervals on which one CDF, or a stack of them, is read."""

    edges: Array
    grid: Grid | None  # the edges lie halfway between its values
    masses: tuple[float, ...]

    def mode_and_region(self, cdf: Cdf, level: float) -> Array:
        """(..., 4): an answer to each of the `QUESTIONS`."""
        lows, highs, heights, inside, _ = self._ranked(cdf, level)
        middles = lows / 2 + highs / 2
        if self.grid:
            middles = np.where(lows < highs, self.grid.nearest(middles), middles)
        mode = middles[heights.argmax(axis=-1)]
        top = middles[heights[..., : len(self.edges) - 1].argmax(axis=-1)]
        start = np.where(inside, lows, np.inf).min(axis=-1)
        end = np.where(inside, highs, -np.inf).max(axis=-1)
        return np.stack([mode, start, end, top], axis=-1)

    def pieces(self, cdf: Cdf, level: float) -> list[Interval]:
        lows, highs, _, inside, probabilities = self._ranked(cdf, level)
        order = np.lexsort((highs, lows))
        before = np.append(0, np.cumsum(probabilities[order]))
        runs = np.flatnonzero(np.diff(inside[order], prepend=False, append=False)).reshape(-1, 2)
        apart = before[runs[1:, 0]] - before[runs[:-1, 1]] > NEGLIGIBLE_GAP
        starts, stops = runs[np.append(True, apart), 0], runs[np.append(apart, True), 1]
        members = [order[start:stop] for start, stop in zip(starts, stops, strict=True)]
        return [(float(lows[cells].min()), float(highs[cells].max())) for cells in members]

    def _ranked(self, cdf: Cdf, level: float) -> tuple[Array, Array, Array, Mask, Array]:
        """For the cells and then the masses: ends, height, whether in the region, probability."""
        masses, grid = np.array(self.masses), self.grid
        jumps = cdf(masses) - cdf(np.nextafter(masses, -np.inf))
        probabilities = continuous_probabilities(cdf, self.edges, self.masses)
        heights = probabilities / np.diff(self.edges)
        heights = np.append(heights, heights.max(axis=-1, keepdims=True) * (1 + jumps), axis=-1)
        probabilities = np.append(probabilities, jumps, axis=-1)
        order = np.argsort(-heights, axis=-1, kind="stable")
        ranked = np.take_along_axis(probabilities, order, -1)
        needed = np.cumsum(ranked, axis=-1) - ranked < level
        inside = np.take_along_axis(needed, np.argsort(order, axis=-1), -1)
        lows, highs = self.edges[:-1], self.edges[1:]
        if grid:
            lows, highs = grid.nearest(lows + grid.step / 2), grid.nearest(highs - grid.step / 2)
        return np.append(lows, masses), np.append(highs, masses), heights, inside, probabilities
