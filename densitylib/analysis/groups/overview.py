"""The groups as tables, under the headings that people see and download."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from densitylib.analysis.groups.levels import Group, Levels, proportions
from densitylib.core import digits
from densitylib.core.arrays import Array, Interval
from densitylib.core.data.empirical import Empirical
from densitylib.core.data.observations import Observations
from densitylib.core.distributions.univariate import UnivariateDensity
from densitylib.core.progress import Progress

QUARTILES = {"Lower quartile": 0.25, "Median": 0.5, "Upper quartile": 0.75}
_LEVELS = np.array(list(QUARTILES.values()))


def fitted(groups: Sequence[Group], densities: Sequence[UnivariateDensity]) -> pd.DataFrame:
    table = pd.DataFrame({"Group": [g.name for g in groups], "Rows": [g.rows for g in groups]})
    table["Share of rows"] = proportions(groups)
    table[list(QUARTILES)] = [density.ppf(_LEVELS) for density in densities]
    for at, mass in enumerate(groups[0].data.spec.point_masses):
        table[f"Share at {digits.exact(mass)}"] = [
            g.data.mass_weights[at] / g.data.n_eff for g in groups
        ]
    if any(group.data.censored for group in groups):
        table["Share censored"] = [
            np.average(g.data.low < g.data.high, weights=g.data.weights) for g in groups
        ]
    return table


def every_level(levels: Levels, most: int, progress: Progress | None = None) -> pd.DataFrame:
    """The sample quartiles of the largest levels, however small those are."""
    codes, rows = levels.largest(most, fewest_rows=1), []
    for done, code in enumerate(codes):
        if progress and done % 50 == 0:
            progress(done / len(codes), levels.names[code])
        level = levels.group([code])
        rows.append([level.name, level.rows, *_quartiles(level.data)])
    return pd.DataFrame(rows, columns=["Level", "Rows", *QUARTILES])


def _quartiles(data: Observations) -> Array:
    empirical = Empirical.from_observations(data)
    return empirical.ppf(_LEVELS) if len(empirical.values) else np.full(len(_LEVELS), np.nan)


def rows_beyond(groups: Sequence[Group], window: Interval) -> int:
    rests = [group.data.without_masses for group in groups]
    return round(
        sum(r.weights[(r.values < window[0]) | (r.values > window[1])].sum() for r in rests)
    )


def percentile_table(
    groups: Sequence[Group], own: Mapping[int, pd.DataFrame], gaps: Mapping[int, pd.DataFrame]
) -> pd.DataFrame:
    """From `Percentiles.table`s by the group's position: its own, and its differences if any."""
    names = {"estimate": "Model", "low": "95% from", "high": "95% to", "sample": "Sample"}
    gap_names = {"estimate": "Difference", "low": "Difference from", "high": "Difference to"}
    parts = []
    for at, rows in own.items():
        part = pd.DataFrame(
            {"Percentile": rows.level.map("{:.0%}".format), "Group": groups[at].name}
        )
        part[list(names.values())] = rows[list(names)]
        if at in gaps:
            part[list(gap_names.values())] = gaps[at][list(gap_names)]
        parts.append(part)
    return pd.concat(parts).sort_index(kind="stable").reset_index(drop=True)
