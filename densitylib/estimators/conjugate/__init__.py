"""Bayesian models with conjugate priors, whose posteriors have a closed form."""

from densitylib.estimators.conjugate.base import Conjugate, ConjugatePosterior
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
