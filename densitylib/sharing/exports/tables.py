"""A model as tables of numbers."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from densitylib.core import digits
from densitylib.core.distributions.density import AnyDensity
from densitylib.core.distributions.mixture import JointMixture, MixtureDensity
from densitylib.core.distributions.wrappers import innermost
from densitylib.estimators.registry import models

MOST_SAMPLED_CELLS = 2_000_000
_TAIL = np.array([0.0001, 0.0002, 0.0005])
LEVELS = np.concatenate([_TAIL, np.arange(1, 1000) / 1000, (1 - _TAIL[::-1]).round(4)])


def samples(density: AnyDensity, names: Sequence[str], size: int, seed: int) -> pd.DataFrame:
    draws = density.rvs(size, random_state=seed).reshape(size, -1)
    whole = density.discrete and np.abs(draws).max() < 2**53
    return pd.DataFrame(draws.astype(int) if whole else draws, columns=list(names))


def quantile_table(density: AnyDensity, levels: Sequence[float] | None = None) -> pd.DataFrame:
    """The quantile at each level, with the density and CDF there. At a mass the CDF exceeds p."""
    p = LEVELS if levels is None else np.asarray(levels)
    x = density.ppf(p)
    return pd.DataFrame({"p": p, "quantile": x, "density": density.pdf(x), "cdf": density.cdf(x)})


def parameter_table(density: AnyDensity, dimensions: int) -> pd.DataFrame:
    values = {name: _written(value) for name, value in density.params.items()}
    if isinstance(innermost(density), MixtureDensity | JointMixture):
        labels = {key: f"weight of {model.label}" for key, model in models(dimensions).items()}
        values = {labels.get(name, name): value for name, value in values.items()}
    return pd.DataFrame({"parameter": list(values), "value": list(values.values())})


def _written(value: object) -> str:
    """Large arrays are abridged; the JSON has them whole."""
    style: Any = {"float_kind": partial(digits.number, digits=10), "str_kind": str}
    text = np.array2string(np.asarray(value), separator="; ", threshold=40, formatter=style)
    return " ".join(text.split())
