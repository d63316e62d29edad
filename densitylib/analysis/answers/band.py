"""The pointwise confidence band around a density's curve."""

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.special import ndtri

from densitylib.analysis.plot_data import PlotData
from densitylib.core.arrays import Array
from densitylib.core.distributions.quantiles import Cdf
from densitylib.inference.bootstrap import Bootstrap, central

SMOOTHING = 0.02  # of the axis


def continuous_probabilities(cdf: Cdf, edges: Array, masses: tuple[float, ...]) -> Array:
    """(..., cells): the probability between the edges, less that of the point masses."""
    probabilities = np.diff(cdf(edges))
    for mass in masses:
        jump = np.diff(cdf(np.array([np.nextafter(mass, -np.inf), mass])))
        probabilities = probabilities - jump * ((edges[:-1] < mass) & (mass <= edges[1:]))
    return np.maximum(probabilities, 0)


def curve_band(bootstrap: Bootstrap, plot_data: PlotData) -> tuple[Array, Array, Array]:
    """Points, and the lower and upper ends of the 95% interval of the curve's height at each."""
    x, heights = plot_data.curve(bootstrap.density)
    bootstrap, masses = bootstrap.smooth, tuple(mass for mass, _ in plot_data.masses)
    cells = continuous_probabilities(bootstrap.refit_cdfs, plot_data.grid, masses)
    # Square roots have nearly normal errors. Their ratios carry over to any measure of height.
    roots = np.sqrt(cells)
    if bootstrap.tail:  # a standard deviation is smooth, where percentiles of few draws are jagged
        centre, sd = roots.mean(axis=0), roots.std(axis=0)
        if not plot_data.as_masses:  # refits of a histogram or a spline have corners
            centre, sd = gaussian_filter1d([centre, sd], SMOOTHING * len(x), mode="nearest")
        ends = centre + ndtri(bootstrap.tail) * np.outer([1, -1], sd)
    else:
        centre = np.sqrt(continuous_probabilities(bootstrap.density.cdf, plot_data.grid, masses))
        ends = central(roots, 0)
    low, high = np.square(np.maximum(ends, 0) / (centre + 1e-7))
    return x, heights * np.minimum(low, 1), heights * np.maximum(high, 1)
