"""What the data looks like, in a few words. It claims only what the rows support."""

from collections.abc import Sequence

import numpy as np
from scipy.special import ndtri
from scipy.stats import rankdata

from densitylib.analysis.humps import drawn_humps, find_humps
from densitylib.core import digits
from densitylib.core.arrays import Array
from densitylib.core.data import copies
from densitylib.core.data.observations import Observations
from densitylib.core.distributions.density import AnyDensity

FEWEST_ROWS = 10  # that can show any shape
FEW_LEVELS = 10  # as on a rating scale, where the commonest value says more than humps do
SMALLEST_MASS = 0.01  # of the rows, that is worth naming
MUCH_CENSORING = 0.1  # of the rows; with more, the other rows have a shape of their own

LEVELS = np.array([0.025, 0.25, 0.5, 0.75, 0.975])
DRAWS, CONFIDENCE = 400, (0.01, 0.99)  # of the bootstrap of those quantiles
SKEWED = 0.12  # quantile skewness; that of a gamma with shape 30
# The central 95% range over the interquartile range: 1.9 for a uniform, and 3.5 for Student's t(5).
FLAT, NORMAL_TAILS, HEAVY_TAILS = 2.15, ndtri(0.975) / ndtri(0.75), 3.45

CORRELATION_ROWS = 5000
NUMBERS = {2: "two", 3: "three", 4: "four"}


def describe_shape(data: Observations, model: AnyDensity | None = None) -> str:
    """Such as "two humps, near 190 and 215". For several columns it holds their names.

    A second hump that the `model` shows, and the rows alone do not prove, is named as possible.
    """
    if data.dimensions > 1:
        return data.cached("shape", lambda: _describe_table(data))
    return _describe_column(data, model)


def informative_rows(data: Observations) -> float:
    """How many rows show the shape: no copies, point masses or intervals with an open end."""
    rows = data.without_masses
    total = rows.weights[np.isfinite(rows.high - rows.low)].sum() if rows.censored else rows.n_eff
    return float(total * copies.independent_rows(data) / data.n_eff)


def _describe_column(data: Observations, model: AnyDensity | None) -> str:
    rows = data.ordered
    parts = [
        f"{_percent(weight / data.n_eff)} {f'at {digits.exact(mass)}' if mass else 'zeros'}"
        for mass, weight in zip(data.spec.point_masses, data.mass_weights, strict=True)
        if weight >= SMALLEST_MASS * data.n_eff
    ]
    if censored := rows.weights[rows.low < rows.high].sum() / data.n_eff:
        binned = np.isfinite(rows.high - rows.low).all()
        parts.append(f"{_percent(censored)} {'given as intervals' if binned else 'censored'}")
    curve = _describe_curve(data, model, censored > MUCH_CENSORING)
    if curve and data.spec.heaped and len(rows) > FEW_LEVELS:
        curve += "; values heap on favourite numbers"
    if not (parts and curve):
        return curve or _listed(parts)
    return f"{_listed(parts)}; otherwise {curve}"


def _describe_curve(data: Observations, model: AnyDensity | None, partly_hidden: bool) -> str:
    rows, size = data.without_masses.ordered, informative_rows(data)
    if size < FEWEST_ROWS:
        return "too few rows to tell"
    if len(rows) <= FEW_LEVELS and not data.censored:
        commonest = f"{digits.exact(rows.mode)} ({_percent(rows.weights.max() / data.n_eff)})"
        return f"only {len(rows)} different values, most often {commonest}"
    if len(humps := find_humps(data)) > 1:
        if len(humps) not in NUMBERS:
            return "many humps"
        return f"{NUMBERS[len(humps)]} humps, near {_listed(_located(humps))}"
    if partly_hidden:
        return ""
    if model is not None and len(humps := drawn_humps(model, data)) == 2:
        return f"perhaps two humps, near {_listed(_located(humps))}"
    return _describe_hump(rows, size)


def _describe_hump(rows: Observations, size: float) -> str:
    """From five quantiles, which unlike moments exist however heavy the tails are."""
    gaps = np.diff(LEVELS, prepend=0, append=1)
    drawn = np.random.default_rng(0).dirichlet(size * gaps, DRAWS).cumsum(axis=1)[:, :-1]
    mid_ranks = (np.cumsum(rows.weights) - rows.weights / 2) / rows.n_eff
    first, lower, median, upper, last = np.interp([LEVELS, *drawn], mid_ranks, rows.values).T
    skews = (first + last - 2 * median) / (last - first)
    tails = (last - first) / np.maximum(upper - lower, 1e-9 * (last - first))
    (least_skew, most_skew), (lightest, heaviest) = np.quantile([skews, tails], CONFIDENCE, 1).T

    heavy = bool(tails[0] > HEAVY_TAILS and lightest > NORMAL_TAILS)
    if abs(skews[0]) > SKEWED and least_skew * most_skew > 0:
        return f"skewed to the {'right' if skews[0] > 0 else 'left'}" + ", with a long tail" * heavy
    if tails[0] < FLAT and heaviest < NORMAL_TAILS:
        return "broad and about flat"
    if max(-least_skew, most_skew) > 3 * SKEWED and not heavy:
        return "no clear skew or second hump"
    return "one hump, with heavy tails" if heavy else "one hump, about symmetric"


def _describe_table(data: Observations) -> str:
    rows = data.subsample(CORRELATION_ROWS)
    size = min(informative_rows(data), len(rows))
    if size < FEWEST_ROWS:
        return "too few rows to tell"
    covariance = np.cov(rankdata(rows.values, axis=0).T, aweights=rows.weights)
    sds = np.sqrt(np.diag(covariance))  # 0 for a column whose few other values were not sampled
    correlations = np.triu(covariance / np.outer(sds, sds).clip(min=1e-12), 1)
    first, second = np.unravel_index(np.abs(correlations).argmax(), correlations.shape)
    strongest, pairs = correlations[first, second], data.dimensions * (data.dimensions - 1) / 2
    if abs(strongest) * np.sqrt(size - 1) < -ndtri(CONFIDENCE[0] / pairs):  # Bonferroni
        return "no two columns clearly rise or fall together"
    link = "rises" if strongest > 0 else "falls"
    return (
        f"“{data.names[second]}” {link} with “{data.names[first]}” "
        f"(rank correlation {digits.number(strongest, digits=2)}{', the strongest' * (pairs > 1)})"
    )


def _located(humps: Array) -> list[str]:
    """Each to about a tenth of the way to the next, or of its own size if that is less."""
    gaps = np.diff(humps, prepend=-np.inf, append=np.inf)
    nearest = np.minimum(gaps[:-1], gaps[1:])
    scales = np.minimum(nearest, humps) if humps[0] > 0 else nearest
    return [
        digits.exact(round(float(at), digits.decimals(scale)))
        for at, scale in zip(humps, scales, strict=True)
    ]


def _percent(fraction: float) -> str:
    return f"{fraction:.0%}" if 0.01 <= fraction <= 0.99 else digits.percent(fraction)


def _listed(words: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))
