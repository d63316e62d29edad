"""Plotly figures: values in, a figure out. Nothing here fits a model."""
