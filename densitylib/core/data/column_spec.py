"""How a column was recorded: the only thing that models learn from all rows."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from densitylib.core.arrays import EVERYWHERE, Array, Interval, Mask
from densitylib.core.caching import cached_property
from densitylib.core.data.grid import Grid


class SetAside(NamedTuple):
    """A column of the input that no model sees."""

    position: int
    name: str
    reason: str


@dataclass(frozen=True)
class ColumnSpec:
    resolution: float = 0.0  # the step that values were recorded to; 0 for exact values
    bounds: Interval = EVERYWHERE
    point_masses: tuple[float, ...] = ()
    recorded_step: float = 0.0  # of the digits; finer than the resolution if values are heaped
    mass_width: float = 0.0  # of the cell that holds a point mass
    truncation: Interval = EVERYWHERE  # values outside could not have been recorded
    counts: bool = False  # whole numbers from zero up
    textbook: bool = False  # exact values were asked for, so fits use no prior
    name: str = ""
    grid: Grid | None = None  # the values that can be recorded; None for exact ones
    firm_bounds: Interval = EVERYWHERE  # declared, or inferred on good evidence
    exclusive_limits: bool = False  # a row censored at a recorded value lies beyond that value
    declared: frozenset[str] = frozenset()  # the recording options that were given

    @cached_property
    def continuous_support(self) -> tuple[Interval, ...]:
        """Where rows that are not point masses can lie: disjoint intervals, in order."""
        low, high = self.truncation
        if self.counts:
            low, high = np.ceil(low) - 0.5, np.floor(high) + 0.5
        pieces = []
        for mass in self.point_masses:
            if mass > self.bounds[0]:
                pieces.append((low, min(high, mass - self.mass_width / 2)))
            low = np.inf if mass >= self.bounds[1] else max(low, mass + self.mass_width / 2)
        return tuple((float(a), float(b)) for a, b in [*pieces, (low, high)] if a < b)

    @property
    def windowed(self) -> bool:
        return self.continuous_support != (EVERYWHERE,)

    @property
    def heaped(self) -> bool:
        """Whether values repeat so often that the resolution is coarser than their digits."""
        return self.resolution > self.recorded_step

    @property
    def support(self) -> Interval:
        """Where a bound-aware density starts and ends. A count's cell is one unit wide."""
        margin = 0.5 if self.counts else 0.0
        low, high = self.bounds[0] - margin, self.bounds[1] + margin
        return max(low, self.truncation[0] - margin), min(high, self.truncation[1] + margin)

    def on_mass(self, values: Array, mass: float) -> Mask:
        return np.abs(values - mass) < self.mass_width / 2
