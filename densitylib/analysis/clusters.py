"""Inside a mixture of one column: its components, its rows' memberships, and EM step by step."""

import numpy as np
import pandas as pd

from densitylib.analysis.components import components
from densitylib.core.arrays import Array, log_sum_exp
from densitylib.core.data.observations import Observations
from densitylib.core.distributions.univariate import UnivariateDensity
from densitylib.core.distributions.wrappers import innermost
from densitylib.core.fitting import complete_density
from densitylib.core.scoring import log_scores
from densitylib.estimators.mixture.estimator import Mixture, quiet
from densitylib.estimators.mixture.rows import Rows

SHOWN_STEPS = (0, 1, 2, 3, 4, 6, 8, 11, 15, 20, 27, 36, 50, 70, 100, 140, 200, 300)


def component_table(density: UnivariateDensity) -> pd.DataFrame:
    """The mean and sd are on the mixture's scale; the range is in the column's units."""
    parts, params = components(density), innermost(density).params
    low, median, high = np.array([part.ppf([0.025, 0.5, 0.975]) for _, part in parts]).T
    columns = {"share": [share for share, _ in parts], "mean": params["means"], "sd": params["sds"]}
    table = pd.DataFrame(columns | {"median": median, "low": low, "high": high})
    return table.set_axis(table.index + 1)


def memberships(density: UnivariateDensity, data: Observations) -> Array:
    """(rows, components): the chance that each made each row. NaN for a row on a point mass."""
    with np.errstate(divide="ignore", invalid="ignore"):
        logs = np.array(
            [np.log(share) + log_scores(part, data) for share, part in components(density)]
        )
        chances = np.exp(logs - log_sum_exp(logs)).T
    for mass in data.spec.point_masses:
        chances[data.spec.on_mass(data.values, mass)] = np.nan
    return chances


def membership_table(
    density: UnivariateDensity, data: Observations, index: pd.Index
) -> pd.DataFrame:
    """With each row's value, and its entry in the `index` of the frame that `data` came from."""
    table = pd.DataFrame(memberships(density, data).round(6))
    table = table.rename(columns=lambda at: f"component {at + 1}")
    table.insert(0, data.names[0], data.values, allow_duplicates=True)
    table.insert(0, index.name, index[data.kept], allow_duplicates=True)
    return table


@quiet
def em_steps(mixture: Mixture, data: Observations) -> dict[int, tuple[UnivariateDensity, float]]:
    """Plain EM from equal slices of the rows. Step -> the density, and its mean log-likelihood."""
    rows = data.compress(300)
    grower = mixture.grower(Rows([rows.without_masses], mixture.scale, 300), data)
    sums, steps = grower.slices(int(mixture.chosen(data.without_masses)["components"])), {}
    before = -np.inf
    for step in range(SHOWN_STEPS[-1] + 1):
        value, following = grower.step(sums)
        settled = value.item() - before < 1e-7 * rows.n_eff
        if step in SHOWN_STEPS or settled:
            density = complete_density(grower.densities(sums)[0], data)
            steps[step] = density, float(log_scores(density, rows) @ rows.weights / rows.n_eff)
        if settled:
            break
        sums, before = following, value.item()
    return steps
