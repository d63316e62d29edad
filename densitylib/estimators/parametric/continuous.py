"""The continuous families: textbook parameters, their scipy keywords, and where a fit starts."""

from functools import partial
from operator import itemgetter
from typing import Any

import numpy as np
from scipy import stats

from densitylib.estimators.parametric import laws
from densitylib.estimators.parametric.family import Family, Kind, Moments

AT, REAL, PLUS = Kind.LOCATION, Kind.REAL, Kind.POSITIVE
LIMITS = {"lower": Kind.BELOW_DATA, "upper": Kind.ABOVE_DATA}
UNIT_INTERVAL = {"lower": 0.0, "upper": 1.0}
GUMBEL_SCALE = np.sqrt(6) / np.pi  # per standard deviation
LOGISTIC_SCALE = np.sqrt(3) / np.pi
SHAPE = itemgetter("shape")

quick = partial(Family, invertible=True)
positive = partial(quick, positive=True)


def _located(loc: Any, scale: Any) -> dict[str, Any]:
    return {"loc": loc, "scale": scale}


def _shaped(name: str) -> Any:
    return lambda shape, scale: {name: shape, "scale": scale}


def _between(lower: Any, upper: Any, **shapes: Any) -> dict[str, Any]:
    # One float of slack, or rounding could put the largest row outside.
    return shapes | {"loc": lower, "scale": np.nextafter(upper - lower, np.inf)}


def _prentice(mu: Any, sigma: Any, q: Any) -> dict[str, Any]:
    """Prentice's form is smooth through the lognormal (q = 0), where scipy's scale underflows."""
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
    share = np.cbrt(np.clip(m.skew, 0.02, 1.7) / 2)
    return m.mean - share * m.sd, m.sd * np.sqrt(1 - share**2), share * m.sd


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
    powers = (m.x / m.typical[:, None]) ** (side * shape[:, None])
    return shape, m.typical * m.average(powers) ** (side / shape)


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
    share = np.clip(3 * (m.mean - m.lower) / (m.upper - m.lower) - 1, 0.03, 0.97)
    return m.lower, m.upper, m.lower + share * (m.upper - m.lower)


# fmt: off
CONTINUOUS = [
    quick("normal", "Normal", "Symmetric", stats.norm, {"mean": AT, "sd": PLUS},
          _located, lambda m: (m.mean, m.sd), closed_form=True),
    quick("student_t", "Student t", "Symmetric", stats.t, {"centre": AT, "scale": PLUS, "df": PLUS},
          lambda centre, scale, df: {"df": df, "loc": centre, "scale": scale},
          lambda m: (m.median, 0.9 * m.spread, 6), tail_index=itemgetter("df")),
    quick("logistic", "Logistic", "Symmetric", stats.logistic, {"centre": AT, "scale": PLUS},
          _located, lambda m: (m.median, LOGISTIC_SCALE * m.sd)),
    quick("laplace", "Laplace", "Symmetric", laws.laplace, {"centre": AT, "scale": PLUS},
          _located, lambda m: (m.median, m.average(abs(m.x - m.median[:, None])) + 1e-12 * m.sd),
          closed_form=True, nonsmooth=True),
    quick("cauchy", "Cauchy", "Symmetric", stats.cauchy, {"centre": AT, "scale": PLUS},
          _located, lambda m: (m.median, 0.6 * m.spread), tail_index=lambda _: 1),
    quick("generalised_normal", "Generalised normal", "Symmetric", stats.gennorm,
          {"centre": AT, "scale": PLUS, "shape": PLUS},
          lambda centre, scale, shape: {"beta": shape, "loc": centre, "scale": scale},
          lambda m: (m.mean / 2 + m.median / 2, 1.3 * m.sd, 1.8), nonsmooth=True,
          safe={"shape": (0.05, 50)}),

    Family("skew_normal", "Skew normal", "Skewed", laws.skewnorm,
           {"location": AT, "scale": PLUS, "shape": REAL},
           lambda at, scale, shape: {"a": shape, "loc": at, "scale": scale}, _skew_normal_start),
    quick("johnson_su", "Johnson SU", "Skewed", laws.johnsonsu,
          {"location": AT, "scale": PLUS, "gamma": REAL, "delta": PLUS},
          lambda at, scale, gamma, delta: {"a": gamma, "b": delta, "loc": at, "scale": scale},
          lambda m: (m.median, 1.5 * m.spread, 0, 1.6)),
    Family("ex_gaussian", "Ex-Gaussian", "Skewed", stats.exponnorm,
           {"mu": AT, "sigma": PLUS, "tau": PLUS},
           lambda mu, sigma, tau: {"K": np.maximum(tau / sigma, 1e-3), "loc": mu, "scale": sigma},
           _ex_gaussian_start),

    quick("gumbel", "Gumbel", "Extreme value", stats.gumbel_r, {"location": AT, "scale": PLUS},
          _located, _gumbel_start),
    quick("gumbel_minimum", "Gumbel (minimum)", "Extreme value", stats.gumbel_l,
          {"location": AT, "scale": PLUS}, _located, partial(_gumbel_start, side=-1)),
    quick("gev", "Generalised extreme value", "Extreme value", stats.genextreme,
          {"location": AT, "scale": PLUS, "shape": Kind.OVER_MINUS_ONE},
          lambda at, scale, shape: {"c": -shape, "loc": at, "scale": scale},
          lambda m: (*_gumbel_start(m), 0), tail_index=_extreme_value_index),
    positive("frechet", "Fréchet", "Extreme value", laws.invweibull,
             {"shape": PLUS, "scale": PLUS}, _shaped("c"), partial(_weibull_start, side=-1),
             tail_index=SHAPE),
    positive("generalised_pareto", "Generalised Pareto", "Extreme value", stats.genpareto,
             {"shape": Kind.OVER_MINUS_ONE, "scale": PLUS}, _shaped("c"),
             lambda m: (0.05, m.mean), tail_index=_extreme_value_index, dense_at_threshold=True),

    positive("exponential", "Exponential", "Positive", stats.expon, {"rate": PLUS},
             lambda rate: {"scale": 1 / rate}, lambda m: (1 / m.mean,), closed_form=True,
             dense_at_threshold=True),
    positive("gamma", "Gamma", "Positive", stats.gamma, {"shape": PLUS, "rate": PLUS},
             lambda shape, rate: {"a": shape, "scale": 1 / rate}, _gamma_start),
    positive("generalised_gamma", "Generalised gamma", "Positive", stats.gengamma,
             {"mu": REAL, "sigma": PLUS, "q": REAL}, _prentice,
             lambda m: (m.log_mean, m.log_sd, np.where(m.median > m.typical, 0.3, -0.3)),
             safe={"q": (-5, 5)}, tail_index=_prentice_index),
    positive("lognormal", "Lognormal", "Positive", stats.lognorm, {"meanlog": REAL, "sdlog": PLUS},
             lambda meanlog, sdlog: {"s": sdlog, "scale": np.exp(meanlog)},
             lambda m: (m.log_mean, m.log_sd), closed_form=True),
    positive("weibull", "Weibull", "Positive", stats.weibull_min, {"shape": PLUS, "scale": PLUS},
             _shaped("c"), _weibull_start),
    positive("log_logistic", "Log-logistic", "Positive", laws.fisk, {"shape": PLUS, "scale": PLUS},
             _shaped("c"), lambda m: (1 / (LOGISTIC_SCALE * m.log_sd), m.typical),
             tail_index=SHAPE),
    positive("inverse_gaussian", "Inverse Gaussian", "Positive", laws.invgauss,
             {"mean": PLUS, "shape": PLUS},
             lambda mean, shape: {"mu": mean / shape, "scale": shape},
             lambda m: (m.mean, 1 / np.maximum(m.average(1 / m.x) - 1 / m.mean, 1e-15 / m.mean)),
             closed_form=True, invertible=False),
    positive("inverse_gamma", "Inverse gamma", "Positive", stats.invgamma,
             {"shape": PLUS, "scale": PLUS}, _shaped("a"), _inverse_gamma_start,
             tail_index=SHAPE),
    positive("rayleigh", "Rayleigh", "Positive", stats.rayleigh, {"sigma": PLUS},
             lambda sigma: {"scale": sigma}, lambda m: (np.sqrt(m.average(m.x**2) / 2),),
             closed_form=True),
    positive("half_normal", "Half-normal", "Positive", stats.halfnorm, {"sigma": PLUS},
             lambda sigma: {"scale": sigma}, lambda m: (np.sqrt(m.average(m.x**2)),),
             closed_form=True, dense_at_threshold=True),
    positive("gompertz", "Gompertz", "Positive", stats.gompertz, {"shape": PLUS, "rate": PLUS},
             lambda shape, rate: {"c": shape, "scale": 1 / rate},
             lambda m: (1 / m.average(np.expm1(m.x / m.x.max(axis=1)[:, None] * 2)),
                        2 / m.x.max(axis=1)), dense_at_threshold=True),
    positive("burr", "Burr XII", "Positive", stats.burr12, {"c": PLUS, "k": PLUS, "scale": PLUS},
             lambda c, k, scale: {"c": c, "d": k, "scale": scale},
             lambda m: (1 / (LOGISTIC_SCALE * m.log_sd), 1, m.typical),
             safe={"k": (0.03, np.inf)}, tail_index=lambda v: v["c"] * v["k"]),
    positive("pareto", "Pareto", "Positive", laws.pareto,
             {"shape": PLUS, "minimum": Kind.POSITIVE_BELOW_DATA}, _shaped("b"), _pareto_start,
             closed_form=True, tail_index=SHAPE),
    positive("lomax", "Lomax", "Positive", stats.lomax, {"shape": PLUS, "scale": PLUS},
             _shaped("c"), lambda m: (4, 3 * m.mean), tail_index=SHAPE, dense_at_threshold=True),

    quick("uniform", "Uniform", "Bounded", stats.uniform, LIMITS, _between,
          lambda m: (m.lower, m.upper), closed_form=True),
    quick("triangular", "Triangular", "Bounded", stats.triang,
          LIMITS | {"mode": Kind.BETWEEN_LIMITS},
          lambda low, high, mode: _between(low, high, c=(mode - low) / (high - low)),
          _triangular_start, nonsmooth=True),
    quick("beta", "Beta", "Bounded", laws.beta, {"alpha": PLUS, "beta": PLUS} | LIMITS,
          lambda a, b, low, high: _between(low, high, a=a, b=b), _beta_start,
          default_limits=UNIT_INTERVAL),
    quick("kumaraswamy", "Kumaraswamy", "Bounded", laws.kumaraswamy,
          {"a": PLUS, "b": PLUS} | LIMITS,
          lambda a, b, low, high: _between(low, high, a=a, b=b), _kumaraswamy_start,
          default_limits=UNIT_INTERVAL),
]
# fmt: on
