"""Bayes' rule: P(y | x) = P(y) p(x | y) / sum over k of P(k) p(x | k)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from densitylib.analysis.groups.levels import Group, proportions
from densitylib.analysis.plot_data import PlotData
from densitylib.core.arrays import Array, Mask, log_sum_exp
from densitylib.core.data.observations import Observations
from densitylib.core.distributions.density import AnyDensity
from densitylib.core.scoring import Floor, log_scores

PLANE_POINTS = 64


def log_posterior(scores: Array, priors: Array) -> Array:
    """(groups, rows), from each group's log density of each row."""
    joint = scores + np.log(priors)[:, None]
    return joint - log_sum_exp(joint)


def group_priors(groups: Sequence[Group], equal: bool) -> Array:
    return np.full(len(groups), 1 / len(groups)) if equal else proportions(groups)


@dataclass(frozen=True, eq=False)
class Classifier:
    """All groups share one floor density, so far from the data the posterior equals the prior."""

    densities: Sequence[AnyDensity]
    priors: Array
    training: Observations

    def probabilities(self, x: ArrayLike) -> Array:
        """(groups, rows). A value of one column stands for its cell, as in the data."""
        return self.predict_proba(x)[0]

    def predict_proba(self, x: ArrayLike) -> tuple[Array, Mask]:
        """The probabilities, and which rows have near-zero density in every group."""
        rows = Observations.from_values(x, specs=self.training.specs)
        floor = Floor.fit(rows, self.training)
        scores = floor.mix(np.array([log_scores(own.curve(), rows) for own in self.densities]))
        unlikely = scores.max(axis=0) < floor.scores + np.log(2)
        return np.exp(log_posterior(scores, self.priors)), unlikely

    def along(self, plot_data: PlotData) -> tuple[Array, Array]:
        """Values across the chart, with its point masses, and the probabilities there."""
        column, (low, high) = plot_data.data.spec, plot_data.span
        x = np.geomspace(low, high, 240) if plot_data.log else np.linspace(low, high, 240)
        start, end = plot_data.window
        masses = [mass for mass in column.point_masses if start <= mass <= end]
        x = np.union1d(np.round(x) if column.counts else x, masses)
        return x, self.probabilities(x)

    def over_plane(self) -> tuple[Array, Array, Array]:
        """Both axes, and probabilities (groups, y, x)."""
        low, high = np.quantile(self.training.subsample(20_000).values, [0.001, 0.999], axis=0)
        margin = 0.05 * (high - low)
        x, y = np.linspace(low - margin, high + margin, PLANE_POINTS).T
        points = np.stack(np.meshgrid(x, y), axis=-1).reshape(-1, 2)
        return x, y, self.probabilities(points).reshape(-1, len(y), len(x))


def rank_by_eta_squared(groups: Sequence[Group]) -> list[int]:
    """Columns, ordered by the fraction of their variance that lies between the groups."""
    samples = [group.data.subsample(2000).values for group in groups]
    between = np.var([rows.mean(axis=0) for rows in samples], axis=0)
    within = np.mean([rows.var(axis=0) for rows in samples], axis=0)
    return np.argsort(within / np.maximum(between + within, np.finfo(float).tiny)).tolist()
