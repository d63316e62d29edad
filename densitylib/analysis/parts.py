"""The kernels or components that a density adds up, each as a share and a density of its own."""

from dataclasses import replace

import numpy as np

from densitylib.core.density import Density
from densitylib.core.wrappers import Restricted, WithMasses, Wrapper, innermost
from densitylib.estimators.kde.density import KernelSum
from densitylib.estimators.mixture.density import Components

MOST_KERNELS = 60
Parts = list[tuple[float, Density]]


def single_kernels(density: Density) -> Parts:
    """Empty if there are too many to tell apart."""
    kde = innermost(density)
    assert isinstance(kde, KernelSum)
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


def components(density: Density) -> Parts:
    mixture = innermost(density)
    assert isinstance(mixture, Components)
    return [
        _within(
            density,
            weight,
            Components(
                np.ones(1),
                mixture.means[[at]],
                mixture.sds[[at]],
                None if mixture.dfs is None else mixture.dfs[[at]],
            ),
        )
        for at, weight in enumerate(mixture.weights)
    ]


def _within(whole: Density, share: float, part: Density) -> tuple[float, Density]:
    """The part, on the whole's scale and window, with its share of all rows."""
    if not isinstance(whole, Wrapper):
        return float(share), part
    share, part = _within(whole.inner, share, part)
    if isinstance(whole, WithMasses):
        return share * whole.rest_share, part
    part = replace(whole, inner=part)
    if isinstance(whole, Restricted) and isinstance(part, Restricted):
        share *= part.share / whole.share
    return share, part
