"""p(y | x): the density of one column when others are fixed. It is exact for every joint model."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize_scalar

from densitylib.analysis.joint.marginal import marginal
from densitylib.core.arrays import Array, Interval
from densitylib.core.distributions.density import AnyDensity
from densitylib.core.distributions.mixture import JointMixture, MixtureDensity
from densitylib.core.distributions.wrappers import Wrapper
from densitylib.core.errors import DataError
from densitylib.estimators.joint.copula import Warped, normal_scores
from densitylib.estimators.joint.ellipses import Ellipses, log_profile, whitening
from densitylib.estimators.joint.kernels import Kernels
from densitylib.estimators.joint.warp import Warp
from densitylib.estimators.mixture.density import GaussianMixtureDensity

NEGLIGIBLE = 1e-14  # of the heaviest component's weight


def conditional(density: AnyDensity, target: int, given: Mapping[int, float]) -> AnyDensity:
    """A density of one column. Columns that are neither `target` nor `given` are averaged over."""
    if target in given:
        raise DataError("A column cannot be both fixed and predicted.")
    if not all(abs(value) <= 1e100 for value in given.values()):
        raise DataError("Each fixed value must be a finite number.")
    return _last_given(marginal(density, [*given, target]), np.array([*given.values()], float))[0]


def _last_given(density: AnyDensity, x: Array) -> tuple[AnyDensity, float]:
    """The density of the last column given the others, and their log density."""
    match density:
        case Ellipses(weights=weights, means=means, covariances=covariances, df=df):
            return _regressed(weights, means, covariances, df, x)
        case Kernels(weights=weights, centres=centres, covariance=covariance):
            return _regressed(weights, centres, covariance[None], None, x)
        case Warped(inner=inner, warps=warps):
            scores, stretch = normal_scores(warps[:-1], x[None])
            fit, evidence = _last_given(inner, scores[0])
            return Unwarped(fit, warps[-1]), evidence + stretch[0]
    assert isinstance(density, JointMixture)
    fits, evidences = zip(*(_last_given(member, x) for member in density.members), strict=True)
    kept, weights, evidence = _posterior(np.log(density.weights) + evidences)
    names = tuple(density.names[at] for at in kept)
    return MixtureDensity(tuple(fits[at] for at in kept), weights, names), evidence


def _regressed(
    weights: Array, means: Array, covariances: Array, df: float | None, x: Array
) -> tuple[AnyDensity, float]:
    # The whitener is triangular: its last row is the regression on x, over the residual's sd.
    whiteners, log_sizes = whitening(covariances)
    white = (whiteners[..., :-1] @ (x - means[:, :-1])[..., None])[..., 0]
    squares, sds = np.square(white[:, :-1]).sum(axis=1), 1 / whiteners[:, -1, -1]
    logs = np.log(weights) + log_sizes + np.log(sds) + log_profile(squares, len(x), df)
    centres = means[:, -1] - sds * white[:, -1]
    sds = sds * (np.ones(len(means)) if df is None else np.sqrt((df + squares) / (df + len(x))))
    kept, shares, evidence = _posterior(logs)
    dfs = None if df is None else np.full(len(kept), df + len(x))
    return GaussianMixtureDensity(shares, centres[kept], sds[kept], dfs), evidence


def _posterior(logs: Array) -> tuple[list[int], Array, float]:
    """Which of these log weights matter, their shares, and the log of their total."""
    if not np.isfinite(logs.max()):
        raise DataError("The model rules out these values.")
    odds = np.exp(logs - logs.max())
    kept = np.flatnonzero(odds > NEGLIGIBLE).tolist()
    return kept, odds[kept] / odds[kept].sum(), float(logs.max() + np.log(odds.sum()))


@dataclass(frozen=True, eq=False)
class Unwarped(Wrapper, kind="unwarped"):
    """A column whose normal score has the density `inner`."""

    warp: Warp

    def _logpdf(self, x: Array) -> Array:
        scores, stretch = self.warp.forward(x)
        return self.inner.logpdf(scores) + stretch

    def _cdf(self, x: Array) -> Array:
        return self.inner.cdf(self.warp.forward(x)[0])

    def _sf(self, x: Array) -> Array:
        return self.inner.sf(self.warp.forward(x)[0])

    def _sample(self, size: int, rng: np.random.Generator) -> Array:
        return self.warp.inverse(self.inner._sample(size, rng))


@dataclass(frozen=True, eq=False)
class Prediction:
    x: Array
    heights: Array
    before: Array  # the density with nothing fixed
    mode: float
    interval: Interval  # central
    typicality: float  # the share of the model's rows whose fixed columns are less likely


def predict(
    density: AnyDensity, target: int, given: Mapping[int, float], level: float
) -> Prediction:
    after, before = conditional(density, target, given), conditional(density, target, {})
    first, low, high, last = after.ppf([0.002, 0.5 - level / 2, 0.5 + level / 2, 0.998])
    smallest, largest = before.ppf([0.004, 0.996])
    x = np.union1d(np.linspace(first, last, 300), np.linspace(smallest, largest, 200))
    heights = after.pdf(x)
    top = int(heights.argmax())
    start, end = x[max(top - 1, 0)], x[min(top + 1, len(x) - 1)]
    peak = minimize_scalar(lambda t: -after.logpdf(start + t * (end - start)), bounds=(0, 1))
    typicality = 1.0
    if given:
        fixed = marginal(density, list(given))
        own = fixed.logpdf([*given.values()])
        typicality = float(np.mean(fixed.logpdf(fixed.rvs(1000, 0)) < own))
    mode = float(start + peak.x * (end - start))
    return Prediction(x, heights, before.pdf(x), mode, (float(low), float(high)), typicality)
