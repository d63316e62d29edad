"""The formulas, evaluated with scipy standing in for the functions of R and Excel."""

import re

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import special, stats

import densitylib as dl
from densitylib.estimators.parametric.density import FAMILIES
from densitylib.sharing.exports.formulas import excel_formulas, r_code
from tests.sharing.models import SHARES, member, points, variants

NO_FORMULA = {"skew_normal", "ex_gaussian", "inverse_gaussian", "beta_binomial", "zipf"}
ARITHMETIC = {name: getattr(np, name) for name in ["exp", "sqrt", "abs", "sign", "tan", "tanh"]}
ARITHMETIC |= {"atan": np.arctan, "sinh": np.sinh, "asinh": np.arcsinh}
R_LAWS = {
    "norm": lambda mean=0, sd=1: stats.norm(mean, sd),
    "logis": lambda location, scale: stats.logistic(location, scale),
    "cauchy": lambda location, scale: stats.cauchy(location, scale),
    "exp": lambda rate: stats.expon(scale=1 / rate),
    "gamma": lambda shape, rate, lower_tail=True: stats.gamma(shape, scale=1 / rate),
    "lnorm": lambda meanlog, sdlog: stats.lognorm(sdlog, scale=np.exp(meanlog)),
    "weibull": lambda shape, scale: stats.weibull_min(shape, scale=scale),
    "unif": lambda min, max: stats.uniform(min, max - min),
    "beta": stats.beta,
    "pois": lambda rate: stats.poisson(rate),
    "nbinom": lambda size, prob: stats.nbinom(size, prob),
    "geom": lambda prob: stats.geom(prob, loc=-1),
    "binom": lambda size, prob: stats.binom(size, prob),
}
EXCEL_LAWS = {
    "NORM": stats.norm,
    "GAMMA": lambda shape, scale: stats.gamma(shape, scale=scale),
    "LOGNORM": R_LAWS["lnorm"],
    "POISSON": stats.poisson,
    "BINOM": stats.binom,
}


def call(law, method):
    def function(x, *args, **named):
        frozen = law(*args, **named)
        return getattr(frozen, method if hasattr(frozen, method) else "pmf")(x)

    return function


def dist(law):
    return lambda x, *args: call(law, "cdf" if args[-1] else "pdf")(x, *args[:-1])


R = ARITHMETIC | {"ifelse": np.where, "log": np.log, "floor": np.floor, "pi": np.pi, "TRUE": True}
R["lgamma"] = special.gammaln
for stem, law in R_LAWS.items():
    R |= {
        f"{letter}{stem}": call(law, m)
        for letter, m in zip("dpq", ("pdf", "cdf", "ppf"), strict=True)
    }
EXCEL = {name.upper(): function for name, function in ARITHMETIC.items()} | {
    "IF": np.where,
    "LN": np.log,
    "INT": np.floor,
    "PI": lambda: np.pi,
    "TRUE": True,
    "FALSE": False,
    "GAMMALN": special.gammaln,
    "NORMSDIST": special.ndtr,
    "NORMSINV": special.ndtri,
    "BETADIST": stats.beta.cdf,
    "BETAINV": stats.beta.ppf,
    "GAMMADIST": dist(EXCEL_LAWS["GAMMA"]),
}
for stem, law in EXCEL_LAWS.items():
    EXCEL |= {f"{stem}_DIST": dist(law), f"{stem}_INV": call(law, "ppf")}


def in_r(density):
    for line in r_code(density).splitlines():
        body = line.split(") ", 1)[1].replace("^", "**").replace("lambda", "rate")
        yield lambda x, body=body: eval(body, R | {"x": x, "p": x})


def in_excel(density):
    for formula in filter(None, excel_formulas(density)):
        body = re.sub(r"\.(DIST|INV)", r"_\1", formula[1:]).replace("^", "**")
        yield lambda x, body=body: eval(body, EXCEL | {"A1": x})


def check(density, functions):
    pdf, cdf, *quantiles = functions
    x = points(density)
    with np.errstate(all="ignore"):  # both branches of a condition are computed
        assert_allclose(pdf(x), density.pdf(x), rtol=1e-6, atol=1e-10)
        assert_allclose(cdf(x), density.cdf(x), rtol=1e-6, atol=1e-10)
    for quantile in quantiles:
        assert_allclose(quantile(SHARES), density.ppf(SHARES), rtol=1e-6)


@pytest.mark.parametrize("functions", [in_r, in_excel])
@pytest.mark.parametrize("key", [key for key in FAMILIES if key not in NO_FORMULA])
def test_formulas_give_the_models_numbers(key, functions):
    for density in variants(key):
        check(density, functions(density))


@pytest.mark.parametrize("functions", [in_r, in_excel])
def test_a_mixture_is_a_sum_of_normals(functions):
    density = dl.fit(np.random.default_rng(0).normal([-4, 3], size=(99, 2)).ravel(), "mixture")
    check(density, functions(density))


def test_a_model_without_a_formula_gets_none():
    kde = dl.fit(np.random.default_rng(0).normal(size=50), "kde")
    for density in (kde, *map(member, NO_FORMULA)):
        assert r_code(density) is None
        assert excel_formulas(density) is None
