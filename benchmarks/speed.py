"""Time beside the Python peers, in one process, each call on a sample of its own."""

import warnings
from functools import partial
from typing import Any

import numpy as np
from scipy import stats

import densitylib as dl
from benchmarks import peers
from benchmarks.common import heading, latencies, row, seconds


def ours(key: str, **settings: Any) -> peers.Fitter:
    return lambda x: dl.fit(x, key, **settings).logpdf


JOBS: list[tuple[str, int, peers.Fitter, peers.Fitter]] = [
    *(
        ("Leaderboard, against a 13-model script", rows, ours("ensemble"), peers.leaderboard)
        for rows in (1000, 100_000, 1_000_000)
    ),
    (
        "Weibull, against scipy",
        1_000_000,
        ours("weibull"),
        partial(peers.family, stats.weibull_min),
    ),
    (
        "KDE by rule, against KDEpy",
        1_000_000,
        ours("kde", bandwidth="sheather_jones"),
        partial(peers.fft_kde, "ISJ"),
    ),
    ("KDE by validation, against KDEpy", 1_000_000, ours("kde"), peers.tuned_kde),
    (
        "KDE scoring, against scikit-learn",
        20_000,
        ours("kde", bandwidth=2.0),
        partial(peers.tree_kde, 2.0),
    ),
    ("Mixture by validation, against scikit-learn", 100_000, ours("mixture"), peers.tuned_mixture),
]


def measure(fitter: peers.Fitter, rows: int, queries: int, seed: int) -> tuple[float, float]:
    """Seconds to fit and to score `queries` points, and the mean score of unseen rows."""
    x, unseen, fits = latencies(rows, seed), latencies(20_000, seed + 100), []
    taken = seconds(lambda: fits.append(fitter(x))) + seconds(lambda: fits[0](unseen[:queries]))
    return taken, float(np.maximum(fits[0](unseen), -20).mean())


def main() -> None:
    warnings.simplefilter("ignore")  # the peers' warnings
    heading("Job", "Rows", "Ours, s", "Peer, s", "Times faster", "Our gain, nats per row")
    for name, rows, *sides in JOBS:
        queries = rows if "scoring" in name else 1000
        for side in sides:
            side(latencies(300))  # imports are not timed
        repeats = 1 if "Leaderboard" in name and rows > 100_000 else 3
        runs = np.array(
            [[measure(side, rows, queries, seed) for side in sides] for seed in range(repeats)]
        )
        (mine, theirs), gain = np.median(runs[..., 0], axis=0), -np.diff(runs[..., 1]).mean()
        row(
            name,
            f"{rows:,}",
            f"{mine:.3f}",
            f"{theirs:.3f}",
            f"{theirs / mine:.1f}",
            f"{gain:+.4f}",
        )
