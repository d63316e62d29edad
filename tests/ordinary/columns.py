"""Ordinary columns, each made from its seed: a shape, a size, a unit and a way of recording."""

from dataclasses import dataclass

import numpy as np

import densitylib as dl
from densitylib.core.observe import observe

SIZES = (5, 8, 12, 20, 30, 50, 80, 120, 200, 200, 300, 500, 1000, 3000)
MEASURES = {
    "normal": lambda rng, n: rng.normal(75, 4, n),
    "centred": lambda rng, n: rng.normal(0, 1, n),
    "tight": lambda rng, n: rng.normal(10, 0.01, n),
    "uniform": lambda rng, n: rng.uniform(10, 30, n),
    "exponential": lambda rng, n: rng.exponential(4, n),
    "gamma": lambda rng, n: rng.gamma(rng.uniform(0.3, 8), 10, n),
    "lognormal": lambda rng, n: rng.lognormal(3, rng.uniform(0.2, 2), n),
    "weibull": lambda rng, n: 100 * rng.weibull(rng.uniform(0.7, 6), n),
    "pareto": lambda rng, n: 1 + rng.pareto(rng.uniform(1, 3), n),
    "student": lambda rng, n: rng.standard_t(rng.uniform(1.5, 6), n),
    "left-skewed": lambda rng, n: 100 - rng.gamma(2, 6, n),
    "proportion": lambda rng, n: rng.beta(*rng.uniform(0.4, 6, 2), n),
    "two humps": lambda rng, n: rng.normal(50, 3, n) + 25 * (rng.random(n) < 0.4),
    "latency": lambda rng, n: rng.lognormal(3 + 2.2 * (rng.random(n) < 0.2), 0.4),
    "a stray row": lambda rng, n: np.append(rng.normal(20, 2, n - 1), 2000),
}
COUNTS = {
    "poisson": lambda rng, n: rng.poisson(10 ** rng.uniform(-0.3, 3), n),
    "overdispersed": lambda rng, n: rng.negative_binomial(0.7, 10 ** rng.uniform(-4, -0.5), n),
    "binomial": lambda rng, n: rng.binomial(rng.choice([1, 5, 20, 100]), rng.uniform(0.2, 0.9), n),
    "zipf": lambda rng, n: rng.zipf(rng.uniform(1.6, 3), n),
    "years": lambda rng, n: rng.integers(1950, 2025, n),
}
RECORDINGS = (*["plain"] * 5, "zeros", "cap", "heaps", "tallies", "survey", "censored", "binned")


@dataclass(frozen=True)
class ColumnSpec:
    name: str
    values: np.ndarray  # before any weights or censoring
    data: dl.Observations


def column(seed):
    """Raises `DataError` if the draw happens to hold nothing to fit."""
    rng = np.random.default_rng(seed)
    shape, size, recording = (rng.choice(x) for x in ([*MEASURES, *COUNTS], SIZES, RECORDINGS))
    x = (MEASURES | COUNTS)[shape](rng, size).astype(float)
    if shape in MEASURES:
        x = x * rng.choice([1, 1, 1, 1e-6, 1e-3, 1e3, 1e7])
        x = x + rng.choice([0, 0, 0, 0, -20, 1e3, 1e6]) * x.std()
        digits = rng.choice([0, 1, 2, 3, 4, 15])  # after the first of the standard deviation
        x = x.round(digits - int(np.floor(np.log10(x.std()))))
    return ColumnSpec(f"{shape}, {size} rows, {recording}", x, _recorded(x, recording, rng))


def _recorded(x, recording, rng):
    some, step = rng.random(len(x)) < rng.uniform(0.2, 0.7), np.ceil(4 * np.log2(x.std() or 1)) // 4
    match recording:
        case "zeros":
            return observe(np.where(some, 0, x))
        case "cap":
            return observe(np.minimum(x, np.quantile(x, 0.85, method="lower")))
        case "heaps":
            return observe(np.where(some, x.round(-int(np.floor(step * np.log10(2)))), x))
        case "tallies":
            return observe(x, weights=rng.integers(1, rng.choice([4, 100]), len(x)))
        case "survey":
            return observe(x, survey_weights=rng.lognormal(0, 1, len(x)))
        case "censored":
            seen = np.minimum(x, np.where(some, rng.permutation(x), np.inf))
            return observe(dl.Observations.from_bounds(seen, np.where(seen < x, np.inf, x)))
        case "binned":
            width = 2 ** (step - 1)
            low = np.floor(x / width) * width
            return observe(dl.Observations.from_bounds(low, low + width))
    return observe(x)
