"""Greedy EM: fit 1, 2, 3... components, initialising each size from the one before."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from densitylib.core.arrays import Array
from densitylib.core.caching import cached_property
from densitylib.core.distributions.univariate import UnivariateDensity
from densitylib.estimators.kde.kernels import KERNELS
from densitylib.estimators.mixture import em
from densitylib.estimators.mixture.density import GaussianMixtureDensity
from densitylib.estimators.mixture.e_step import StandardisedData
from densitylib.estimators.mixture.m_steps import Update

# Candidates for a new component: a quantile level, and a half-width as a fraction of the rows.
INSERT_LEVELS, INSERT_WIDTHS = np.linspace(0, 1, 21), (0.02, 0.08)
MAX_INSERT_WEIGHT = 0.3  # its weight is one Newton step from 0, which can overshoot
SPLIT_SHIFT, SPLIT_SD = 0.8, 0.6  # in sds; their squares add up to 1, which keeps the variance
COLLAPSED_VARIANCE = 1e-9  # in standard units

# Tolerance (nats over all rows) and most SQUAREM cycles. A tolerance far below one nat is small
# beside the sampling error of a log-likelihood.
SCREENING, QUICK_FIT = (0.05, 3), (0.03, 12)


@dataclass(frozen=True)
class GreedyEM:
    """`stats` are sufficient statistics, of shape (datasets, starts, components, 3)."""

    rows: StandardisedData
    m_step: Callable[[Array, Array], Update]

    def update(self, stats: Array) -> Update:
        return self.m_step(stats, self.rows.min_variance)

    def step(self, stats: Array) -> tuple[Array, Array]:
        update = self.update(stats)
        likelihood, following = self.rows.e_step(update.coefficients)
        return likelihood + update.log_prior, following

    def path(self, max_size: int) -> Iterator[tuple[Array, Array]]:
        """Quick fits of each size: the statistics, and each data set's objective."""
        stats = self.slices(1)
        for size in range(1, max_size + 1):
            if size > 1:
                stats = self.best(*em.squarem(self.step, self.starts(stats, 1), *SCREENING))
            stats, value = em.squarem(self.step, stats, *QUICK_FIT)
            yield stats, value[:, 0]

    def multistart(self, size: int) -> Array:
        """The best of more starts for the last component, each run to convergence."""
        starts = self.slices(1)
        for stats, _ in self.path(size - 1):
            starts = self.starts(stats, 4) if stats.shape[-2] == size - 1 else starts
        return self.best(*em.squarem(self.step, starts, 2e-3 + 1e-6 * self.rows.n_eff, cycles=40))

    def best(self, stats: Array, values: Array) -> Array:
        """Each data set's best start. One with a component collapsed onto a value comes last."""
        collapsed = (self.update(stats).variances <= COLLAPSED_VARIANCE).any(axis=-1)
        ranks = np.where(np.isnan(values), -np.inf, values - 1e9 * collapsed)
        return stats[np.arange(len(stats)), ranks.argmax(axis=1)][:, None]

    def slices(self, size: int) -> Array:
        """The start that cuts the sorted rows into slices of equal weight."""
        weights = self.rows.weights[..., None, :]
        after = np.cumsum(weights, axis=-1)
        cuts = self.rows.n_eff[..., None, None] * np.linspace(0, 1, size + 1)[:, None]
        return np.diff(np.clip(cuts, after - weights, after), axis=-2) @ self.rows.features.mT

    def starts(self, stats: Array, each: int) -> Array:
        """Starts with one more component: equal slices, `each` splits and `each` insertions."""
        update = self.update(stats)
        joint = update.coefficients @ self.rows.features
        logs, resp = em.responsibilities(joint, self.rows.weights)
        splits, inserted = (
            self._splits(stats, update, resp, each),
            self._insertions(stats, logs, each),
        )
        return np.concatenate([self.slices(stats.shape[-2] + 1), splits, inserted], axis=1)

    def _splits(self, stats: Array, update: Update, resp: Array, count: int) -> Array:
        """Split the least normal components, by a Jarque-Bera statistic damped for outliers."""
        means, sds, counts = update.means[:, 0], np.sqrt(update.variances[:, 0]), stats[:, 0, :, 0]
        z = np.clip((self.rows.z - means[..., None]) / sds[..., None], -4, 4)
        squares = z * z
        skew = np.vecdot(resp[:, 0], z * (squares - 3))
        kurtosis = np.vecdot(resp[:, 0], squares * (squares - 6) + 3)
        worst = np.argsort(-(skew**2 + kurtosis**2 / 4) / (counts + 5), axis=1)[:, :count]
        sets, starts = np.ogrid[: len(stats), : worst.shape[1]]
        count_, mean, sd = (table[sets, worst] for table in (counts, means, sds))
        halves = [
            _sufficient_stats(count_ / 2, mean + side * SPLIT_SHIFT * sd, SPLIT_SD * sd)
            for side in (-1, 1)
        ]
        kept = np.repeat(stats, worst.shape[1], axis=1)
        kept[sets, starts, worst] = halves[0]
        return np.concatenate([kept, halves[1][:, :, None]], axis=2)

    @cached_property
    def _candidates(self) -> tuple[Array, Array, Array]:
        """Means and sds (datasets, candidates) of possible new components, and their densities."""
        z, weights = self.rows.z[:, 0], self.rows.weights[:, 0]
        levels = (np.cumsum(weights, axis=1) - weights / 2) / self.rows.n_eff
        wanted = INSERT_LEVELS + np.multiply.outer([-1, 0, 1], INSERT_WIDTHS)[..., None]
        sets = zip(levels, z, weights > 0, strict=True)
        at = np.array([np.interp(wanted, level[real], x[real]) for level, x, real in sets])
        low, means, high = at.reshape(len(z), 3, -1).swapaxes(0, 1)
        means = np.append(means, np.zeros((len(z), 1)), axis=1)  # and a wide one, for heavy tails
        sds = np.append((high - low) / 2, np.full((len(z), 1), 3), axis=1)
        sds = np.maximum(sds, np.sqrt(self.rows.min_variance[:, 0]) + 1e-3)
        pdfs = KERNELS["gaussian"].pdf((z[:, None] - means[..., None]) / sds[..., None])
        return means, sds, pdfs / sds[..., None]

    def _insertions(self, stats: Array, logs: Array, count: int) -> Array:
        """Insert the candidates that raise the likelihood most, with the others held fixed."""
        means, sds, pdfs = self._candidates
        weights = self.rows.weights
        excess = pdfs * np.exp(np.minimum(-logs, 300)) - 1
        mixing = np.vecdot(excess, weights) / np.vecdot(excess**2, weights)
        mixing = np.minimum(np.maximum(mixing, 1 / self.rows.n_eff), MAX_INSERT_WEIGHT)
        gains = np.vecdot(np.log1p(mixing[..., None] * excess), weights)
        chosen = np.arange(len(stats))[:, None], np.argsort(-gains, axis=1)[:, :count]
        inserted = _sufficient_stats(mixing[chosen] * self.rows.n_eff, means[chosen], sds[chosen])
        return np.concatenate(
            [stats * (1 - mixing[chosen])[..., None, None], inserted[:, :, None]], 2
        )

    def components(self, stats: Array) -> list[GaussianMixtureDensity]:
        """Each data set's mixture, in the units of its scale and in order of the means."""
        update, rows = self.update(stats), self.rows
        fits = []
        for at, (centre, unit) in enumerate(zip(rows.centre, rows.unit, strict=True)):
            ordered = at, 0, np.argsort(update.means[at, 0])
            means, sds = (
                centre + unit * update.means[ordered],
                unit * np.sqrt(update.variances[ordered]),
            )
            dfs = None if update.dfs is None else update.dfs[ordered]
            fits.append(GaussianMixtureDensity(update.weights[ordered], means, sds, dfs))
        return fits

    def densities(self, stats: Array) -> list[UnivariateDensity]:
        pairs = zip(self.rows.scales, self.components(stats), strict=True)
        return [scale.untransformed(fit) for scale, fit in pairs]


def _sufficient_stats(count: Array, mean: Array, sd: Array) -> Array:
    return np.stack([count, count * mean, count * (mean**2 + sd**2)], axis=-1)
