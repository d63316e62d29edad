"""A generalised Pareto tail that extends the empirical distribution beyond its last rows."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from densitylib.core.arrays import Array
from densitylib.core.data.observations import Observations
from densitylib.core.distributions.transforms import Transform
from densitylib.estimators.pareto_tail import excess_above, excess_fits

TAIL_ROWS = 80  # in the fit; the shape's standard error is then about 0.15
LAST_ROWS = 4  # beyond them resampling has too few values, and the tail stands in
SHAPE_SD = 0.5  # of a normal prior, without which a dozen rows allow any tail
FEWEST_VALUES = 6  # three for each parameter
MOST_ROWS = 20_000  # searched for the tail, since a survey's weights may be small there


@dataclass(frozen=True, eq=False)
class TailExtension:
    """Draws of the generalised Pareto law of the outermost rows on one side."""

    side: int  # 1 for the upper tail, -1 for the lower
    scale: Transform  # the log scale keeps a lower tail above its bound
    threshold: float  # on that scale, times the side
    start: float  # the value from which the tail stands in for the rows
    shapes: Array  # (draws, 1)
    scales: Array

    @classmethod
    def draw(
        cls, data: Observations, side: int, draws: int, rng: np.random.Generator
    ) -> Self | None:
        """None where censoring, ties or a point mass leave no tail to fit."""
        rows, column = data.without_masses.ordered, data.spec
        values, weights = rows.values[::-side][:MOST_ROWS], rows.weights[::-side][:MOST_ROWS]
        wanted = min(TAIL_ROWS, rows.n_eff / 2) * np.array([1, LAST_ROWS / TAIL_ROWS])
        count, last = np.minimum(np.cumsum(weights).searchsorted(wanted) + 1, len(values) - 1)
        if data.censored or count < FEWEST_VALUES:
            return None
        start = values[last - 1] - 1e-6 * (values[last - 1] - values[last])  # just inside them
        if any(side * mass > side * start for mass in column.point_masses):
            return None
        bound = column.firm_bounds[0]
        scale = Transform("log", bound) if side < 0 and -np.inf < bound < values[0] else Transform()
        x = side * scale.forward(values[: count + 1])
        threshold, total = x[-2:].mean(), weights[:count].sum()
        shapes, scales, posterior = excess_fits(x[-2::-1] - threshold, weights[:count][::-1])
        posterior = posterior * np.exp(-np.square(shapes / SHAPE_SD) / 2) + 1e-300
        chosen = rng.choice(len(posterior), (draws, 1), p=posterior / posterior.sum())
        factors = total / rng.gamma(total, size=(draws, 1))
        return cls(
            side, scale, threshold, start, shapes[chosen] * factors, scales[chosen] * factors
        )

    def survival(self, x: Array) -> Array:
        """(draws, points): of the probability beyond the threshold, the fraction beyond x."""
        excess = self.side * self.scale.forward(x) - self.threshold
        return excess_above(excess, self.shapes, self.scales)
