"""Fit mixtures of 1, 2, 3... components, starting each from the last in several ways."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from densitylib.core.arrays import Array
from densitylib.core.caching import cached_property
from densitylib.core.distributions.univariate import UnivariateDensity
from densitylib.estimators.kde.kernels import KERNELS
from densitylib.estimators.mixture import em
from densitylib.estimators.mixture.density import GaussianMixtureDensity
from densitylib.estimators.mixture.rows import Rows
from densitylib.estimators.mixture.updates import Update

BUMP_SHARES = np.linspace(0, 1, 21)  # where a new component may start
BUMP_WIDTHS = (0.02, 0.08)  # and how many of the rows it spans


@dataclass(frozen=True)
class Grower:
    """Sums are (datasets, starts, components, 3)."""

    rows: Rows
    maximise: Callable[[Array, Array], Update]

    def update(self, sums: Array) -> Update:
        return self.maximise(sums, self.rows.least_variance)

    def step(self, sums: Array) -> tuple[Array, Array]:
        update = self.update(sums)
        likelihood, following = self.rows.expect(update.coefficients)
        return likelihood + update.bonus, following

    def path(self, most: int) -> Iterator[tuple[Array, Array]]:
        """Quick fits of each size: the sums, and each data set's objective."""
        sums = self.slices(1)
        for size in range(1, most + 1):
            if size > 1:
                sums = self.best(*em.converge(self.step, self.starts(sums, 1), 0.05, cycles=3))
            sums, value = em.converge(self.step, sums, 0.03, cycles=12)
            yield sums, value[:, 0]

    def thorough(self, size: int) -> Array:
        """More starts for the last component, each run until it stops improving."""
        starts = self.slices(1)
        for sums, _ in self.path(size - 1):
            starts = self.starts(sums, 4) if sums.shape[-2] == size - 1 else starts
        return self.best(*em.converge(self.step, starts, 2e-3 + 1e-6 * self.rows.n_eff, cycles=40))

    def best(self, sums: Array, values: Array) -> Array:
        """Each data set's best start. One with a component collapsed onto a value comes last."""
        collapsed = (self.update(sums).variances <= 1e-9).any(axis=-1)
        ranks = np.where(np.isnan(values), -np.inf, values - 1e9 * collapsed)
        return sums[np.arange(len(sums)), ranks.argmax(axis=1)][:, None]

    def slices(self, size: int) -> Array:
        """The start that cuts the sorted rows into equal parts."""
        weights = self.rows.weights[..., None, :]
        after = np.cumsum(weights, axis=-1)
        cuts = self.rows.n_eff[..., None, None] * np.linspace(0, 1, size + 1)[:, None]
        return np.diff(np.clip(cuts, after - weights, after), axis=-2) @ self.rows.features.mT

    def starts(self, sums: Array, each: int) -> Array:
        """With one more component: equal slices, `each` splits and `each` new bumps."""
        update = self.update(sums)
        joint = update.coefficients @ self.rows.features
        logs, shares = em.responsibilities(joint, self.rows.weights)
        splits, bumps = self._splits(sums, update, shares, each), self._bumps(sums, logs, each)
        return np.concatenate([self.slices(sums.shape[-2] + 1), splits, bumps], axis=1)

    def _splits(self, sums: Array, update: Update, shares: Array, count: int) -> Array:
        """Halve the components whose rows look least normal, by Jarque and Bera's statistic."""
        means, sds, counts = update.means[:, 0], np.sqrt(update.variances[:, 0]), sums[:, 0, :, 0]
        z = np.clip((self.rows.z - means[..., None]) / sds[..., None], -4, 4)
        squares = z * z
        skew = np.vecdot(shares[:, 0], z * (squares - 3))
        kurtosis = np.vecdot(shares[:, 0], squares * (squares - 6) + 3)
        worst = np.argsort(-(skew**2 + kurtosis**2 / 4) / (counts + 5), axis=1)[:, :count]
        sets, starts = np.ogrid[: len(sums), : worst.shape[1]]
        count_, mean, sd = (table[sets, worst] for table in (counts, means, sds))
        halves = [_sums(count_ / 2, mean + side * 0.8 * sd, 0.6 * sd) for side in (-1, 1)]
        kept = np.repeat(sums, worst.shape[1], axis=1)
        kept[sets, starts, worst] = halves[0]
        return np.concatenate([kept, halves[1][:, :, None]], axis=2)

    @cached_property
    def _candidates(self) -> tuple[Array, Array, Array]:
        """Means and sds (datasets, bumps) of possible new components, and their densities."""
        z, weights = self.rows.z[:, 0], self.rows.weights[:, 0]
        levels = (np.cumsum(weights, axis=1) - weights / 2) / self.rows.n_eff
        wanted = BUMP_SHARES + np.multiply.outer([-1, 0, 1], BUMP_WIDTHS)[..., None]
        sets = zip(levels, z, weights > 0, strict=True)
        at = np.array([np.interp(wanted, level[real], x[real]) for level, x, real in sets])
        low, means, high = at.reshape(len(z), 3, -1).swapaxes(0, 1)
        means = np.append(means, np.zeros((len(z), 1)), axis=1)  # and a wide one, for heavy tails
        sds = np.append((high - low) / 2, np.full((len(z), 1), 3), axis=1)
        sds = np.maximum(sds, np.sqrt(self.rows.least_variance[:, 0]) + 1e-3)
        heights = KERNELS["gaussian"].pdf((z[:, None] - means[..., None]) / sds[..., None])
        return means, sds, heights / sds[..., None]

    def _bumps(self, sums: Array, logs: Array, count: int) -> Array:
        """New components where a little weight would raise the likelihood most."""
        means, sds, heights = self._candidates
        weights = self.rows.weights
        excess = heights * np.exp(np.minimum(-logs, 300)) - 1
        shares = np.vecdot(excess, weights) / np.vecdot(excess**2, weights)
        shares = np.clip(shares, np.minimum(1 / self.rows.n_eff, 0.3), 0.3)
        gains = np.vecdot(np.log1p(shares[..., None] * excess), weights)
        chosen = np.arange(len(sums))[:, None], np.argsort(-gains, axis=1)[:, :count]
        bumps = _sums(shares[chosen] * self.rows.n_eff, means[chosen], sds[chosen])
        return np.concatenate([sums * (1 - shares[chosen])[..., None, None], bumps[:, :, None]], 2)

    def components(self, sums: Array) -> list[GaussianMixtureDensity]:
        """Each data set's mixture, in the units of its scale and in order of the means."""
        update, rows = self.update(sums), self.rows
        fits = []
        for at, (centre, unit) in enumerate(zip(rows.centre, rows.unit, strict=True)):
            own = at, 0, np.argsort(update.means[at, 0])
            means, sds = centre + unit * update.means[own], unit * np.sqrt(update.variances[own])
            dfs = None if update.dfs is None else update.dfs[own]
            fits.append(GaussianMixtureDensity(update.weights[own], means, sds, dfs))
        return fits

    def densities(self, sums: Array) -> list[UnivariateDensity]:
        pairs = zip(self.rows.scales, self.components(sums), strict=True)
        return [scale.untransformed(fit) for scale, fit in pairs]


def _sums(count: Array, mean: Array, sd: Array) -> Array:
    return np.stack([count, count * mean, count * (mean**2 + sd**2)], axis=-1)
