"""How often the recommended model's 95% intervals hold the true percentiles, and how wide they are.

usage: python -m benchmarks.coverage [SAMPLES_PER_SHAPE]
"""

import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np
from scipy import stats

import densitylib as dl
from densitylib.core.arrays import Array
from densitylib.core.distributions.mixture import MixtureDensity
from densitylib.estimators.parametric.density import ParametricDensity, distribution
from densitylib.teaching.reference_distributions import REFERENCE_DISTRIBUTIONS

ROWS, SAMPLES = 5000, 100
SHARES = np.array([0.5, 0.99, 0.999, 0.9999])  # the last lies beyond the data


def _mostly(share: float, usual: ParametricDensity, other: ParametricDensity) -> MixtureDensity:
    return MixtureDensity((usual, other), np.array([share, 1 - share]), ("usual", "other"))


SHAPES = {
    "Lognormal": REFERENCE_DISTRIBUTIONS["lognormal"][1],
    "Two-mode latency": REFERENCE_DISTRIBUTIONS["latency"][1],
    "Claims, 70% zero": REFERENCE_DISTRIBUTIONS["claims"][1],
    "Student t, 2.5 df": REFERENCE_DISTRIBUTIONS["heavy_tails"][1],
    # The rest are hard on purpose: a tail that is easy to overlook, and two that no contender has.
    "Lognormal, 1% slower": _mostly(
        0.99,
        distribution("lognormal", meanlog=3, sdlog=0.5),
        distribution("lognormal", meanlog=4, sdlog=0.9),
    ),
    "Weibull and log-logistic": _mostly(
        0.85,
        distribution("weibull", shape=3, scale=20),
        distribution("log_logistic", shape=3, scale=30),
    ),
    "Two Weibulls": _mostly(
        0.7,
        distribution("weibull", shape=1.2, scale=10),
        distribution("weibull", shape=2, scale=40),
    ),
}


def order_statistics(values: Array) -> Array:
    """(2, shares): the textbook interval that assumes no model, cut off at the largest row."""
    ranks = stats.binom.ppf([[0.025], [0.975]], len(values), SHARES).astype(int) - [[1], [0]]
    return np.sort(values)[ranks.clip(0, len(values) - 1)]


def trial(shape: str, seed: int) -> Array:
    """(2, 2, shares): the dashboard's intervals and the textbook's, on one sample."""
    values = SHAPES[shape].rvs(ROWS, np.random.default_rng([seed, list(SHAPES).index(shape)]))
    _, *ends = dl.compare(values).estimate(lambda density: density.ppf(SHARES))
    return np.array([ends, order_statistics(values)])


def measured(shape: str, trials: Array) -> tuple[Array, Array]:
    """Coverage and median width, each (2, shares), from stacked trials."""
    truth, low, high = SHAPES[shape].ppf(SHARES), trials[:, :, 0], trials[:, :, 1]
    return ((low <= truth) & (truth <= high)).mean(axis=0), np.median(high - low, axis=0)


def main(samples: int = SAMPLES) -> None:
    print(f"{samples} samples of {ROWS:,} rows for each shape. Widths are medians.\n")
    print("| Shape | Percentile | True | Coverage | Width | Order statistics: coverage | Width |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    with ProcessPoolExecutor(2) as pool:
        for shape, truth in SHAPES.items():
            trials = np.array(list(pool.map(partial(trial, shape), range(samples))))
            coverage, widths = measured(shape, trials)
            for at, share in enumerate(SHARES):
                pairs = zip(coverage[:, at], widths[:, at], strict=True)
                cells = " | ".join(f"{covered:.0%} | {width:,.5g}" for covered, width in pairs)
                value = round(float(truth.ppf(share)), 9)
                print(f"| {shape} | {100 * share:g} | {value:,.5g} | {cells} |", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
