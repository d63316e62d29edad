"""The range of a column, apart from its outliers."""

import numpy as np

from densitylib.core.arrays import Array


def outlier_fences(values: Array, reach: float, tail: float = 0.005) -> tuple[Array, Array]:
    """The limits of each column, `reach` times its trimmed range beyond that range.

    The range is trimmed by the fraction `tail` at each end, and by one more row if there are over
    ten, so that a single outlier never sets it. If it is empty, the limits are infinite.
    """
    ordered, trim = np.sort(values, axis=0), int(len(values) * tail) + (len(values) > 10)
    low, high = ordered[trim], ordered[-1 - trim]
    margin = np.where(high > low, reach * (high - low), np.inf)
    return low - margin, high + margin
