"""The continuous families: textbook parameters, their scipy keywords, and where a fit starts.

Numbers in a start are rough moment matches. They affect the speed of a fit, and not its target.
"""

from functools import partial
from operator import itemgetter
from typing import Any

import numpy as np
from scipy import stats

from densitylib.estimators.parametric import scipy_extensions as extended
from densitylib.estimators.parametric.family import Family, Kind, Moments

LOCATION, REAL, POSITIVE = Kind.LOCATION, Kind.REAL, Kind.POSITIVE
LIMITS = {"lower": Kind.BELOW_DATA, "upper": Kind.ABOVE_DATA}
UNIT_INTERVAL = {"lower": 0.0, "upper": 1.0}
GUMBEL_SCALE = np.sqrt(6) / np.pi  # per standard deviation
LOGISTIC_SCALE = np.sqrt(3) / np.pi
SHAPE = itemgetter("shape")

with_ppf = partial(Family, has_ppf=True)
positive = partial(with_ppf, positive=True)


def _located(loc: Any, scale: Any) -> dict[str, Any]:
    return {"loc": loc, "scale": scale}


def _shaped(name: str) -> Any:
    return lambda shape, scale: {name: shape, "scale": scale}


def _between(lower: Any, upper: Any, **shapes: Any) -> dict[str, Any]:
    # One float of slack, or rounding could put the largest row outside.
    return shapes | {"loc": lower, "scale": np.nextafter(upper - lower, np.inf)}


def _prentice(mu: Any, sigma: Any, q: Any) -> dict[str, Any]:
    """Prentice's form is smooth through the lognormal (q = 0), where scipy's scale underflows."""
    # With |q| of at least sigma / 50, the exponent of the scale stays within about 500.
    q = np.copysign(np.maximum(np.abs(q), 0.02 * np.maximum(sigma, 0.25)), q)
    return {"a": q**-2.0, "c": q / sigma, "scale": np.exp(mu + sigma / q * np.log(q**2))}


def _prentice_index(values: dict[str, float]) -> float:
    shapes = _prentice(values["mu"], values["sigma"], values["q"])
    return -shapes["a"] * shapes["c"] if shapes["c"] < 0 else np.inf


def _extreme_value_index(values: dict[str, float]) -> float:
    return 1 / values["shape"] if values["shape"] > 0 else np.inf


def _skew_normal_start(m: Moments) -> tuple[Any, ...]:
    shift = np.cbrt(2 * np.copysign(np.clip(np.abs(m.skew), 0.02, 0.9), m.skew) / (4 - np.pi))
    scale = m.sd * np.hypot(1, shift)
    delta = np.sqrt(np.pi / 2) * shift * m.sd / scale
    return m.mean - shift * m.sd, scale, delta / np.sqrt(1 - delta**2)


def _ex_gaussian_start(m: Moments) -> tuple[Any, ...]:
    fraction = np.cbrt(np.clip(m.skew, 0.02, 1.7) / 2)
    return m.mean - fraction * m.sd, m.sd * np.sqrt(1 - fraction**2), fraction * m.sd


def _gumbel_start(m: Moments, side: int = 1) -> tuple[Any, ...]:
    return m.mean - side * np.euler_gamma * GUMBEL_SCALE * m.sd, GUMBEL_SCALE * m.sd


def _gamma_shape(log_gap: Any) -> Any:
    """Thom's approximation, from log(mean) - mean(log)."""
    log_gap = np.maximum(log_gap, 1e-12)
    return (1 + np.sqrt(1 + 4 * log_gap / 3)) / (4 * log_gap)


def _gamma_start(m: Moments) -> tuple[Any, ...]:
    shape = _gamma_shape(np.log(m.mean) - m.log_mean)
    return shape, shape / m.mean


def _inverse_gamma_start(m: Moments) -> tuple[Any, ...]:
    inverse_mean = m.average(1 / m.x)
    shape = _gamma_shape(np.log(inverse_mean) + m.log_mean)
    return shape, shape / inverse_mean


def _weibull_start(m: Moments, side: int = 1) -> tuple[Any, ...]:
    shape = 1 / (GUMBEL_SCALE * m.log_sd)
    powers = (m.x / m.geometric_mean[:, None]) ** (side * shape[:, None])
    return shape, m.geometric_mean * m.average(powers) ** (side / shape)


def _gompertz_start(m: Moments) -> tuple[Any, ...]:
    largest = m.x.max(axis=1)
    return 1 / m.average(np.expm1(m.x / largest[:, None] * 2)), 2 / largest


def _pareto_start(m: Moments) -> tuple[Any, ...]:
    smallest = m.x[:, 0]
    return 1 / np.maximum(m.log_mean - np.log(smallest), 1e-12), smallest * (1 - 1e-15)


def _beta_start(m: Moments) -> tuple[Any, ...]:
    mean, sd = (m.mean - m.lower) / (m.upper - m.lower), m.sd / (m.upper - m.lower)
    total = np.maximum(mean * (1 - mean) / sd**2 - 1, 0.1)
    return mean * total, (1 - mean) * total, m.lower, m.upper


def _kumaraswamy_start(m: Moments) -> tuple[Any, ...]:
    a = _beta_start(m)[0] ** 0.6
    powers = ((m.x - m.lower[:, None]) / (m.upper - m.lower)[:, None]) ** a[:, None]
    return a, -1 / m.average(np.log1p(-np.minimum(powers, 1 - 1e-9))), m.lower, m.upper


def _triangular_start(m: Moments) -> tuple[Any, ...]:
    fraction = np.clip(3 * (m.mean - m.lower) / (m.upper - m.lower) - 1, 0.03, 0.97)
    return m.lower, m.upper, m.lower + fraction * (m.upper - m.lower)


# fmt: off
CONTINUOUS = [
    with_ppf("normal", "Normal", "Symmetric", stats.norm, {"mean": LOCATION, "sd": POSITIVE},
             _located, lambda m: (m.mean, m.sd), closed_form=True),
    with_ppf("student_t", "Student t", "Symmetric", stats.t,
             {"centre": LOCATION, "scale": POSITIVE, "df": POSITIVE},
             lambda centre, scale, df: {"df": df, "loc": centre, "scale": scale},
             lambda m: (m.median, 0.9 * m.spread, 6), tail_index=itemgetter("df")),
    with_ppf("logistic", "Logistic", "Symmetric", stats.logistic,
             {"centre": LOCATION, "scale": POSITIVE}, _located,
             lambda m: (m.median, LOGISTIC_SCALE * m.sd)),
    with_ppf("laplace", "Laplace", "Symmetric", extended.laplace,
             {"centre": LOCATION, "scale": POSITIVE}, _located,
             lambda m: (m.median, m.average(abs(m.x - m.median[:, None])) + 1e-12 * m.sd),
             closed_form=True, nonsmooth=True),
    with_ppf("cauchy", "Cauchy", "Symmetric", stats.cauchy,
             {"centre": LOCATION, "scale": POSITIVE}, _located,
             lambda m: (m.median, 0.6 * m.spread), tail_index=lambda _: 1),
    with_ppf("generalised_normal", "Generalised normal", "Symmetric", stats.gennorm,
             {"centre": LOCATION, "scale": POSITIVE, "shape": POSITIVE},
             lambda centre, scale, shape: {"beta": shape, "loc": centre, "scale": scale},
             lambda m: (m.mean / 2 + m.median / 2, 1.3 * m.sd, 1.8), nonsmooth=True,
             stable_ranges={"shape": (0.05, 50)}),

    Family("skew_normal", "Skew normal", "Skewed", extended.skewnorm,
           {"location": LOCATION, "scale": POSITIVE, "shape": REAL},
           lambda loc, scale, shape: {"a": shape, "loc": loc, "scale": scale}, _skew_normal_start),
    with_ppf("johnson_su", "Johnson SU", "Skewed", extended.johnsonsu,
             {"location": LOCATION, "scale": POSITIVE, "gamma": REAL, "delta": POSITIVE},
             lambda loc, scale, gamma, delta: {"a": gamma, "b": delta, "loc": loc, "scale": scale},
             lambda m: (m.median, 1.5 * m.spread, 0, 1.6)),
    Family("ex_gaussian", "Ex-Gaussian", "Skewed", stats.exponnorm,
           {"mu": LOCATION, "sigma": POSITIVE, "tau": POSITIVE},
           lambda mu, sigma, tau: {"K": np.maximum(tau / sigma, 1e-3), "loc": mu, "scale": sigma},
           _ex_gaussian_start),

    with_ppf("gumbel", "Gumbel", "Extreme value", stats.gumbel_r,
             {"location": LOCATION, "scale": POSITIVE}, _located, _gumbel_start),
    with_ppf("gumbel_minimum", "Gumbel (minimum)", "Extreme value", stats.gumbel_l,
             {"location": LOCATION, "scale": POSITIVE}, _located, partial(_gumbel_start, side=-1)),
    with_ppf("gev", "Generalised extreme value", "Extreme value", stats.genextreme,
             {"location": LOCATION, "scale": POSITIVE, "shape": Kind.OVER_MINUS_ONE},
             lambda loc, scale, shape: {"c": -shape, "loc": loc, "scale": scale},
             lambda m: (*_gumbel_start(m), 0), tail_index=_extreme_value_index),
    positive("frechet", "Fréchet", "Extreme value", extended.invweibull,
             {"shape": POSITIVE, "scale": POSITIVE}, _shaped("c"),
             partial(_weibull_start, side=-1), tail_index=SHAPE),
    positive("generalised_pareto", "Generalised Pareto", "Extreme value", stats.genpareto,
             {"shape": Kind.OVER_MINUS_ONE, "scale": POSITIVE}, _shaped("c"),
             lambda m: (0.05, m.mean), tail_index=_extreme_value_index, dense_at_threshold=True),

    positive("exponential", "Exponential", "Positive", stats.expon, {"rate": POSITIVE},
             lambda rate: {"scale": 1 / rate}, lambda m: (1 / m.mean,), closed_form=True,
             dense_at_threshold=True),
    positive("gamma", "Gamma", "Positive", stats.gamma, {"shape": POSITIVE, "rate": POSITIVE},
             lambda shape, rate: {"a": shape, "scale": 1 / rate}, _gamma_start),
    positive("generalised_gamma", "Generalised gamma", "Positive", stats.gengamma,
             {"mu": REAL, "sigma": POSITIVE, "q": REAL}, _prentice,
             lambda m: (m.log_mean, m.log_sd, np.where(m.median > m.geometric_mean, 0.3, -0.3)),
             stable_ranges={"q": (-5, 5)}, tail_index=_prentice_index),
    positive("lognormal", "Lognormal", "Positive", stats.lognorm,
             {"meanlog": REAL, "sdlog": POSITIVE},
             lambda meanlog, sdlog: {"s": sdlog, "scale": np.exp(meanlog)},
             lambda m: (m.log_mean, m.log_sd), closed_form=True),
    positive("weibull", "Weibull", "Positive", stats.weibull_min,
             {"shape": POSITIVE, "scale": POSITIVE}, _shaped("c"), _weibull_start),
    positive("log_logistic", "Log-logistic", "Positive", extended.fisk,
             {"shape": POSITIVE, "scale": POSITIVE}, _shaped("c"),
             lambda m: (1 / (LOGISTIC_SCALE * m.log_sd), m.geometric_mean), tail_index=SHAPE),
    positive("inverse_gaussian", "Inverse Gaussian", "Positive", extended.invgauss,
             {"mean": POSITIVE, "shape": POSITIVE},
             lambda mean, shape: {"mu": mean / shape, "scale": shape},
             lambda m: (m.mean, 1 / np.maximum(m.average(1 / m.x) - 1 / m.mean, 1e-15 / m.mean)),
             closed_form=True, has_ppf=False),
    positive("inverse_gamma", "Inverse gamma", "Positive", stats.invgamma,
             {"shape": POSITIVE, "scale": POSITIVE}, _shaped("a"), _inverse_gamma_start,
             tail_index=SHAPE),
    positive("rayleigh", "Rayleigh", "Positive", stats.rayleigh, {"sigma": POSITIVE},
             lambda sigma: {"scale": sigma}, lambda m: (np.sqrt(m.average(m.x**2) / 2),),
             closed_form=True),
    positive("half_normal", "Half-normal", "Positive", stats.halfnorm, {"sigma": POSITIVE},
             lambda sigma: {"scale": sigma}, lambda m: (np.sqrt(m.average(m.x**2)),),
             closed_form=True, dense_at_threshold=True),
    positive("gompertz", "Gompertz", "Positive", stats.gompertz,
             {"shape": POSITIVE, "rate": POSITIVE},
             lambda shape, rate: {"c": shape, "scale": 1 / rate},
             _gompertz_start, dense_at_threshold=True),
    positive("burr", "Burr XII", "Positive", stats.burr12,
             {"c": POSITIVE, "k": POSITIVE, "scale": POSITIVE},
             lambda c, k, scale: {"c": c, "d": k, "scale": scale},
             lambda m: (1 / (LOGISTIC_SCALE * m.log_sd), 1, m.geometric_mean),
             stable_ranges={"k": (0.03, np.inf)}, tail_index=lambda v: v["c"] * v["k"]),
    positive("pareto", "Pareto", "Positive", extended.pareto,
             {"shape": POSITIVE, "minimum": Kind.POSITIVE_BELOW_DATA}, _shaped("b"), _pareto_start,
             closed_form=True, tail_index=SHAPE),
    positive("lomax", "Lomax", "Positive", stats.lomax, {"shape": POSITIVE, "scale": POSITIVE},
             _shaped("c"), lambda m: (4, 3 * m.mean), tail_index=SHAPE, dense_at_threshold=True),

    with_ppf("uniform", "Uniform", "Bounded", stats.uniform, LIMITS, _between,
             lambda m: (m.lower, m.upper), closed_form=True),
    with_ppf("triangular", "Triangular", "Bounded", stats.triang,
             LIMITS | {"mode": Kind.BETWEEN_LIMITS},
             lambda low, high, mode: _between(low, high, c=(mode - low) / (high - low)),
             _triangular_start, nonsmooth=True),
    with_ppf("beta", "Beta", "Bounded", extended.beta,
             {"alpha": POSITIVE, "beta": POSITIVE} | LIMITS,
             lambda a, b, low, high: _between(low, high, a=a, b=b), _beta_start,
             default_limits=UNIT_INTERVAL),
    with_ppf("kumaraswamy", "Kumaraswamy", "Bounded", extended.kumaraswamy,
             {"a": POSITIVE, "b": POSITIVE} | LIMITS,
             lambda a, b, low, high: _between(low, high, a=a, b=b), _kumaraswamy_start,
             default_limits=UNIT_INTERVAL),
]
# fmt: on
