"""Density estimation."""
from densitylib.core.errors import DataError
