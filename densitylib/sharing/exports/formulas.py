"""A model as formulas for base R and for Excel, where it has them."""

import re
from typing import Literal, NamedTuple

import numpy as np

from densitylib.core.blend import Blend
from densitylib.core.density import Density
from densitylib.core.wrappers import Restricted, WithMasses
from densitylib.estimators.mixture.density import Components
from densitylib.estimators.parametric.density import Member
from densitylib.sharing.exports import family_formulas as known

Language = Literal["R", "Excel"]
LONGEST = 8000  # characters; an Excel formula may have 8,192
SMALLEST_SHARE = 1e-6  # of a truncated law; below it, subtracting CDFs leaves too few digits


class Formulas(NamedTuple):
    """Expressions in x, and for the quantile in p."""

    pdf: str
    cdf: str
    quantile: str | None = None


def r_code(density: Density) -> str | None:
    if (formulas := _formulas(density, "R")) is None:
        return None
    heads = (
        "model_pdf <- function(x)",
        "model_cdf <- function(x)",
        "model_quantile <- function(p)",
    )
    return "\n".join(f"{head} {body}" for head, body in zip(heads, formulas, strict=True) if body)


def excel_formulas(density: Density) -> Formulas | None:
    """Each reads its x, or its p, from the cell A1."""
    formulas = _formulas(density, "Excel")
    if formulas is None or max(len(formulas.pdf), len(formulas.cdf)) > LONGEST:
        return None
    return Formulas(*(_in_excel(formula) for formula in formulas if formula))


def _in_excel(formula: str) -> str:
    named = re.sub(r"\b[a-z]+\b", lambda word: known.EXCEL_NAMES.get(word[0], word[0]), formula)
    return "=" + named.replace("==", "=").upper()


def _formulas(density: Density, language: Language) -> Formulas | None:
    match density:
        case Member():
            return _family(density, language)
        case Components(dfs=None):
            pairs = zip(density.means, density.sds, strict=True)
            normals = tuple(Member.of("normal", mean=mean, sd=sd) for mean, sd in pairs)
            return _formulas(Blend(normals, density.weights, ()), language)
        case Blend():
            parts = [part for m in density.members if (part := _formulas(m, language))]
            if len(parts) == len(density.members):
                return _weighted(list(zip(density.weights, parts, strict=True)))
        case WithMasses() if inner := _formulas(density.inner, language):
            masses = [_mass(value, density.width) for value in density.values]
            pairs = zip([*density.shares, density.rest_share], [*masses, inner], strict=True)
            return _weighted(list(pairs))
        case Restricted() if density.share > SMALLEST_SHARE:
            if inner := _formulas(density.inner, language):
                return _truncated(density, inner)
    return None


def _number(value: float) -> str:
    written = f"{value:.15g}"  # all that Excel keeps
    return f"({written})" if value < 0 else written


def _mass(value: float, width: float) -> Formulas:
    near = f"abs(x - {_number(value)}) < {_number(width / 2)}"
    return Formulas(f"({near})/{_number(width)}", f"x >= {_number(value)}")


def _weighted(parts: list[tuple[float, Formulas]]) -> Formulas:
    return Formulas(
        " + ".join(f"{_number(weight)}*({part.pdf})" for weight, part in parts),
        " + ".join(f"{_number(weight)}*({part.cdf})" for weight, part in parts),
    )


def _within(low: float, high: float, inside: str, above: str = "0", closed: bool = False) -> str:
    """`inside` between the limits, and 0 below them."""
    if np.isfinite(high):
        inside = f"ifelse(x <{'=' * closed} {_number(high)}, {inside}, {above})"
    return f"ifelse(x >{'=' * closed} {_number(low)}, {inside}, 0)" if np.isfinite(low) else inside


def _truncated(density: Restricted, inner: Formulas) -> Formulas:
    pieces = []
    for low, high in density.window:
        start, end = density.inner.cdf([low, high])
        cdf = _within(low, high, f"{inner.cdf} - {_number(start)}", _number(end - start))
        pieces.append(
            (1 / density.share, Formulas(_within(low, high, inner.pdf, closed=True), cdf))
        )
    return _weighted(pieces)


def _family(member: Member, language: Language) -> Formulas | None:
    values = dict(member.values)
    if (extra := values.pop("extra_zeros", None)) is not None:
        base = _family(Member(member.key.removeprefix("zero_inflated_"), values), language)
        return base and _weighted([(extra, _mass(0, 1)), (1 - extra, base)])
    numbers = {name: _number(value) for name, value in (values | member.keywords).items()}
    shift = numbers["threshold"] if values.get("threshold") else None
    x, plus = (f"x - {shift}", f"{shift} + ") if shift else ("x", "")
    if language == "R" and member.key in known.R_FUNCTIONS:
        stem, arguments = known.R_FUNCTIONS[member.key]
        call = f"{stem}({{}}, {arguments.format(**numbers)})"
        return Formulas("d" + call.format(x), "p" + call.format(x), f"{plus}q{call.format('p')}")
    if language == "Excel" and member.key in known.EXCEL_FUNCTIONS:
        stem, arguments, invertible = known.EXCEL_FUNCTIONS[member.key]
        arguments = arguments.format(**numbers)
        pdf, cdf = (f"{stem}.DIST({x}, {arguments}, {flag})" for flag in ("FALSE", "TRUE"))
        plain = Formulas(pdf, cdf, f"{plus}{stem}.INV(p, {arguments})" if invertible else None)
    elif (arithmetic := _arithmetic(member, numbers)) is None:
        return None
    else:
        plain = arithmetic
    low, high = member.family.law.support(**member.keywords)
    return plain._replace(
        pdf=_within(low, high, plain.pdf, closed=member.discrete),
        cdf=_within(low, high, plain.cdf, above="1", closed=member.discrete),
    )


def _arithmetic(member: Member, numbers: dict[str, str]) -> Formulas | None:
    key = member.key
    if key in ("gev", "generalised_pareto") and abs(member.values["shape"]) < 1e-8:
        key, numbers = ("gumbel", numbers) if key == "gev" else ("weibull", numbers | {"c": "1"})
    if key not in known.ARITHMETIC:
        return None
    loc, scale = numbers.get("loc", "0"), numbers.get("scale", "1")
    z = "x" if member.discrete else f"(x/{scale})" if loc == "0" else f"((x - {loc})/{scale})"
    pdf, cdf, quantile = (f and f.format(z=z, u="p", **numbers) for f in known.ARITHMETIC[key])
    return Formulas(f"{pdf}/{scale}", str(cdf), quantile and f"{loc} + {scale}*({quantile})")
