"""The humps of a column that its rows support, found without a model.

The rows are smoothed at several bandwidths, as in SiZer (Chaudhuri and Marron, 1999). A peak counts
if its prominence is large beside its sampling error.
"""

import numpy as np
from scipy.signal import find_peaks

from densitylib.analysis.plot_data import PlotData, suits_log
from densitylib.core.arrays import Array, sums_by
from densitylib.core.data import copies
from densitylib.core.data.observations import Observations
from densitylib.core.distributions.univariate import UnivariateDensity

POINTS = 200
BANDWIDTHS = np.geomspace(1 / 80, 1 / 8, 7)  # of the range that a chart shows
CELL_BANDWIDTH = 0.6  # of a row's cell: the least that leaves no ripple from rounding
# The largest of N normal errors is about sqrt(2 log N). N counts the pairs of a peak and a dip,
# which lie at least two bandwidths apart.
THRESHOLDS = np.sqrt(2 * np.log(1 / (2 * BANDWIDTHS) ** 2))
SHALLOWEST_DIP = 0.15  # of the peak's height; with enough rows, any ripple is beyond doubt
SMALLEST_HUMP = 0.02  # of the rows


def find_humps(data: Observations) -> Array:
    """The peaks of the rows that are neither censored nor on a point mass, in order.

    A long right tail is judged on a log scale, as it is drawn.
    """
    rest, log = data.without_masses.ordered, suits_log(data)
    rest, rows = rest.take(rest.low == rest.high), data.ordered
    if len(rest) < 2:
        return rest.values
    inside = (rest.values[0] <= rows.values) & (rows.values <= rest.values[-1])
    rows = rows.take(inside & (rows.low == rows.high))
    counts, variances = _counts_and_variances(rows, copies.design_effect(data))
    position = np.log if log else np.asarray
    start, stop = position(PlotData(rest, log).span)
    grid = np.linspace(start, stop, POINTS)
    # Rows beyond the grid go to a bin of their own on each side.
    bins = grid.searchsorted(position(rows.values))
    cells = rows.spec.resolution / rows.values if log else rows.spec.resolution
    terms = counts, counts * position(rows.values), counts * cells, variances
    sums = np.array([sums_by(bins, term, POINTS + 1)[1:-1] for term in terms])
    counts, centres, cells, variances = sums[:, sums[0] > 0]

    found = []
    for bandwidth, threshold in zip(BANDWIDTHS * (stop - start), THRESHOLDS, strict=True):
        widths = np.hypot(bandwidth, CELL_BANDWIDTH * cells / counts)
        kernels = np.exp(-0.5 * ((grid[:, None] - centres / counts) / widths) ** 2) / widths
        found.append(grid[_supported_peaks(kernels, counts, variances, threshold)])
    most = [peaks for peaks in found if len(peaks) == max(map(len, found))]
    peaks = most[len(most) // 2]
    return np.exp(peaks) if log else peaks


def drawn_humps(density: UnivariateDensity, data: Observations) -> Array:
    """The peaks that a person sees on the density's chart."""
    x, heights = PlotData(data, suits_log(data)).curve(density)
    return x[find_peaks(heights, prominence=SHALLOWEST_DIP * heights.max())[0]]


def _counts_and_variances(rows: Observations, design_effect: float) -> tuple[Array, Array]:
    """Poisson, except that a heap on one value is noise of its own size, and so makes no hump.

    A point mass is levelled with the values beside it, since a hole there would look like a dip.
    """
    counts = rows.weights / design_effect
    adjacent = np.diff(rows.values) < 1.5 * rows.spec.recorded_step

    def shifted(left: Array, right: Array) -> Array:
        return np.array([np.append(0, left[:-1] * adjacent), np.append(right[1:] * adjacent, 0)])

    nearest = shifted(counts, counts)
    # The slopes on both sides are extended, so that the top of a narrow hump is not a heap.
    expected = np.maximum(nearest.max(axis=0), (2 * nearest - shifted(*nearest)).mean(axis=0))
    excess = np.maximum(counts - expected, 0)
    variances = np.where(excess > 2 * np.sqrt(expected + 1), np.maximum(excess**2, counts), counts)
    for mass in rows.spec.point_masses:
        counts = np.where(rows.spec.on_mass(rows.values, mass), counts - excess, counts)
    return counts, variances


def _supported_peaks(
    kernels: Array, counts: Array, variances: Array, threshold: float
) -> list[int]:
    """`kernels` is (points, rows). The highest peak needs no support."""
    kernels = np.pad(kernels, ((1, 1), (0, 0)))  # so that a peak can lie at an end
    heights = kernels @ counts
    peaks, found = find_peaks(heights, prominence=0)
    supported = []
    for peak, left, right in zip(peaks, found["left_bases"], found["right_bases"], strict=True):
        dip = left if heights[left] > heights[right] else right
        depth = heights[peak] - heights[dip]
        error = np.sqrt((kernels[peak] - kernels[dip]) ** 2 @ variances)
        deep = depth > max(threshold * error, SHALLOWEST_DIP * heights[peak])
        large = heights[left:right].sum() > SMALLEST_HUMP * heights.sum()
        if (deep and large) or peak == heights.argmax():
            supported.append(peak - 1)
    return supported
