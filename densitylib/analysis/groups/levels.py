"""Divide the rows into groups by the levels of a label."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from densitylib.core.arrays import Array, Indices
from densitylib.core.caching import cached_property
from densitylib.core.data.observations import Observations, concatenate
from densitylib.core.errors import DataError
from densitylib.core.observe import with_own_step

FEWEST_ROWS = 5  # with fewer, nothing is left to fit once test and validation rows are out
USUAL_GROUPS, MOST_GROUPS = 12, 30
_TOO_FEW = f"Comparing needs two groups of at least {FEWEST_ROWS} rows each. Try another label."


@dataclass(frozen=True, eq=False)
class Group:
    name: str
    data: Observations  # with the pooled column's description, so that scores are comparable
    weight: float  # in the pooled rows; under survey weights, not the group's effective size
    levels: int = 1  # more if it gathers the levels that are not shown alone

    @property
    def rows(self) -> int:
        return len(self.data) if self.data.survey else round(self.data.n_eff)

    @cached_property
    def own_data(self) -> Observations:
        return with_own_step(self.data)

    def on_columns(self, positions: Sequence[int]) -> "Group":
        return replace(self, data=self.data.select(positions))


@dataclass(frozen=True, eq=False)
class Levels:
    """Levels are numbered in the label's own order. A row with no label has the code -1."""

    data: Observations
    codes: Indices
    names: list[str]

    @classmethod
    def from_label(cls, data: Observations, label: pd.Series) -> "Levels":
        """`label` has a value for every row that `data` was made from."""
        return cls(data, pd.factorize(label, sort=True)[0][data.positions], level_names(label))

    def codes_of(self, names: Collection[str]) -> list[int]:
        """Those of the named levels that have rows enough to stand alone."""
        large = np.flatnonzero(self.rows >= FEWEST_ROWS).tolist()
        return [code for code in large if self.names[code] in names]

    @cached_property
    def rows(self) -> Array:
        """How many rows each level has. A survey weight does not make one row several."""
        counts = None if self.data.survey else self.data.weights
        return np.bincount(self.codes + 1, counts, len(self.names) + 1)[1:].astype(float)

    @property
    def unlabelled(self) -> int:
        return int(np.count_nonzero(self.codes < 0))

    def largest(self, most: int, fewest_rows: int = FEWEST_ROWS) -> list[int]:
        order = np.argsort(-self.rows, kind="stable")[:most]
        return sorted(int(code) for code in order if self.rows[code] >= fewest_rows)

    def require_groups(self) -> None:
        """One level must be able to stand alone, and the others to make a second group."""
        largest = self.rows.max(initial=0)
        if min(largest, self.rows.sum() - largest) < FEWEST_ROWS:
            raise DataError(_TOO_FEW)

    def groups(self, alone: Sequence[int]) -> list[Group]:
        """The levels that stand `alone`, then all others as one group if they have enough rows."""
        groups = [self.group([code]) for code in sorted(alone)]
        others = np.setdiff1d(np.flatnonzero(self.rows), alone)
        if self.rows[others].sum() >= FEWEST_ROWS:
            groups.append(self.group(others))
        if len(groups) < 2:
            raise DataError(_TOO_FEW)
        return groups

    def group(self, codes: Sequence[int] | Indices) -> Group:
        chosen = np.zeros(len(self.names) + 1, bool)  # the last place is that of code -1
        chosen[codes] = True
        rows = self.data.take(np.flatnonzero(chosen[self.codes]))
        name = self.names[codes[0]] if len(codes) == 1 else f"{len(codes):,} other levels"
        return Group(name, rows.kish_rescaled(), rows.n_eff, len(codes))


def level_names(label: pd.Series) -> list[str]:
    found = pd.factorize(label.drop_duplicates(), sort=True)[1]
    return [f"{name:.15g}" if isinstance(name, float) else str(name) for name in found]


def proportions(groups: Sequence[Group]) -> Array:
    weights = np.array([group.weight for group in groups])
    return weights / weights.sum()


def joined(parts: Sequence[Observations], factors: Sequence[float] | None = None) -> Observations:
    """The parts end to end, with each one's weights multiplied by its factor."""
    rows = concatenate(parts)
    if factors is None or all(factor == 1 for factor in factors):
        return rows
    return replace(rows, weights=rows.weights * np.repeat(factors, [len(part) for part in parts]))


def pooling_factors(groups: Sequence[Group]) -> list[float]:
    """What turns each group's own weights back into those of the pooled rows."""
    return [group.weight / group.data.n_eff for group in groups]


def balanced_pool(groups: Sequence[Group]) -> Observations:
    """A few thousand rows with the total weight of all, divided equally between the groups."""
    one = groups[0].data.dimensions == 1
    parts = [group.data.compress(512) if one else group.data.subsample(512) for group in groups]
    each = sum(group.weight for group in groups) / len(groups)
    return joined(parts, [each / part.n_eff for part in parts])
