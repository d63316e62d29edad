"""How much columns say about each other, in nats."""

from collections.abc import Callable, Sequence
from itertools import combinations

import numpy as np

from densitylib.analysis.joint.marginal import marginal
from densitylib.comparison.leaderboard import Leaderboard, rank
from densitylib.core.arrays import Array
from densitylib.core.data.observations import Observations
from densitylib.core.distributions.density import Density
from densitylib.core.errors import DataError
from densitylib.core.estimator import Estimator, RegistryEntry
from densitylib.core.splits import Split
from densitylib.estimators.joint.registry import SEVERAL_COLUMNS
from densitylib.estimators.joint.rows import Standard

INDEPENDENT = "independent"


def correlations(data: Observations, columns: Sequence[int]) -> Array:
    return Standard.of(data).covariance[np.ix_(columns, columns)].clip(-1, 1)


def mutual_information(
    density: Density,
    columns: Sequence[int],
    draws: int = 4000,
    progress: Callable[[float], object] | None = None,
) -> Array:
    """Of each pair under the model: the mean of log p(x, y) / p(x) p(y) over its own draws.

    The diagonal, which is infinite, is left as NaN.
    """
    density = marginal(density, columns)
    x = density.rvs(draws, 0)
    alone = [marginal(density, [at]).logpdf(x[:, [at]]) for at in range(len(columns))]
    nats = np.full((len(columns), len(columns)), np.nan)
    pairs = list(combinations(range(len(columns)), 2))
    for done, (i, j) in enumerate(pairs):
        if progress:
            progress(done / len(pairs))
        together = marginal(density, [i, j]).logpdf(x[:, [i, j]])
        nats[i, j] = nats[j, i] = max(np.mean(together - alone[i] - alone[j]), 0)
    return nats


def as_correlation(nats: Array) -> Array:
    """The correlation at which a Gaussian pair has this mutual information."""
    return np.sqrt(-np.expm1(-2 * nats))


def gain_on(board: Leaderboard, key: str) -> tuple[float, float]:
    """A model's held-out gain over independent columns, in nats per row, and its standard error.

    The error is the paired one if either of the two leads the board, and otherwise close to it.
    """
    if refusal := board.skipped.get(key) or board.skipped.get(INDEPENDENT):
        raise DataError(refusal)
    rows = board.table.loc[[key, INDEPENDENT]]
    return float(rows.score.iloc[0] - rows.score.iloc[1]), float(rows.gap_se.max())


def gain(estimator: Estimator, data: Observations, split: Split) -> tuple[float, float]:
    rival, baseline = {"joint": RegistryEntry("Joint", estimator)}, SEVERAL_COLUMNS[INDEPENDENT]
    return gain_on(rank(data, split, rival, entrants={INDEPENDENT: baseline}), "joint")
