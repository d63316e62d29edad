"""Bayesian models whose posterior has the form of their prior, and so a closed form."""
