"""How many rows a model expects in each tail, against how many there are."""

import numpy as np
import pandas as pd
from scipy import stats

from densitylib.core.data.empirical import Empirical
from densitylib.core.data.observations import Observations
from densitylib.core.distributions.univariate import UnivariateDensity
from densitylib.inference.sample import finite_ends

LEVELS = 10.0 ** -np.arange(1, 8)
FEWEST_EXPECTED = 0.1
TAIL_LEVEL = 0.005  # on each side; the table makes about ten comparisons


def tail_counts(density: UnivariateDensity, data: Observations) -> pd.DataFrame:
    """A row for each threshold that the model passes once in 10, 100, 1,000... rows.

    side, threshold     1 counts the rows above the threshold, and -1 those below it
    expected, observed  rows; of a survey, its effective size; NaN where censoring hides them
    least, most         99% of the samples from the model have a count between these
    """
    levels = LEVELS[LEVELS * data.n_eff >= FEWEST_EXPECTED]
    side = np.repeat([1, -1], len(levels))
    threshold = density.ppf(np.append(1 - levels, levels))
    spec, empirical = data.spec, Empirical.from_observations(data)
    # A model of recorded values needs whole cells only to keep clear of the rows' noise.
    uneven = density.curve() is not density and not (spec.grid and not spec.grid.strays)
    step = 0.0 if density.discrete or uneven else spec.recorded_step
    if data.censored:
        ends, step = finite_ends(data), 0.0
        nearest = ends[np.abs(threshold[:, None] - ends).argmin(axis=1)]
        threshold = np.where((ends[0] < threshold) & (threshold < ends[-1]), nearest, threshold)
    elif step:  # rows are counted by their recorded values, so the model is asked about whole cells
        anchor = data.without_masses.mode
        cell = anchor + step * np.round((threshold - anchor) / step)
        threshold = np.where(np.isin(threshold, spec.point_masses), threshold, cell)
    cut = threshold + side * step / 2
    cut = np.where(side > 0, cut, np.nextafter(cut, -np.inf))
    chance = np.where(side > 0, density.sf(cut), density.cdf(cut))
    observed = np.where(side > 0, 1 - empirical.cdf(cut), empirical.cdf(cut))
    if data.censored:
        hidden = np.where(side > 0, 1 - empirical.levels[-1], empirical.levels[0])
        observed = np.where((hidden > 1e-9) & (observed <= hidden + 1e-9), np.nan, observed)
    least, most = stats.binom.ppf([[TAIL_LEVEL], [1 - TAIL_LEVEL]], round(data.n_eff), chance)
    table = pd.DataFrame({"side": side, "threshold": threshold, "expected": chance * data.n_eff})
    table = table.assign(observed=(observed * data.n_eff).round(), least=least, most=most)
    table = table[(table.expected > 0) | (table.observed > 0)]
    return table.drop_duplicates(["side", "threshold"], ignore_index=True)
