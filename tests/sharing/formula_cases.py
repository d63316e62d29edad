"""Fitted models, the values at which their formulas are tried, and the numbers to expect."""

from functools import cache
from typing import NamedTuple

import numpy as np

import densitylib as dl
from densitylib.core.data.grid import Grid
from densitylib.core.distributions.recorded import OnGrid
from densitylib.core.distributions.transforms import Transform, Transformed
from densitylib.core.distributions.wrappers import Inflated, Rounded, Truncated, innermost
from densitylib.core.observe import observe
from densitylib.estimators.mixture.density import GaussianMixtureDensity
from densitylib.estimators.parametric.density import FAMILIES
from densitylib.estimators.registry import ONE_COLUMN
from tests.sharing.models import SHARES, points, variants

NO_FORMULA = {"skew_normal", "beta_binomial", "zipf"}
KEYS = [
    key
    for key in ONE_COLUMN
    if key not in NO_FORMULA | {"frequencies", "pareto_tail", "log_spline"} and "kde" not in key
]
RNG = np.random.default_rng(0)
COLUMNS = {
    "tight": RNG.normal(1000.35, 0.044, 200).round(3),
    "tighter": RNG.normal(10.002, 0.001, 200).round(5),
    "negative": RNG.normal(-75, 4, 200).round(3),
    "tiny": (RNG.gamma(3, 1, 200).round(3) + 0.001) * 1e-12,
    "huge": RNG.lognormal(25, 1, 200).round(-3),
    "heavy": RNG.pareto(0.5, 200).round(4) + 0.001,
    "steep at zero": RNG.gamma(0.3, 1, 200),
    "exponential": RNG.exponential(5, 200).round(3),
    "flat": RNG.uniform(2, 7, 200).round(3),
    "proportions": RNG.beta(0.6, 0.7, 200).round(6),
    "with zeros": np.append(np.zeros(60), RNG.gamma(2, 300, 140).round(2)),
    "small counts": RNG.poisson(3, 200),
    "even counts": RNG.binomial(20, 0.6, 200),
    "spread counts": RNG.negative_binomial(0.3, 0.001, 200),
    "large counts": RNG.poisson(2e6, 200),
}
EXCEL_DIGITS = 15
FAR = np.array([1e-200, 1e-20, 1e-3, 1, 1e3, 1e9, 1e20, 1e90, 1e160, 1e300])


class Case(NamedTuple):
    name: str
    density: dl.Density
    x: np.ndarray
    rtol: float

    def faults(self, pdf, cdf, quantile=None, *, digits=None):
        """Where the results differ from the density's own, each as text.

        With `digits`, a result may be that of any value in the support that is as close to x as
        so many digits can tell.
        """
        density, x = self.density, self.x
        near = x * (1 + np.array([[0], [-1], [1]]) * (10.0 ** (1 - digits) if digits else 0))
        near = np.where(density.pdf(near) > 0, near, x)
        for end in _ends(density):
            near = np.vstack([near, np.where(np.abs(x - end) <= np.ptp(near, axis=0), end, x)])
        # Excel has no infinity, and a rounded model subtracts two CDFs.
        heights = np.minimum(density.pdf(near), 1e290)
        floor = 1e-10 if density.discrete else 1e-90 * density.pdf(density.ppf(SHARES)).min()
        checks = [
            ("pdf", x, np.minimum(pdf, 1e290), heights, floor),
            ("cdf", x, cdf, density.cdf(near), 1e-10),
        ]
        if quantile is not None:
            checks.append(("quantile", SHARES, quantile, density.ppf([SHARES]), 0))
        faults = []
        for what, at, found, wanted, atol in checks:
            nearest = np.clip(found, wanted.min(axis=0), wanted.max(axis=0))
            faults += [
                f"{self.name}: {what}({at[i]}) is {found[i]}, not {wanted[0, i]}"
                for i in np.flatnonzero(~np.isclose(found, nearest, self.rtol, atol))
            ]
        return faults


def as_typed(values):
    """What Excel keeps of each number."""
    return [float(f"{value:.{EXCEL_DIGITS}g}") for value in values]


@cache
def cases(key):
    found = [_case(f"variant {i}", d, [], 1e-6) for i, d in enumerate(_made(key))]
    for name, values in COLUMNS.items():
        data = observe(values)
        try:
            density = dl.fit(data, key)
        except dl.DataError:  # the model does not apply to this column
            continue
        if data.spec.counts and not density.discrete:
            density = Rounded(density)
        # At shapes near 1e9, scipy's own densities have five digits.
        found.append(_case(name, density, [values.min(), values.max()], 1e-5))
    assert found
    return found


def _made(key):
    if key in FAMILIES:
        yield from variants(key)
    if key == "gamma":
        for grid in (Grid(0.1), Grid(0.5, 0.25), Grid(1.0)):
            yield OnGrid(dl.distribution("gamma", shape=3, rate=1), grid)
    if key == "mixture":
        parts = np.array([[0.3, 0.7], [-1, 2], [0.5, 1.5], [2.5, 40]])
        yield GaussianMixtureDensity(*parts)
        yield Transformed(GaussianMixtureDensity(*parts[:3]), Transform("asinh", 3.0, 0.01))
    for shapes in ENDS.get(key, ()):
        yield dl.distribution(key, **shapes)


UNIT = {"lower": 0, "upper": 1}
ENDS = {  # densities that are finite, or infinite, at an end of their support
    "gamma": [{"shape": shape, "rate": 2} for shape in (0.5, 1)],
    "weibull": [{"shape": shape, "scale": 2} for shape in (0.5, 1)],
    "beta": [{"alpha": a, "beta": b, **UNIT} for a, b in ((1, 1), (1, 3), (2, 1), (0.5, 0.5))],
    "kumaraswamy": [{"a": a, "b": b, **UNIT} for a, b in ((1, 1), (1, 3), (2, 1), (0.5, 0.5))],
    "triangular": [{"mode": mode, **UNIT} for mode in (0, 1)],
}


def _case(name, density, rows, rtol):
    # Further out, scipy's CDF of a gamma with a huge shape is wrong, by up to 2e-6.
    inside = density.ppf([1e-5, *SHARES, 1 - 1e-5])
    steps = (inside[-2] - inside[1]) * np.array([3, 10, 100, 1e4])
    x = np.concatenate([inside, inside[0] - steps, inside[-1] + steps, FAR, -FAR, [0, 2.5, 3.2]])
    typed = [float(f"{value:.12g}") for value in x if np.isfinite(value)]
    return Case(name, density, np.unique([*typed, *points(density), *rows, *_ends(density)]), rtol)


def _ends(density):
    if isinstance(density, Truncated | Inflated):
        own = np.ravel(density.window) if isinstance(density, Truncated) else density.values
        return [*own[np.isfinite(own)], *_ends(density.inner)]
    values = getattr(innermost(density), "values", {})
    return [values[name] for name in ("lower", "upper", "minimum", "threshold") if name in values]
