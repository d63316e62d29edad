"""Arithmetic that writes itself out, in R or in Excel, instead of giving a number."""

from dataclasses import dataclass
from typing import Literal

Language = Literal["R", "Excel"]
COMPARISON, SUM, PRODUCT, ATOM = range(4)  # precedence, from the loosest
EXCEL_INFINITY = 1e300  # Excel has none, and this leaves room to rescale


@dataclass(frozen=True, eq=False)
class Expression:
    """There is no power operator: spreadsheets refuse 0^0, and a power that underflows."""

    text: str
    language: Language
    precedence: int = ATOM

    __array_ufunc__ = None  # a numpy number on the left then uses the operators below

    @property
    def in_r(self) -> bool:
        return self.language == "R"

    def __str__(self) -> str:
        return self.text

    def __add__(self, other: "Term") -> "Expression":
        if not isinstance(other, Expression) and other <= 0:
            return self - -other
        return _join(self, " + ", other, SUM)

    def __radd__(self, other: float) -> "Expression":
        return _join(other, " + ", self, SUM) if other else self

    def __sub__(self, other: "Term") -> "Expression":
        if not isinstance(other, Expression) and other <= 0:
            return self + -other if other else self
        return _join(self, " - ", other, SUM)

    def __rsub__(self, other: float) -> "Expression":
        return _join(other, " - ", self, SUM) if other else -self

    def __mul__(self, other: "Term") -> "Expression":
        return _join(self, "*", other, PRODUCT)

    def __rmul__(self, other: float) -> "Expression":
        return _join(other, "*", self, PRODUCT)

    def __truediv__(self, other: "Term") -> "Expression":
        return _join(self, "/", other, PRODUCT)

    def __rtruediv__(self, other: float) -> "Expression":
        return _join(other, "/", self, PRODUCT)

    def __neg__(self) -> "Expression":
        return Expression(f"-{self.bracketed(ATOM)}", self.language, PRODUCT)

    def __abs__(self) -> "Expression":
        return call("abs", self)

    def __lt__(self, other: "Term") -> "Expression":
        return _join(self, " < ", other, COMPARISON)

    def __le__(self, other: "Term") -> "Expression":
        return _join(self, " <= ", other, COMPARISON)

    def __gt__(self, other: "Term") -> "Expression":
        return _join(self, " > ", other, COMPARISON)

    def __ge__(self, other: "Term") -> "Expression":
        return _join(self, " >= ", other, COMPARISON)

    def __and__(self, other: "Expression") -> "Expression":
        if self.in_r:
            return Expression(f"{self} & {other}", "R", COMPARISON)
        return call("and", self, other)

    def equals(self, other: "Term") -> "Expression":
        return _join(self, " == " if self.in_r else " = ", other, COMPARISON)

    def bracketed(self, precedence: int) -> str:
        """The text, in brackets unless it binds at least this tightly."""
        return self.text if self.precedence >= precedence else f"({self.text})"


Term = Expression | float


def call(name: str, *arguments: Term) -> Expression:
    """A call of a function, which Excel spells in capitals."""
    terms = _expressions(*arguments)
    name = name if terms[0].in_r else name.upper()
    return Expression(f"{name}({', '.join(map(str, terms))})", terms[0].language)


def constant(value: float, language: Language) -> Expression:
    if isinstance(value, bool):
        text = str(value).upper()
    elif language == "R":
        text = repr(float(value)).removesuffix(".0").replace("inf", "Inf")
    else:
        text = f"{max(-EXCEL_INFINITY, min(value, EXCEL_INFINITY)):.15G}"  # all that Excel keeps
    return Expression(text, language, PRODUCT if text.startswith("-") else ATOM)


def _expressions(*terms: Term) -> list[Expression]:
    language = next(term.language for term in terms if isinstance(term, Expression))
    return [term if isinstance(term, Expression) else constant(term, language) for term in terms]


def _join(left: Term, operator: str, right: Term, precedence: int) -> Expression:
    left, right = _expressions(left, right)
    if operator in ("*", "/") and right.text == "1":
        return left
    if operator == "*" and left.text == "1":
        return right
    text = left.bracketed(precedence) + operator + right.bracketed(precedence + 1)
    return Expression(text, left.language, precedence)
