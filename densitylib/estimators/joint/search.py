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
from densitylib.estimators.joint.updates import UNCORRELATED, EmRule, make_features
from densitylib.estimators.mixture import em

FIRST_DF = 8.0  # moderately heavy tails, until the degrees of freedom are fitted
KEPT_FEATURES = 8_000_000  # more than this many are made afresh for each pass
LLOYD_STEPS = 3  # of k-means, which only has to give EM a start
POLISH_TOLERANCE = 30  # times the search's, since a pass over all rows costs far more
SMALLEST_VARIANCE = 1e-7  # of the prior's target, which repeated rows would drive to zero


@dataclass(frozen=True)
class Budget:
    rows: int  # that the search sees
    starts: int
    cycles: int
    tolerance: float  # nats per row
    passes: int  # over all rows, at most


# Folds only have to rank the sizes. The model that is returned is fitted thoroughly.
QUICK = Budget(rows=6000, starts=1, cycles=5, tolerance=3e-3, passes=2)
THOROUGH = Budget(rows=3000, starts=6, cycles=60, tolerance=1e-5, passes=30)


class MixtureSearch:
    """The rows of one training set, ready for mixtures of any size."""

    def __init__(self, rows: Standardized, covariance: str, budget: Budget) -> None:
        self.rows, self.covariance, self.budget = rows, covariance, budget
        self.block = KEPT_FEATURES // len(make_features(rows.z[:1], covariance))
        self.some = rows.subsample(min(budget.rows, self.block))
        self.features = make_features(self.some.z, covariance)

    def mixture(self, size: int, prior: float, heavy: bool) -> EllipticalMixture:
        """In standard units. `heavy` asks for t components."""
        some, covariance, budget = self.some, self.covariance, self.budget
        weighted = self._partitions(size)
        sums = weighted @ self.features.T
        sums = np.concatenate([sums, sums[..., :1]], axis=-1) if heavy else sums
        rule = EmRule(some.columns, covariance, prior, some.covariance, FIRST_DF if heavy else None)
        within = replace(rule, covariance="tied", prior=1e-3, target=np.eye(rule.columns))
        rule = replace(
            rule, target=self._prior_target(rule if covariance in UNCORRELATED else within, sums)
        )
        # A short first round picks the start. Each round ends by fitting the prior and the tails.
        for cycles in (2, budget.cycles, *[budget.cycles] * (heavy and budget is THOROUGH)):
            step = partial(rule.step, self.features, some.weights)
            sums, values = em.squarem(step, sums, budget.tolerance * some.n_eff, cycles)
            sums = sums[None, np.nan_to_num(values, nan=-np.inf).argmax()]
            rule = replace(rule, target=self._prior_target(rule, sums))
            if heavy:
                rule = replace(rule, df=fit_degrees_of_freedom(_density(rule, sums), some).df)
        if len(some.z) < len(self.rows.z):
            return _density(rule, self._polish(rule, sums))
        fit = _density(rule, sums)
        leave_one_out = heavy and prior and covariance == "full"
        return fit_degrees_of_freedom(fit, some, prior) if leave_one_out else fit

    def _partitions(self, size: int) -> Array:
        """(starts, components, rows): the rows' weights, assigned by k-means."""
        from sklearn import config_context
        from sklearn.cluster import kmeans_plusplus

        z, weights = self.some.z, np.array(self.some.weights)
        if size == 1:
            return weights[None, None]
        seeds = np.random.RandomState(SEED)
        seeded = partial(kmeans_plusplus, z, size, sample_weight=weights, random_state=seeds)
        with config_context(assume_finite=True, skip_parameter_validation=True):
            centres = np.array([seeded()[0] for _ in range(self.budget.starts)])
        for _ in range(LLOYD_STEPS):
            nearest = (z @ centres.mT - np.vecdot(centres, centres)[:, None] / 2).argmax(axis=-1)
            weighted = (nearest[:, None] == np.arange(size)[:, None]) * weights
            centres = weighted @ z / np.maximum(weighted.sum(axis=-1, keepdims=True), 1e-300)
        return weighted

    def _prior_target(self, rule: EmRule, sums: Array) -> Array:
        """The prior's maximum-likelihood target: the harmonic mean of the components' covariances.

        Their plain mean would blur any component that is much thinner than the others.
        """
        counts, _, covariances = rule.m_step(sums)
        weighted = (counts / counts.sum())[..., None, None]
        typical = np.linalg.inv((weighted * np.linalg.inv(covariances)).sum(axis=(0, 1)))
        target = regularize_covariance(typical, self.some.n_eff)
        return target + SMALLEST_VARIANCE * np.eye(rule.columns)

    def _polish(self, rule: EmRule, sums: Array) -> Array:
        reached = -np.inf
        for _ in range(self.budget.passes):
            steps = [rule.step(*block, sums) for block in self._blocks()]
            value, sums = (np.sum(part, axis=0) for part in zip(*steps, strict=True))
            if value - reached < POLISH_TOLERANCE * self.budget.tolerance * self.rows.n_eff:
                break
            reached = value
        return sums

    def _blocks(self) -> Iterator[tuple[Array, Array]]:
        z, weights, length = self.rows.z, self.rows.weights, self.block
        yield self._first_block, weights[:length]
        for start in range(length, len(z), length):
            rows = slice(start, start + length)
            yield make_features(z[rows], self.covariance), weights[rows]

    @cached_property
    def _first_block(self) -> Array:
        return make_features(self.rows.z[: self.block], self.covariance)


def _density(rule: EmRule, sums: Array) -> EllipticalMixture:
    counts, means, covariances = (part[0] for part in rule.m_step(sums))
    size, columns = means.shape
    full = columns * (columns + 1) / 2
    shapes = {"full": size * full, "tied": full, "diagonal": size * columns, "spherical": size}
    n_params = size * (columns + 1) - 1 + shapes[rule.covariance] + (rule.df is not None)
    order = np.argsort(-counts)
    covariances = np.broadcast_to(covariances, (size, columns, columns))[order]
    return EllipticalMixture(
        counts[order] / counts.sum(), means[order], covariances, n_params, rule.df
    )
