"""The E-step of a log-spline: share out each censored row in proportion to the current fit."""

from collections.abc import Sequence

import numpy as np

from densitylib.core.arrays import Array, stacked
from densitylib.core.data.observations import Observations
from densitylib.core.splits import n_nodes


class CensoredRows:
    """The censored rows of several data sets. Arrays are (datasets, candidates or 1, ...).

    A row is shared among the segments between the knots and the two tails. The tails have no shape
    to fit, so each is a free mass, as in Turnbull's estimate.
    """

    def __init__(self, datasets: Sequence[Observations], knots: Array, counts: Array) -> None:
        compressed = (data.compress(n_nodes(data)) for data in datasets)
        parts = [rows.take(rows.low < rows.high) for rows in compressed]
        self._counts = counts  # of the other rows
        self._weights = stacked([rows.weights for rows in parts], 0.0)[:, None]
        ends = [np.clip(rows.cells, *rows.spec.support) for rows in parts]
        # Positions on a scale where each tail and each segment is one unit long.
        places = [
            np.interp(x, own, np.arange(len(own))) + 1 + np.sign(x) * np.isinf(x)
            for x, own in zip(ends, knots, strict=True)
        ]
        pieces = np.arange(knots.shape[1] + 1)
        low, high = (stacked(side, 0.0)[..., None] for side in zip(*places, strict=True))
        self._overlaps = np.clip(high - pieces, 0, 1) - np.clip(low - pieces, 0, 1)
        self.beyond = np.ones((len(datasets), 1, 2))  # expected rows in the lower and upper tail

    def e_step(self, left: Array, right: Array) -> Array:
        """The expected counts at the knots. It also updates the rows `beyond` them."""
        tails = np.broadcast_to(self.beyond, (*left.shape[:-1], 2))
        masses = np.concatenate([tails[..., :1], left + right, tails[..., 1:]], axis=-1)
        factors = (self._weights / (masses @ self._overlaps.mT + 1e-300)) @ self._overlaps
        self.beyond = tails * factors[..., [0, -1]]
        counts = self._counts + np.zeros_like(left[..., :1])
        counts[..., :-1] += left * factors[..., 1:-1]
        counts[..., 1:] += right * factors[..., 1:-1]
        return counts
