"""Densities that are known exactly, to draw samples from and to measure estimates against."""

import numpy as np

from densitylib.core.distributions.mixture import MixtureDensity
from densitylib.core.distributions.univariate import UnivariateDensity
from densitylib.core.distributions.wrappers import Inflated
from densitylib.estimators.mixture.density import GaussianMixtureDensity
from densitylib.estimators.parametric.density import distribution

REFERENCE_DISTRIBUTIONS: dict[str, tuple[str, UnivariateDensity]] = {
    "normal": ("Normal", distribution("normal", mean=170, sd=8)),
    "two_humps": (
        "Two humps",
        GaussianMixtureDensity(
            np.array([0.35, 0.65]), np.array([52.0, 78.0]), np.array([5.0, 8.0])
        ),
    ),
    "exponential": ("Exponential", distribution("exponential", rate=0.25)),
    "lognormal": ("Lognormal", distribution("lognormal", meanlog=3, sdlog=0.8)),
    "uniform": ("Uniform", distribution("uniform", lower=10, upper=30)),
    "heavy_tails": ("Heavy tails", distribution("student_t", centre=0, scale=1, df=2.5)),
    "latency": (
        "Latency: a fast and a slow path",
        MixtureDensity(
            (
                distribution("lognormal", meanlog=3, sdlog=0.35),
                distribution("lognormal", meanlog=5.2, sdlog=0.7),
            ),
            np.array([0.8, 0.2]),
            ("fast", "slow"),
        ),
    ),
    "claims": (
        "Claims, 70% of them zero",
        Inflated(
            distribution("lognormal", meanlog=7, sdlog=1.2), np.array([0.0]), np.array([0.7]), 0.01
        ),
    ),
}
