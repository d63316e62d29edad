"""95% intervals that allow for the noise in a fit, and for a model that is somewhat wrong.

Refits of a wrong model agree with each other, so their spread alone is too narrow. Each interval is
stretched to hold the middle of what the rows say by themselves, which costs little if the model is
right and keeps most of the coverage if it is not.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from densitylib.analysis.answers.model_draws import ModelDraws
from densitylib.analysis.answers.sample_draws import SampleDraws
from densitylib.analysis.plot_data import PlotData
from densitylib.comparison.leaderboard import Leaderboard
from densitylib.core.arrays import Array
from densitylib.core.caching import cached_property
from densitylib.core.data.observations import Observations
from densitylib.core.distributions import quantiles
from densitylib.core.distributions.quantiles import Cdf
from densitylib.core.distributions.univariate import UnivariateDensity
from densitylib.core.progress import Progress, no_progress

MODEL_ENDS = (0.025, 0.975)
SAMPLE_ENDS = (0.1, 0.9)  # a model errs on one side at a time, so about 90% coverage is left


def ends(draws: Array, shares: tuple[float, float] = MODEL_ENDS) -> Array:
    """(2, ...) from (draws, ...). A further draw falls between them as often as the shares say."""
    return np.quantile(draws, shares, axis=0, method="weibull")


def smooth_shares(cdf: Cdf, edges: Array, masses: tuple[float, ...]) -> Array:
    """(..., cells): the probability between the edges, less that of the point masses."""
    shares = np.diff(cdf(edges))
    for mass in masses:
        jump = np.diff(cdf(np.array([np.nextafter(mass, -np.inf), mass])))
        shares = shares - jump * ((edges[:-1] < mass) & (mass <= edges[1:]))
    return np.maximum(shares, 0)


@dataclass(frozen=True, eq=False)
class Uncertainty:
    model: ModelDraws
    sample: SampleDraws

    @classmethod
    def of(
        cls,
        board: Leaderboard,
        key: str,
        data: Observations,
        seed: int = 0,
        progress: Progress = no_progress,
    ) -> Self:
        rng = np.random.default_rng([seed, 2])
        model = ModelDraws.of(board, key, data, rng, progress)
        return cls(model, SampleDraws.of(data, model.density, rng))

    @property
    def density(self) -> UnivariateDensity:
        return self.model.density

    @property
    def data(self) -> Observations:
        return self.sample.data

    def interval(self, statistic: Callable[[Cdf], Array]) -> Array:
        """(2, ...) for probabilities that are read from a CDF."""
        fitted = statistic(self.density.cdf)
        model = ends(statistic(self.model.cdf))
        sample = ends(statistic(self.sample.cdf), SAMPLE_ENDS)
        return np.sort([fitted, *model, *sample], axis=0)[[0, -1]].clip(0, 1)

    def percentile_interval(self, shares: Array) -> Array:
        """(2, shares): the values at which the interval of the CDF holds each share."""
        whole = self.data.spec.counts
        found = np.array([quantiles.invert(*edge, shares, whole) for edge in self._edges])
        return np.where(np.abs(found) < quantiles.FAR, found, np.copysign(np.inf, found))

    @cached_property
    def _edges(self) -> list[tuple[Cdf, tuple[Array, Array]]]:
        """The upper and the lower edge of the band around the CDF, each a CDF itself."""

        def edge(side: int) -> Cdf:
            return lambda x: self.interval(lambda cdf: cdf(x))[side]

        return [(cdf, quantiles.tabulate(cdf)) for cdf in (edge(1), edge(0))]

    def curve_band(self, plot_data: PlotData) -> tuple[Array, Array, Array]:
        """Points, and where 95% of the refitted curves pass each of them."""
        x, heights = plot_data.curve(self.density)
        masses = tuple(mass for mass, _ in plot_data.masses)
        fitted = smooth_shares(self.density.cdf, plot_data.grid, masses)
        ratios = ends(smooth_shares(self.model.cdf, plot_data.grid, masses)) / (fitted + 1e-14)
        return x, heights * np.minimum(ratios[0], 1), heights * np.maximum(ratios[1], 1)
