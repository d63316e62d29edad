"""Distributions that scipy lacks, computes slowly, or lets underflow.

Most subclass scipy's private classes, so each new release of scipy must pass the tests first.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import special, stats

from densitylib.core.arrays import Array


class _Kumaraswamy(stats.rv_continuous):
    def _logpdf(self, x: Array, a: Array, b: Array) -> Array:
        return np.log(a * b) + special.xlogy(a - 1, x) + special.xlog1py(b - 1, -(x**a))

    def _pdf(self, x: Array, a: Array, b: Array) -> Array:
        return np.exp(self._logpdf(x, a, b))

    def _cdf(self, x: Array, a: Array, b: Array) -> Array:
        return -np.expm1(b * np.log1p(-(x**a)))

    def _sf(self, x: Array, a: Array, b: Array) -> Array:
        return np.exp(b * np.log1p(-(x**a)))

    def _ppf(self, p: Array, a: Array, b: Array) -> Array:
        return (-np.expm1(np.log1p(-p) / b)) ** (1 / a)

    def _munp(self, order: int, a: Array, b: Array) -> Array:
        return b * special.beta(1 + order / a, b)


class _SkewNormal(type(stats.skewnorm)):  # type: ignore[misc]
    def _cdf(self, x: Array, a: Array) -> Array:
        below = special.ndtr(x)
        difference = below - 2 * special.owens_t(x, a)
        # In the short tail the difference is rounding noise, and its first asymptotic term is not.
        short = np.exp(self._logpdf(x, a)) / np.abs(x * (1 + a**2) + 2 / x)
        return np.where(difference < 1e-10 * below, short, difference)


class _InverseGaussian(type(stats.invgauss)):  # type: ignore[misc]
    """Phi(a) + exp(2 / mu) Phi(-b), where a and b are (x / mu -+ 1) / sqrt(x).

    scipy adds two huge logarithms for the second term, and their rounding error reaches infinity.
    """

    def _cdf(self, x: Array, mu: Array) -> Array:
        a, reflected = self._terms(x, mu)
        return special.ndtr(a) + reflected

    def _sf(self, x: Array, mu: Array) -> Array:
        a, reflected = self._terms(x, mu)
        return np.maximum(special.ndtr(-a) - reflected, 0)

    def _terms(self, x: Array, mu: Array) -> tuple[Array, Array]:
        a, b = (x / mu - 1) / np.sqrt(x), (x / mu + 1) / np.sqrt(x)
        return a, np.exp(-a * a / 2) * special.erfcx(b / np.sqrt(2)) / 2


class _Beta(type(stats.beta)):  # type: ignore[misc]
    def _sf(self, x: Array, a: Array, b: Array) -> Array:
        x, a, b = np.broadcast_arrays(x, a, b)
        levels = special.betainc(b, a, 1 - x)
        tiny = x < 1e-6  # 1 - x has lost its digits, so the slower complement is needed
        levels[tiny] = special.betaincc(a[tiny], b[tiny], x[tiny])
        return levels

    def _ppf(self, p: Array, a: Array, b: Array) -> Array:
        return special.betaincinv(a, b, p)  # scipy's own warns at small levels


class _JohnsonSu(type(stats.johnsonsu)):  # type: ignore[misc]
    def _logpdf(self, x: Array, a: Array, b: Array) -> Array:
        z = a + b * np.arcsinh(x)
        return np.log(b / np.sqrt(2 * np.pi)) - np.log(np.hypot(1, x)) - z * z / 2


class _Laplace(type(stats.laplace)):  # type: ignore[misc]
    def _logpdf(self, x: Array) -> Array:
        return -np.abs(x) - np.log(2)


class _Frechet(type(stats.invweibull)):  # type: ignore[misc]
    def _logpdf(self, x: Array, c: Array) -> Array:
        return np.log(c) - (c + 1) * np.log(x) - x**-c


class _Pareto(type(stats.pareto)):  # type: ignore[misc]
    def _logpdf(self, x: Array, b: Array) -> Array:
        return np.log(b) - (b + 1) * np.log(x)


class _LogLogistic(type(stats.fisk)):  # type: ignore[misc]
    def _sf(self, x: Array, c: Array) -> Array:
        return special.expit(-c * np.log(x))


class _Zipf(type(stats.zipf)):  # type: ignore[misc]
    def _sf(self, k: Array, a: Array) -> Array:
        return special.zeta(a, np.floor(k) + 1) / special.zeta(a)

    def _cdf(self, k: Array, a: Array) -> Array:
        return 1 - self._sf(k, a)


class _BetaBinomial(type(stats.betabinom)):  # type: ignore[misc]
    def _cdf(self, k: Array, n: Array, a: Array, b: Array) -> Array:
        k, *shapes = np.broadcast_arrays(k, n, a, b)
        distinct, which = np.unique(np.reshape(shapes, (3, -1)).T, axis=0, return_inverse=True)
        masses = stats.betabinom.pmf(np.arange(int(k.max()) + 1), *distinct.T[:, :, None])
        return np.cumsum(masses, axis=1)[which.reshape(k.shape), k.astype(int)]


@dataclass(frozen=True)
class ZeroInflated:
    """With probability `extra` a zero, and otherwise a draw from `base`."""

    base: Any

    def logpmf(self, k: Array, extra: Array, **shapes: Array) -> Array:
        ordinary = np.log1p(-extra) + self.base.logpmf(k, **shapes)
        return np.where(k == 0, np.logaddexp(np.log(extra), ordinary), ordinary)

    def cdf(self, k: Array, extra: Array, **shapes: Array) -> Array:
        return extra * (k >= 0) + (1 - extra) * self.base.cdf(k, **shapes)

    def sf(self, k: Array, extra: Array, **shapes: Array) -> Array:
        return extra * (k < 0) + (1 - extra) * self.base.sf(k, **shapes)

    def rvs(self, extra: float, size: int, random_state: Any, **shapes: float) -> Array:
        draws = self.base.rvs(size=size, random_state=random_state, **shapes)
        return draws * (random_state.random(size) >= extra)

    def support(self, extra: float, **shapes: float) -> tuple[float, float]:
        return self.base.support(**shapes)

    def stats(self, extra: float, **shapes: float) -> tuple[float, float]:
        mean, variance = self.base.stats(**shapes)
        return (1 - extra) * mean, (1 - extra) * (variance + extra * mean**2)


beta = _Beta(a=0, b=1, name="beta")
fisk = _LogLogistic(a=0, name="fisk")
invweibull = _Frechet(a=0, name="invweibull")
laplace = _Laplace(name="laplace")
pareto = _Pareto(a=1, name="pareto")
invgauss = _InverseGaussian(a=0, name="invgauss")
johnsonsu = _JohnsonSu(name="johnsonsu")
kumaraswamy = _Kumaraswamy(a=0, b=1, name="kumaraswamy")
skewnorm = _SkewNormal(name="skewnorm")
zipf = _Zipf(a=1, name="zipf")
betabinom = _BetaBinomial(name="betabinom")
