"""How often the recommended model's 95% intervals hold the truth, and how wide they are.

usage: python -m benchmarks.coverage [SAMPLES_PER_SHAPE]
"""

import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from typing import Any, NamedTuple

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


class Question(NamedTuple):
    """One that few rows, few failures or a far tail make hard."""

    truth: ParametricDensity
    rows: int
    statistic: Callable[[Any], Any]
    watched_up_to: float = np.inf  # each unit is censored at a uniform time below this


QUESTIONS = {
    "B10 life, about 6 failures in 400": Question(
        distribution("weibull", shape=1.8, scale=9000), 400, lambda d: d.ppf(0.1), 1550
    ),
    "Median life, 25 units, half censored": Question(
        distribution("lognormal", meanlog=6, sdlog=0.8), 25, lambda d: d.ppf(0.5), 1000
    ),
    "90th percentile of 10 rows": Question(
        distribution("gamma", shape=4, rate=0.5), 10, lambda d: d.ppf(0.9)
    ),
    "50-year maximum from 30 years": Question(
        distribution("gev", location=60, scale=15, shape=0.1), 30, lambda d: d.ppf(0.98)
    ),
    "Mean of 60 skewed amounts": Question(
        distribution("lognormal", meanlog=5, sdlog=1.2), 60, lambda d: d.mean()
    ),
    "Chance beyond 3 sd, from 50 rows": Question(
        distribution("normal", mean=20, sd=0.5), 50, lambda d: d.sf(21.5)
    ),
}


def covers(name: str, seed: int) -> bool:
    truth, rows, statistic, longest = QUESTIONS[name]
    rng = np.random.default_rng([seed, len(name)])
    values, limits = truth.rvs(rows, rng), longest * (1 - rng.random(rows))
    seen = np.minimum(values, limits)
    data = dl.Observations.from_bounds(seen, np.where(values > limits, np.inf, seen))
    _, low, high = dl.compare(data).estimate(statistic)
    return bool(low <= statistic(truth) <= high)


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
        print("\n| Question | Coverage |\n|---|--:|")
        for name in QUESTIONS:
            covered = np.mean(list(pool.map(partial(covers, name), range(samples))))
            print(f"| {name} | {covered:.0%} |", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
