"""The density of one column: every operation, each with a numerical fallback."""

from abc import abstractmethod
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from numbers import Real
from typing import Annotated, Any, Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr

from densitylib.core.arrays import Array, Interval
from densitylib.core.caching import cached_property
from densitylib.core.data import intake
from densitylib.core.data.column_spec import ColumnSpec
from densitylib.core.data.grid import FEWEST_ROWS_FOR_STEP, Grid
from densitylib.core.data.observations import Observations
from densitylib.core.distributions import integration, modes, quantiles
from densitylib.core.distributions.density import NESTED, Density
from densitylib.core.distributions.integration import Function
from densitylib.core.errors import DataError

UPPER_TAIL = 0.999  # above this level, 1 - cdf has lost three digits and `sf` is worth its cost
FEW_DIGITS = 1e-9  # below this, 1 - cdf has fewer than seven digits
UNDERFLOW = 1e-290  # below this, a probability is about to lose digits to underflow
KNOT_SCORES = np.arange(-24, 25) / 4  # normal scores of the quantiles that panels start from
# Further edges, in units of the last gap between those quantiles. Squares stay finite.
TAIL_REACH = np.array([1, 2, 4, 8, 16, 64, 1e3, 1e5, 1e8, 1e12, 1e18, 1e26, 1e36, 1e48, 1e60])
# The mode is sought within this normal score. Further out a log-t, for one, rises without limit.
MODE_SCORE = 3.5
MIDPOINTS = 64  # in each panel, which makes the midpoint rule right to about six digits


class UnivariateDensity(Density):
    """The distribution of one column, with the methods of a frozen scipy distribution.

    Methods that take values or levels accept a number or an array of any shape.

    A subclass defines `_logpdf` and `_cdf` on flat arrays of finite numbers. It may replace any
    other underscore method, and `support` and `tail_indices`, with a formula.

    Examples
    --------
    >>> d = dl.distribution("gamma", shape=2, rate=0.1)
    >>> d.mean(), round(d.median(), 2), round(float(d.sf(50)), 4)
    (20.0, 16.78, 0.0404)
    """

    def logpdf(self, x: ArrayLike) -> Array:
        """The log density at `x`; for counts, the log probability of the nearest whole number.

        Examples
        --------
        >>> dl.distribution("exponential", rate=1).logpdf([1, 2])
        array([-1., -2.])
        """
        return _elementwise(self._logpdf, x, -np.inf, -np.inf)

    def cdf(self, x: ArrayLike) -> Array:
        """The distribution function, P(X <= x).

        Examples
        --------
        >>> dl.distribution("uniform", lower=0, upper=4).cdf([1, 3]).round(2)
        array([0.25, 0.75])
        """
        return _elementwise(self._cdf, x, 0.0, 1.0).clip(0, 1)

    def sf(self, x: ArrayLike) -> Array:
        """The survival function, P(X > x). It keeps its digits where 1 - cdf would not.

        Examples
        --------
        >>> print(f"{dl.distribution('normal', mean=0, sd=1).sf(10):.3g}")
        7.62e-24
        """
        return _elementwise(self._sf, x, 1.0, 0.0).clip(0, 1)

    def logcdf(self, x: ArrayLike) -> Array:
        """log P(X <= x), also where the probability itself underflows.

        Examples
        --------
        >>> dl.distribution("normal", mean=0, sd=1).logcdf([0, -50]).round(2).tolist()
        [-0.69, -1254.83]
        """
        return _elementwise(lambda x: self._log_tail(x, -1), x, -np.inf, 0.0)

    def logsf(self, x: ArrayLike) -> Array:
        """log P(X > x), also where the probability itself underflows.

        Its negative is the cumulative hazard.

        Examples
        --------
        >>> dl.distribution("exponential", rate=1).logsf([1, 5000]).round(3).tolist()
        [-1.0, -5000.0]
        """
        return _elementwise(lambda x: self._log_tail(x, 1), x, 0.0, -np.inf)

    def ppf(self, p: ArrayLike) -> Array:
        """The quantile function: the smallest x with P(X <= x) >= p.

        Levels 0 and 1 give the ends of the support, and levels outside them NaN.

        Examples
        --------
        >>> dl.distribution("poisson", rate=4).ppf([0.05, 0.5, 0.95])
        array([1., 4., 8.])
        """
        return self._at_levels(self._ppf, p, end_at_zero=0)

    def isf(self, p: ArrayLike) -> Array:
        """The inverse survival function: the smallest x with P(X > x) <= p.

        It equals `ppf(1 - p)`, and keeps its digits however small `p` is.

        Examples
        --------
        >>> dl.distribution("normal", mean=0, sd=1).isf([0.025, 1e-30]).round(2)
        array([ 1.96, 11.46])
        """
        return self._at_levels(self._isf, p, end_at_zero=1)

    def hazard(self, x: ArrayLike) -> Array:
        """The hazard rate, pdf(x) / sf(x); for counts, P(X = x) / P(X >= x).

        It is NaN above the support, where nothing survives.

        Examples
        --------
        >>> dl.distribution("weibull", shape=2, scale=10).hazard([5, 10]).round(3)
        array([0.1, 0.2])
        """
        x = np.asarray(x, float)
        with np.errstate(all="ignore"):
            at_risk = self.logsf(np.ceil(x - 0.5) - 1 if self.discrete else x)
            return np.exp(self.logpdf(x) - at_risk)

    def probability(self, low: ArrayLike, high: ArrayLike) -> Array:
        """P(low < X <= high), subtracted in the nearer tail to keep its digits.

        Examples
        --------
        >>> dl.distribution("normal", mean=0, sd=1).probability(-1, [1, 2]).round(4)
        array([0.6827, 0.8186])
        """
        ends = np.stack(np.broadcast_arrays(low, high)).reshape(2, -1)
        below = self.cdf(ends)
        mass = below[1] - below[0]
        if (upper := below[0] > UPPER_TAIL).any():
            above = self.sf(ends[:, upper])
            mass[upper] = above[0] - above[1]
        return np.maximum(mass, 0).reshape(np.broadcast(low, high).shape)

    def support(self) -> Interval:
        """The smallest and the largest possible value, infinite where there is no bound.

        Examples
        --------
        >>> dl.distribution("gamma", shape=2, rate=1).support()
        (0.0, inf)
        """
        with np.errstate(all="ignore"):
            ends = self._ppf(np.array([0.0, 1.0]))
        low, high = np.where(np.abs(ends) < quantiles.FAR, ends, [-np.inf, np.inf])
        return float(low), float(high)

    def tail_indices(self) -> Interval:
        """For the lower and the upper tail, the order from which moments are infinite.

        A tail that falls like x^-a has index a. A lighter or a bounded one has an infinite index.
        Every built-in model knows its indices. The fallback reads them from far quantiles.

        Examples
        --------
        >>> dl.distribution("pareto", shape=1.5, minimum=1).tail_indices()
        (inf, 1.5)
        """
        far = self._knots[[[0, 1], [-1, -2]]] - self.median()
        with np.errstate(all="ignore"):
            fall = np.log(ndtr(KNOT_SCORES[1]) / ndtr(KNOT_SCORES[0]))
            slopes = (fall / np.abs(np.log(far[:, 0] / far[:, 1]))).round(3)
        lower, upper = np.where(np.isinf(self.support()) & (slopes >= 0), slopes, np.inf)
        return float(lower), float(upper)

    def interval(self, level: ArrayLike) -> tuple[Array, Array]:
        """The central interval that holds probability `level`, with equal tails outside it.

        Examples
        --------
        >>> np.round(dl.distribution("normal", mean=100, sd=15).interval(0.95), 1)
        array([ 70.6, 129.4])
        """
        level = np.asarray(level, float)
        if not ((level >= 0) & (level <= 1)).all():
            raise DataError("The level must lie between 0 and 1, such as 0.95.")
        return self.ppf((1 - level) / 2), self.isf((1 - level) / 2)

    def median(self) -> float:
        """The quantile at level 0.5.

        Examples
        --------
        >>> round(dl.distribution("lognormal", meanlog=0, sdlog=2).median(), 6)
        1.0
        """
        return self._median

    def mode(self) -> float:
        """The most likely value: the heaviest point mass if there is one, else the highest peak.

        Examples
        --------
        >>> round(dl.distribution("gamma", shape=3, rate=0.5).mode(), 4)
        4.0
        """
        ends = np.array(self.support())
        knots = np.append(self._knots[np.abs(KNOT_SCORES) <= MODE_SCORE], ends[np.isfinite(ends)])
        knots = np.unique(np.append(knots, np.clip(self._breakpoints(), knots.min(), knots.max())))
        knots = np.unique(knots.clip(-quantiles.FAR, quantiles.FAR))
        if not self.discrete:
            jumps = self.probability(np.nextafter(knots, -np.inf), knots)
            if jumps.max() > 1e-6:  # more than a continuous CDF rises from one float to the next
                return float(knots[jumps.argmax()])
        return modes.highest_point(self.logpdf, knots, self.discrete)

    def mean(self) -> float:
        """The mean: infinite if one tail is too heavy for it to exist, and NaN if both are.

        Examples
        --------
        >>> dl.distribution("pareto", shape=3, minimum=2).mean()
        3.0
        >>> dl.distribution("pareto", shape=0.9, minimum=2).mean()
        inf
        """
        lower, upper = self.tail_indices()
        if min(lower, upper) <= 1:
            return np.inf if lower > 1 else -np.inf if upper > 1 else np.nan
        with np.errstate(all="ignore"):
            return float(self._mean())

    def var(self) -> float:
        """The variance: infinite if a tail is too heavy for it to exist, and NaN if the mean is.

        Examples
        --------
        >>> [dl.distribution("student_t", centre=0, scale=1, df=df).var() for df in (4, 2, 1)]
        [2.0, inf, nan]
        """
        indices = self.tail_indices()
        if min(indices) <= 2:
            return np.nan if max(indices) <= 1 else np.inf
        with np.errstate(all="ignore"):
            return float(self._var())

    def std(self) -> float:
        """The standard deviation, the square root of `var`.

        Examples
        --------
        >>> dl.distribution("poisson", rate=9).std()
        3.0
        """
        return self.var() ** 0.5

    def expect(self, f: Callable[[Any], Any]) -> float:
        """The expectation E[f(X)], by adaptive quadrature or, for counts, by summation.

        Parameters
        ----------
        f : callable
            A function of one value, quickest if it takes arrays. It may have corners and jumps.

        Examples
        --------
        >>> loss = dl.distribution("exponential", rate=0.01)
        >>> round(loss.expect(lambda x: np.maximum(x - 100, 0)), 3)
        36.788
        """

        def on_arrays(x: Array) -> Array:
            try:
                return f(x)
            except (TypeError, ValueError):  # as from math.log, or from `if x > 0`
                return np.array([f(value) for value in x], float)

        with np.errstate(all="ignore"):
            return float(self._integrate(on_arrays, -np.inf, np.inf))

    def tail_mean(self, level: ArrayLike, side: Literal["upper", "lower"] = "upper") -> Array:
        """The mean of the most extreme fraction 1 - `level`: the expected shortfall.

        For the upper side it is q + E[max(X - q, 0)] / (1 - level), where q = ppf(level). This
        takes the right part of a point mass at q (Rockafellar and Uryasev, 2002).

        Parameters
        ----------
        level : float or array
            0.99 gives the mean of the top 1%, or of the bottom 1%.
        side : "upper" or "lower"

        Examples
        --------
        >>> d = dl.distribution("uniform", lower=0, upper=100)
        >>> print(d.tail_mean(0.9).round(6), d.tail_mean(0.9, side="lower").round(6))
        95.0 5.0
        """
        if side not in ("upper", "lower"):
            raise DataError(f"The side must be 'upper' or 'lower', not {side!r:.40}.")
        level = np.asarray(level, float)
        if not ((level >= 0) & (level < 1)).all():
            raise DataError("The level must be at least 0 and below 1, such as 0.99.")
        with np.errstate(all="ignore"):
            means = [self._tail_mean(each, side == "upper") for each in level.flat]
        return np.reshape(means, level.shape)[()]

    def total(self, n: "int | UnivariateDensity") -> "UnivariateDensity":
        """The density of a sum of independent draws, by the fast Fourier transform.

        Its mean, variance and support are exact. The rest comes from a lattice, which keeps the
        draws' grid, and any other point mass only at zero. It ends at a tail probability near
        1e-10, or as early as 1e-4 for heavy tails.

        Parameters
        ----------
        n : int or UnivariateDensity
            The number of draws, or a density of counts for a compound distribution.

        Raises
        ------
        DataError
            On first use, if the tails are too heavy for the lattice, as a Cauchy's are.

        Examples
        --------
        >>> claim = dl.distribution("exponential", rate=0.01)
        >>> round(float(claim.total(30).ppf(0.99)))
        4419
        >>> year = claim.total(dl.distribution("poisson", rate=2))
        >>> year.mean(), round(float(year.cdf(0)), 4)
        (200.0, 0.1353)
        """
        from densitylib.core.distributions.total import Total  # that module imports this one

        if isinstance(n, UnivariateDensity):
            return Total(self, count=n)
        if not isinstance(n, Real) or n % 1 != 0:
            raise DataError(f"The number of draws must be a whole number, not {n!r:.40}.")
        return self if n == 1 else Total(self, int(n))

    @property
    def _lattice(self) -> Grid | None:
        """A grid that holds every value, if one is known."""
        return Grid(1.0) if self.discrete else None

    @property
    def has_heaps(self) -> bool:
        """Whether some probabilities are the rows' own shares, and not a curve's."""
        return False

    def length_scale(self, x: Array) -> Array | float:
        """A distance within which the density near x is smooth; 0 if that is unknown."""
        return 0.0

    def _row_scores(self, new: Any, weights: Any, resolution: float | None) -> tuple[Array, Array]:
        # Both modules import this one.
        from densitylib.core.observe import observe
        from densitylib.core.scoring import log_scores

        new = np.atleast_1d(new) if np.isscalar(new) or getattr(new, "shape", None) == () else new
        rows = new if isinstance(new, Observations) else intake.as_rows(new)
        if rows.dimensions > 1:
            raise DataError(f"This model is of one column, and the data has {rows.dimensions}.")
        if resolution is not None and not 0 <= resolution < np.inf:
            raise DataError("The resolution must be 0 or a positive number.")
        described = rows.kept is not None and resolution is None
        rows = intake.complete(intake.weighted(rows, None, weights))
        if not described:
            step = 1.0 if self.discrete else resolution
            if step is None and len(rows) >= FEWEST_ROWS_FOR_STEP:
                with suppress(DataError):  # rows that could not be fitted are scored as exact
                    step = observe(replace(rows, kept=None)).spec.resolution
            rows = rows.with_specs(ColumnSpec(resolution=step or 0.0, counts=self.discrete))
        return log_scores(self, rows), rows.weights

    @abstractmethod
    def _logpdf(self, x: Array) -> Array: ...

    @abstractmethod
    def _cdf(self, x: Array) -> Array: ...

    def _sf(self, x: Array) -> Array:
        levels = 1 - self._cdf(x)
        if (far := np.flatnonzero(levels < FEW_DIGITS)).size:
            tails = np.exp(integration.log_tail(self, x[far], 1))
            agree = np.abs(tails - levels[far]) < 1e-13  # as far as the subtraction can tell
            levels[far[agree]] = tails[agree]
        return levels

    def _log_tail(self, x: Array, sign: int) -> Array:
        """`logsf` for sign 1, and `logcdf` for sign -1."""
        tail, complement = (self.sf, self.cdf)[::sign]
        levels = tail(x)
        logs = np.log(levels)
        if (near := levels > UPPER_TAIL).any():
            logs[near] = np.log1p(-complement(x[near]))
        if (far := levels < UNDERFLOW).any():
            logs[far] = integration.log_tail(self, x[far], sign)
        return logs

    def _ppf(self, p: Array) -> Array:
        x = quantiles.invert(self.cdf, self._quantile_table, p, self.discrete)
        x = np.where(np.abs(x) < quantiles.FAR, x, np.copysign(np.inf, x))  # beyond the table
        if (far := (p > 0) & (p < quantiles.SMALLEST_LEVEL)).any():
            x[far] = quantiles.first_reaching(self.cdf, p[far], self.discrete)
        return x

    def _isf(self, p: Array) -> Array:
        # For counts, the rounding of 1 - p could move the answer by a whole step.
        x, far = np.empty(len(p)), (p < 1 - UPPER_TAIL) | self.discrete
        if far.any():
            x[far] = quantiles.first_reaching(lambda x: -self.sf(x), -p[far], self.discrete)
        if not far.all():
            x[~far] = self._ppf(1 - p[~far])
        return x

    def _at_levels(self, inverse: Function, p: ArrayLike, end_at_zero: int) -> Array:
        p = np.asarray(p, float)
        x = _elementwise(inverse, np.where((p > 0) & (p < 1), p, np.nan), np.nan, np.nan)
        if (on_end := (p == 0) | (p == 1)).any():
            return np.where(on_end, np.take(self.support(), (p == 1) ^ end_at_zero), x)[()]
        return x

    def _sample(self, size: int, rng: np.random.Generator) -> Array:
        return self._ppf(rng.random(size))

    def _mean(self) -> float:
        """Called only if the mean exists."""
        median = self.median()
        return median + self._integrate(lambda x: x - median, -np.inf, np.inf)

    def _var(self) -> float:
        """Called only if the variance exists."""
        mean = self._mean()
        return self._integrate(lambda x: np.square(x - mean), -np.inf, np.inf)

    def _tail_mean(self, level: float, upper: bool) -> float:
        if level == 0:
            return self.mean()
        if self.tail_indices()[upper] <= 1:
            return np.inf if upper else -np.inf
        cut = float(self.isf(1 - level) if upper else self.ppf(1 - level))
        low, high = (cut, np.inf) if upper else (-np.inf, cut)
        return cut + self._integrate(lambda x: x - cut, low, high) / (1 - level)

    def _integrate(self, f: Function, low: float, high: float) -> float:
        """The integral of f dF over (low, high]."""
        edges = np.unique(np.clip(self._panel_edges, low, high))
        if len(edges) < 2:
            return 0.0
        total = (integration.sum_counts if self.discrete else integration.integrate)(self, f, edges)
        for end, limit, bound in zip(edges[[0, -1]], (low, high), self.support(), strict=True):
            if np.isinf(limit) and np.isinf(bound):
                total += integration.power_remainder(self, f, end)
        return total

    def _midpoint_rule(self, cuts: Array) -> tuple[Array, Array]:
        """Values and their probabilities, from narrow intervals that none of the `cuts` lies in."""
        edges, fractions = self._panel_edges, np.arange(MIDPOINTS) / MIDPOINTS
        inside = integration.positions(edges[:-1], edges[1:], fractions)[0]
        edges = np.union1d(inside, np.append(edges, cuts))
        return edges[:-1] / 2 + edges[1:] / 2, self.probability(edges[:-1], edges[1:])

    def _breakpoints(self) -> Array:
        """Values at which the density is known to jump, have a corner or hold a point mass."""
        return np.array(self.support())

    @cached_property
    def _median(self) -> float:
        return float(self.ppf(0.5))

    @cached_property
    def _knots(self) -> Array:
        return self.ppf(ndtr(KNOT_SCORES))

    @cached_property
    def _panel_edges(self) -> Array:
        """From just below the support to its end, closest where the probability is."""
        knots = self._knots.clip(-quantiles.FAR, quantiles.FAR)
        knots, repeats = np.unique(knots, return_counts=True)
        gaps = np.diff(knots)[[0, -1]] if len(knots) > 1 else np.ones(2)
        tails = knots[0] - gaps[0] * TAIL_REACH, knots[-1] + gaps[1] * TAIL_REACH
        low, high = self.support()
        # A point mass gets a panel of its own, one float wide.
        before_masses = np.nextafter(np.append(knots[repeats > 1], low), -np.inf)
        edges = np.concatenate([knots, *tails, before_masses, self._breakpoints(), [low, high]])
        edges = edges[np.isfinite(edges)].clip(before_masses[-1], high)
        return np.unique(edges.clip(-quantiles.FAR, quantiles.FAR))

    @cached_property
    def _quantile_table(self) -> tuple[Array, Array]:
        return quantiles.tabulate(self.cdf)


def _elementwise(function: Function, x: ArrayLike, far_left: float, far_right: float) -> Array:
    """Apply a function of flat, finite arrays to numbers of any shape."""
    x = np.asarray(x, float)
    flat = x.ravel()
    finite = np.isfinite(flat)
    with np.errstate(all="ignore"):  # zero densities and far tails are ordinary here
        if flat.size and finite.all():
            return function(flat).reshape(x.shape)[()]
        result = np.where(flat < 0, far_left, np.where(flat > 0, far_right, np.nan))
        if finite.any():
            result[finite] = function(flat[finite])
    return result.reshape(x.shape)[()]


def pooled_variance(weights: Array, means: Array, variances: Array) -> float:
    """The variance of a mixture, by the law of total variance."""
    return float(weights @ (variances + np.square(means - weights @ means)))


# The type of a field that holds another density of one column.
NestedDensity = Annotated[UnivariateDensity, NESTED[0], NESTED[1]]
