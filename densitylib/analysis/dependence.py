"""How much columns say about each other, in nats."""

from collections.abc import Callable, Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from densitylib.comparison.cross_validation import CrossValidation
from densitylib.core.arrays import Array
from densitylib.core.data.observations import Observations
from densitylib.core.distributions.joint import JointDensity
from densitylib.core.errors import DataError
from densitylib.core.estimator import Estimator
from densitylib.core.scoring import mean_and_error
from densitylib.core.splits import Folds, Split
from densitylib.core.threads import one_thread
from densitylib.estimators.joint.standardize import Standardized
from densitylib.estimators.registry import lookup


def correlations(data: Observations, columns: Sequence[int]) -> Array:
    return Standardized.from_data(data).covariance[np.ix_(columns, columns)].clip(-1, 1)


def mutual_information(
    joint: JointDensity,
    names: Sequence[str] | None = None,
    *,
    draws: int = 4000,
    seed: int = 0,
    progress: Callable[[float], object] | None = None,
) -> pd.DataFrame:
    """The mutual information of each pair of columns under a model, in nats.

    I(X; Y) = E[log p(X, Y) - log p(X) - log p(Y)], with exact margins, averaged over draws from the
    model. For a Gaussian pair with correlation r it is -log(1 - r^2) / 2.

    Parameters
    ----------
    joint : JointDensity
        A model of several columns.
    names : sequence of str, optional
        At least two of its columns. By default, all.
    draws : int
        The number of draws. The Monte Carlo error is about 1 / sqrt(draws) or less.
    seed : int
        The seed of the draws.
    progress : callable, optional
        Called with the fraction of the pairs that is done.

    Returns
    -------
    DataFrame
        A symmetric table with the names as its index and columns, also for two names: a pair's
        value is ``table.loc[a, b]``. The diagonal, which would be infinite, is NaN.

    Examples
    --------
    >>> import pandas as pd
    >>> x, noise = np.random.default_rng(0).normal(size=(2, 2000))
    >>> joint = dl.fit(pd.DataFrame({"x": x, "y": 2 * x + noise}), "normal")
    >>> round(float(dl.mutual_information(joint, ["x", "y"]).loc["x", "y"]), 1)
    0.8
    """
    if isinstance(joint, JointDensity) and names is not None:
        joint = joint.select(names)
    if not isinstance(joint, JointDensity) or joint.dimensions < 2:
        raise DataError("Mutual information needs a model of at least two columns.")
    if draws < 1:
        raise DataError("Mutual information needs at least one draw.")
    rows, columns = joint.sample(draws, seed), list(joint.columns)
    alone = {name: joint.select(name).logpdf(rows) for name in columns}
    nats = pd.DataFrame(np.nan, index=columns, columns=columns)
    pairs = list(combinations(columns, 2))
    for done, (a, b) in enumerate(pairs):
        if progress:
            progress(done / len(pairs))
        log_ratios = joint.select([a, b]).logpdf(rows) - alone[a] - alone[b]
        nats.loc[a, b] = nats.loc[b, a] = max(log_ratios.mean(), 0)
    return nats


def as_correlation(nats: Array) -> Array:
    """The correlation at which a Gaussian pair has this mutual information."""
    return np.sqrt(-np.expm1(-2 * nats))


@one_thread()
def gain(estimator: Estimator, data: Observations, split: Split) -> tuple[float, float]:
    """A model's held-out gain over independent columns in nats per row, and its paired error."""
    folds = Folds(data, split)
    validation, baseline = (
        CrossValidation(folds, folds.tests),
        lookup("independent", data.dimensions),
    )
    own, other = (
        validation.score(validation.search(e)).rows for e in (estimator, baseline.estimator)
    )
    return mean_and_error(*own.minus(other))
