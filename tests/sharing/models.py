"""A fitted model of every family, plain and in the wrappers that exports must follow."""

from functools import cache

import numpy as np

import densitylib as dl
from densitylib.core.distributions.wrappers import Inflated, Rounded, Truncated
from densitylib.estimators.parametric.density import FAMILIES, ParametricDensity

SHARES = np.array([0.003, 0.04, 0.21, 0.37, 0.52, 0.66, 0.83, 0.97, 0.998])


@cache
def member(key):
    rng = np.random.default_rng(1)
    if not FAMILIES[key].discrete:
        return dl.fit(2 + rng.gamma(3, 1.5, 300), key)
    counts = rng.negative_binomial(2.5, 0.4, 300)
    counts = counts + 1 if key == "zipf" else counts * (rng.random(300) < 0.8)
    return dl.fit(counts, key, point_masses=())


def variants(key):
    plain = member(key)
    yield plain
    if plain.family.positive:
        yield ParametricDensity(key, plain.values | {"threshold": -3.5})
    if key in ("gev", "generalised_pareto"):
        for shape in (-0.3, 0.0, 0.3):
            yield ParametricDensity(key, plain.values | {"shape": shape})
    if plain.discrete:
        holed = Truncated(plain, ((-np.inf, 2.5), (3.5, 8.5)))
        yield Inflated(holed, np.array([3.0, 9.0]), np.array([0.2, 0.1]), 1.0)
        yield Truncated(plain, ((0.5, np.inf),))
    else:
        low, middle, high = plain.ppf([0.1, 0.5, 0.9])
        yield Truncated(plain, ((low, np.inf),))
        holed = Truncated(plain, ((-np.inf, middle - 0.005), (middle + 0.005, high - 0.005)))
        yield Inflated(holed, np.round([middle, high], 9), np.array([0.2, 0.1]), 0.01)
        yield Rounded(plain)
        positive = Truncated(plain, ((0.5, np.inf),))
        yield Rounded(Inflated(positive, np.array([0.0]), np.array([0.3]), 1.0))


def points(density):
    """Values across the density, on its point masses, and beyond both ends."""
    x = density.ppf(SHARES)
    reach = np.ceil(x[-1] - x[0])
    masses = density.values if isinstance(density, Inflated) else []
    return np.concatenate([x.round(9), masses, [x[0] - reach, x[-1] + reach]])
