"""Goodness of fit, with p-values from samples that are recorded and refitted like the data."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from densitylib.core.arrays import Array, Mask
from densitylib.core.data.compression import is_unit, unit_weights
from densitylib.core.data.observations import Observations
from densitylib.core.distributions.univariate import UnivariateDensity
from densitylib.core.errors import DataError
from densitylib.core.fitting import complete_density, fit_folds
from densitylib.core.progress import Progress
from densitylib.core.tuning import Tuned
from densitylib.inference.empirical import Empirical

SAMPLES, BATCH = 199, 25
MOST_ROWS = 5000  # larger data is tested on a random subset, which is refitted first


@dataclass(frozen=True)
class Verdict:
    statistic: float
    p_value: float


@dataclass(frozen=True)
class Goodness:
    anderson_darling: Verdict
    kolmogorov_smirnov: Verdict
    rows: int


def statistics(density: UnivariateDensity, data: Observations) -> tuple[float, float]:
    """Anderson-Darling and Kolmogorov-Smirnov; on exact values, the textbook's."""
    sample, half = Empirical.of(data), data.spec.resolution / 2
    before, after = sample.levels[:-1], sample.levels[1:]
    ends = sample.values + np.array([[-half], [half]])
    if data.spec.point_masses or density.discrete:
        ends[0] = np.nextafter(ends[0], -np.inf) - 1e-300
    low, high = density.cdf(ends).clip(1e-300, 1 - 1e-16)
    distance = max(np.abs(low - before).max(), np.abs(high - after).max())
    # Between cells the sample's CDF is level, and the integral has a closed form.
    last = high[-1] if sample.levels[-1] < 1 - 1e-9 else 1 - 1e-16
    first = low[0] if sample.levels[0] > 1e-9 else 1e-300
    start, stop, level = np.append(first, high), np.append(low, last), sample.levels
    stop = np.maximum(start, stop)
    between = level**2 * np.log(stop / start) - (1 - level) ** 2 * (
        np.log1p(-stop) - np.log1p(-start)
    )
    # Within a cell, both CDFs are compared at their middles.
    middle = (low + high) / 2
    within = ((before + after) / 2 - middle) ** 2 * (high - low) / (middle * (1 - middle))
    return data.n_eff * float((between - (stop - start)).sum() + within.sum()), float(distance)


def goodness(
    tuned: Tuned,
    data: Observations,
    seed: int,
    progress: Progress | None = None,
    samples: int = SAMPLES,
) -> Goodness:
    rng = np.random.default_rng(seed)
    data = _at_most(data, rng)
    if data.spec.heaped and not data.censored:  # its values lie on no grid, but the samples will
        data = _recorder(data, rng)(data.values)

    def refitted(datasets: list[Observations]) -> list[UnivariateDensity]:
        fits = fit_folds(tuned.estimator, [tuned.estimator], datasets)
        return [complete_density(fit, rows) for (fit,), rows in zip(fits, datasets, strict=True)]

    (fit,) = refitted([data])
    record, observed, simulated = _recorder(data, rng), statistics(fit, data), []
    for done in range(0, samples, BATCH):
        if progress:
            progress(done / samples, f"sample {done + 1} of {samples}")
        draws = [record(fit.rvs(len(data), rng)) for _ in range(min(BATCH, samples - done))]
        draws = [
            rows
            for rows in draws
            if len(rows.without_masses.ordered) > 1 and np.isfinite(rows.values).all()
        ]
        simulated += list(map(statistics, refitted(draws), draws)) if draws else []
    if len(simulated) < samples / 2:
        raise DataError("Most samples from this fit cannot be refitted, so it cannot be tested.")
    p_values = (1 + (np.array(simulated) >= observed).sum(axis=0)) / (1 + len(simulated))
    anderson_darling, kolmogorov_smirnov = map(Verdict, observed, p_values.tolist())
    return Goodness(anderson_darling, kolmogorov_smirnov, len(data))


def _at_most(data: Observations, rng: np.random.Generator) -> Observations:
    """Single rows, with counts spelled out."""
    if data.survey or is_unit(data.weights):
        if len(data) <= MOST_ROWS:
            return data
        subset = data.take(rng.choice(len(data), MOST_ROWS, replace=False))
        weights = subset.weights * subset.n_eff / (subset.weights @ subset.weights)
        return replace(subset, weights=weights) if data.survey else subset
    if data.n_eff <= MOST_ROWS:
        return data.expand_counts()
    drawn = rng.choice(int(data.n_eff), MOST_ROWS, replace=False)
    rows = data.take(np.searchsorted(np.cumsum(data.weights), drawn, "right"))
    return replace(rows, weights=unit_weights(MOST_ROWS))


def _recorder(data: Observations, rng: np.random.Generator) -> Callable[[Array], Observations]:
    """What the file would say of true values: rounded to its grid, and censored by its limits."""
    column = data.spec
    anchor = data.without_masses.mode
    plain, right, left = data.low == data.high, np.isinf(data.high), np.isinf(data.low)
    between = ~(plain | right | left)
    visits = np.unique(np.concatenate([[-np.inf, np.inf], data.low[between], data.high[between]]))
    share_inspected = int(between.sum()) / max(int((between | plain).sum()), 1)
    stops = _limits(data.values, right, rng)
    starts = _limits(-data.values, left, rng)

    def record(x: Array) -> Observations:
        if step := column.resolution:
            on_mass = np.isin(x, column.point_masses)
            x = np.where(on_mass, x, anchor + step * np.round((x - anchor) / step))
        if not data.censored:
            return replace(data, low=x, high=x, in_order=False)
        slot, stop, start = np.searchsorted(visits, x), stops(), -starts()
        inspected = between | (~plain & (rng.random(len(x)) < share_inspected))
        low, high = np.where(inspected, visits[slot - 1], x), np.where(inspected, visits[slot], x)
        low, high = np.where(x > stop, stop, low), np.where(x > stop, np.inf, high)
        low, high = np.where(x < start, -np.inf, low), np.where(x < start, start, high)
        return replace(data, low=low, high=high, in_order=False)

    return record


def _limits(values: Array, censored: Mask, rng: np.random.Generator) -> Callable[[], Array]:
    """Draws each row's censoring limit: its own if known, else one beyond its value.

    The limits' distribution is Kaplan and Meier's, with the roles of the two outcomes swapped.
    """
    if not censored.any():
        return lambda: np.full(len(values), np.inf)
    ties_last = np.nextafter(values, -np.inf)
    limits = Empirical.of(
        Observations.from_bounds(
            np.where(censored, values, ties_last), np.where(censored, values, np.inf)
        )
    )
    passed = limits.cdf(ties_last)

    def draw() -> Array:
        later = limits.ppf(passed + (1 - passed) * rng.random(len(values)))
        return np.where(censored, values, np.where(np.isnan(later), np.inf, later))

    return draw
