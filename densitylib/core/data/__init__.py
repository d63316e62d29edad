"""Observations, how their columns were recorded, and their compression."""
