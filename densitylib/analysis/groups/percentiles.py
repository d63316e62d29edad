"""Each group's percentiles and their differences, with 95% intervals.

The share of a population below the p-quantile of n of its rows is Beta((n + 1) p, (n + 1)(1 - p)),
whatever the population. Mapping that through a quantile function gives the quantile's uncertainty
with no refitting. The model's function and the sample's own count half each, so a model that
misses the data gets a wider interval.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import betaincinv

from densitylib.core.arrays import Array
from densitylib.core.data.observations import Observations
from densitylib.core.distributions.univariate import UnivariateDensity
from densitylib.inference.empirical import Empirical

NODES = (np.arange(60) + 0.5) / 60  # equally likely
RESAMPLES = 80


@dataclass(frozen=True, eq=False)
class Percentiles:
    shares: Array
    fitted: Array
    sample: Array  # NaN where the rows do not reach: too few of them, or censoring
    plausible: Array  # (2, shares, nodes): equally likely values by the model and by the sample

    @classmethod
    def of(
        cls, data: Observations, density: UnivariateDensity, wanted: Sequence[float]
    ) -> "Percentiles":
        shares, empirical = np.array(wanted), Empirical.of(data)
        reached = data.n_eff * np.minimum(shares, 1 - shares) > 1 - 1e-9
        sample = sample_quantiles(empirical, np.where(reached, shares, np.nan))
        size = np.full(len(shares), data.n_eff)
        if data.censored and np.isfinite(sample).any():
            size = np.minimum(size, _effective_size(data, sample, shares))
        levels = betaincinv(*((size + 1) * [shares, 1 - shares])[..., None], NODES)
        quantiles = density.ppf(np.column_stack([shares, levels]))
        by_model, by_sample = quantiles[:, 1:], sample_quantiles(empirical, levels)
        plausible = np.array([by_model, np.where(np.isnan(by_sample), by_model, by_sample)])
        plausible[:, np.isnan(sample)] = np.nan
        return cls(shares, quantiles[:, 0], sample, plausible)

    def table(self) -> pd.DataFrame:
        """share, estimate, low, high, sample. There is no interval beyond the rows' reach."""
        values = np.moveaxis(self.plausible, 1, 0).reshape(len(self.shares), -1)
        low, high = np.quantile(values, [0.025, 0.975], axis=1, method="averaged_inverted_cdf")
        columns = {"share": self.shares, "estimate": self.fitted, "low": low, "high": high}
        return pd.DataFrame(columns | {"sample": self.sample})

    def minus(self, other: "Percentiles") -> "Percentiles":
        """The groups are independent, so every pair of plausible values is equally likely."""
        pairs = self.plausible[..., :, None] - other.plausible[..., None, :]
        return Percentiles(
            self.shares,
            self.fitted - other.fitted,
            self.sample - other.sample,
            pairs.reshape(2, len(self.shares), -1),
        )


def sample_quantiles(empirical: Empirical, shares: Array) -> Array:
    return empirical.ppf(shares) if len(empirical.values) else np.full(shares.shape, np.nan)


def _effective_size(data: Observations, at: Array, shares: Array) -> Array:
    """How many uncensored rows would fix the share below each value as well as these do."""
    rows, rng = data.compress(200), np.random.default_rng(0)
    reweighted = (replace(rows, weights=rng.gamma(rows.weights) + 1e-12) for _ in range(RESAMPLES))
    variance = np.var([Empirical.of(again).cdf(at) for again in reweighted], axis=0, ddof=1)
    return shares * (1 - shares) / np.maximum(variance, 1e-300)
