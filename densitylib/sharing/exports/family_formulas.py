"""The density, CDF and quantile of each family, strictly inside its support.

Each function takes the value less its location, the probability p, and the other keywords
of the family's scipy law.
Products are taken in logs, since fitted shapes reach 1e9 and more.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.special import betaln, gammaln

from densitylib.sharing.exports import functions as f
from densitylib.sharing.exports.expression import Expression, Term, call, constant
from densitylib.sharing.exports.functions import exp, expm1, ifelse, log, log1p, pmax, pmin, sqrt

ALMOST_ZERO, ALMOST_ONE = 1e-300, 1 - 1e-15


class Form(NamedTuple):
    pdf: Term
    cdf: Expression
    quantile: Expression | None = None


def _scaled(standard: Callable[..., Form]) -> Callable[..., Form]:
    """A family in x, from its standard form in z = x / scale."""

    def family(x: Expression, p: Expression, scale: float, **shapes: float) -> Form:
        pdf, cdf, quantile = standard(x / scale, p, **shapes)
        return Form(pdf / scale, cdf, quantile and scale * quantile)

    return family


def _log(z: Expression) -> Expression:
    return log(pmax(z, ALMOST_ZERO))


def _log1p(y: Expression) -> Expression:
    """Rounding can carry y past -1 at the end of a support."""
    return log1p(pmax(y, -ALMOST_ONE))


def _capped(t: Expression) -> Expression:
    """exp(-exp(t)) is 0 long before exp(t) overflows."""
    return pmin(t, 50)


def _log1p_over(c: float, z: Expression) -> Expression:
    return _log1p(c * z) / c if c else z


def _expm1_over(c: float, y: Expression) -> Expression:
    return expm1(c * y) / c if c else y


def _excel(stem: str, x: Expression, *parameters: float) -> Form:
    pdf, cdf = (call(f"{stem}.DIST", x, *parameters, flag) for flag in (False, True))
    return Form(pdf, cdf)


def _normal(z: Expression, p: Expression) -> Form:
    return Form(f.dnorm(z), f.pnorm(z), f.qnorm(p))


def _student_t(z: Expression, p: Expression, df: float) -> Form:
    return Form(f.dt(z, df), f.pt(z, df), call("qt", p, df) if p.in_r else None)


def _logistic(z: Expression, p: Expression) -> Form:
    return Form(f.plogis(z) * f.plogis(-z), f.plogis(z), log(p / (1 - p)))


def _laplace(z: Expression, p: Expression) -> Form:
    tail = exp(-abs(z)) / 2
    return Form(tail, ifelse(z < 0, tail, 1 - tail), f.sign(0.5 - p) * log(2 * pmin(p, 1 - p)))


def _cauchy(z: Expression, p: Expression) -> Form:
    return Form(1 / np.pi / (1 + z * z), 0.5 + f.atan(z) / np.pi, f.tan(np.pi * (p - 0.5)))


def _generalised_normal(z: Expression, p: Expression, beta: float) -> Form:
    power = exp(_capped(beta * _log(abs(z))))
    pdf = beta / 2 * exp(-power - gammaln(1 / beta))
    return Form(pdf, 0.5 + f.sign(z) * f.pgamma(power, 1 / beta) / 2)


def _johnson_su(z: Expression, p: Expression, a: float, b: float) -> Form:
    normal = a + b * f.asinh(z)
    pdf = b * f.dnorm(normal) / f.cosh(f.asinh(z))
    return Form(pdf, f.pnorm(normal), f.sinh((f.qnorm(p) - a) / b))


def _ex_gaussian(z: Expression, p: Expression, K: float) -> Form:
    excess = exp(0.5 / K**2 - z / K + f.log_pnorm(z - 1 / K))
    return Form(excess / K, f.pnorm(z) - excess)


def _gev(z: Expression, p: Expression, c: float = 0) -> Form:
    t = _capped(_log1p_over(c, -z))
    return Form(exp((1 - c) * t - exp(t)), exp(-exp(t)), -_expm1_over(c, log(-log(p))))


def _gumbel_minimum(z: Expression, p: Expression) -> Form:
    t = _capped(z)
    return Form(exp(t - exp(t)), -expm1(-exp(t)), log(-log1p(-p)))


def _frechet(z: Expression, p: Expression, c: float) -> Form:
    t = _capped(-c * _log(z))
    return Form(c * exp(t - exp(t) - _log(z)), exp(-exp(t)), exp(-log(-log(p)) / c))


def _generalised_pareto(z: Expression, p: Expression, c: float) -> Form:
    hazard = _log1p_over(c, z)
    return Form(exp(-(1 + c) * hazard), 1 - exp(-hazard), _expm1_over(c, -log1p(-p)))


def _exponential(z: Expression, p: Expression) -> Form:
    return Form(exp(-z), 1 - exp(-z), -log(1 - p))


def _generalised_gamma(x: Expression, p: Expression, a: float, c: float, scale: float) -> Form:
    """Measured from its centre, where the large terms of the log density cancel."""
    centre = np.exp(np.log(scale) + np.log(a) / c)
    log_z = _log(x / centre)
    t = _capped(c * log_z)
    peak = a * np.log(a) - a - gammaln(a)
    pdf = abs(c) / centre * exp(a * (t + 1 - exp(t)) - log_z + peak)
    below = f.pgamma(a * exp(t), a)
    return Form(pdf, below if c > 0 else 1 - below)


def _gamma(x: Expression, p: Expression, a: float, scale: float) -> Form:
    form = _generalised_gamma(x, p, a, 1, scale) if a > f.LARGE else _excel("GAMMA", x, a, scale)
    return form._replace(quantile=scale * f.qgamma(p, a))


def _inverse_gamma(x: Expression, p: Expression, a: float, scale: float) -> Form:
    return _generalised_gamma(x, p, a, -1, scale)


def _lognormal(x: Expression, p: Expression, s: float, scale: float) -> Form:
    return _excel("LOGNORM", x, np.log(scale), s)._replace(quantile=scale * exp(s * f.qnorm(p)))


def _weibull(z: Expression, p: Expression, c: float) -> Form:
    return Form(f.dweibull(z, c, 1), f.pweibull(z, c, 1), exp(log(-log(1 - p)) / c))


def _log_logistic(z: Expression, p: Expression, c: float) -> Form:
    t = c * _log(z)
    pdf = c * exp(-abs(t) - _log(z) - 2 * log(1 + exp(-abs(t))))
    return Form(pdf, f.plogis(t), exp(log(p / (1 - p)) / c))


def _inverse_gaussian(z: Expression, p: Expression, mu: float) -> Form:
    root = sqrt(pmax(z, ALMOST_ZERO))
    normal, mirrored = (z / mu - 1) / root, -(z / mu + 1) / root
    pdf = exp(-normal * normal / 2 - 1.5 * _log(z)) / f.ROOT_TWO_PI
    return Form(pdf, f.pnorm(normal) + exp(pmin(2 / mu + f.log_pnorm(mirrored), 0)))


def _rayleigh(z: Expression, p: Expression) -> Form:
    return Form(z * exp(-z * z / 2), 1 - exp(-z * z / 2), sqrt(-2 * log(1 - p)))


def _half_normal(z: Expression, p: Expression) -> Form:
    return Form(2 * f.dnorm(z), 2 * f.pnorm(z) - 1, f.qnorm((1 + p) / 2))


def _gompertz(z: Expression, p: Expression, c: float) -> Form:
    t = _capped(z + np.log(c))
    log_survival = exp(t) * expm1(-z)
    return Form(exp(t + log_survival), 1 - exp(log_survival), log1p(-log(1 - p) / c))


def _burr(z: Expression, p: Expression, c: float, d: float) -> Form:
    t, y = c * _log(z), -log(1 - p) / d
    softplus = pmax(t, 0) + log1p(exp(-abs(t)))
    pdf = c * exp(np.log(d) + t - _log(z) - (d + 1) * softplus)
    return Form(pdf, 1 - exp(-d * softplus), exp((y + log(-expm1(-y))) / c))


def _pareto(z: Expression, p: Expression, b: float) -> Form:
    return Form(b * exp(-(b + 1) * log(z)), 1 - exp(-b * log(z)), exp(-log(1 - p) / b))


def _lomax(z: Expression, p: Expression, c: float) -> Form:
    return Form(c * exp(-(c + 1) * log1p(z)), 1 - exp(-c * log1p(z)), expm1(-log(1 - p) / c))


def _uniform(z: Expression, p: Expression) -> Form:
    return Form(1.0, z, p)


def _triangular(z: Expression, p: Expression, c: float) -> Form:
    rising = pmin(z, ALMOST_ONE) < c
    return Form(
        ifelse(rising, 2 * z / c, 2 * (1 - z) / (1 - c)),
        ifelse(rising, z * z / c, 1 - (1 - z) * (1 - z) / (1 - c)),
        ifelse(p < c, sqrt(p * c), 1 - sqrt((1 - p) * (1 - c))),
    )


def _beta(z: Expression, p: Expression, a: float, b: float) -> Form:
    pdf = exp((a - 1) * _log(z) + (b - 1) * _log1p(-z) - betaln(a, b))
    if b > f.LARGE * max(a, 1000):  # 1 - z has too few digits, and the gamma limit is exact enough
        rate = b + (a - 1) / 2
        return Form(pdf, f.pgamma(-rate * _log1p(-z), a), -expm1(-f.qgamma(p, a) / rate))
    return Form(pdf, f.pbeta(pmin(z, 1), a, b), f.qbeta(p, a, b))


def _kumaraswamy(z: Expression, p: Expression, a: float, b: float) -> Form:
    log_rest = _log1p(-exp(a * _log(z)))
    pdf = a * exp(np.log(b) + (a - 1) * _log(z) + (b - 1) * log_rest)
    return Form(pdf, 1 - exp(b * log_rest), exp(log(-expm1(log(1 - p) / b)) / a))


CONTINUOUS: dict[str, Callable[..., Form]] = {
    "normal": _scaled(_normal),
    "student_t": _scaled(_student_t),
    "logistic": _scaled(_logistic),
    "laplace": _scaled(_laplace),
    "cauchy": _scaled(_cauchy),
    "generalised_normal": _scaled(_generalised_normal),
    "johnson_su": _scaled(_johnson_su),
    "ex_gaussian": _scaled(_ex_gaussian),
    "gumbel": _scaled(_gev),
    "gumbel_minimum": _scaled(_gumbel_minimum),
    "gev": _scaled(_gev),
    "frechet": _scaled(_frechet),
    "generalised_pareto": _scaled(_generalised_pareto),
    "exponential": _scaled(_exponential),
    "gamma": _gamma,
    "generalised_gamma": _generalised_gamma,
    "lognormal": _lognormal,
    "weibull": _scaled(_weibull),
    "log_logistic": _scaled(_log_logistic),
    "inverse_gaussian": _scaled(_inverse_gaussian),
    "inverse_gamma": _inverse_gamma,
    "rayleigh": _scaled(_rayleigh),
    "half_normal": _scaled(_half_normal),
    "gompertz": _scaled(_gompertz),
    "burr": _scaled(_burr),
    "pareto": _scaled(_pareto),
    "lomax": _scaled(_lomax),
    "uniform": _scaled(_uniform),
    "triangular": _scaled(_triangular),
    "beta": _scaled(_beta),
    "kumaraswamy": _scaled(_kumaraswamy),
}


def _poisson(k: Expression, mu: float) -> Form:
    form = _excel("POISSON", k, mu)
    return form._replace(cdf=1 - f.wilson_hilferty(mu / (k + 1), k + 1)) if mu > f.LARGE else form


def _negative_binomial(k: Expression, n: float, p: float) -> Form:
    """Excel's NEGBINOM.DIST cuts n to a whole number."""
    ways = f.lgamma(k + n) - f.lgamma(constant(n, k.language)) - f.lgamma(k + 1)
    pdf = exp(ways + n * np.log(p) + k * np.log1p(-p))
    return Form(pdf, f.pbeta(p, n, k + 1) if p < 0.5 else 1 - f.pbeta(1 - p, k + 1, n))


def _geometric(k: Expression, n: float, p: float) -> Form:
    return Form(p * exp(np.log1p(-p) * k), 1 - exp(np.log1p(-p) * (k + 1)))


def _binomial(k: Expression, n: float, p: float) -> Form:
    return _excel("BINOM", k, n, p)


# Excel's formulas at a whole number k. Base R has all of these families.
COUNTS: dict[str, Callable[..., Form]] = {
    "poisson": _poisson,
    "negative_binomial": _negative_binomial,
    "geometric": _geometric,
    "binomial": _binomial,
}

# The stem of base R's d, p and q functions, and their arguments. These are right on the whole
# line, and take the place of the formulas above. dweibull gives NaN far above tight data.
R_FUNCTIONS = {
    "normal": ("norm", "mean = {loc}, sd = {scale}"),
    "logistic": ("logis", "location = {loc}, scale = {scale}"),
    "cauchy": ("cauchy", "location = {loc}, scale = {scale}"),
    "exponential": ("exp", "rate = {rate}"),
    "gamma": ("gamma", "shape = {a}, rate = {rate}"),
    "lognormal": ("lnorm", "meanlog = {meanlog}, sdlog = {s}"),
    "uniform": ("unif", "min = {lower}, max = {upper}"),
    "poisson": ("pois", "lambda = {mu}"),
    "negative_binomial": ("nbinom", "size = {n}, prob = {p}"),
    "geometric": ("geom", "prob = {p}"),
    "binomial": ("binom", "size = {n}, prob = {p}"),
}
