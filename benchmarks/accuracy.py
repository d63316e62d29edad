"""KL divergence from known densities, and held-out scores on real columns, beside Python peers."""

import warnings
from collections.abc import Mapping
from functools import partial

import numpy as np
import pandas as pd
from scipy import stats

import densitylib as dl
from benchmarks import peers
from benchmarks.common import heading, row
from densitylib.core.arrays import Array
from densitylib.core.distributions.mixture import MixtureDensity
from densitylib.core.distributions.univariate import UnivariateDensity
from densitylib.core.observe import observe
from densitylib.teaching.reference_distributions import REFERENCE_DISTRIBUTIONS

REPEATS = 4
SMALLEST = 0.0005  # smaller divergences are counted as this, so that none dominates a ratio
CONTENDERS: dict[str, peers.Fitter] = {
    "Ours": lambda x: dl.compare(x).best.logpdf,
    "scipy, best of 10 families": peers.best_family,
    "scipy KDE": lambda x: stats.gaussian_kde(x).logpdf,
    "KDEpy ISJ": partial(peers.fft_kde, "ISJ"),
    "KDEpy, tuned": peers.tuned_kde,
    "scikit-learn mixture, tuned": peers.tuned_mixture,
}
REAL_COLUMNS = {
    "countries.csv": ["population", "income_per_person", "life_expectancy"],
    "earthquakes.csv": ["magnitude", "depth_km"],
    "math_test_scores.csv": ["math_score", "socioeconomic_index"],
    "penguins.csv": ["bill_length_mm", "body_mass_g"],
    "us_wages_1988.csv": ["weekly_wage_usd"],
}
MOST_TRAINING_ROWS = 2000


def blend(*parts: tuple[float, str, dict[str, float]]) -> UnivariateDensity:
    weights, keys, _ = zip(*parts, strict=True)
    members = tuple(dl.distribution(key, **params) for _, key, params in parts)
    return MixtureDensity(members, np.array(weights), keys)


# No peer can fit the claims' point mass.
ON_THE_BOARD = dict(entry for key, entry in REFERENCE_DISTRIBUTIONS.items() if key != "claims")
OFF_THE_BOARD = {
    "Early failures and wear-out": blend(
        (0.25, "weibull", {"shape": 0.8, "scale": 8}), (0.75, "weibull", {"shape": 5, "scale": 50})
    ),
    "Gamma with a Pareto tail": blend(
        (0.85, "gamma", {"shape": 6, "rate": 1}), (0.15, "pareto", {"shape": 1.8, "minimum": 9})
    ),
    "Two skewed humps": blend(
        (0.6, "gumbel", {"location": 0, "scale": 1}),
        (0.4, "gumbel_minimum", {"location": 7, "scale": 0.6}),
    ),
    "Narrow peak on heavy tails": blend(
        (0.8, "student_t", {"centre": 0, "scale": 1, "df": 3}),
        (0.2, "logistic", {"centre": 1, "scale": 0.05}),
    ),
    "Four teeth": blend(
        *[
            (0.25, "triangular", {"lower": at, "upper": at + 3, "mode": at + 0.5})
            for at in (-4, -2, 0, 2)
        ]
    ),
    "Hump on a pedestal": blend(
        (0.5, "uniform", {"lower": -5, "upper": 5}),
        (0.5, "skew_normal", {"location": -2, "scale": 1.2, "shape": 4}),
    ),
}


def floored(fitter: peers.Fitter, x: Array, at: Array) -> Array:
    """Log densities at `at`. All get the same faint floor, so that one miss does not decide."""
    weight = 0.1 / len(x)
    floor = np.log(weight) + stats.cauchy.logpdf(at, np.median(x), x.std())
    return np.logaddexp(np.log1p(-weight) + fitter(x)(at), floor)


def divergence(fitter: peers.Fitter, truth: UnivariateDensity, rows: int, seed: int) -> float:
    """By quadrature."""
    x, at = truth.rvs(rows, random_state=seed), truth.ppf((np.arange(10_000) + 0.5) / 10_000)
    return float(np.mean(truth.logpdf(at) - floored(fitter, x, at)))


def held_out_score(fitter: peers.Fitter, values: Array, seed: int) -> float:
    """Values are spread over their cells, since the peers would gain from a spike on each tie."""
    rng = np.random.default_rng(seed)
    x = rng.permutation(values) + observe(values).spec.resolution * rng.uniform(
        -0.5, 0.5, len(values)
    )
    x /= x.std()  # KDEpy fails on large units, and a gain does not depend on them
    training, test = np.split(x, [min(len(x) // 2, MOST_TRAINING_ROWS)])
    return float(floored(fitter, training, test).mean())


def known_densities(title: str, truths: Mapping[str, UnivariateDensity]) -> None:
    heading(title, "Rows", *CONTENDERS)
    table = []
    for label, truth in truths.items():
        for rows in (200, 2000):
            runs = [
                [divergence(fitter, truth, rows, seed) for fitter in CONTENDERS.values()]
                for seed in range(REPEATS)
            ]
            table.append(np.maximum(np.mean(runs, axis=0), SMALLEST))
            row(label, f"{rows:,}", *(f"{value:.4f}" for value in table[-1]))
    logs = np.log(table)
    ratios = np.exp((logs[:, :1] - logs).mean(axis=0))
    row("Ours over theirs, geometric mean", "", *(f"{ratio:.2f}" for ratio in ratios))
    hindsight = np.exp((logs[:, 0] - logs[:, 1:].min(axis=1)).mean())
    print(f"\nOurs over the best peer of each case: {hindsight:.2f}\n")


def real_columns() -> None:
    heading("Our gain on", "Rows", *list(CONTENDERS)[1:])
    gains = []
    for file, columns in REAL_COLUMNS.items():
        for column in columns:
            values = pd.read_csv(f"sample_data/{file}")[column].dropna().to_numpy(float)
            runs = [
                [held_out_score(fitter, values, seed) for fitter in CONTENDERS.values()]
                for seed in range(REPEATS)
            ]
            ours, *theirs = np.mean(runs, axis=0)
            gains.append(ours - np.array(theirs))
            row(f"`{column}`", f"{len(values):,}", *(f"{gain:+.4f}" for gain in gains[-1]))
    row("Median", "", *(f"{gain:+.4f}" for gain in np.median(gains, axis=0)))
    least = np.min(gains, axis=1)
    print(
        f"\nOur gain over the best peer of each column: median {np.median(least):+.4f}, "
        f"worst {least.min():+.4f}; ahead on {(least > 0).sum()} of {len(least)}"
    )


def main() -> None:
    warnings.simplefilter("ignore")  # the peers' warnings
    known_densities("Truth, on our leaderboard", ON_THE_BOARD)
    known_densities("Truth, not on it", OFF_THE_BOARD)
    real_columns()
