"""A generalised Pareto tail that extends the empirical distribution beyond its last rows."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from densitylib.core.arrays import Array
from densitylib.core.data.observations import Observations
from densitylib.core.distributions.transforms import Transform
from densitylib.estimators.pareto_tail import excess_above, excess_fits

# The first four were chosen by simulation, for the coverage of percentiles beyond the data.
TAIL_ROWS = (20, 80)  # where the tail begins is in doubt, so half of the draws fit each
REPLACED = 0.1  # of those rows, the outermost, where resampling has too few values
TEMPERING = 0.6  # a power of the likelihood, since the rows follow the Pareto law only roughly
SHAPE_SD = 0.4  # of a normal prior, without which a dozen rows allow any tail
FEWEST_VALUES = 6  # three for each parameter
MOST_ROWS = 20_000  # searched for the tail, since a survey's weights may be small there


@dataclass(frozen=True, eq=False)
class TailExtension:
    """Draws of the generalised Pareto law of the outermost rows. Arrays are (draws, 1)."""

    side: int  # 1 for the upper tail, -1 for the lower
    scale: Transform  # the log scale keeps a lower tail above its bound
    starts: Array  # the value from which the tail stands in for the rows
    thresholds: Array  # on the scale, times the side
    shapes: Array
    scales: Array

    @classmethod
    def draw(
        cls, data: Observations, side: int, draws: int, rng: np.random.Generator
    ) -> Self | None:
        """None where censoring, ties or a point mass leave no tail to fit."""
        if data.censored:
            return None
        rows, bound = data.without_masses.ordered, data.spec.firm_bounds[0]
        values, weights = rows.values[::-side][:MOST_ROWS], rows.weights[::-side][:MOST_ROWS]
        scale = Transform("log", bound) if side < 0 and -np.inf < bound < values[0] else Transform()
        parts = []
        for size in TAIL_ROWS:
            wanted = min(size, rows.n_eff / 2) * np.array([1, REPLACED])
            count, last = np.minimum(np.cumsum(weights).searchsorted(wanted) + 1, len(values) - 1)
            start = values[last - 1] - 1e-6 * (values[last - 1] - values[last])  # just inside them
            if count >= FEWEST_VALUES and all(
                side * (start - m) > 0 for m in data.spec.point_masses
            ):
                x = side * scale.forward(values[: count + 1])
                parts.append([np.full(draws, start), *_posterior(x, weights[:count], draws, rng)])
        if not parts:
            return None
        return cls(side, scale, *np.choose(np.arange(draws) % len(parts), parts)[..., None])

    def survival(self, x: Array) -> Array:
        """(draws, points): of the probability beyond the threshold, the fraction beyond x."""
        excess = self.side * self.scale.forward(x) - self.thresholds
        return excess_above(excess, self.shapes, self.scales)


def _posterior(
    x: Array, weights: Array, draws: int, rng: np.random.Generator
) -> tuple[Array, Array, Array]:
    """Thresholds, shapes and scales. `x` falls, and ends with the first value outside the tail."""
    threshold, total = x[-2:].mean(), TEMPERING * weights.sum()
    shapes, scales, posterior = excess_fits(x[-2::-1] - threshold, TEMPERING * weights[::-1])
    posterior = posterior * np.exp(-np.square(shapes / SHAPE_SD) / 2) + 1e-300
    chosen = rng.choice(len(posterior), draws, p=posterior / posterior.sum())
    factors = total / rng.gamma(total, size=draws)
    return np.full(draws, threshold), shapes[chosen] * factors, scales[chosen] * factors
