"""Bootstrap replicates of a density of one column, as tables that answer any question quickly."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.interpolate import PchipInterpolator
from scipy.special import expit, logit

from densitylib.core.arrays import Array, Interval
from densitylib.core.data.grid import Grid
from densitylib.core.data.observations import Observations
from densitylib.core.distributions.quantiles import FAR
from densitylib.core.distributions.univariate import UnivariateDensity

SMALLEST_LEVEL = 1e-12  # near 1, a float holds only four digits of it
LARGEST_LOG_ODDS = float(logit(1 - SMALLEST_LEVEL))
# Even steps resolve the body, and steps in log odds the tails.
GRID_LEVELS = np.union1d(
    np.linspace(0.002, 0.998, 499), expit(np.linspace(-1, 1, 700) * LARGEST_LOG_ODDS)
)
# Where each refit is evaluated. Its log odds are a smooth function of the fit's, so few will do.
REFIT_LEVELS = np.union1d(np.linspace(0.02, 0.98, 60), expit(np.sinh(np.linspace(-3.7, 3.7, 60))))
BEYOND_THE_DATA = np.geomspace(1e-3, 1e12, 240)  # in robust standard deviations


@dataclass(frozen=True, eq=False)
class Replicate(UnivariateDensity):
    """A CDF that is linear between `points`.

    Parameters and heights are those of the `refit`. A replicate of the rows alone has no heights.
    """

    points: Array
    levels: Array  # from 0 to 1
    fit: UnivariateDensity
    grid: Grid | None  # that every value off the point masses lies on
    refit: UnivariateDensity | None = None

    @property
    def params(self) -> dict[str, Any]:
        return (self.refit or self.fit).params

    @property
    def parameter_count(self) -> float:
        return self.fit.parameter_count

    @property
    def discrete(self) -> bool:
        return self.fit.discrete

    @property
    def _lattice(self) -> Grid | None:
        return self.fit._lattice

    def curve(self) -> UnivariateDensity:
        return self.refit.curve() if self.refit else self

    def tail_indices(self) -> Interval:
        """Those of the refit, since the table ends and so would make every moment finite."""
        return self.refit.tail_indices() if self.refit else (np.inf, np.inf)

    def mode(self) -> float:
        return self.refit.mode() if self.refit else np.nan

    def _logpdf(self, x: Array) -> Array:
        return self.refit.logpdf(x) if self.refit else np.full(len(x), np.nan)

    def _cdf(self, x: Array) -> Array:
        return np.interp(x, self.points, self.levels)

    def _integrate(self, f: Callable[[Array], Array], low: float, high: float) -> float:
        """By the midpoint rule, since the points are close wherever there is probability."""
        edges = self.points.clip(low, high)
        probabilities = np.diff(self._cdf(edges))
        middles = edges[:-1] / 2 + edges[1:] / 2
        middles = np.where(middles > edges[:-1], middles, edges[1:])  # the upper end holds a jump
        held = probabilities > 0
        return float(probabilities[held] @ np.broadcast_to(f(middles[held]), held.sum()))

    def _ppf(self, p: Array) -> Array:
        after = self.levels.searchsorted(np.maximum(p, 1e-300))
        (low, high), (start, end) = self.points[[after - 1, after]], self.levels[[after - 1, after]]
        # A point mass is a rise between two neighbouring floats, and belongs to the upper one.
        x = np.maximum(low + (high - low) * (p - start) / (end - start), np.nextafter(low, high))
        if self.grid is None:
            return x
        return np.where(x < high, self.grid.nearest(x).clip(max=high), self.grid.denoised(x))


def recorded_grid(fit: UnivariateDensity, data: Observations) -> Grid | None:
    """The grid that the fit's values are rounded to."""
    return Grid(1.0) if fit.discrete else None if fit.curve() is fit else data.spec.grid


def grid(fit: UnivariateDensity, data: Observations) -> Array:
    """Points that resolve the fit, the rows, every jump and tails far beyond them all."""
    spec, steps = data.spec, recorded_grid(fit, data)
    rows = data.quantile(expit(np.linspace(-1, 1, 240) * np.log(2 * data.n_eff)))
    beyond = data.without_masses.spread * BEYOND_THE_DATA
    x = np.concatenate([fit.curve().ppf(GRID_LEVELS), rows[0] - beyond, rows[-1] + beyond])
    ends = [*spec.point_masses, *spec.bounds, *spec.firm_bounds, *spec.support]
    jumps = np.concatenate([rows, ends, fit._breakpoints() if fit.has_heaps else []])
    x, jumps = (own[np.abs(own) < FAR] for own in (x, jumps))
    if steps:
        rounded = steps.nearest(x)
        jumps = steps.denoised(
            np.concatenate([jumps, rounded, steps.nearest(rounded - steps.step)])
        )
        x = x if steps.strays else x[:0]
        jumps = np.where(steps.holds(jumps), jumps - steps.noise, jumps)
    return np.unique(np.concatenate([x, jumps, np.nextafter(jumps, -np.inf)]))


def tabulate(
    points: Array,
    fit: UnivariateDensity,
    data: Observations,
    levels: Array,
    refits: Sequence[UnivariateDensity] | None = None,
) -> list[Replicate]:
    """From CDFs (replicates, points). Whatever lies beyond the points is moved to their ends."""
    levels = np.maximum.accumulate(levels.reshape(-1, len(points)).clip(0, 1), axis=1)
    # Rounding noise at the farthest points would otherwise decide the moments.
    levels = np.where(np.minimum(levels, 1 - levels) < SMALLEST_LEVEL, levels.round(), levels)
    levels[:, 0], levels[:, -1] = 0, 1
    steps = recorded_grid(fit, data)
    steps = steps if steps and not steps.strays else None
    return [
        Replicate(points, own, fit, steps, refits[at] if refits else None)
        for at, own in enumerate(levels)
    ]


def recentre(
    fit: UnivariateDensity,
    baseline: UnivariateDensity,
    refits: Sequence[UnivariateDensity],
    points: Array,
    data: Observations,
) -> Array:
    """(refits, points): the fit's CDF, changed in log odds as each refit changes the `baseline`.

    Refits are quick fits to compressed rows. The baseline is the same fit with the original
    weights, so their small common error cancels.
    """
    masses = np.array(data.spec.point_masses)
    x = np.concatenate([fit.curve().ppf(REFIT_LEVELS), masses, masses - data.spec.mass_width / 2])
    x = np.unique(x[np.isfinite(x)])
    knots, first = np.unique(_log_odds(baseline.cdf(x)).round(9), return_index=True)
    moved = np.maximum.accumulate([_log_odds(refit.cdf(x[first])) for refit in refits], axis=1)
    # Beyond the knots, each refit keeps its ratio of odds.
    far = 3 * LARGEST_LOG_ODDS
    knots = np.concatenate([knots[:1] - far, knots, knots[-1:] + far])
    moved = np.hstack([moved[:, :1] - far, moved, moved[:, -1:] + far])
    levels = fit.cdf(points)
    changed = expit(PchipInterpolator(knots, moved, axis=1)(_log_odds(levels)))
    # Past the resolved levels a changed ratio of odds would spread mass over the whole far grid.
    return np.where(np.minimum(levels, 1 - levels) < SMALLEST_LEVEL, levels, changed)


def _log_odds(levels: Array) -> Array:
    return logit(np.clip(levels, SMALLEST_LEVEL, 1 - SMALLEST_LEVEL))
