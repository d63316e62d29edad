"""Observations, densities, estimators, the score, splits and tuning."""
