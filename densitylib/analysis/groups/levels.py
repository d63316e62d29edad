"""Divide the rows into groups by the levels of a label."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from densitylib.core.arrays import Array, Indices
from densitylib.core.caching import cached_property
from densitylib.core.data.column_spec import ColumnSpec
from densitylib.core.data.compression import unit_weights
from densitylib.core.data.multivariate import copies
from densitylib.core.data.observations import Observations
from densitylib.core.errors import DataError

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

    def on_columns(self, positions: Sequence[int]) -> "Group":
        values = self.data.values[:, positions]
        names = tuple(self.data.names[at] for at in positions)
        column = ColumnSpec(jitter=tuple(self.data.spec.jitter[at] for at in positions))
        return replace(
            self, data=replace(self.data, low=values, high=values, names=names, spec=column)
        )


@dataclass(frozen=True, eq=False)
class Levels:
    """Levels are numbered in the label's own order. A row with no label has the code -1."""

    data: Observations
    codes: Indices
    names: list[str]

    @classmethod
    def of(cls, data: Observations, label: pd.Series, counts: pd.Series | None = None) -> "Levels":
        """`label` and `counts` have a value for every row that `data` was made from."""
        codes = pd.factorize(label, sort=True)[0]
        kept = slice(None) if data.kept is None else data.kept
        codes = codes[kept]
        if counts is not None and len(codes) != len(data):  # several columns spell counts out
            codes = np.repeat(codes, copies(counts.to_numpy(float, na_value=0)[kept]))
        return cls(data, codes, level_names(label))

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
        weight = rows.n_eff
        if rows.censored and np.array_equal(rows.low, rows.high):
            rows = replace(rows, high=rows.low)
        if rows.survey:
            rows = replace(rows, weights=rows.weights * weight / (rows.weights @ rows.weights))
        name = self.names[codes[0]] if len(codes) == 1 else f"{len(codes):,} other levels"
        return Group(name, rows, weight, len(codes))


def level_names(label: pd.Series) -> list[str]:
    found = pd.factorize(label.drop_duplicates(), sort=True)[1]
    return [f"{name:.15g}" if isinstance(name, float) else str(name) for name in found]


def shares(groups: Sequence[Group]) -> Array:
    weights = np.array([group.weight for group in groups])
    return weights / weights.sum()


def joined(parts: Sequence[Observations], factors: Sequence[float] | None = None) -> Observations:
    """The parts end to end, with each one's weights multiplied by its factor."""
    low = np.concatenate([part.low for part in parts])
    censored = any(part.censored for part in parts)
    high = np.concatenate([part.high for part in parts]) if censored else low
    weights = np.concatenate([part.weights for part in parts])
    if factors is not None:
        weights *= np.repeat(factors, [len(part) for part in parts])
    if (weights == 1).all():
        weights = unit_weights(len(low))
    return replace(parts[0], low=low, high=high, weights=weights, in_order=False)


def pooling_factors(groups: Sequence[Group]) -> list[float]:
    """What turns each group's own weights back into those of the pooled rows."""
    return [group.weight / group.data.n_eff for group in groups]


def balanced_pool(groups: Sequence[Group]) -> Observations:
    """A few thousand rows that are worth as much as all, with every group weighing the same."""
    one = groups[0].data.dimensions == 1
    parts = [group.data.compress(512) if one else group.data.subsample(512) for group in groups]
    each = sum(group.weight for group in groups) / len(groups)
    return joined(parts, [each / part.n_eff for part in parts])
