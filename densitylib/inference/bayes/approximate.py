"""Three approximations of a posterior that is known only up to a constant."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import linalg, optimize, special
from scipy.stats import qmc

from densitylib.core.arrays import Array
from densitylib.core.errors import DataError
from densitylib.estimators.parametric.newton import maximise
from densitylib.inference.estimates import inverse_information

LogPosterior = Callable[[Array], Array]  # (points, coordinates) -> (points,)
CHAINS, WARM_UP, DRAWS = 16, 150, 300


@dataclass(frozen=True, eq=False)
class Gaussian:
    mean: Array
    root: Array  # the lower Cholesky factor of the covariance
    log_evidence: float  # Laplace's estimate of it, or the variational lower bound

    def draws(self, count: int = 4096) -> Array:
        return self.mean + _normal_points(count, len(self.mean)) @ self.root.T


def _normal_points(count: int, size: int) -> Array:
    """Evenly spread, with exactly zero mean and unit covariance."""
    half = special.ndtri(qmc.Sobol(size, rng=0).random(count // 2))
    points = np.vstack([half, -half])
    return points @ np.linalg.inv(np.linalg.cholesky(points.T @ points / count)).T


def _peak(objective: LogPosterior, start: Array) -> tuple[Array, float]:
    with np.errstate(all="ignore"):
        at, value = maximise(
            lambda points, _: objective(points[0])[None], start[None], np.array([1e-6]), kinked=True
        )
    return at[0], float(value[0])


def laplace(log_posterior: LogPosterior, start: Array) -> Gaussian:
    """The Gaussian with the posterior's peak and curvature."""
    peak, height = _peak(log_posterior, start)
    covariance = inverse_information(log_posterior, peak)
    if np.isnan(covariance).any():
        raise DataError("This posterior has no clear peak to start from. Try a simpler family.")
    root = linalg.cholesky(covariance, lower=True)
    return Gaussian(
        peak, root, height + len(peak) / 2 * np.log(2 * np.pi) + np.log(np.diag(root)).sum()
    )


def variational(log_posterior: LogPosterior, start: Gaussian) -> Gaussian:
    """The Gaussian with the highest evidence lower bound, estimated on fixed points."""
    size = len(start.mean)
    noise, (i, j) = _normal_points(64, size), np.tril_indices(size)

    def unpacked(settings: Array) -> tuple[Array, Array]:
        roots = np.zeros((len(settings), size, size))
        roots[:, i, j] = np.where(i == j, np.exp(settings[:, size:]), settings[:, size:])
        return start.mean + settings[:, :size] @ start.root.T, start.root @ roots

    def bound(settings: Array) -> Array:
        means, roots = unpacked(settings)
        points = (means[:, None] + noise @ roots.mT).reshape(-1, size)
        logs = np.maximum(log_posterior(points), start.log_evidence - 1e4)
        entropy = np.log(np.einsum("bii->bi", roots)).sum(axis=1) + size / 2 * np.log(
            2 * np.pi * np.e
        )
        return logs.reshape(len(settings), -1).mean(axis=1) + entropy

    best = optimize.minimize(
        lambda s: -bound(s[None])[0],
        np.zeros(size + len(i)),
        method="L-BFGS-B",
        options={"maxiter": 25, "eps": 1e-4},
    )
    (mean,), (root,) = unpacked(best.x[None])
    return Gaussian(mean, root, -float(best.fun))


def metropolis(log_posterior: LogPosterior, start: Gaussian, seed: int) -> Array:
    """(chains, draws, coordinates), from overdispersed starts.

    Random-walk steps alternate with fresh proposals from a heavy-tailed t around the centre. Both
    take their shape from the first part of the warm-up, and are fixed afterwards.
    """
    rng, size = np.random.default_rng(seed), len(start.mean)
    centre, root = start.mean, start.root
    at = centre + 2 * rng.normal(size=(CHAINS, size)) @ root.T
    height = log_posterior(at)
    kept: list[Array] = []

    def log_proposal(points: Array) -> Array:
        distances = np.square(np.linalg.solve(root, (points - centre).T)).sum(axis=0)
        return -(4 + size) / 2 * np.log1p(distances / 4)

    for step in range(WARM_UP + DRAWS):
        if step == WARM_UP * 2 // 3:
            recent = np.concatenate(kept[step // 2 :])
            covariance = np.atleast_2d(np.cov(recent.T)) + 0.01 * root @ root.T
            centre, root = recent.mean(axis=0), linalg.cholesky(covariance, lower=True)
        noise = rng.normal(size=(CHAINS, size)) @ root.T
        if step % 2:
            proposed = centre + noise / np.sqrt(rng.chisquare(4, (CHAINS, 1)) / 4)
            correction = log_proposal(at) - log_proposal(proposed)
        else:
            proposed, correction = at + 2.38 / np.sqrt(size) * noise, np.zeros(CHAINS)
        reached = log_posterior(proposed)
        with np.errstate(invalid="ignore"):
            accepted = np.log(rng.random(CHAINS)) < reached - height + correction
        at, height = np.where(accepted[:, None], proposed, at), np.where(accepted, reached, height)
        kept.append(at)
    return np.stack(kept[WARM_UP:], axis=1)
