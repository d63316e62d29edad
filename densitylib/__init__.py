"""Estimate a probability density in every major way, and learn which estimate to trust."""

from densitylib.analysis.dependence import mutual_information
from densitylib.api import available_models, compare, fit, plot
from densitylib.comparison.leaderboard import Leaderboard
from densitylib.core.data.observations import Observations
from densitylib.core.distributions.density import Density
from densitylib.core.distributions.joint import JointDensity
from densitylib.core.distributions.univariate import UnivariateDensity
from densitylib.core.errors import DataError
from densitylib.core.estimator import Estimator
from densitylib.estimators.parametric.density import distribution
from densitylib.inference.bootstrap import Estimate
from densitylib.inference.estimates import summary
from densitylib.inference.goodness_of_fit import goodness_of_fit
from densitylib.sharing.study import Study
from densitylib.tables.reading import read_table

__version__ = "0.2.0.dev0"
__all__ = [
    "DataError",
    "Density",
    "Estimate",
    "Estimator",
    "JointDensity",
    "Leaderboard",
    "Observations",
    "Study",
    "UnivariateDensity",
    "available_models",
    "compare",
    "distribution",
    "fit",
    "goodness_of_fit",
    "mutual_information",
    "plot",
    "read_table",
    "summary",
]
