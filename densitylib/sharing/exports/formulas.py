"""A model as formulas for base R and for Excel, where it has them."""

import re
from collections.abc import Iterable, Sequence
from functools import reduce
from operator import add
from typing import NamedTuple

import numpy as np

from densitylib.core.distributions.density import Density
from densitylib.core.distributions.mixture import MixtureDensity
from densitylib.core.distributions.recorded import OnGrid
from densitylib.core.distributions.transforms import Transformed
from densitylib.core.distributions.wrappers import Inflated, Rounded, Truncated
from densitylib.estimators.histogram import HistogramDensity
from densitylib.estimators.mixture.density import GaussianMixtureDensity
from densitylib.estimators.parametric.density import ParametricDensity, distribution
from densitylib.sharing.exports import functions as f
from densitylib.sharing.exports.expression import Expression, Language, Term, constant
from densitylib.sharing.exports.family_formulas import CONTINUOUS, COUNTS, R_FUNCTIONS, Form
from densitylib.sharing.exports.functions import ifelse

LONGEST = 8000  # characters; an Excel formula may have 8,192
SMALLEST_MASS = 1e-6  # of a truncated law; below it, subtracting CDFs leaves too few digits
SMALLEST_LOG = -700  # of a density; Excel's numbers end at exp(-708)
MOST_DOUBLINGS = 330  # 1e99, whose square is still far from overflow


class Formulas(NamedTuple):
    """Excel formulas. Each reads its value, or for the quantile its probability, from A1."""

    pdf: str
    cdf: str
    quantile: str | None = None


def has_formula(density: Density, language: Language) -> bool:
    return bool(_written(density, language))


def r_code(density: Density) -> str | None:
    heads = (
        "model_pdf <- function(x)",
        "model_cdf <- function(x)",
        "model_quantile <- function(p)",
    )
    bodies = _written(density, "R")
    return "\n".join(map(_r_function, heads, bodies)) or None


def excel_formulas(density: Density) -> Formulas | None:
    texts = _written(density, "Excel")
    return Formulas(*(f"={text}" for text in texts)) if texts else None


def _written(density: Density, language: Language) -> list[str]:
    x, p = (Expression(name if language == "R" else "A1", language) for name in "xp")
    texts = [str(part) for part in _form(density, x, p) or () if part is not None]
    return texts if all(len(text) <= LONGEST for text in texts) else []


def _r_function(head: str, body: str) -> str:
    if "ifelse" in body:
        body = f"suppressWarnings({body})"  # ifelse also computes the branch that it discards
    # R's console cuts long lines. A break after an operator or a comma continues the expression.
    return re.sub(r"(.{80,}?[+,]) ", "\\1\n  ", f"{head} {body}")


def _form(density: Density, x: Expression, p: Expression) -> Form | None:
    match density:
        case ParametricDensity():
            return _family(density, x, p)
        case GaussianMixtureDensity():
            return _mixture(density.weights, [_family(m, x, p) for m in _components(density)])
        case MixtureDensity():
            return _mixture(density.weights, [_form(m, x, p) for m in density.members])
        case Inflated():
            masses = [_point_mass(value, density.width, x) for value in density.values]
            weights = [*density.probabilities, density.inner_weight]
            return _mixture(weights, [*masses, _form(density.inner, x, p)])
        case HistogramDensity():
            return _histogram(density, x)
        case Truncated():
            return _truncated(density, x, p)
        case Transformed():
            return _transformed(density, x, p)
        case Rounded():
            return _rounded(density, x, p)
        case OnGrid():
            return _rounded(density, x, p) if density.discrete else _on_grid(density, x, p)
    return None


def _components(mixture: GaussianMixtureDensity) -> list[ParametricDensity]:
    if mixture.dfs is None:
        pairs = zip(mixture.means, mixture.sds, strict=True)
        return [distribution("normal", mean=mean, sd=sd) for mean, sd in pairs]
    triples = zip(mixture.means, mixture.sds, mixture.dfs, strict=True)
    return [distribution("student_t", centre=mean, scale=sd, df=df) for mean, sd, df in triples]


def _mixture(weights: Iterable[float], forms: Sequence[Form | None]) -> Form | None:
    parts = [(weight, form) for weight, form in zip(weights, forms, strict=True) if form]
    if len(parts) < len(forms):
        return None
    if len(parts) == 1:
        return forms[0]
    return Form(
        reduce(add, (weight * form.pdf for weight, form in parts)),
        reduce(add, (weight * form.cdf for weight, form in parts)),
    )


def _point_mass(value: float, width: float, x: Expression) -> Form:
    return Form(ifelse(abs(x - value) < width / 2, 1 / width, 0), ifelse(x >= value, 1, 0))


def _between(x: Expression, low: float, high: float, inside: Term, outside: Term = 0) -> Term:
    """`inside` from low to high, both included."""
    tests = [test for test, end in ((x >= low, low), (x <= high, high)) if np.isfinite(end)]
    return ifelse(reduce(Expression.__and__, tests), inside, outside) if tests else inside


def _rising(x: Expression, low: float, high: float, inside: Expression, top: float) -> Expression:
    """0 up to low, then `inside`, and `top` from high on."""
    inside = ifelse(x < high, inside, top) if np.isfinite(high) else inside
    return ifelse(x > low, inside, 0) if np.isfinite(low) else inside


def _histogram(density: HistogramDensity, x: Expression) -> Form:
    pdfs: list[Expression] = []
    cdfs: list[Expression] = []
    for low, high, mass in zip(
        density.edges[:-1], density.edges[1:], density.probabilities, strict=True
    ):
        above = x > low if pdfs else x >= low
        pdfs.append(ifelse(above & (x <= high), mass / (high - low), 0))
        cdfs.append(mass / (high - low) * (f.pmin(f.pmax(x, low), high) - low))
    return Form(reduce(add, pdfs), reduce(add, cdfs))


def _truncated(density: Truncated, x: Expression, p: Expression) -> Form | None:
    levels, mass = density.inner.cdf(density.window), density.window_probability
    if mass < SMALLEST_MASS or not (inner := _form(density.inner, x, levels[0, 0] + mass * p)):
        return None
    pdfs = [_between(x, low, high, inner.pdf) for low, high in density.window]
    cdfs = [
        _rising(x, low, high, inner.cdf - start, end - start)
        for (low, high), (start, end) in zip(density.window, levels, strict=True)
    ]
    quantile = inner.quantile if len(density.window) == 1 else None
    return Form(reduce(add, pdfs) / mass, reduce(add, cdfs) / mass, quantile)


def _transformed(density: Transformed, x: Expression, p: Expression) -> Form | None:
    origin, unit = density.scale.origin, density.scale.unit
    u = (x - origin) / unit
    match density.scale.name:
        case "log":
            low, high, z, stretch, back = origin, np.inf, f.log(u), x - origin, f.exp
        case "logit":
            low, high, back = origin, origin + unit, f.plogis
            z, stretch = f.log(x - low) - f.log(high - x), u * (high - x)
        case "asinh":
            far = 1e300 * min(unit, 1)
            low, high, z, back = -far, far, f.asinh(u), f.sinh
            stretch = unit * f.cosh(z)
        case _:
            return _form(density.inner, x, p)
    if not (inner := _form(density.inner, z, p)):
        return None
    return Form(
        _rising(x, low, high, inner.pdf / stretch, 0),
        _rising(x, low, high, inner.cdf, 1),
        inner.quantile and origin + unit * back(inner.quantile),
    )


def _rounded(density: Rounded | OnGrid, x: Expression, p: Expression) -> Form | None:
    edges = _nearest(x) - 0.5, _nearest(x) + 0.5, f.floor(x) + 0.5
    lower, upper, passed = (_form(density.inner, edge, p) for edge in edges)
    if not (lower and upper and passed):
        return None
    quantile = passed.quantile and _nearest(passed.quantile)
    return Form(f.pmax(upper.cdf - lower.cdf, 0), passed.cdf, quantile)


def _on_grid(density: OnGrid, x: Expression, p: Expression) -> Form | None:
    step, origin = density.grid.step, density.grid.origin
    # Division can leave a value of the grid just short of its index.
    index = f.floor((x - origin + abs(x) * 1e-14 + density.grid.noise) / step)
    curve, passed = (_form(density.inner, at, p) for at in (x, origin + step * (index + 0.5)))
    return Form(curve.pdf, passed.cdf) if curve and passed and not density.grid.strays else None


def _nearest(x: Expression) -> Expression:
    return f.ceiling(x - 0.5)


def _family(member: ParametricDensity, x: Expression, p: Expression) -> Form | None:
    values = dict(member.values)
    if (extra := values.pop("extra_zeros", None)) is not None:
        base = ParametricDensity(member.key.removeprefix("zero_inflated_"), values)
        zero = Form(ifelse(_nearest(x).equals(0), 1, 0), ifelse(x >= 0, 1, 0))
        return _mixture([extra, 1 - extra], [zero, _family(base, x, p)])
    if x.in_r and member.key in R_FUNCTIONS:
        return _built_into_r(member, x, p)
    if member.key in COUNTS:
        return _counts(member, x)
    return _continuous(member, x, p) if member.key in CONTINUOUS else None


def _built_into_r(member: ParametricDensity, x: Expression, p: Expression) -> Form:
    stem, template = R_FUNCTIONS[member.key]
    numbers = member.values | member.keywords
    arguments = template.format(**{name: constant(numbers[name], "R") for name in numbers})

    def call(prefix: str, at: Expression) -> Expression:
        return Expression(f"{prefix}{stem}({at}, {arguments})", "R")

    if member.discrete:
        capped = f.pmin(f.floor(x), _effective_support(member)[1])  # pnbinom fails far out
        return Form(call("d", _nearest(x)), call("p", capped), call("q", p))
    shift = member.values.get("threshold", 0)
    return Form(call("d", x - shift), call("p", x - shift), shift + call("q", p))


def _counts(member: ParametricDensity, x: Expression) -> Form:
    low, high = _effective_support(member)
    nearest, whole = _nearest(x), f.floor(x)
    pdf = COUNTS[member.key](nearest, **member.keywords).pdf
    cdf = COUNTS[member.key](whole, **member.keywords).cdf
    return Form(_between(nearest, low, high, pdf), ifelse(x >= low, ifelse(x < high, cdf, 1), 0))


def _continuous(member: ParametricDensity, x: Expression, p: Expression) -> Form:
    keywords = dict(member.keywords)
    location = keywords.pop("loc", 0)
    pdf, cdf, quantile = CONTINUOUS[member.key](x - location, p, **keywords)
    quantile = quantile and location + quantile
    low, high = _effective_support(member)
    # At an end of the support the formulas would take log(0), so the values there are listed.
    at_ends: Term = 0
    for level, end in enumerate(_support(member)):
        if np.isfinite(end):
            quantile = quantile and ifelse(p.equals(level), end, quantile)
            if height := member.pdf(end):
                at_ends = ifelse(x.equals(end), height, at_ends)
    pdf = ifelse((x > low) & (x < high), pdf, at_ends)
    return Form(pdf, _rising(x, low, high, cdf, 1), quantile)


def _support(member: ParametricDensity) -> tuple[float, float]:
    low, high = member.family.dist.support(**member.keywords)
    return low, member.values.get("upper", high)  # scipy's is rounded from loc + scale


def _effective_support(member: ParametricDensity) -> tuple[float, float]:
    """Limits beyond which the density underflows, so that no formula has to work out there."""
    lower, median, upper = member.ppf([0.25, 0.5, 0.75])
    spread = max(upper - lower, 1 if member.discrete else 0, abs(median) * 1e-12)
    with np.errstate(over="ignore"):
        distances = np.minimum(spread * 2.0 ** np.arange(MOST_DOUBLINGS), 1e300)
    limits = []
    for side in (-1, 1):
        beyond = distances[member.logpdf(median + side * distances) < SMALLEST_LOG]
        distance = beyond[0] if len(beyond) else distances[-1]
        step = 10 ** np.floor(np.log10(distance))  # for a short number
        limits.append(float(f"{side * np.ceil((side * median + distance) / step) * step:.15g}"))
    low, high = _support(member)
    return max(limits[0], low), min(limits[1], high)
