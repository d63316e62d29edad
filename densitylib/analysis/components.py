"""The kernels of a KDE or the components of a mixture, as weighted densities."""

from dataclasses import replace

import numpy as np

from densitylib.core.distributions.univariate import UnivariateDensity
from densitylib.core.distributions.wrappers import Inflated, Truncated, Wrapper, innermost
from densitylib.estimators.kde.density import KdeDensity
from densitylib.estimators.mixture.density import GaussianMixtureDensity

MAX_KERNELS = 60  # more cannot be told apart on a chart
Components = list[tuple[float, UnivariateDensity]]


def single_kernels(density: UnivariateDensity) -> Components:
    """Empty if there are too many to draw."""
    kde = innermost(density)
    assert isinstance(kde, KdeDensity)
    if len(kde.centres) > MAX_KERNELS:
        return []
    return [
        _wrap_like(
            density,
            weight,
            replace(kde, centres=kde.centres[[at]], weights=np.ones(1), widths=kde.widths[[at]]),
        )
        for at, weight in enumerate(kde.weights)
    ]


def components(density: UnivariateDensity) -> Components:
    mixture = innermost(density)
    assert isinstance(mixture, GaussianMixtureDensity)
    return [
        _wrap_like(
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


def _wrap_like(
    whole: UnivariateDensity, weight: float, part: UnivariateDensity
) -> tuple[float, UnivariateDensity]:
    """Apply the wrappers of `whole` to one component, and adjust its weight for them."""
    if not isinstance(whole, Wrapper):
        return float(weight), part
    weight, part = _wrap_like(whole.inner, weight, part)
    if isinstance(whole, Inflated):
        return weight * whole.inner_weight, part
    part = replace(whole, inner=part)
    if isinstance(whole, Truncated) and isinstance(part, Truncated):
        weight *= part.window_probability / whole.window_probability
    return weight, part
