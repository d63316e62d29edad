"""A mixture of one column in detail: its components, responsibilities and EM iterations."""

import numpy as np
import pandas as pd

from densitylib.analysis.components import components
from densitylib.core.arrays import Array, log_sum_exp
from densitylib.core.data.observations import Observations
from densitylib.core.distributions.univariate import UnivariateDensity
from densitylib.core.distributions.wrappers import innermost
from densitylib.core.fitting import complete_density
from densitylib.core.scoring import log_scores
from densitylib.estimators.mixture.e_step import StandardisedData
from densitylib.estimators.mixture.estimator import SEARCH_NODES, Mixture, ignore_float_errors

SHOWN_STEPS = (0, 1, 2, 3, 4, 6, 8, 11, 15, 20, 27, 36, 50, 70, 100, 140, 200, 300)


def component_table(density: UnivariateDensity) -> pd.DataFrame:
    """The mean and sd are on the mixture's scale; the range is in the column's units."""
    weighted, params = components(density), innermost(density).params
    low, median, high = np.array(
        [component.ppf([0.025, 0.5, 0.975]) for _, component in weighted]
    ).T
    columns = {
        "weight": [weight for weight, _ in weighted],
        "mean": params["means"],
        "sd": params["sds"],
    }
    table = pd.DataFrame(columns | {"median": median, "low": low, "high": high})
    return table.set_axis(table.index + 1)


def memberships(density: UnivariateDensity, data: Observations) -> Array:
    """(rows, components): posterior membership probabilities. NaN for a row on a point mass."""
    with np.errstate(divide="ignore", invalid="ignore"):
        logs = np.array(
            [
                np.log(weight) + log_scores(component, data)
                for weight, component in components(density)
            ]
        )
        probabilities = np.exp(logs - log_sum_exp(logs)).T
    for mass in data.spec.point_masses:
        probabilities[data.on_mass(mass)] = np.nan
    return probabilities


def membership_table(
    density: UnivariateDensity, data: Observations, index: pd.Index
) -> pd.DataFrame:
    """With each row's value, and its entry in the `index` of the frame that `data` came from."""
    table = pd.DataFrame(memberships(density, data).round(6))
    table = table.rename(columns=lambda at: f"component {at + 1}")
    table.insert(0, data.names[0], data.values, allow_duplicates=True)
    table.insert(0, index.name, index[data.kept], allow_duplicates=True)
    return table


@ignore_float_errors
def em_steps(mixture: Mixture, data: Observations) -> dict[int, tuple[UnivariateDensity, float]]:
    """Plain EM from equal slices of the rows. Step -> the density, and its mean log-likelihood."""
    rows = data.compress(SEARCH_NODES)
    fitter = mixture.greedy_em(
        StandardisedData([rows.without_masses], mixture.scale, SEARCH_NODES), data
    )
    stats, steps = fitter.slices(int(mixture.chosen(data.without_masses)["components"])), {}
    before = -np.inf
    for step in range(SHOWN_STEPS[-1] + 1):
        value, following = fitter.step(stats)
        converged = value.item() - before < 1e-7 * rows.n_eff
        if step in SHOWN_STEPS or converged:
            density = complete_density(fitter.densities(stats)[0], data)
            steps[step] = density, float(log_scores(density, rows) @ rows.weights / rows.n_eff)
        if converged:
            break
        stats, before = following, value.item()
    return steps
