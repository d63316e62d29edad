"""Functions of base R, and what stands for each in Excel."""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.special import betaln

from densitylib.sharing.exports.expression import Expression, Term, call

# Above this shape or df, a spreadsheet's series may not converge, and a normal approximation is
# right to 1e-7.
LARGE = 1e5
ROOT_TWO_PI = np.sqrt(2 * np.pi)


def _named(r: str, excel: str = "") -> Callable[..., Expression]:
    def function(first: Expression, *others: Term) -> Expression:
        return call(r if first.in_r else excel or r, first, *others)

    return function


exp, sqrt, sign, tan, atan = map(_named, ("exp", "sqrt", "sign", "tan", "atan"))
sinh, cosh, asinh = map(_named, ("sinh", "cosh", "asinh"))
log = _named("log", "LN")
floor = _named("floor", "INT")
lgamma = _named("lgamma", "GAMMALN")
ifelse = _named("ifelse", "IF")
pmin = _named("pmin", "MIN")
pmax = _named("pmax", "MAX")
qnorm = _named("qnorm", "NORM.S.INV")
qbeta = _named("qbeta", "BETA.INV")


def ceiling(x: Expression) -> Expression:
    return call("ceiling", x) if x.in_r else -floor(-x)


def log1p(x: Expression) -> Expression:
    return call("log1p", x) if x.in_r else ifelse(abs(x) < 1e-5, x / (1 + x / 2), log(1 + x))


def expm1(x: Expression) -> Expression:
    return call("expm1", x) if x.in_r else ifelse(abs(x) < 1e-5, x / (1 - x / 2), exp(x) - 1)


def plogis(z: Expression) -> Expression:
    return call("plogis", z) if z.in_r else 1 / (1 + exp(pmin(-z, 700)))


def _distribution(r: str, excel: str, cumulative: bool, *arguments: Term) -> Expression:
    in_r = any(isinstance(term, Expression) and term.in_r for term in arguments)
    return call(r, *arguments) if in_r else call(excel, *arguments, cumulative)


dnorm = partial(_distribution, "dnorm", "NORM.S.DIST", False)
pnorm = partial(_distribution, "pnorm", "NORM.S.DIST", True)
pbeta = partial(_distribution, "pbeta", "BETA.DIST", True)
dweibull = partial(_distribution, "dweibull", "WEIBULL.DIST", False)
pweibull = partial(_distribution, "pweibull", "WEIBULL.DIST", True)


def log_pnorm(z: Expression) -> Expression:
    """Where the CDF would underflow, Excel takes an approximation of Mills' ratio."""
    if z.in_r:
        return Expression(f"pnorm({z}, log.p = TRUE)", "R")
    far = -z * z / 2 - log(ROOT_TWO_PI / 4 * (sqrt(z * z + 8) - 3 * z))
    return ifelse(z > -35, log(pnorm(z)), far)


def wilson_hilferty(ratio: Expression, shape: Term) -> Expression:
    """The CDF of a gamma with a large shape, at `ratio` times its mean."""
    root = sqrt(9 * shape) if isinstance(shape, Expression) else np.sqrt(9 * shape)
    return pnorm(root * (exp(log(ratio) / 3) - 1) + 1 / root)


def pgamma(x: Expression, shape: float) -> Expression:
    if x.in_r:
        return call("pgamma", x, shape)
    if shape > LARGE:
        return wilson_hilferty(x / shape, shape)
    return call("GAMMA.DIST", x, shape, 1, True)


def qgamma(p: Expression, shape: float) -> Expression:
    if p.in_r:
        return call("qgamma", p, shape)
    if shape > LARGE:
        return shape * exp(3 * log(1 - 1 / (9 * shape) + qnorm(p) / np.sqrt(9 * shape)))
    return call("GAMMA.INV", p, shape, 1)


# Excel's T.DIST cuts df to a whole number.
def dt(z: Expression, df: float) -> Expression:
    if z.in_r:
        return call("dt", z, df)
    log_term = log1p(z * z / df) if df > LARGE else log(1 + z * z / df)
    return exp(-betaln(0.5, df / 2) - np.log(df) / 2 - (df + 1) / 2 * log_term)


def pt(z: Expression, df: float) -> Expression:
    if z.in_r:
        return call("pt", z, df)
    square = z * z
    if df > LARGE:
        return pnorm((1 - 1 / (4 * df)) * z / sqrt(1 + square / (2 * df)))
    # Each form keeps its digits where its argument is small.
    near, far = pbeta(square / (df + square), 0.5, df / 2), pbeta(df / (df + square), df / 2, 0.5)
    return 0.5 + sign(z) * ifelse(square < df, near, 1 - far) / 2
