"""How sure a maximum-likelihood fit is: errors, intervals, criteria and the likelihood's shape."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from densitylib.core.arrays import Array
from densitylib.core.caching import cached_property
from densitylib.core.data.observations import Observations
from densitylib.core.distributions.wrappers import innermost
from densitylib.core.scoring import log_scores
from densitylib.core.tuning import Tuned
from densitylib.estimators.parametric.density import ParametricDensity
from densitylib.estimators.parametric.estimator import FINE, Parametric
from densitylib.estimators.parametric.family import Kind
from densitylib.estimators.parametric.likelihood import Batch, Likelihood
from densitylib.estimators.parametric.newton import derivatives

Z_95 = 1.959964
SURFACE_ROWS = 100  # of the summary on which thousands of points are evaluated
ONLY = np.zeros(1, np.intp)
EDGES = (Kind.BELOW_DATA, Kind.ABOVE_DATA, Kind.POSITIVE_BELOW_DATA)


@dataclass(frozen=True, eq=False)
class Estimates:
    """Of a family fitted to `data`. Points are in the fitter's unbounded coordinates."""

    tuned: Tuned
    data: Observations

    @property
    def member(self) -> ParametricDensity:
        member = innermost(self.tuned.density)
        assert isinstance(member, ParametricDensity)
        return member

    @cached_property
    def likelihood(self) -> Likelihood:
        """Over the regular parameters: an end of the support, or a count of trials, is held."""
        estimator, values = self.tuned.estimator, self.member.values
        assert isinstance(estimator, Parametric)
        batch = Batch([self.data.without_masses], FINE)
        held = {"trials": values["trials"]} if "trials" in values else {}
        with np.errstate(all="ignore"):
            free = estimator.likelihood(batch, **held)
            point = free.coordinates({name: np.array([value]) for name, value in values.items()})[0]
            for name, coordinate in zip(free.free, point, strict=True):
                touching = not np.abs(coordinate) < np.log(batch.n_eff[0] / 3)
                if self.member.family.kinds[name] in EDGES and touching:
                    held[name] = values[name]
            likelihood = estimator.likelihood(batch, **held)
            likelihood.start = likelihood.coordinates({n: np.array([v]) for n, v in values.items()})
        return likelihood

    @property
    def peak(self) -> Array:
        return self.likelihood.start[0]

    @np.errstate(all="ignore")
    def log_likelihood(self, points: Array) -> Array:
        """From (points, coordinates) to the total over the rows that are not point masses."""
        return self.data.without_masses.n_eff * self.likelihood(points[None], ONLY)[0]

    @np.errstate(all="ignore")
    def values(self, points: Array) -> dict[str, Array]:
        found = self.likelihood.parameters(points[None], ONLY)
        return {name: found[name][0] for name in self.likelihood.free}

    @cached_property
    def covariance(self) -> Array:
        """The inverse of the observed information; NaN if the likelihood has no clear peak."""
        size = len(self.peak)
        return curvature_inverse(self.log_likelihood, self.peak) if size else np.empty((0, 0))

    def table(self) -> pd.DataFrame:
        """Each parameter's estimate, standard error and 95% interval, which keeps to its range."""
        table = pd.DataFrame({"estimate": self.member.values}).assign(
            se=np.nan, low=np.nan, high=np.nan
        )
        size, free = len(self.peak), self.likelihood.free
        if size:
            nudges = 1e-6 * np.vstack([np.eye(size), -np.eye(size)])
            moved = np.array(list(self.values(self.peak + nudges).values()))
            slopes = (moved[:, :size] - moved[:, size:]) / 2e-6
            errors = np.sqrt(np.einsum("ij,jk,ik->i", slopes, self.covariance, slopes))
            # Each end lies where its parameter is most extreme on the confidence ellipse.
            with np.errstate(all="ignore"):
                reach = Z_95 * slopes @ self.covariance / errors[:, None]
            low, high = (
                np.diag(list(self.values(self.peak + side * reach).values())) for side in (-1, 1)
            )
            table.loc[free, ["se", "low", "high"]] = np.column_stack([errors, low, high])
        return table.assign(pinned=table.index.isin(self.member.pinned))

    def summary(self) -> dict[str, float]:
        """The family's own mean, sd and median, and the criteria of the whole fit."""
        rows, density = self.data.compress(4096), self.tuned.density
        # A score is per unit of width, but the textbook likelihood of an interval is not.
        widths = np.diff(rows.cells, axis=0)[0]
        widths = np.where((rows.low < rows.high) & np.isfinite(widths), widths, 1)
        total = float((log_scores(density, rows) + np.log(widths)) @ rows.weights)
        mean, sd = self.member.moments()
        return {
            "mean": mean,
            "sd": sd,
            "median": float(self.member.ppf(0.5)),
            "log_likelihood": total,
            "aic": 2 * density.parameter_count - 2 * total,
            "bic": np.log(self.data.n_eff) * density.parameter_count - 2 * total,
        }

    def surface(self, names: tuple[str, ...]) -> tuple[list[Array], Array]:
        """The log-likelihood below its peak, over one or two parameters.

        The others follow along the ridge, to where the quadratic approximation puts their best.
        """
        axes = [self.likelihood.free.index(name) for name in names]
        known = np.isfinite(self.covariance).all()
        covariance = (
            self.covariance
            if known
            else np.eye(len(self.peak)) * 4 / self.data.without_masses.n_eff
        )
        block = covariance[np.ix_(axes, axes)]
        ticks = np.linspace(-3.5, 3.5, 101)
        lines = [ticks * min(sd, 1.0) for sd in np.sqrt(np.diag(block))]
        offsets = np.stack(np.meshgrid(*lines), axis=-1)
        points = self.peak + offsets.reshape(-1, len(axes)) @ np.linalg.solve(
            block, covariance[axes]
        )
        # A narrow ridge needs the fine grid, but most of that grid then lies far below it.
        near = np.vecdot(offsets @ np.linalg.inv(block), offsets).ravel() < 100
        drops = np.full(len(points), -np.inf)
        heights = self._rough_log_likelihood(np.vstack([self.peak, points[near]]))
        drops[near] = heights[1:] - heights[0]
        along = [
            self.values(self.peak + np.outer(line, np.eye(len(self.peak))[axis]))[name]
            for line, axis, name in zip(lines, axes, names, strict=True)
        ]
        return along, drops.reshape(offsets.shape[:-1])

    @np.errstate(all="ignore")
    def _rough_log_likelihood(self, points: Array) -> Array:
        """On a small summary. Its coordinates are its own, so it is given the parameters."""
        estimator = self.tuned.estimator
        assert isinstance(estimator, Parametric)
        rough = estimator.likelihood(Batch([self.data.without_masses], SURFACE_ROWS))
        values = self.likelihood.parameters(points[None], ONLY)
        return self.data.without_masses.n_eff * rough.at(values, ONLY)[0]


def curvature_inverse(log_density: Callable[[Array], Array], peak: Array) -> Array:
    """Minus the inverse Hessian, by differences of about a standard error, which smooth corners."""
    steps = np.full((1, len(peak)), 1e-3)
    with np.errstate(all="ignore"):
        for _ in range(4):
            forward, backward = (
                derivatives(
                    lambda points, _: log_density(points[0])[None], peak[None], side * steps, ONLY
                )[2][0]
                for side in (1, -1)
            )
            information = -(forward + backward) / 2
            steps = np.nan_to_num(
                np.clip(0.3 / np.sqrt(np.abs(np.diag(information))), 1e-9, 0.1), nan=1e-5
            )[None]
    if not np.isfinite(information).all() or np.linalg.eigvalsh(information)[0] < 0.02:
        return np.full_like(information, np.nan)
    return np.linalg.inv(information)
