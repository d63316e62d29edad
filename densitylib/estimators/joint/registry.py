"""Every model of several columns by its key."""

from densitylib.core.estimator import Model

SEVERAL_COLUMNS: dict[str, Model] = {}
