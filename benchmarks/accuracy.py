"""KL divergence from known densities, beside the Python peers."""

import warnings
from functools import partial

import numpy as np
from scipy import stats

import densitylib as dl
from benchmarks import peers
from benchmarks.common import heading, row
from densitylib.core.distributions.univariate import UnivariateDensity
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


def divergence(fitter: peers.Fitter, truth: UnivariateDensity, rows: int, seed: int) -> float:
    """By quadrature. Every estimate gets the same faint floor, so that one miss does not decide."""
    x, at = truth.rvs(rows, random_state=seed), truth.ppf((np.arange(10_000) + 0.5) / 10_000)
    floor = np.log(0.1 / rows) + stats.cauchy.logpdf(at, np.median(x), x.std())
    return float(
        np.mean(truth.logpdf(at) - np.logaddexp(np.log1p(-0.1 / rows) + fitter(x)(at), floor))
    )


def main() -> None:
    warnings.simplefilter("ignore")  # the peers' warnings
    heading("Truth", "Rows", *CONTENDERS)
    table = []
    for key, (label, truth) in REFERENCE_DISTRIBUTIONS.items():
        for rows in (200, 2000) if key != "claims" else ():  # no peer can fit a point mass
            runs = [
                [divergence(fitter, truth, rows, seed) for fitter in CONTENDERS.values()]
                for seed in range(REPEATS)
            ]
            table.append(np.maximum(np.mean(runs, axis=0), SMALLEST))
            row(label, f"{rows:,}", *(f"{value:.4f}" for value in table[-1]))
    logs = np.log(table)
    row(
        "Ours over theirs, geometric mean",
        "",
        *(f"{r:.2f}" for r in np.exp((logs[:, :1] - logs).mean(axis=0))),
    )
    hindsight = np.exp((logs[:, 0] - logs[:, 1:].min(axis=1)).mean())
    print(f"\nOurs over the best peer of each case: {hindsight:.2f}")
