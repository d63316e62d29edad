"""Kernels, all with variance 1, so that a bandwidth means the same for each."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, ndtri

from densitylib.core.arrays import Array

LOG_ROOT_TWO_PI = float(np.log(2 * np.pi) / 2)
LAPLACE_SCALE = 2**-0.5  # gives variance 1
MIN_LOG = -700.0  # its exponential is still a normal floating-point number


@dataclass(frozen=True)
class Kernel:
    """Each function may overwrite its argument."""

    label: str
    reach: float  # in bandwidths; beyond it the kernel is zero, or below 1e-10 of its peak
    pdf: Callable[[Array], Array]
    cdf: Callable[[Array], Array]
    sample: Callable[[int, np.random.Generator], Array]
    logpdf: Callable[[Array], Array] | None = None  # only for kernels with unbounded support
    smooth_within: float = 0.25  # rows within this many bandwidths can be merged for scoring


def _gaussian(z: Array) -> Array:
    z *= z
    z *= -0.5
    z -= LOG_ROOT_TWO_PI
    return _exp(z)


def _laplace(z: Array) -> Array:
    np.abs(z, out=z)
    z *= -1 / LAPLACE_SCALE
    z -= np.log(2 * LAPLACE_SCALE)
    return _exp(z)


def _exp(logs: Array) -> Array:
    """In place. It avoids underflow, where `exp` is several times slower."""
    if logs.min(initial=0) < MIN_LOG:
        np.maximum(logs, MIN_LOG, out=logs)
    return np.exp(logs, out=logs)


def _bounded(
    label: str, half_width: float, pdf: Callable[[Array], Array], area: Callable[[Array], Array]
) -> Kernel:
    """A kernel from its density on [-1, 1], and the integral of that from 0 to u."""

    def cdf(z: Array) -> Array:
        return 0.5 + area(np.clip(z / half_width, -1, 1))

    grid = np.linspace(-half_width, half_width, 2001)
    return Kernel(
        label,
        half_width,
        lambda z: np.where(abs(z) < half_width, pdf(z / half_width) / half_width, 0.0),
        cdf,
        lambda size, rng: np.interp(rng.random(size), cdf(grid), grid),
    )


KERNELS = {
    "gaussian": Kernel(
        "Gaussian",
        7.0,
        _gaussian,
        ndtr,
        lambda size, rng: ndtri(rng.random(size)),
        lambda z: -z * z / 2 - LOG_ROOT_TWO_PI,
        smooth_within=2.0,
    ),
    "epanechnikov": _bounded(
        "Epanechnikov", 5**0.5, lambda u: 0.75 * (1 - u * u), lambda u: 0.75 * u - u * u * u / 4
    ),
    "biweight": _bounded(
        "Biweight",
        7**0.5,
        lambda u: 15 / 16 * (1 - u * u) ** 2,
        lambda u: u * (15 - u * u * (10 - 3 * u * u)) / 16,
    ),
    "triangular": _bounded(
        "Triangular", 6**0.5, lambda u: 1 - abs(u), lambda u: u - u * abs(u) / 2
    ),
    "cosine": _bounded(
        "Cosine",
        (1 - 8 / np.pi**2) ** -0.5,
        lambda u: np.pi / 4 * np.cos(np.pi / 2 * u),
        lambda u: np.sin(np.pi / 2 * u) / 2,
    ),
    "box": _bounded("Box", 3**0.5, lambda u: np.full_like(u, 0.5), lambda u: u / 2),
    "laplace": Kernel(
        "Laplace",
        18.0,
        _laplace,
        lambda z: abs((z > 0) - np.exp(-abs(z) / LAPLACE_SCALE) / 2),
        lambda size, rng: rng.laplace(0, LAPLACE_SCALE, size),
        lambda z: -abs(z) / LAPLACE_SCALE - np.log(2 * LAPLACE_SCALE),
    ),
}
