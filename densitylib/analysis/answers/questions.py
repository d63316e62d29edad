"""Percentiles and probabilities, each beside what the rows and the other good models say."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from densitylib.analysis.answers.intervals import Uncertainty, ends
from densitylib.analysis.answers.refits import as_recorded
from densitylib.comparison.leaderboard import Leaderboard
from densitylib.core.arrays import Array, Interval
from densitylib.core.data.observations import Observations
from densitylib.core.distributions.quantiles import Cdf
from densitylib.core.distributions.univariate import UnivariateDensity
from densitylib.core.errors import DataError
from densitylib.core.progress import Progress, no_progress

Region = tuple[Interval, ...]  # disjoint pieces, each (low, high]
PLAUSIBLE = (0.005, 0.995)  # of the sample's draws; a model outside them is at odds with the rows


class Answer(NamedTuple):
    question: str
    value: float
    interval: Interval
    sample: float  # NaN where the rows cannot tell
    rivals: Interval  # the range over the models close to best
    is_share: bool = False
    extrapolated: bool = False
    disputed: bool = False


def close_models(
    board: Leaderboard, data: Observations, progress: Progress = no_progress
) -> list[UnivariateDensity]:
    labels, models = board.table.model[board.table.close_to_best], []
    for done, (key, label) in enumerate(labels.items()):
        progress(done / len(labels), label)
        with suppress(DataError):  # a family that fitted each training set may fail on all rows
            models.append(as_recorded(board.models[key], data))
    return models or [board.best]


def above(x: float) -> Region:
    return ((x, np.inf),)


def below(x: float) -> Region:
    return ((-np.inf, np.nextafter(x, -np.inf)),)


def between(low: float, high: float) -> Region:
    """Both ends count, which matters for counts and point masses."""
    return ((np.nextafter(low, -np.inf), high),)


def span(values: Array) -> Interval:
    return float(np.min(values)), float(np.max(values))


def percentiles(
    known: Uncertainty, rivals: Sequence[UnivariateDensity], shares: Array
) -> list[Answer]:
    values, intervals = known.density.ppf(shares), known.percentile_interval(shares)
    others = np.array([rival.ppf(shares) for rival in rivals])
    too_far = np.minimum(shares, 1 - shares) * known.data.n_eff < 1 - 1e-9
    sample = np.where(too_far, np.nan, known.sample.percentile(shares))
    before = ends(known.sample.cdf(np.nextafter(values, -np.inf)), PLAUSIBLE)[0]
    through = ends(known.sample.cdf(values), PLAUSIBLE)[1]
    return [
        Answer(
            f"{ordinal(100 * share)} percentile",
            float(values[at]),
            span(np.append(intervals[:, at], values[at])),
            float(sample[at]),
            span(others[:, at]),
            extrapolated=bool(np.isnan(sample[at])) or _beyond(known, values[at]),
            disputed=not (np.isnan(sample[at]) or before[at] <= share <= through[at]),
        )
        for at, share in enumerate(shares)
    ]


def probabilities(
    known: Uncertainty, rivals: Sequence[UnivariateDensity], regions: Mapping[str, Region]
) -> list[Answer]:
    return [_probability(known, rivals, *question) for question in regions.items()]


def _probability(
    known: Uncertainty, rivals: Sequence[UnivariateDensity], question: str, region: Region
) -> Answer:
    low, high = np.array(region).T

    def share(cdf: Cdf) -> Array:
        return (cdf(high) - cdf(low)).sum(axis=-1)

    value, *others = (model.probability(low, high).sum() for model in (known.density, *rivals))
    extrapolated = any(_beyond(known, end) for end in (*low, *high) if np.isfinite(end))
    hidden = extrapolated and known.data.censored
    least, most = ends(share(known.sample.cdf), PLAUSIBLE)
    return Answer(
        question,
        float(value),
        span(np.append(known.interval(share), value)),
        np.nan if hidden else float(share(known.sample.observed)),
        span(np.array(others)),
        is_share=True,
        extrapolated=extrapolated,
        disputed=not extrapolated and not least - 1e-9 <= value <= most + 1e-9,
    )


def _beyond(known: Uncertainty, x: float) -> bool:
    """Whether x lies outside the rows, where the column's bounds do not settle the matter."""
    (first, last), (low, high) = known.sample.seen, known.data.spec.bounds
    return bool(low < x < high and not np.nextafter(first, -np.inf) <= x <= last)


def ordinal(number: float) -> str:
    digits = f"{number:.10g}"
    regular = "." in digits or digits[-2:] in ("11", "12", "13")
    return digits + ("th" if regular else {"1": "st", "2": "nd", "3": "rd"}.get(digits[-1], "th"))
