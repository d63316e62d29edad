"""Bayesian models whose posterior has the form of their prior, and so a closed form."""

from densitylib.estimators.conjugate.belief import Conjugate, ConjugatePosterior
from densitylib.estimators.conjugate.normal import Lognormal, Normal, NormalMean
from densitylib.estimators.conjugate.rates import Exponential, Poisson

__all__ = [
    "Conjugate",
    "ConjugatePosterior",
    "Exponential",
    "Lognormal",
    "Normal",
    "NormalMean",
    "Poisson",
]
