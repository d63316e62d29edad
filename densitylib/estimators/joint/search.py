"""Fit a mixture of several columns: search on some of the rows, then polish on all of them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from densitylib.core.arrays import Array
from densitylib.core.caching import cached_property
from densitylib.estimators.joint.degrees_of_freedom import fit_degrees_of_freedom
from densitylib.estimators.joint.elliptical import EllipticalMixture
from densitylib.estimators.joint.standardize import SEED, Standardized, regularize_covariance
from densitylib.estimators.joint.updates import UNCORRELATED, Updates, features_of
from densitylib.estimators.mixture import em

FIRST_DF = 8.0
KEPT_FEATURES = 8_000_000  # more than this many are made afresh for each pass
LLOYD_STEPS = 3
THINNEST = 1e-7  # variance of the prior's target, which repeated rows would drive to zero


@dataclass(frozen=True)
class Effort:
    rows: int  # that the search sees
    starts: int
    cycles: int
    tolerance: float  # nats per row
    passes: int  # over all rows, at most


QUICK = Effort(rows=6000, starts=1, cycles=5, tolerance=3e-3, passes=2)
THOROUGH = Effort(rows=3000, starts=6, cycles=60, tolerance=1e-5, passes=30)


class Search:
    """The rows of one training set, ready for mixtures of any size."""

    def __init__(self, rows: Standardized, covariance: str, effort: Effort) -> None:
        self.rows, self.covariance, self.effort = rows, covariance, effort
        self.block = KEPT_FEATURES // len(features_of(rows.z[:1], covariance))
        self.some = rows.subsample(min(effort.rows, self.block))
        self.features = features_of(self.some.z, covariance)

    def mixture(self, size: int, prior: float, heavy: bool) -> EllipticalMixture:
        """In standard units. `heavy` asks for t components."""
        some, covariance, effort = self.some, self.covariance, self.effort
        shares = self._partitions(size)
        sums = shares @ self.features.T
        sums = np.concatenate([sums, sums[..., :1]], axis=-1) if heavy else sums
        rule = Updates(
            some.columns, covariance, prior, some.covariance, FIRST_DF if heavy else None
        )
        within = replace(rule, covariance="tied", prior=1e-3, target=np.eye(rule.columns))
        rule = replace(
            rule, target=self._typical(rule if covariance in UNCORRELATED else within, sums)
        )
        # A short first round picks the start. Each round ends by fitting the prior and the tails.
        for cycles in (2, effort.cycles, *[effort.cycles] * (heavy and effort is THOROUGH)):
            step = partial(rule.step, self.features, some.weights)
            sums, values = em.converge(step, sums, effort.tolerance * some.n_eff, cycles)
            sums = sums[None, np.nan_to_num(values, nan=-np.inf).argmax()]
            rule = replace(rule, target=self._typical(rule, sums))
            if heavy:
                rule = replace(rule, df=fit_degrees_of_freedom(_density(rule, sums), some).df)
        if len(some.z) < len(self.rows.z):
            return _density(rule, self._polished(rule, sums))
        fit = _density(rule, sums)
        unseen = heavy and prior and covariance == "full"
        return fit_degrees_of_freedom(fit, some, prior) if unseen else fit

    def _partitions(self, size: int) -> Array:
        """(starts, components, rows): the rows' weights, dealt out by k-means."""
        from sklearn import config_context
        from sklearn.cluster import kmeans_plusplus

        z, weights = self.some.z, np.array(self.some.weights)
        if size == 1:
            return weights[None, None]
        seeds = np.random.RandomState(SEED)
        seeded = partial(kmeans_plusplus, z, size, sample_weight=weights, random_state=seeds)
        with config_context(assume_finite=True, skip_parameter_validation=True):
            centres = np.array([seeded()[0] for _ in range(self.effort.starts)])
        for _ in range(LLOYD_STEPS):
            nearest = (z @ centres.mT - np.vecdot(centres, centres)[:, None] / 2).argmax(axis=-1)
            shares = (nearest[:, None] == np.arange(size)[:, None]) * weights
            centres = shares @ z / np.maximum(shares.sum(axis=-1, keepdims=True), 1e-300)
        return shares

    def _typical(self, rule: Updates, sums: Array) -> Array:
        """The prior's likeliest target: the harmonic mean of the components' covariances.

        Their plain mean would blur any component that is much thinner than the others.
        """
        counts, _, covariances = rule.maximise(sums)
        shares = (counts / counts.sum())[..., None, None]
        typical = np.linalg.inv((shares * np.linalg.inv(covariances)).sum(axis=(0, 1)))
        return regularize_covariance(typical, self.some.n_eff) + THINNEST * np.eye(rule.columns)

    def _polished(self, rule: Updates, sums: Array) -> Array:
        reached = -np.inf
        for _ in range(self.effort.passes):
            steps = [rule.step(*block, sums) for block in self._blocks()]
            value, sums = (np.sum(part, axis=0) for part in zip(*steps, strict=True))
            if value - reached < 30 * self.effort.tolerance * self.rows.n_eff:
                break
            reached = value
        return sums

    def _blocks(self) -> Iterator[tuple[Array, Array]]:
        z, weights, length = self.rows.z, self.rows.weights, self.block
        yield self._first_block, weights[:length]
        for start in range(length, len(z), length):
            rows = slice(start, start + length)
            yield features_of(z[rows], self.covariance), weights[rows]

    @cached_property
    def _first_block(self) -> Array:
        return features_of(self.rows.z[: self.block], self.covariance)


def _density(rule: Updates, sums: Array) -> EllipticalMixture:
    counts, means, covariances = (part[0] for part in rule.maximise(sums))
    size, columns = means.shape
    full = columns * (columns + 1) / 2
    shapes = {"full": size * full, "tied": full, "diagonal": size * columns, "spherical": size}
    free = size * (columns + 1) - 1 + shapes[rule.covariance] + (rule.df is not None)
    order = np.argsort(-counts)
    covariances = np.broadcast_to(covariances, (size, columns, columns))[order]
    return EllipticalMixture(counts[order] / counts.sum(), means[order], covariances, free, rule.df)
