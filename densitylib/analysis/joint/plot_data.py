"""Grids, bars and a few rows to draw. None of them grows with the number of rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from densitylib.core.arrays import Array, Indices
from densitylib.core.data.observations import Observations
from densitylib.core.data.robust import outlier_fences
from densitylib.core.distributions.joint import JointDensity

CONTOUR_LEVELS = (0.95, 0.8, 0.5, 0.2)  # of the probability, inside each contour
MOST_GROUPS = 12
SAMPLE_ROWS = 5000  # that set an axis


@dataclass(frozen=True, eq=False)
class Margin:
    """One column: bars of the data, and the model's curve."""

    name: str
    edges: Array
    bars: Array
    x: Array
    curve: Array

    @classmethod
    def from_density(cls, density: JointDensity, data: Observations, at: int) -> Self:
        values, (low, high) = data.values[:, at], span(data, at)
        bins = int(np.clip(2 * np.sqrt(data.n_eff), 5, 50))
        edges = np.linspace(low, high, bins + 1)
        bars = np.histogram(values, edges, weights=data.weights)[0] / np.diff(edges) / data.n_eff
        x = np.linspace(low, high, 200)
        return cls(data.names[at], edges, bars, x, density.marginal(density.columns[at]).pdf(x))


def span(data: Observations, at: int) -> tuple[float, float]:
    """The range of a column's axis: that of the rows without outliers, with a margin."""
    values = data.subsample(SAMPLE_ROWS).values[:, at]
    first, last = outlier_fences(values, reach=0.4 if len(values) > 100 else 3)
    inside = values[(values >= first) & (values <= last)]
    low, high = inside.min(), inside.max()
    margin = 0.08 * (high - low) or 0.1 * abs(low) or 1.0
    return low - margin, high + margin


def off_chart(data: Observations, columns: Sequence[int]) -> int:
    low, high = np.transpose([span(data, at) for at in columns])
    values = data.values[:, list(columns)]
    return int(((values < low) | (values > high)).any(axis=1).sum())


def _ticks(data: Observations, at: int, size: int) -> Array:
    """Grid lines over the axis, closer where the rows crowd, so that a thin peak is not missed."""
    edges = np.linspace(*span(data, at), 4 * size)
    counts = np.histogram(data.subsample(SAMPLE_ROWS).values[:, at], edges)[0]
    cumulative = np.append(
        0, np.cumsum(np.convolve(counts + counts.mean() + 1e-9, np.ones(5), "same"))
    )
    return np.interp(np.linspace(0, cumulative[-1], size), cumulative, edges)


@dataclass(frozen=True, eq=False)
class Plane:
    """The density of two columns on a grid."""

    x: Array
    y: Array
    logs: Array  # (y, x)
    levels: Array  # log densities of the smallest regions that hold the `CONTOUR_LEVELS`

    @classmethod
    def from_density(
        cls, density: JointDensity, data: Observations, pair: Sequence[int], size: int
    ) -> Self:
        both = density.marginal([density.columns[at] for at in pair])
        x, y = (_ticks(data, at, size) for at in pair)
        levels = np.quantile(both.logpdf(both.rvs(2000, 0)), 1 - np.array(CONTOUR_LEVELS))
        return cls(x, y, both.logpdf(np.stack(np.meshgrid(x, y), axis=-1)), levels)

    @property
    def rings(self) -> Array:
        """The grid on a scale where the contours lie at 0, 1, 2..."""
        ends = [self.levels[0] - 6, *self.levels, self.levels[-1] + 0.9]
        return np.interp(
            self.logs, ends, [-4, *range(len(CONTOUR_LEVELS)), len(CONTOUR_LEVELS) - 0.1]
        )


def histogram(data: Observations, pair: Sequence[int], bins: int = 20) -> tuple[Array, ...]:
    """The bin edges of two columns, and the fraction of the rows in each cell, as (y, x)."""
    ranges = [span(data, at) for at in pair]
    counts, (x, y) = np.histogramdd(data.values[:, pair], bins, ranges, weights=data.weights)
    return x, y, counts.T / data.n_eff


def some_rows(data: Observations, most: int) -> Indices:
    """Rows to draw, in a fixed random order. A heavier row is likelier to be among them."""
    keys = np.random.default_rng(0).exponential(size=len(data)) / data.weights
    first = np.argpartition(keys, min(most, len(data)) - 1)[:most]
    return first[np.argsort(keys[first])]


def groups(labels: pd.Series) -> dict[str, Indices]:
    """Label -> its positions. Rare labels become one group, so that the legend stays short."""
    labels = labels.fillna("(missing)")
    common = sorted(labels.value_counts().index[:MOST_GROUPS])
    found = {name: np.flatnonzero(labels == name) for name in common}
    rest = np.flatnonzero(~labels.isin(common))
    return found | ({"(other)": rest} if rest.size else {})


def images(
    rows: Array, names: Sequence[str], grid: Sequence[Sequence[str]], rest: pd.Series
) -> Array:
    """(rows, height, width). `rest` has the values of the pixels that are not in `names`."""
    pixels = pd.DataFrame(rows, columns=list(names)).reindex(columns=np.ravel(grid)).fillna(rest)
    return pixels.to_numpy(float).reshape(len(rows), len(grid), -1)
