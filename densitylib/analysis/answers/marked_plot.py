"""Plot data whose axis reaches an answer that lies out in a tail."""

from dataclasses import dataclass

import numpy as np

from densitylib.analysis.plot_data import Line, PlotData
from densitylib.core.arrays import Interval
from densitylib.core.caching import cached_property
from densitylib.core.data.empirical import Empirical

REACH = 3  # widths of the usual axis; any further, and the curve would be a spike


@dataclass(frozen=True, eq=False, kw_only=True)
class MarkedPlotData(PlotData):
    usual: PlotData
    marks: tuple[float, ...]

    @classmethod
    def including(cls, usual: PlotData, *marks: float) -> "MarkedPlotData":
        return cls(usual.data, usual.log, usual.sharp, usual=usual, marks=marks)

    @cached_property
    def empirical(self) -> Empirical:
        return self.usual.empirical

    @cached_property
    def bars(self) -> Line:
        return self.usual.bars

    @cached_property
    def window(self) -> Interval:
        low, high = self._position(np.array(self.usual.window))
        marks = self._position(np.array([m for m in self.marks if m > 0 or not self.log]))
        near = marks[np.abs(marks - (low + high) / 2) < (REACH + 0.5) * (high - low)]
        margin = 0.03 * (high - low)
        ends = np.array([min([low, *(near - margin)]), max([high, *(near + margin)])])
        first, last = self._value(ends)
        return float(first), float(last)
