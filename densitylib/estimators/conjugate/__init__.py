"""Bayesian models whose posterior has the form of their prior, and so a closed form."""

from densitylib.estimators.conjugate.belief import Belief, Conjugate
from densitylib.estimators.conjugate.normal import Lognormal, Normal, NormalMean
from densitylib.estimators.conjugate.rates import Exponential, Poisson

__all__ = ["Belief", "Conjugate", "Exponential", "Lognormal", "Normal", "NormalMean", "Poisson"]
