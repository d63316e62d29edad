"""Each method's KL divergence from a reference distribution, as the sample grows."""

from dataclasses import dataclass

import pandas as pd

from densitylib.core.data.observations import Observations
from densitylib.core.distributions.density import Density
from densitylib.core.progress import Progress
from densitylib.core.splits import Split
from densitylib.core.tuning import tune
from densitylib.teaching.contest import METHODS
from densitylib.teaching.truth import Truth

SIZES = (30, 100, 300, 1000, 3000, 10_000)


@dataclass(frozen=True, eq=False)
class Run:
    """The fits to nested samples of each size."""

    divergences: pd.DataFrame  # (rows, method), in nats
    samples: dict[int, Observations]
    fits: dict[int, dict[str, Density]]


def run(truth: Truth, seed: int, repeat: int, progress: Progress | None = None) -> Run:
    samples, fits, divergences = {}, {}, {}
    for done, size in enumerate(SIZES):
        if progress:
            progress(done / len(SIZES), f"{size:,} rows")
        samples[size] = data = truth.draw(size, seed, repeat)
        fits[size] = {k: tune(m.estimator, data, Split(seed)).density for k, m in METHODS.items()}
        divergences[size] = {key: truth.divergence(fit, data) for key, fit in fits[size].items()}
    return Run(pd.DataFrame.from_dict(divergences, orient="index"), samples, fits)


def mean_divergences(runs: list[Run]) -> pd.DataFrame:
    return pd.concat(each.divergences for each in runs).groupby(level=0).mean()
