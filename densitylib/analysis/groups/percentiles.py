"""Each group's percentiles and their differences, with 95% intervals."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from densitylib.core.arrays import Array
from densitylib.inference.bootstrap import Bootstrap, Estimate


@dataclass(frozen=True, eq=False)
class Percentiles:
    levels: Array
    estimate: Estimate
    empirical: Array  # NaN where the rows do not reach: too few of them, or censoring

    @classmethod
    def from_bootstrap(cls, bootstrap: Bootstrap, levels: Sequence[float]) -> Self:
        at = np.array(levels)
        return cls(
            at, bootstrap.estimate(lambda density: density.ppf(at)), bootstrap.sample.ppf(at)
        )

    def __sub__(self, other: "Percentiles") -> "Percentiles":
        return Percentiles(
            self.levels, self.estimate.minus(other.estimate), self.empirical - other.empirical
        )

    def table(self, levels: Sequence[float] | None = None) -> pd.DataFrame:
        """level, estimate, low, high, sample. There is no interval beyond the rows' reach."""
        estimate, *ends = self.estimate
        low, high = np.where(np.isnan(self.empirical), np.nan, ends)
        columns = {"level": self.levels, "estimate": estimate, "low": low, "high": high}
        table = pd.DataFrame(columns | {"sample": self.empirical})
        return table if levels is None else table[table.level.isin(levels)].reset_index(drop=True)
