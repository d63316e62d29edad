"""The formulas, with scipy standing in for R and Excel. real_programs.py runs R and LibreOffice."""

import ast
import re
from itertools import accumulate

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import special, stats

import densitylib as dl
from densitylib.core.distributions.wrappers import Rounded, Truncated
from densitylib.estimators.parametric.density import FAMILIES
from densitylib.sharing.exports.formulas import excel_formulas, has_formula, r_code
from tests.sharing.formula_cases import EXCEL_DIGITS, KEYS, NO_FORMULA, as_typed, cases
from tests.sharing.models import SHARES, member, points, variants

ARITHMETIC = {name: getattr(np, name) for name in ["exp", "sqrt", "abs", "sign", "tan", "cosh"]}
ARITHMETIC |= {"atan": np.arctan, "sinh": np.sinh, "asinh": np.arcsinh}
R_LAWS = {
    "norm": lambda mean=0, sd=1: stats.norm(mean, sd),
    "t": stats.t,
    "logis": lambda location=0, scale=1: stats.logistic(location, scale),
    "cauchy": lambda location, scale: stats.cauchy(location, scale),
    "exp": lambda rate: stats.expon(scale=1 / rate),
    "gamma": lambda shape, rate=1: stats.gamma(shape, scale=1 / rate),
    "lnorm": lambda meanlog, sdlog: stats.lognorm(sdlog, scale=np.exp(meanlog)),
    "weibull": lambda shape, scale: stats.weibull_min(shape, scale=scale),
    "unif": lambda min, max: stats.uniform(min, max - min),
    "beta": stats.beta,
    "pois": lambda rate: stats.poisson(rate),
    "nbinom": lambda size, prob: stats.nbinom(size, prob),
    "geom": lambda prob: stats.geom(prob, loc=-1),
    "binom": lambda size, prob: stats.binom(size, prob),
}


def call(law, method):
    def function(x, *args, log_p=False, **named):
        frozen = law(*args, **named)
        return getattr(frozen, "log" * log_p + (method if hasattr(frozen, method) else "pmf"))(x)

    return function


R = ARITHMETIC | {name: getattr(np, name) for name in ["log", "log1p", "expm1", "floor"]}
R |= {"ifelse": np.where, "pmin": np.minimum, "pmax": np.maximum, "ceiling": np.ceil}
R |= {"suppressWarnings": np.asarray, "TRUE": True, "Inf": np.inf}
for stem, law in R_LAWS.items():
    R |= {
        f"{letter}{stem}": call(law, m)
        for letter, m in zip("dpq", ("pdf", "cdf", "ppf"), strict=True)
    }


def dist(pdf, cdf):
    return lambda *args: (cdf if args[-1] else pdf)(*args[:-1])


def scaled(law):
    """The density and CDF of a law with a shape and a scale."""
    return (lambda x, a, s: law.pdf(x, a, scale=s)), (lambda x, a, s: law.cdf(x, a, scale=s))


EXCEL = {name.upper(): function for name, function in ARITHMETIC.items()} | {
    "LN": np.log,
    "INT": np.floor,
    "MIN": min,
    "MAX": max,
    "AND": lambda *tests: all(tests),
    "TRUE": True,
    "FALSE": False,
    "GAMMALN": special.gammaln,
    "NORM_S_DIST": dist(lambda z: np.exp(-z * z / 2) / np.sqrt(2 * np.pi), special.ndtr),
    "NORM_S_INV": special.ndtri,
    "BETA_DIST": dist(None, lambda x, a, b: special.betainc(a, b, x)),
    "BETA_INV": stats.beta.ppf,
    "GAMMA_DIST": dist(*scaled(stats.gamma)),
    "GAMMA_INV": lambda p, a, scale: stats.gamma.ppf(p, a, scale=scale),
    "WEIBULL_DIST": dist(*scaled(stats.weibull_min)),
    "LOGNORM_DIST": lambda x, m, s, flag: dist(*scaled(stats.lognorm))(x, s, np.exp(m), flag),
    "POISSON_DIST": dist(stats.poisson.pmf, stats.poisson.cdf),
    "BINOM_DIST": dist(stats.binom.pmf, stats.binom.cdf),
}


class ExcelRules(ast.NodeTransformer):
    """IF computes one branch, and any other step that is not finite is an error."""

    def visit_Call(self, node):
        self.generic_visit(node)
        return ast.IfExp(*node.args) if node.func.id == "IF" else self.checked(node)

    def visit_BinOp(self, node):
        return self.checked(self.generic_visit(node))

    def checked(self, node):
        return ast.Call(ast.Name("finite", ast.Load()), [node], [])


def finite(value):
    if not np.isfinite(value):
        raise ArithmeticError("#NUM!")
    return float(value) if abs(value) >= np.finfo(float).tiny else 0.0


def in_excel(density):
    for formula in filter(None, excel_formulas(density)):
        assert len(formula) <= 8192 and "^" not in formula
        assert max(accumulate((c == "(") - (c == ")") for c in formula)) <= 64
        body = re.sub(r"\.(?=[A-Z])", "_", formula[1:]).replace(" = ", " == ")
        tree = ast.fix_missing_locations(ExcelRules().visit(ast.parse(body, mode="eval")))
        code, names = compile(tree, "formula", "eval"), EXCEL | {"finite": finite}
        yield lambda x, c=code, n=names: np.array([eval(c, n, {"A1": a}) for a in as_typed(x)])


def in_r(density):
    for line in r_code(density).replace("\n  ", " ").splitlines():
        body = line.split(") ", 1)[1].replace("lambda", "rate").replace("log.p", "log_p")
        # In Python, & binds more tightly than a comparison.
        body = re.sub(r"ifelse\(([^&,]+) & ([^,]+),", r"ifelse((\1) & (\2),", body)
        yield lambda x, body=body: eval(body, R | {"x": x, "p": x})


@pytest.mark.parametrize("key", [key for key in FAMILIES if key not in NO_FORMULA])
def test_r_gives_the_models_numbers(key):
    for density in variants(key):
        pdf, cdf, *quantiles = in_r(density)
        x = points(density)
        with np.errstate(all="ignore"):  # both branches of a condition are computed
            assert_allclose(pdf(x), density.pdf(x), rtol=1e-6, atol=1e-10)
            assert_allclose(cdf(x), density.cdf(x), rtol=1e-6, atol=1e-10)
        for quantile in quantiles:
            assert_allclose(quantile(SHARES), density.ppf(SHARES), rtol=1e-6)


@pytest.mark.parametrize("key", KEYS)
def test_excel_gives_the_models_numbers_on_the_whole_line(key):
    for case in cases(key):
        pairs = zip(in_excel(case.density), (case.x, case.x, SHARES), strict=False)
        assert not case.faults(*(function(x) for function, x in pairs), digits=EXCEL_DIGITS)


@pytest.mark.parametrize("functions", [in_r, in_excel])
def test_a_mixture_is_a_sum_of_normals(functions):
    density = dl.fit(np.random.default_rng(0).normal([-4, 3], size=(99, 2)).ravel(), "mixture")
    (pdf, cdf), x = functions(density), points(density)
    assert_allclose([pdf(x), cdf(x)], [density.pdf(x), density.cdf(x)], rtol=1e-6, atol=1e-10)


@pytest.mark.parametrize("functions", [in_r, in_excel])
def test_the_ends_of_a_support_belong_to_it(functions):
    pdf, cdf, quantile = functions(dl.distribution("beta", alpha=1, beta=1, lower=2, upper=6))
    ends, levels = np.array([2.0, 6.0]), np.array([0.0, 1.0])
    assert_allclose([pdf(ends), cdf(ends), quantile(levels)], [[0.25, 0.25], levels, ends])


@pytest.mark.parametrize("language", ["R", "Excel"])
def test_a_model_without_a_formula_gets_none(language):
    x = np.random.default_rng(0).normal(size=50)
    kde, normal = dl.fit(x, "kde"), dl.distribution("normal", mean=0, sd=1)
    too_long, too_far_out = dl.fit(x, "histogram", bins=500), Truncated(normal, ((9.0, np.inf),))
    joint = dl.fit(x.reshape(-1, 2), "normal")
    assert has_formula(normal, language)
    for density in (kde, Rounded(kde), too_long, too_far_out, joint, *map(member, NO_FORMULA)):
        assert not has_formula(density, language)
        assert r_code(density) is None
        assert excel_formulas(density) is None
