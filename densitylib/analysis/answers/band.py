"""The pointwise confidence band around a density's curve."""

import numpy as np

from densitylib.analysis.plot_data import PlotData
from densitylib.core.arrays import Array
from densitylib.core.distributions.quantiles import Cdf
from densitylib.inference.bootstrap import Bootstrap, central


def continuous_probabilities(cdf: Cdf, edges: Array, masses: tuple[float, ...]) -> Array:
    """(..., cells): the probability between the edges, less that of the point masses."""
    probabilities = np.diff(cdf(edges))
    for mass in masses:
        jump = np.diff(cdf(np.array([np.nextafter(mass, -np.inf), mass])))
        probabilities = probabilities - jump * ((edges[:-1] < mass) & (mass <= edges[1:]))
    return np.maximum(probabilities, 0)


def curve_band(bootstrap: Bootstrap, plot_data: PlotData) -> tuple[Array, Array, Array]:
    """Points, and the heights between which 95% of the refitted curves pass each of them."""
    x, heights = plot_data.curve(bootstrap.density)
    masses = tuple(mass for mass, _ in plot_data.masses)
    cells = continuous_probabilities(bootstrap.refit_cdfs, plot_data.grid, masses)
    # As ratios to the median refit, which carry over to any measure of height.
    low, high = central(cells, 0.025) / (np.median(cells, axis=0) + 1e-14)
    return x, heights * np.minimum(low, 1), heights * np.maximum(high, 1)
