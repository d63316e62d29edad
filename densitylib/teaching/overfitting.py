"""Training against validation likelihood, as a model becomes more flexible."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from densitylib.core.data.observations import Observations
from densitylib.core.distributions.density import Density
from densitylib.core.errors import DataError
from densitylib.core.estimator import Estimator
from densitylib.core.fitting import fit_one, require_fit
from densitylib.core.scoring import Floor, log_scores
from densitylib.estimators.histogram import Histogram
from densitylib.estimators.kde.estimator import Kde
from densitylib.estimators.mixture.estimator import Mixture

STEPS = 12
VALIDATION_ROWS = 2000
# From the least to the most flexible setting. Priors are near 0, so that overfitting shows.
CANDIDATES: dict[str, Sequence[Estimator]] = {
    "kde": [Kde(multiple=float(multiple)) for multiple in np.geomspace(6, 0.04, STEPS)],
    "histogram": [
        Histogram(bins=n, prior=0.05) for n in (1, 2, 3, 4, 6, 9, 13, 20, 30, 45, 70, 100)
    ],
    "mixture": [Mixture(components=size, prior=0.01) for size in range(1, STEPS + 1)],
}


@dataclass(frozen=True, eq=False)
class Sweep:
    curve: pd.DataFrame  # the setting, then the mean training and validation scores
    fits: list[Density]
    training: Observations

    @property
    def best(self) -> int:
        return int(self.curve.validation.argmax())


def sweep(key: str, training: Observations, validation: Observations) -> Sweep:
    require_fit(CANDIDATES[key][0], training)
    path = [step for step in CANDIDATES[key] if not step.objection(training.without_masses)]
    fits = [fit_one(step, training) for step in path]
    curve = pd.DataFrame(step.chosen(training.without_masses) for step in path)
    for name, rows in (("training", training), ("validation", validation)):
        scores = Floor.fit(rows, training).mix(np.array([log_scores(f, rows) for f in fits]))
        curve[name] = scores @ rows.weights / rows.n_eff
    return Sweep(curve, fits, training)


def split_rows(data: Observations, rows: int, seed: int) -> tuple[Observations, Observations]:
    """Training rows, at most half of all, and other rows to validate on."""
    rng, size = np.random.default_rng(seed), len(data) if data.survey else int(data.n_eff)
    if size < 2 * Estimator.fewest_rows:
        raise DataError(f"This experiment needs at least {2 * Estimator.fewest_rows} rows.")
    picks = rng.choice(size, min(size, rows + VALIDATION_ROWS), replace=False)
    if not data.survey:  # a count stands for that many rows
        picks = np.searchsorted(np.cumsum(data.weights), picks, "right")
        data = replace(data, weights=np.ones(len(data)))
    training, validation = np.split(picks, [min(rows, size // 2)])
    return data.take(training), data.take(validation)
