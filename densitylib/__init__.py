"""Estimate a probability density in every major way, and learn which estimate to trust."""

from densitylib.api import compare, fit
from densitylib.comparison.leaderboard import Leaderboard
from densitylib.core.data.observations import Observations
from densitylib.core.distributions.density import Density
from densitylib.core.errors import DataError
from densitylib.core.estimator import Estimator
from densitylib.sharing.study import Study
from densitylib.tables.reading import read_table

__all__ = [
    "DataError",
    "Density",
    "Estimator",
    "Leaderboard",
    "Observations",
    "Study",
    "compare",
    "fit",
    "read_table",
]
