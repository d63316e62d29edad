"""p(x) = sum of weight_k N(x | mean_k, covariance_k), or of Student t. One term is a Gaussian."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any

import numpy as np
from pydantic import Field
from scipy.special import gammaln

from densitylib.core.arrays import Array, log_sum_exp
from densitylib.core.caching import cached_property
from densitylib.core.distributions.joint import JointDensity, posterior_weights
from densitylib.core.distributions.univariate import UnivariateDensity
from densitylib.estimators.mixture.density import GaussianMixtureDensity

BLOCK = 400_000  # numbers in one temporary array


def whitening(covariances: Array) -> tuple[Array, Array]:
    """Matrices W for which W (x - mean) is standard normal, and the log determinant of each."""
    sds = np.sqrt(np.diagonal(covariances, axis1=-2, axis2=-1))[..., None, :]
    whiteners = np.linalg.inv(np.linalg.cholesky(covariances / sds / sds.mT)) / sds
    return whiteners, np.log(np.diagonal(whiteners, axis1=-2, axis2=-1)).sum(axis=-1)


def log_generator(squares: Array, columns: int, df: Any) -> Array:
    """The standard normal's log density at these squared distances, or the t's if `df` is given."""
    if df is None:
        return -0.5 * (squares + columns * np.log(2 * np.pi))
    power = (df + columns) / 2
    height = gammaln(power) - gammaln(df / 2) - columns / 2 * np.log(np.pi * df)
    return height - power * np.log1p(squares / df)


def condition_components(
    weights: Array, means: Array, covariances: Array, df: float | None, x: Array
) -> tuple[Array, Array, Array, float]:
    """Weights, means and scales of the last column given that the others equal x, and log p(x).

    `covariances` has one matrix for each component, or one for all.
    """
    # The whitener is triangular: its last row is the regression on x, over the residual's sd.
    whiteners, log_determinants = whitening(covariances)
    white = (whiteners[..., :-1] @ (x - means[:, :-1])[..., None])[..., 0]
    squares, sds = np.square(white[:, :-1]).sum(axis=1), 1 / whiteners[:, -1, -1]
    logs = np.log(weights) + log_determinants + np.log(sds) + log_generator(squares, len(x), df)
    centres = means[:, -1] - sds * white[:, -1]
    sds = sds * (np.ones(len(means)) if df is None else np.sqrt((df + squares) / (df + len(x))))
    kept, posterior, evidence = posterior_weights(logs)
    return posterior, centres[kept], sds[kept], evidence


@dataclass(frozen=True, eq=False)
class EllipticalMixture(JointDensity, kind="joint_mixture"):
    weights: Array
    means: Array  # (components, columns)
    covariances: Array  # (components, columns, columns); of a t, the scale matrices
    n_params: Annotated[float, Field(alias="free")]
    df: float | None = None

    @property
    def dimensions(self) -> int:
        return self.means.shape[1]

    @property
    def params(self) -> dict[str, Any]:
        tails = {} if self.df is None else {"degrees of freedom": self.df}
        one, many = ("scale matrix", "scale matrices") if tails else ("covariance", "covariances")
        if len(self.weights) == 1:
            return {"mean": self.means[0].tolist(), one: self.covariances[0].tolist()} | tails
        named = {"weights": self.weights, "means": self.means, many: self.covariances}
        return {"components": len(self.weights)} | {k: v.tolist() for k, v in named.items()} | tails

    @property
    def parameter_count(self) -> float:
        return self.n_params

    @cached_property
    def _whitening(self) -> tuple[Array, Array]:
        return whitening(self.covariances)

    def squares(self, x: Array) -> Array:
        """(components, rows): squared Mahalanobis distances."""
        white = self._whitening[0] @ (np.ascontiguousarray(x.T) - self.means[..., None])
        return np.einsum("kdn,kdn->kn", white, white)

    def log_joint(self, squares: Array) -> Array:
        """(components, rows): log of weight times density, at these squared distances."""
        heights = np.log(self.weights) + self._whitening[1]
        return heights[:, None] + log_generator(squares, self.dimensions, self.df)

    def _logpdf(self, x: Array) -> Array:
        blocks = np.array_split(x, min(x.size * len(self.weights) // BLOCK + 1, len(x)))
        return np.concatenate([log_sum_exp(self.log_joint(self.squares(b))) for b in blocks])

    def _sample(self, size: int, rng: np.random.Generator) -> Array:
        chosen = rng.choice(len(self.weights), size, p=self.weights)
        draws = rng.normal(size=(size, self.dimensions))
        if self.df is not None:
            draws /= np.sqrt(rng.chisquare(self.df, (size, 1)) / self.df)
        for at, root in enumerate(np.linalg.cholesky(self.covariances)):
            draws[chosen == at] = self.means[at] + draws[chosen == at] @ root.T
        return draws

    def _marginal(self, columns: Sequence[int]) -> JointDensity:
        covariances = self.covariances[:, columns][..., columns]
        return replace(self, means=self.means[:, columns], covariances=covariances)

    def _condition(self, x: Array) -> tuple[UnivariateDensity, float]:
        weights, means, scales, evidence = condition_components(
            self.weights, self.means, self.covariances, self.df, x
        )
        dfs = None if self.df is None else np.full(len(weights), self.df + len(x))
        return GaussianMixtureDensity(weights, means, scales, dfs), evidence


def gaussian(mean: Array, covariance: Array, n_params: float) -> EllipticalMixture:
    return EllipticalMixture(np.ones(1), mean[None], covariance[None], n_params)
