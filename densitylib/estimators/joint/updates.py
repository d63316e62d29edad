"""The steps of EM for Gaussian and t mixtures of several columns, from several starts at once.

Sums are (starts, components, features). A t mixture gives far rows less weight, so it carries
each component's plain count as one more feature.
"""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from densitylib.core.arrays import Array, Indices, Mask
from densitylib.estimators.joint.elliptical import log_generator
from densitylib.estimators.joint.standardize import RIDGE
from densitylib.estimators.mixture import em

COVARIANCES = {
    "full": "Full: each its own",
    "tied": "Tied: one for all",
    "diagonal": "Diagonal: no correlations",
    "spherical": "Spherical, in standard units",
}
UNCORRELATED = ("diagonal", "spherical")
EMPTY = 1e-9  # the count of an empty component, which keeps its mean finite


def make_features(z: Array, covariance: str) -> Array:
    """(features, rows). Without correlations, the products of two columns are not needed."""
    columns = np.ascontiguousarray(z.T)
    if covariance in UNCORRELATED:
        return np.vstack([np.ones(len(z)), columns, np.square(columns)])
    return em.quadratic_features(columns)


@cache
def _pairs(columns: int, covariance: str) -> tuple[Indices, Indices, Indices]:
    """The two columns of each quadratic feature, and the feature of each cell of a matrix."""
    i, j = (np.diag_indices if covariance in UNCORRELATED else np.triu_indices)(columns)
    cells = np.zeros((columns, columns), np.intp)
    cells[i, j] = cells[j, i] = 1 + columns + np.arange(len(i))
    return i, j, cells


@dataclass(frozen=True, eq=False)
class EmRule:
    """Each covariance has an inverse-Wishart prior: `prior` pseudo-rows of covariance `target`."""

    columns: int
    covariance: str
    prior: float
    target: Array  # (columns, columns)
    df: float | None

    def m_step(self, sums: Array) -> tuple[Array, Array, Array]:
        """Each component's count of rows, mean and covariance."""
        latent_weights = np.maximum(sums[..., :1], EMPTY)
        counts = np.maximum(sums[..., 0 if self.df is None else -1], EMPTY)
        firsts = sums[..., 1 : 1 + self.columns]
        means = firsts / latent_weights
        scatters = (
            sums[..., _pairs(self.columns, self.covariance)[2]]
            - firsts[..., None] * means[..., None, :]
        )
        scatters += self.prior * self.target
        sizes = (counts + self.prior)[..., None, None]
        if self.covariance == "tied":
            scatters, sizes = scatters.sum(-3, keepdims=True), sizes.sum(-3, keepdims=True)
        covariances, eye = scatters / sizes, np.eye(self.columns)
        if self.covariance == "diagonal":
            covariances *= eye
        elif self.covariance == "spherical":
            covariances = np.linalg.trace(covariances)[..., None, None] * eye / self.columns
        return counts, means, covariances + RIDGE * eye

    def step(self, features: Array, weights: Array, sums: Array) -> tuple[Array, Array]:
        """Each start's log posterior, and its next sums."""
        counts, means, covariances = self.m_step(sums)
        roots, usable = _roots(covariances)
        precisions: Any = np.linalg.inv(roots @ roots.mT)
        log_determinant = np.log(np.diagonal(roots, axis1=-2, axis2=-1)).sum(axis=-1)
        heights = np.log(counts / counts.sum(axis=-1, keepdims=True)) - log_determinant
        squares = self._squares(means, precisions)
        if self.df is None:
            coefficients = -0.5 * squares
            coefficients[..., 0] += heights - self.columns / 2 * np.log(2 * np.pi)
            value, following = em.e_step(coefficients, features, weights)
        else:
            value, following = self._e_step_t(squares, heights, features, weights, self.df)
        penalties = log_determinant + (precisions * self.target).sum(axis=(-2, -1)) / 2
        value -= self.prior * np.broadcast_to(penalties, counts.shape).sum(axis=-1)
        return np.where(usable, value, -1e300), following

    def _squares(self, means: Array, precisions: Array) -> Array:
        """The coefficients that turn a row's features into its squared Mahalanobis distance."""
        i, j, _ = _pairs(self.columns, self.covariance)
        linear = (precisions @ means[..., None])[..., 0]
        seconds = precisions[..., i, j] * (2 - (i == j))
        seconds = np.broadcast_to(seconds, (*means.shape[:-1], len(i)))
        return np.concatenate([np.vecdot(linear, means)[..., None], -2 * linear, seconds], axis=-1)

    def _e_step_t(
        self, squares: Array, heights: Array, features: Array, weights: Array, df: float
    ) -> tuple[Array, Array]:
        likelihood = np.zeros(len(squares))
        sums = np.zeros((*squares.shape[:-1], len(features) + 1))
        for start in range(0, len(weights), em.CHUNK):
            rows = slice(start, start + em.CHUNK)
            distances = np.maximum(squares @ features[:, rows], 0)
            logs = log_generator(distances, self.columns, df) + heights[..., None]
            logs, responsibilities = em.responsibilities(logs, weights[rows])
            likelihood += logs @ weights[rows]
            sums[..., -1] += responsibilities.sum(axis=-1)
            distances += df
            responsibilities /= distances
            sums[..., :-1] += (df + self.columns) * (responsibilities @ features[:, rows].T)
        return likelihood, sums


def _roots(covariances: Array) -> tuple[Any, Mask]:
    """Cholesky factors, and which starts have them: extrapolation can make a matrix indefinite."""
    try:
        return np.linalg.cholesky(covariances), np.ones(len(covariances), bool)
    except np.linalg.LinAlgError:
        if len(covariances) == 1:
            eye = np.eye(covariances.shape[-1])
            return np.broadcast_to(eye, covariances.shape), np.zeros(1, bool)
        roots, usable = zip(*(_roots(start[None]) for start in covariances), strict=True)
        return np.concatenate(roots), np.concatenate(usable)
