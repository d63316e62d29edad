"""A script that rebuilds a model under the name `model`."""

import re
import textwrap
from typing import NamedTuple

import numpy as np

from densitylib.core.distributions.univariate import UnivariateDensity
from densitylib.core.distributions.wrappers import Inflated, Truncated
from densitylib.estimators.parametric import scipy_extensions as extended
from densitylib.estimators.parametric.density import ParametricDensity
from densitylib.sharing.exports import python_parts as parts

ONE_COLUMN_USE = """\
median = model.ppf(0.5)
print("median:", median)
print("95% of values lie between", model.ppf(0.025), "and", model.ppf(0.975))
print("at the median, pdf:", model.pdf(median), "cdf:", model.cdf(median))
print("samples:", model.rvs(size=5, random_state=0))
"""
SEVERAL_COLUMNS_USE = """\
rows = model.rvs(size=5, random_state=0)
print("samples:", rows, "their log densities:", model.logpdf(rows), sep="\\n")
"""


class _Plain(NamedTuple):
    definitions: tuple[str, ...]
    lines: tuple[str, ...]

    def then(self, definition: str, line: str) -> "_Plain":
        return _Plain((*self.definitions, definition), (*self.lines, line))


def is_plain(density: UnivariateDensity) -> bool:
    """Whether the script needs only scipy."""
    return _plain(density) is not None


def script(density: UnivariateDensity, label: str, names: tuple[str, ...]) -> str:
    # `ascii` keeps a line break in a column's name from ending the comment.
    about = f"# Fitted by Density Lab: {label!a}\n# Columns: {', '.join(map(ascii, names))}\n"
    use = SEVERAL_COLUMNS_USE if len(names) > 1 else ONE_COLUMN_USE
    if (plain := _plain(density)) is None:
        pieces = re.findall(".{1,90}", density.to_json())
        saved = textwrap.indent("\n".join(map(ascii, pieces)), "    ")
        return (
            f"{about}import densitylib as dl\n\nmodel = dl.Density.from_json(\n{saved}\n)\n\n{use}"
        )
    modules = "special, stats" if "special." in "".join(plain.definitions) else "stats"
    imports = "import numpy as np\n" * bool(plain.definitions) + f"from scipy import {modules}\n"
    lines = "\n".join(("", *plain.lines, ""))
    return about + "\n".join([imports, *plain.definitions, lines, _in_terms_of(density, use)])


def _in_terms_of(density: UnivariateDensity, code: str) -> str:
    """scipy calls the density of a count its pmf."""
    return code.replace("pdf", "pmf") if density.discrete else code


def _plain(density: UnivariateDensity) -> _Plain | None:
    if isinstance(density, ParametricDensity):
        return _family(density)
    if isinstance(density, Truncated) and (inner := _plain(density.inner)):
        intervals = str(np.array(density.window).tolist()).replace("inf", "np.inf")
        line = f"model = Truncated(model, {intervals})"
        return inner.then(_in_terms_of(density, parts.TRUNCATED), line)
    if isinstance(density, Inflated) and (inner := _plain(density.inner)):
        masses = f"values={density.values.tolist()}, masses={density.probabilities.tolist()}"
        line = f"model = PointMasses(model, {masses}, width={float(density.width)})"
        return inner.then(_in_terms_of(density, parts.POINT_MASSES), line)
    return None


def _family(member: ParametricDensity) -> _Plain:
    dist, keywords = member.family.dist, {k: float(v) for k, v in member.keywords.items()}
    named = ", ".join(f"{name} = {value:.6g}" for name, value in member.params.items())
    note = " (scipy's c is minus the shape)" * (member.key == "gev")
    start = _Plain((), (f"# {named}{note}",))
    extra = keywords.pop("extra", None)
    arguments = ", ".join(f"{name}={_number(value)}" for name, value in keywords.items())
    if dist is extended.kumaraswamy:
        return start.then(parts.KUMARASWAMY, f"model = Kumaraswamy(a=0, b=1)({arguments})")
    if dist is extended.zipf:
        return start.then(parts.ZIPF, f"model = Zipf(a=1)({arguments})")
    if extra is not None:
        line = f"model = zero_inflated(stats.{dist.base.name}({arguments}), extra={extra})"
        return start.then(parts.ZERO_INFLATED, line)
    return _Plain((), (*start.lines, f"model = stats.{dist.name}({arguments})"))


def _number(value: float) -> str:
    return repr(value).removesuffix(".0")
