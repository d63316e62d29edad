"""Questions about a density of several columns."""
