"""The kernels or components that a density adds up, each as a share and a density of its own."""

from dataclasses import replace

import numpy as np

from densitylib.core.distributions.univariate import UnivariateDensity
from densitylib.core.distributions.wrappers import Inflated, Truncated, Wrapper, innermost
from densitylib.estimators.kde.density import KdeDensity
from densitylib.estimators.mixture.density import GaussianMixtureDensity

MOST_KERNELS = 60
Parts = list[tuple[float, UnivariateDensity]]


def single_kernels(density: UnivariateDensity) -> Parts:
    """Empty if there are too many to tell apart."""
    kde = innermost(density)
    assert isinstance(kde, KdeDensity)
    if len(kde.centres) > MOST_KERNELS:
        return []
    return [
        _within(
            density,
            share,
            replace(kde, centres=kde.centres[[at]], shares=np.ones(1), widths=kde.widths[[at]]),
        )
        for at, share in enumerate(kde.shares)
    ]


def components(density: UnivariateDensity) -> Parts:
    mixture = innermost(density)
    assert isinstance(mixture, GaussianMixtureDensity)
    return [
        _within(
            density,
            weight,
            GaussianMixtureDensity(
                np.ones(1),
                mixture.means[[at]],
                mixture.sds[[at]],
                None if mixture.dfs is None else mixture.dfs[[at]],
            ),
        )
        for at, weight in enumerate(mixture.weights)
    ]


def _within(
    whole: UnivariateDensity, share: float, part: UnivariateDensity
) -> tuple[float, UnivariateDensity]:
    """The part, on the whole's scale and window, with its share of all rows."""
    if not isinstance(whole, Wrapper):
        return float(share), part
    share, part = _within(whole.inner, share, part)
    if isinstance(whole, Inflated):
        return share * whole.rest_share, part
    part = replace(whole, inner=part)
    if isinstance(whole, Truncated) and isinstance(part, Truncated):
        share *= part.share / whole.share
    return share, part
