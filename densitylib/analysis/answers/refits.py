"""Fit a leaderboard's model again: on reweighted rows, or without some of them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from densitylib.comparison.ensemble import blended
from densitylib.comparison.leaderboard import ENSEMBLE, Leaderboard
from densitylib.core.arrays import Array
from densitylib.core.data.observations import Observations
from densitylib.core.distributions.density import AnyDensity
from densitylib.core.distributions.wrappers import Rounded
from densitylib.core.fitting import complete_density, fit_folds
from densitylib.core.progress import Progress, no_progress
from densitylib.core.splits import n_nodes


def refits(
    board: Leaderboard, key: str, datasets: Sequence[Observations], progress: Progress = no_progress
) -> list[AnyDensity]:
    """The model on each data set, with the settings and ensemble weights that it has now."""
    weights, candidates = zip(*board.recipes[key], strict=True)
    members = []
    for done, candidate in enumerate(candidates):
        progress(done / len(candidates), f"model {done + 1} of {len(candidates)}")
        members.append([fit for (fit,) in fit_folds(candidate, [candidate], datasets)])
    if key != ENSEMBLE:
        return list(map(complete_density, members[0], datasets))
    names = tuple(candidate.method for candidate in candidates)
    return [
        blended(rests, np.array(weights), names, data)
        for data, *rests in zip(datasets, *members, strict=True)
    ]


def as_recorded(density: AnyDensity, data: Observations) -> AnyDensity:
    """Questions about counts have whole answers, also from a continuous model."""
    return Rounded(density) if data.spec.counts and not density.discrete else density


def reweighted(data: Observations, count: int, rng: np.random.Generator) -> list[Observations]:
    """The summary of the rows, and then `count` Bayesian-bootstrap copies of it."""
    rows = data.compress(n_nodes(data))
    lumps = design_effect(data, np.append(0, np.cumsum(rows.weights)) / rows.n_eff)
    draws = rng.gamma(rows.weights / lumps, lumps, (count, len(rows))) + 1e-9 * rows.weights
    return [rows, *(replace(rows, weights=w * (rows.n_eff / w.sum())) for w in draws)]


def design_effect(data: Observations, levels: Array) -> Array:
    """Variance per unit of weight, between each pair of cumulative shares.

    It is 1 for plain rows and counts. A survey's heavy respondents make their stretch less sure.
    """
    if not data.survey:
        return np.ones(len(levels) - 1)
    weights = data.weights[np.argsort(data.values, kind="stable")]
    shares, squares = (np.append(0, np.cumsum(w)) for w in (weights / data.n_eff, weights**2))
    added = np.diff(np.interp(levels, shares, squares))
    return np.maximum(added, 1e-12) / np.maximum(np.diff(levels) * data.n_eff, 1e-12)
