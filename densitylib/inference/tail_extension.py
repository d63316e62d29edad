"""A generalised Pareto tail that extends the empirical distribution beyond its last rows."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from densitylib.core.arrays import Array
from densitylib.core.data.observations import Observations
from densitylib.estimators.pareto_tail import excess_above, excess_fits

TAIL_ROWS = 80  # in the fit; the shape's standard error is then about 0.15
LAST_ROWS = 4  # beyond them resampling has too few values, and the tail stands in
FEWEST_VALUES = 6  # three for each parameter
MOST_ROWS = 20_000  # searched for the tail, since a survey's weights may be small there


@dataclass(frozen=True, eq=False)
class TailExtension:
    """Draws of the generalised Pareto law of the outermost rows on one side."""

    side: int  # 1 for the upper tail, -1 for the lower; positions are multiplied by it
    threshold: float
    start: float
    shapes: Array  # (draws, 1)
    scales: Array

    @classmethod
    def draw(
        cls, data: Observations, side: int, draws: int, rng: np.random.Generator
    ) -> Self | None:
        """None where censoring, ties or a point mass leave no tail to fit."""
        rows, column = data.without_masses.ordered, data.spec
        x, weights = side * rows.values[::-side][:MOST_ROWS], rows.weights[::-side][:MOST_ROWS]
        wanted = min(TAIL_ROWS, rows.n_eff / 2) * np.array([1, LAST_ROWS / TAIL_ROWS])
        count, last = np.minimum(np.cumsum(weights).searchsorted(wanted) + 1, len(x) - 1)
        if data.censored or count < FEWEST_VALUES:
            return None
        threshold = x[count - 1 : count + 1].mean()
        start = x[last - 1] - 1e-6 * (x[last - 1] - x[last])  # just inside the last few rows
        if any(side * mass > start for mass in column.point_masses):
            return None
        shapes, scales, posterior = excess_fits(x[:count][::-1] - threshold, weights[:count][::-1])
        chosen, total = rng.choice(len(posterior), (draws, 1), p=posterior), weights[:count].sum()
        factors = total / rng.gamma(total, size=(draws, 1))
        return cls(side, threshold, start, shapes[chosen] * factors, scales[chosen] * factors)

    def fraction_beyond(self, x: Array) -> Array:
        """(draws, points): of the probability beyond `start`, the fraction that is beyond x too."""
        scales = self.scales + self.shapes * (self.start - self.threshold)
        return excess_above(self.side * x - self.start, self.shapes, scales)
