"""Laplace, variational and MCMC approximations of an unnormalised posterior."""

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
CHAINS, WARM_UP, DRAWS = 16, 150, 300  # many short chains, since they run as one array
RANDOM_WALK_SCALE = 2.38  # over sqrt(d), optimal for a Gaussian (Roberts, Gelman and Gilks, 1997)
PROPOSAL_DF = 4  # an independence proposal needs heavier tails than its target
ELBO_POINTS = 64  # of the quasi-Monte Carlo estimate of the evidence lower bound


@dataclass(frozen=True, eq=False)
class Gaussian:
    mean: Array
    root: Array  # the lower Cholesky factor of the covariance
    log_evidence: float  # Laplace's estimate of it, or the variational lower bound

    def draws(self, count: int = 4096) -> Array:
        return self.mean + _normal_points(count, len(self.mean)) @ self.root.T


def _normal_points(count: int, size: int) -> Array:
    """Antithetic Sobol points, whitened to have exactly zero mean and unit covariance."""
    half = special.ndtri(qmc.Sobol(size, rng=0).random(count // 2))
    points = np.vstack([half, -half])
    return points @ np.linalg.inv(np.linalg.cholesky(points.T @ points / count)).T


def _find_mode(objective: LogPosterior, start: Array) -> tuple[Array, float]:
    with np.errstate(all="ignore"):
        at, value = maximise(
            lambda points, _: objective(points[0])[None], start[None], np.array([1e-6]), kinked=True
        )
    return at[0], float(value[0])


def laplace(log_posterior: LogPosterior, start: Array) -> Gaussian:
    """The Laplace approximation: the Gaussian with the posterior's mode and curvature."""
    mode, log_density = _find_mode(log_posterior, start)
    covariance = inverse_information(log_posterior, mode)
    if np.isnan(covariance).any():
        raise DataError("This posterior has no clear peak to start from. Try a simpler family.")
    root = linalg.cholesky(covariance, lower=True)
    return Gaussian(
        mode, root, log_density + len(mode) / 2 * np.log(2 * np.pi) + np.log(np.diag(root)).sum()
    )


def variational(log_posterior: LogPosterior, start: Gaussian) -> Gaussian:
    """The Gaussian with the highest evidence lower bound, estimated on fixed points."""
    size = len(start.mean)
    noise, (i, j) = _normal_points(ELBO_POINTS, size), np.tril_indices(size)

    def unpack(parameters: Array) -> tuple[Array, Array]:
        roots = np.zeros((len(parameters), size, size))
        roots[:, i, j] = np.where(i == j, np.exp(parameters[:, size:]), parameters[:, size:])
        return start.mean + parameters[:, :size] @ start.root.T, start.root @ roots

    def elbo(parameters: Array) -> Array:
        means, roots = unpack(parameters)
        points = (means[:, None] + noise @ roots.mT).reshape(-1, size)
        # The floor keeps the bound finite where a point falls outside the support.
        logs = np.maximum(log_posterior(points), start.log_evidence - 1e4)
        entropy = np.log(np.einsum("bii->bi", roots)).sum(axis=1) + size / 2 * np.log(
            2 * np.pi * np.e
        )
        return logs.reshape(len(parameters), -1).mean(axis=1) + entropy

    best = optimize.minimize(
        lambda s: -elbo(s[None])[0],
        np.zeros(size + len(i)),
        method="L-BFGS-B",
        options={"maxiter": 25, "eps": 1e-4},
    )
    (mean,), (root,) = unpack(best.x[None])
    return Gaussian(mean, root, -float(best.fun))


def metropolis(log_posterior: LogPosterior, start: Gaussian, seed: int) -> Array:
    """(chains, draws, coordinates), from overdispersed starts.

    Random-walk steps alternate with independence proposals from a Student t. Both are adapted
    once during the warm-up, and fixed afterwards.
    """
    rng, size = np.random.default_rng(seed), len(start.mean)
    centre, root = start.mean, start.root
    at = centre + 2 * rng.normal(size=(CHAINS, size)) @ root.T
    log_density = log_posterior(at)
    kept: list[Array] = []

    def log_proposal(points: Array) -> Array:
        distances = np.square(np.linalg.solve(root, (points - centre).T)).sum(axis=0)
        return -(PROPOSAL_DF + size) / 2 * np.log1p(distances / PROPOSAL_DF)

    for step in range(WARM_UP + DRAWS):
        if step == WARM_UP * 2 // 3:
            recent = np.concatenate(kept[step // 2 :])
            covariance = np.atleast_2d(np.cov(recent.T)) + 0.01 * root @ root.T
            centre, root = recent.mean(axis=0), linalg.cholesky(covariance, lower=True)
        noise = rng.normal(size=(CHAINS, size)) @ root.T
        if step % 2:
            proposed = centre + noise / np.sqrt(
                rng.chisquare(PROPOSAL_DF, (CHAINS, 1)) / PROPOSAL_DF
            )
            correction = log_proposal(at) - log_proposal(proposed)
        else:
            proposed, correction = at + RANDOM_WALK_SCALE / np.sqrt(size) * noise, np.zeros(CHAINS)
        log_proposed = log_posterior(proposed)
        with np.errstate(invalid="ignore"):
            accepted = np.log(rng.random(CHAINS)) < log_proposed - log_density + correction
        at, log_density = (
            np.where(accepted[:, None], proposed, at),
            np.where(accepted, log_proposed, log_density),
        )
        kept.append(at)
    return np.stack(kept[WARM_UP:], axis=1)
