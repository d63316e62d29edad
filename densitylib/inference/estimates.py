"""Standard errors, Wald intervals, information criteria and the likelihood surface of a fit."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Unpack

import numpy as np
import pandas as pd
from scipy.special import ndtri

from densitylib.core.arrays import Array
from densitylib.core.caching import cached_property
from densitylib.core.data.observations import Observations
from densitylib.core.distributions.density import AnyDensity, Density
from densitylib.core.distributions.univariate import UnivariateDensity
from densitylib.core.distributions.wrappers import Truncated, innermost
from densitylib.core.errors import DataError
from densitylib.core.observe import Recording, observe
from densitylib.core.scoring import log_scores
from densitylib.core.tuning import Tuned
from densitylib.estimators.parametric.density import ParametricDensity
from densitylib.estimators.parametric.estimator import FINAL_NODES, Parametric
from densitylib.estimators.parametric.family import Kind
from densitylib.estimators.parametric.likelihood import Batch, Likelihood
from densitylib.estimators.parametric.newton import derivatives

Z_95 = float(ndtri(0.975))
ENDPOINTS = (Kind.BELOW_DATA, Kind.ABOVE_DATA, Kind.POSITIVE_BELOW_DATA)
# An endpoint this many typical spacings (scale / n) from the data, or fewer, is a boundary
# estimate, for which the normal approximation does not hold.
BOUNDARY_SPACINGS = 3
MIN_INFORMATION = 0.02  # a standard error above 7 on a log or logit scale means "not identified"
SURFACE_SES = 3.5  # half-width of the surface in standard errors; holds the 99% contour

CRITERIA_NODES, SURFACE_NODES = 4096, 100  # sizes of the compressed samples
FIRST = np.zeros(1, np.intp)  # selects the only data set of a batch


def summary(
    density: AnyDensity, data: Any, *, seed: int = 0, **recording: Unpack[Recording]
) -> pd.DataFrame:
    """Tabulate a model's parameters, with standard errors and 95% confidence intervals.

    Standard errors come from the inverse of the observed information, by the delta method. The
    intervals are Wald intervals on an unconstrained scale (such as the log of a positive
    parameter), so they stay within the parameter's range.

    Only a named family that is the maximum likelihood fit to `data` has them. They are NaN for any
    other density, for a pinned parameter, for an endpoint of the support that touches the data,
    and where the likelihood is flat.

    Parameters
    ----------
    density : Density
        A density of one column.
    data : array-like, Series or Observations
        As for `fit`.
    seed : int
        As for `fit`.
    **recording
        The `weights`, `survey_weights`, `resolution`, `bounds`, `point_masses` and `truncation`
        that were given to `fit`.

    Returns
    -------
    DataFrame
        One row for each scalar parameter, with columns `estimate`, `se`, `low`, `high` and
        `pinned`. Its `attrs` hold `log_likelihood` (log L), `aic` (2k - 2 log L) and `bic`
        (k log n - 2 log L), where k is `density.parameter_count`, and the model's `mean`, `sd`
        and `median`.

    Examples
    --------
    >>> x = np.random.default_rng(0).normal(10, 2, 400)
    >>> table = dl.summary(dl.fit(x, "normal"), x)
    >>> table.round(2)
          estimate    se   low   high  pinned
    mean      9.93  0.10  9.73  10.12   False
    sd        1.99  0.07  1.86   2.13   False
    >>> round(table.attrs["aic"])
    1690
    """
    density, rows = align(density, data, seed, recording)
    if estimator := find_mle_estimator(density, rows):
        table = Estimates(Tuned(estimator, density, None), rows).table()
    else:
        table = _point_estimates(density)
    moments = {"mean": density.mean(), "sd": density.std(), "median": density.median()}
    table.attrs = _criteria(density, rows) | moments
    return table


def align(
    density: AnyDensity, data: Any, seed: int, recording: Recording
) -> tuple[UnivariateDensity, Observations]:
    """The data as observations, and the density truncated as they are."""
    if not isinstance(density, Density):
        given = type(density).__name__
        raise DataError(f"The first argument must be a density, such as board.best, not {given}.")
    rows = observe(data, seed, **recording)
    if rows.dimensions > 1 or not isinstance(density, UnivariateDensity):
        raise DataError("This needs one column of data, and a density of one column.")
    window = replace(rows.spec, point_masses=()).continuous_support
    ((low, high),) = window
    if density.cdf(np.nextafter(low, -np.inf)) + density.sf(high) > 1e-9:
        density = Truncated(density, window)
    return density, rows


def find_mle_estimator(density: UnivariateDensity, data: Observations) -> Parametric | None:
    """The family and pins whose maximum likelihood fit to `data` is `density`, if there are any."""
    fitted = innermost(density)
    if not isinstance(fitted, ParametricDensity) or not fitted.parameter_count:
        return None
    pins = {name: fitted.values[name] for name in fitted.pinned}
    free_threshold = "threshold" in fitted.values.keys() - pins.keys()
    estimator = Parametric(fitted.key, tuple(pins.items()), free_threshold)
    try:
        refitted = estimator.fit(data.without_masses)
    except DataError:
        return None
    same = all(np.isclose(fitted.values[name], v, 1e-6, 0) for name, v in refitted.values.items())
    return estimator if same else None


def _point_estimates(density: UnivariateDensity) -> pd.DataFrame:
    scalars = {name: v for name, v in density.params.items() if isinstance(v, int | float)}
    table = pd.DataFrame({"estimate": pd.Series(scalars, dtype=float)})
    pinned = table.index.isin(getattr(innermost(density), "pinned", ()))
    return table.assign(se=np.nan, low=np.nan, high=np.nan, pinned=pinned)


def _criteria(density: UnivariateDensity, data: Observations) -> dict[str, float]:
    rows, k = data.compress(CRITERIA_NODES, density.smooth_between), density.parameter_count
    # A score is per unit of width, but the likelihood of a censored interval is its probability.
    widths = np.diff(rows.cells, axis=0)[0]
    widths = np.where((rows.low < rows.high) & np.isfinite(widths), widths, 1)
    total = float((log_scores(density, rows) + np.log(widths)) @ rows.weights)
    return {
        "log_likelihood": total,
        "aic": float(2 * k - 2 * total),
        "bic": float(np.log(data.n_eff) * k - 2 * total),
    }


@dataclass(frozen=True, eq=False)
class Estimates:
    """Inference on a family fitted to `data`. A point is in unconstrained coordinates."""

    tuned: Tuned
    data: Observations

    @property
    def fitted(self) -> ParametricDensity:
        """The family itself, without point masses or truncation."""
        return innermost(self.tuned.density)

    def _likelihood(self, batch: Batch, **fixed: float) -> Likelihood:
        assert isinstance(self.tuned.estimator, Parametric)
        return self.tuned.estimator.likelihood(batch, **fixed)

    @cached_property
    def likelihood(self) -> Likelihood:
        """Of the regular parameters. Boundary estimates and a number of trials are held fixed."""
        values = self.fitted.values
        batched = {name: np.array([value]) for name, value in values.items()}
        batch = Batch([self.data.without_masses], FINAL_NODES)
        fixed = {"trials": values["trials"]} if "trials" in values else {}
        with np.errstate(all="ignore"):
            full = self._likelihood(batch, **fixed)
            for name, coordinate in zip(full.free, full.coordinates(batched)[0], strict=True):
                interior = np.abs(coordinate) < np.log(batch.n_eff[0] / BOUNDARY_SPACINGS)
                if self.fitted.family.kinds[name] in ENDPOINTS and not interior:
                    fixed[name] = values[name]
            likelihood = self._likelihood(batch, **fixed)
            likelihood.start = likelihood.coordinates(batched)
        return likelihood

    @property
    def mle(self) -> Array:
        return self.likelihood.start[0]

    @np.errstate(all="ignore")
    def log_likelihood(self, points: Array) -> Array:
        """From (points, coordinates) to the total over the rows that are not point masses."""
        return self.data.without_masses.n_eff * self.likelihood(points[None], FIRST)[0]

    @np.errstate(all="ignore")
    def parameters(self, points: Array) -> dict[str, Array]:
        values = self.likelihood.parameters(points[None], FIRST)
        return {name: values[name][0] for name in self.likelihood.free}

    @cached_property
    def covariance(self) -> Array:
        size = len(self.mle)
        return inverse_information(self.log_likelihood, self.mle) if size else np.empty((0, 0))

    def table(self) -> pd.DataFrame:
        """Each parameter's estimate, delta-method standard error and 95% Wald interval."""
        table = _point_estimates(self.fitted)
        if size := len(self.mle):
            step = 1e-6 * np.eye(size)
            jacobian = (self._matrix(step) - self._matrix(-step)) / 2e-6
            errors = np.sqrt(np.einsum("ij,jk,ik->i", jacobian, self.covariance, jacobian))
            # Each limit lies where its parameter is most extreme on the confidence ellipse.
            with np.errstate(all="ignore"):
                offsets = Z_95 * jacobian @ self.covariance / errors[:, None]
            low, high = np.diag(self._matrix(-offsets)), np.diag(self._matrix(offsets))
            table.loc[self.likelihood.free, ["se", "low", "high"]] = np.c_[errors, low, high]
        return table

    def _matrix(self, offsets: Array) -> Array:
        """(parameters, points), at these offsets from the estimate."""
        return np.array(list(self.parameters(self.mle + offsets).values()))

    def summary(self) -> dict[str, float]:
        """The mean, sd and median of the family itself, and the criteria of the whole fit."""
        mean, sd = self.fitted.mean(), self.fitted.std()
        moments = {"mean": mean, "sd": sd, "median": float(self.fitted.ppf(0.5))}
        return moments | _criteria(self.tuned.density, self.data)

    def surface(self, names: tuple[str, ...]) -> tuple[list[Array], Array]:
        """Grid axes and the profile log-likelihood ratio of one or two parameters.

        The other parameters are set to their conditional maximum under the normal approximation.
        """
        axes, identity = [self.likelihood.free.index(name) for name in names], np.eye(len(self.mle))
        covariance = self.covariance
        if not np.isfinite(covariance).all():  # any scale of order 1 / sqrt(n) will do for a chart
            covariance = identity * 4 / self.data.without_masses.n_eff
        block = covariance[np.ix_(axes, axes)]
        ticks = np.linspace(-SURFACE_SES, SURFACE_SES, 101)
        lines = [ticks * min(sd, 1.0) for sd in np.sqrt(np.diag(block))]
        offsets = np.stack(np.meshgrid(*lines), axis=-1)
        points = self.mle + offsets.reshape(-1, len(axes)) @ np.linalg.solve(
            block, covariance[axes]
        )
        # To save time, skip the points more than 10 standard errors away.
        near = np.vecdot(offsets @ np.linalg.inv(block), offsets).ravel() < 10**2
        log_ratios = np.full(len(points), -np.inf)
        logs = self._coarse_log_likelihood(np.vstack([self.mle, points[near]]))
        log_ratios[near] = logs[1:] - logs[0]
        grid = [
            self._matrix(np.outer(line, identity[axis]))[axis]
            for line, axis in zip(lines, axes, strict=True)
        ]
        return grid, log_ratios.reshape(offsets.shape[:-1])

    @np.errstate(all="ignore")
    def _coarse_log_likelihood(self, points: Array) -> Array:
        """On a smaller compressed sample, whose coordinates differ, so it is given parameters."""
        coarse = self._likelihood(Batch([self.data.without_masses], SURFACE_NODES))
        values = self.likelihood.parameters(points[None], FIRST)
        return self.data.without_masses.n_eff * coarse.at(values, FIRST)[0]


def inverse_information(log_density: Callable[[Array], Array], mode: Array) -> Array:
    """The inverse of the negative Hessian at `mode`; NaN unless it is clearly positive definite.

    The finite-difference step is iterated to 0.3 standard errors, which is wide enough to smooth
    the corners of a likelihood such as the Laplace's.
    """
    steps = np.full((1, len(mode)), 1e-3)
    with np.errstate(all="ignore"):
        for _ in range(4):
            forward, backward = (
                derivatives(
                    lambda points, _: log_density(points[0])[None], mode[None], side * steps, FIRST
                )[2][0]
                for side in (1, -1)
            )
            information = -(forward + backward) / 2
            steps = np.nan_to_num(
                np.clip(0.3 / np.sqrt(np.abs(np.diag(information))), 1e-9, 0.1), nan=1e-5
            )[None]
    if not np.isfinite(information).all() or np.linalg.eigvalsh(information)[0] < MIN_INFORMATION:
        return np.full_like(information, np.nan)
    return np.linalg.inv(information)
