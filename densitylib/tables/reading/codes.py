"""Codes for a missing value, as a person types them on one line."""

import re
from collections.abc import Iterable

from densitylib.tables.reading.spelling import is_missing, is_number

_QUOTED = re.compile(r'"((?:[^"]|"")*)"')
_DECIMAL = re.compile(r"([-+−]?[0-9]+),([0-9]{1,2})")


def split_codes(text: str) -> tuple[str, ...]:
    """The codes in `text`, between semicolons, commas or spaces.

    A decimal comma (`-99,9`), a phrase (`not measured`) and anything in double quotes stay whole.
    """
    codes = []
    for i, part in enumerate(_QUOTED.split(text)):
        if i % 2:
            codes.append(part.replace('""', '"'))
        else:
            codes += [code for item in re.split(r";|,\s", part) for code in _split_item(item)]
    return tuple(dict.fromkeys(filter(None, codes)))


def join_codes(codes: Iterable[str]) -> str:
    """The text that `split_codes` reads as `codes`."""
    return "; ".join(
        code if '"' not in code and split_codes(code) == (code,) else _quote(code) for code in codes
    )


def _quote(code: str) -> str:
    return '"' + code.replace('"', '""') + '"'


def _split_item(item: str) -> list[str]:
    codes: list[str] = []
    for token in item.split():
        first, *others = [token] if _is_decimal(token) else token.split(",")
        if codes and _is_phrase(codes[-1], first):
            codes[-1] += f" {first}"
        else:
            codes.append(first)
        codes += others
    return codes


def _is_decimal(token: str) -> bool:
    """True of -99,9 and 99,99, but not of two codes of one length, such as 98,99."""
    match = _DECIMAL.fullmatch(token)
    return match is not None and (len(match[1]) > len(match[2]) or match[1] == match[2])


def _is_phrase(left: str, right: str) -> bool:
    if not (left and right) or is_number(left) or is_number(right):
        return False
    return not (is_missing(left) and is_missing(right))
