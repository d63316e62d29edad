"""Densities that are known exactly, to draw samples from and to measure estimates against."""

import numpy as np

from densitylib.core.blend import Blend
from densitylib.core.density import Density
from densitylib.core.wrappers import WithMasses
from densitylib.estimators.mixture.density import Components
from densitylib.estimators.parametric.density import Member

KNOWN: dict[str, tuple[str, Density]] = {
    "normal": ("Normal", Member.of("normal", mean=170, sd=8)),
    "two_humps": (
        "Two humps",
        Components(np.array([0.35, 0.65]), np.array([52.0, 78.0]), np.array([5.0, 8.0])),
    ),
    "exponential": ("Exponential", Member.of("exponential", rate=0.25)),
    "lognormal": ("Lognormal", Member.of("lognormal", meanlog=3, sdlog=0.8)),
    "uniform": ("Uniform", Member.of("uniform", lower=10, upper=30)),
    "heavy_tails": ("Heavy tails", Member.of("student_t", centre=0, scale=1, df=2.5)),
    "latency": (
        "Latency: a fast and a slow path",
        Blend(
            (
                Member.of("lognormal", meanlog=3, sdlog=0.35),
                Member.of("lognormal", meanlog=5.2, sdlog=0.7),
            ),
            np.array([0.8, 0.2]),
            ("fast", "slow"),
        ),
    ),
    "claims": (
        "Claims, 70% of them zero",
        WithMasses(
            Member.of("lognormal", meanlog=7, sdlog=1.2), np.array([0.0]), np.array([0.7]), 0.01
        ),
    ),
}
