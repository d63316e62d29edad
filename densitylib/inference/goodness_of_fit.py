"""Goodness-of-fit tests, with p-values by the parametric bootstrap."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Unpack

import numpy as np
import pandas as pd

from densitylib.core.arrays import Array, Mask
from densitylib.core.data.compression import is_unit, unit_weights
from densitylib.core.data.empirical import Empirical
from densitylib.core.data.observations import Observations
from densitylib.core.distributions.density import AnyDensity
from densitylib.core.distributions.univariate import UnivariateDensity
from densitylib.core.errors import DataError
from densitylib.core.fitting import complete_density, fit_folds
from densitylib.core.observe import Recording
from densitylib.core.progress import Progress, no_progress
from densitylib.core.tuning import Tuned
from densitylib.inference.estimates import align, find_mle_estimator

N_SAMPLES = 199  # with the data they make 200, so that levels 0.05 and 0.01 are attained exactly
MAX_ROWS = 5000  # for speed, larger data is tested on a random subset
BATCH_SIZE = 25  # samples refitted together
LOG_IMPOSSIBLE = -700.0  # stands for log 0, so that a row outside the support counts finitely


class Outcome(NamedTuple):
    statistic: float
    p_value: float


@dataclass(frozen=True)
class GoodnessOfFit:
    anderson_darling: Outcome
    kolmogorov_smirnov: Outcome
    n: int  # rows tested

    def table(self) -> pd.DataFrame:
        tests = [self.anderson_darling, self.kolmogorov_smirnov]
        return pd.DataFrame(tests, ["Anderson-Darling", "Kolmogorov-Smirnov"]).assign(n=self.n)


def goodness_of_fit(
    density: AnyDensity,
    data: Any,
    seed: int = 0,
    *,
    n_samples: int = N_SAMPLES,
    **recording: Unpack[Recording],
) -> pd.DataFrame:
    """Test whether the data could be a sample from a density.

    Samples are drawn from the density, then rounded and censored like the data. Each p-value is
    (1 + b) / (1 + n_samples), where b of the samples have a statistic at least as large as the
    data's.

    If `density` is a named family fitted to `data`, the null hypothesis is the family: each sample
    is refitted, with the same pinned parameters. Any other density is itself the null hypothesis,
    and nothing is refitted. That is exact for a density that was given, or fitted to other data.
    For a histogram, KDE, mixture or ensemble fitted to these same data the p-values are too
    large, so test those on held-out rows.

    Parameters
    ----------
    density : Density
        A density of one column.
    data : array-like, Series or Observations
        As for `fit`. Of more than 5,000 rows, a random 5,000 are tested.
    seed : int
        Seeds the simulation.
    n_samples : int
        The number of bootstrap samples.
    **recording
        The `weights`, `survey_weights`, `resolution`, `bounds`, `point_masses` and `truncation`
        that were given to `fit`.

    Returns
    -------
    DataFrame
        Rows "Anderson-Darling" and "Kolmogorov-Smirnov", with columns `statistic`, `p_value`,
        `n` (the rows tested) and `refitted` (whether the samples were).

    Examples
    --------
    >>> x = np.random.default_rng(0).exponential(size=200)
    >>> dl.goodness_of_fit(dl.fit(x, "normal"), x).p_value.tolist()
    [0.005, 0.005]
    """
    if n_samples < 1:
        raise DataError("A bootstrap test needs at least one sample.")
    null, rows = align(density, data, seed, recording)
    if estimator := find_mle_estimator(null, rows):
        result = goodness(Tuned(estimator, null, None), rows, seed, samples=n_samples)
    else:
        result = _bootstrap(lambda sets: [null] * len(sets), rows, seed, no_progress, n_samples)
    return result.table().assign(refitted=estimator is not None)


def statistics(density: UnivariateDensity, data: Observations) -> tuple[float, float]:
    """Anderson-Darling and Kolmogorov-Smirnov, extended to rounded and censored values."""
    sample, half = Empirical.from_observations(data), data.spec.resolution / 2
    before, after = sample.levels[:-1], sample.levels[1:]
    ends = sample.values + np.array([[-half], [half]])
    if data.spec.point_masses or density.discrete:
        ends[0] = np.nextafter(ends[0], -np.inf) - 1e-300
    # The statistic weighs each tail by its log probability, which 1 - cdf would lose.
    logs = np.nan_to_num([density.logcdf(ends), density.logsf(ends)], neginf=LOG_IMPOSSIBLE)
    low, high = np.exp(logs[0])
    distance = max(np.abs(low - before).max(), np.abs(high - after).max())
    # Between cells the empirical CDF is constant, and the integral has a closed form. Beyond the
    # last cell on either side it is unknown if censoring hides some rows there.
    first = logs[:, 0, 0] if sample.levels[0] > 1e-9 else (LOG_IMPOSSIBLE, 0)
    last = logs[:, 1, -1] if sample.levels[-1] < 1 - 1e-9 else (0, LOG_IMPOSSIBLE)
    start, stop = np.column_stack([first, logs[:, 1]]), np.column_stack([logs[:, 0], last])
    rise, fall = np.maximum(stop[0] - start[0], 0), np.maximum(start[1] - stop[1], 0)
    between = sample.levels**2 * rise + (1 - sample.levels) ** 2 * fall
    between += np.exp(stop[0]) * np.expm1(-rise)
    # Within a cell, both CDFs are compared at their midpoints F. This is dF / (F (1 - F)).
    weight = 2 * np.tanh(np.abs(logs[:, 1] - logs[:, 0]) / 2).sum(axis=0)
    within = ((before + after - low - high) / 2) ** 2 * weight
    return data.n_eff * float(between.sum() + within.sum()), float(distance)


def goodness(
    tuned: Tuned,
    data: Observations,
    seed: int,
    progress: Progress = no_progress,
    samples: int = N_SAMPLES,
) -> GoodnessOfFit:
    """Test a family, refitting it to each sample."""

    def refit(datasets: list[Observations]) -> list[UnivariateDensity]:
        fits = fit_folds(tuned.estimator, [tuned.estimator], datasets)
        return [complete_density(fit, rows) for (fit,), rows in zip(fits, datasets, strict=True)]

    return _bootstrap(refit, data, seed, progress, samples)


def _bootstrap(
    refit: Callable[[list[Observations]], list[UnivariateDensity]],
    data: Observations,
    seed: int,
    progress: Progress,
    samples: int,
) -> GoodnessOfFit:
    rng = np.random.default_rng(seed)
    data = _subsample(data, rng)
    if data.spec.heaped and not data.censored:  # round it to the grid that the samples will have
        data = _recorder(data, rng)(data.values)
    (fit,) = refit([data])
    record, observed, simulated = _recorder(data, rng), statistics(fit, data), []
    for done in range(0, samples, BATCH_SIZE):
        progress(done / samples, f"sample {done + 1} of {samples}")
        draws = [record(fit.rvs(len(data), rng)) for _ in range(min(BATCH_SIZE, samples - done))]
        draws = [
            rows
            for rows in draws
            if len(rows.without_masses.ordered) > 1 and np.isfinite(rows.values).all()
        ]
        simulated += list(map(statistics, refit(draws), draws)) if draws else []
    if len(simulated) < samples / 2:
        raise DataError("Most samples from this fit cannot be refitted, so it cannot be tested.")
    p_values = (1 + (np.array(simulated) >= observed).sum(axis=0)) / (1 + len(simulated))
    anderson_darling, kolmogorov_smirnov = map(Outcome, observed, p_values.tolist())
    return GoodnessOfFit(anderson_darling, kolmogorov_smirnov, len(data))


def _subsample(data: Observations, rng: np.random.Generator) -> Observations:
    """At most `MAX_ROWS` rows, with counts expanded."""
    if data.survey or is_unit(data.weights):
        if len(data) <= MAX_ROWS:
            return data
        subset = data.take(rng.choice(len(data), MAX_ROWS, replace=False))
        return subset.kish_rescaled()
    if data.n_eff <= MAX_ROWS:
        return data.expand_counts()
    drawn = rng.choice(int(data.n_eff), MAX_ROWS, replace=False)
    rows = data.take(np.searchsorted(np.cumsum(data.weights), drawn, "right"))
    return replace(rows, weights=unit_weights(MAX_ROWS))


def _recorder(data: Observations, rng: np.random.Generator) -> Callable[[Array], Observations]:
    """A function that rounds and censors simulated values in the way that the data were."""
    spec = data.spec
    anchor = data.without_masses.mode
    exact, right, left = data.low == data.high, np.isinf(data.high), np.isinf(data.low)
    between = ~(exact | right | left)
    visits = np.unique(np.concatenate([[-np.inf, np.inf], data.low[between], data.high[between]]))
    interval_fraction = int(between.sum()) / max(int((between | exact).sum()), 1)
    stops = _censoring_sampler(data.values, right, rng)
    starts = _censoring_sampler(-data.values, left, rng)

    def record(x: Array) -> Observations:
        if step := spec.resolution:
            on_mass = np.isin(x, spec.point_masses)
            x = np.where(on_mass, x, anchor + step * np.round((x - anchor) / step))
        if not data.censored:
            return data.with_values(x)
        slot, stop, start = np.searchsorted(visits, x), stops(), -starts()
        inspected = between | (~exact & (rng.random(len(x)) < interval_fraction))
        low, high = np.where(inspected, visits[slot - 1], x), np.where(inspected, visits[slot], x)
        low, high = np.where(x > stop, stop, low), np.where(x > stop, np.inf, high)
        low, high = np.where(x < start, -np.inf, low), np.where(x < start, start, high)
        return replace(data, low=low, high=high, in_order=False)

    return record


def _censoring_sampler(
    values: Array, censored: Mask, rng: np.random.Generator
) -> Callable[[], Array]:
    """A sampler of each row's censoring limit: the observed one, or else one beyond its value.

    Limits follow the reverse Kaplan-Meier estimate, which treats censoring as the event.
    """
    if not censored.any():
        return lambda: np.full(len(values), np.inf)
    ties_last = np.nextafter(values, -np.inf)
    limits = Empirical.from_observations(
        Observations.from_bounds(
            np.where(censored, values, ties_last), np.where(censored, values, np.inf)
        )
    )
    passed = limits.cdf(ties_last)

    def draw() -> Array:
        later = limits.ppf(passed + (1 - passed) * rng.random(len(values)))
        return np.where(censored, values, np.where(np.isnan(later), np.inf, later))

    return draw
