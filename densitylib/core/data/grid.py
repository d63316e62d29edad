"""The values that a rounded column can take."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from densitylib.core.arrays import Array, Mask

TOLERANCE = 1 / 50  # of a step, at most, so that only 4% of arbitrary values lie on a grid
# Floating-point noise, as fractions of the numbers compared.
FLOAT32_NOISE = 2.5e-7  # two units in the last place, since data may have been stored as float32
ARITHMETIC_NOISE = 1e-9  # left by a conversion of units
FEWEST_ROWS_FOR_STEP = 10  # any two values lie on a grid, and a few more often do by chance
MOST_DECIMALS = 22  # larger powers of ten are not exact floats


@dataclass(frozen=True)
class Grid:
    """The values origin + k step. Rows lie within `noise` of them, but for a fraction of strays."""

    step: float
    origin: float = 0.0
    noise: float = 0.0
    strays: float = 0.0

    @classmethod
    def from_rows(cls, step: float, anchor: float, values: Array, weights: Array) -> Self:
        """The grid of this step through `anchor`, in round numbers if the rows allow."""
        on = on_grid(values, anchor, step, step)
        short, offset = float(f"{step:.7g}"), anchor - step * round(anchor / step)
        fraction = 1 / round(1 / step) if step < 1 else step
        grids = [
            cls(short),
            cls(fraction),
            cls(step),
            cls(short, round(offset, 3)),
            cls(step, anchor),
        ]
        distances = np.array([np.abs(own.nearest(values[on]) - values[on]) for own in grids])
        exact = distances.max(axis=1, initial=0) <= ARITHMETIC_NOISE * step
        near = (distances > _noise(values[on], anchor, step, step)).sum(axis=1) == 0
        # The last grid fits whatever noise the anchor has, so it is the last resort.
        best = int(np.argmax(np.append(exact[:-1] if exact[:-1].any() else near[:-1], True)))
        own = grids[best]
        strays = float(np.average(~on, weights=weights))
        return cls(own.step, own.origin, 2 * float(distances[best].max(initial=0)), strays)

    @property
    def whole(self) -> bool:
        """Whether every row is a whole number, and every whole number may occur."""
        return self.step == 1 and not (self.origin % 1 or self.strays)

    def value(self, index: Array) -> Array:
        """Rounded to the grid's decimals, so that it is the float that a file's digits give."""
        values = self.origin + self.step * index
        decimals = max(_decimals(self.step), _decimals(self.origin))
        if decimals > MOST_DECIMALS:
            return values
        exact = np.abs(values) < 2.0**52 / 10.0**decimals
        return np.where(exact, np.round(np.where(exact, values, 0), decimals), values) + 0.0

    def index(self, x: Array) -> Array:
        """That of the nearest value."""
        return np.ceil((x - self.origin) / self.step - 0.5)

    def nearest(self, x: Array) -> Array:
        return self.value(self.index(x))

    def edge_above(self, x: Array) -> Array:
        """The number below which values are recorded as x or less."""
        index = self.index(x)
        return self.origin + self.step * (index + 0.5 - (x < self.value(index) - self.noise))

    def edge_below(self, x: Array) -> Array:
        """The number above which values are recorded as x or more."""
        index = self.index(x)
        return self.origin + self.step * (index - 0.5 + (x > self.value(index) + self.noise))

    def holds(self, x: Array) -> Mask:
        nearest = self.nearest(x)
        return (nearest - self.noise <= x) & (x <= nearest + self.noise)

    def past_noise(self, x: Array) -> Array:
        """Where x is a value of the grid, a number that its noisy rows lie at or below."""
        return np.where(self.holds(x), self.nearest(x) + self.noise, x) if self.noise else x

    def denoised(self, x: Array) -> Array:
        return np.where(self.holds(x), self.nearest(x), x)


def on_grid(values: Array, anchor: float, steps: Array | float, spread: float) -> Mask:
    distances = np.abs((values - anchor) - steps * np.round((values - anchor) / steps))
    return distances <= _noise(values, anchor, steps, spread)


def _noise(values: Array, anchor: float, steps: Array | float, spread: float) -> Array:
    sizes = np.maximum(np.abs(values), abs(anchor))
    exact = (values % 1 == 0) & (anchor % 1 == 0) & (sizes < 2**24)  # a float32 holds these
    noise = FLOAT32_NOISE * sizes * ~exact
    return np.minimum(noise + ARITHMETIC_NOISE * np.minimum(steps, spread), TOLERANCE * steps)


def _decimals(number: float) -> int:
    return len(np.format_float_positional(number).partition(".")[2])
