"""Densities of several columns."""
