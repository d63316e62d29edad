"""The CDFs that a model could as well have had, from refitting it on reweighted rows."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.interpolate import PchipInterpolator
from scipy.special import expit, logit

from densitylib.analysis.answers.refits import as_recorded, refits, reweighted
from densitylib.comparison.leaderboard import Leaderboard
from densitylib.core.arrays import Array
from densitylib.core.data.observations import Observations
from densitylib.core.distributions.univariate import UnivariateDensity
from densitylib.core.progress import Progress, no_progress

DRAWS = 79  # the second lowest and the second highest then enclose 95%
FAR = 1e-12
KNOTS = np.union1d(np.linspace(0.02, 0.98, 60), expit(np.sinh(np.linspace(-3.7, 3.7, 60))))


def log_odds(levels: Array) -> Array:
    return logit(np.clip(levels, FAR, 1 - FAR))


@dataclass(frozen=True, eq=False)
class ModelDraws:
    """Each refit is kept as a map from the fit's log odds to its own.

    That map is smooth even where the CDF jumps, so a new question needs no refit evaluated again.
    """

    density: UnivariateDensity
    maps: PchipInterpolator

    @classmethod
    def of(
        cls,
        board: Leaderboard,
        key: str,
        data: Observations,
        rng: np.random.Generator,
        progress: Progress = no_progress,
    ) -> Self:
        density = as_recorded(board.models[key], data)
        fits = refits(board, key, reweighted(data, DRAWS, rng), progress)
        masses = np.array(data.spec.point_masses)
        x = np.concatenate([density.ppf(KNOTS), masses, masses - data.spec.mass_width / 2])
        x = np.unique(x[np.isfinite(x)])
        # Maps start from the quick fit of the summary, so that its small errors cancel.
        plain, *others = (log_odds(as_recorded(fit, data).cdf(x)) for fit in fits)
        knots, first = np.unique(plain.round(9), return_index=True)
        draws = np.maximum.accumulate(np.array(others)[:, first], axis=1)
        # Beyond the knots, each draw keeps its ratio of odds.
        knots = np.concatenate([knots[:1] - 80, knots, knots[-1:] + 80])
        draws = np.hstack([draws[:, :1] - 80, draws, draws[:, -1:] + 80])
        return cls(density, PchipInterpolator(knots, draws, axis=1))

    def cdf(self, x: Array) -> Array:
        """(draws, points)."""
        levels = self.density.cdf(x)
        certain = (levels == 0) | (levels == 1)
        return np.where(certain, levels, expit(self.maps(log_odds(levels))))
