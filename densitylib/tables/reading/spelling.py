"""How numbers and missing values are written.

The patterns serve both Python's `re`, for single cells, and Arrow's RE2, for whole columns.
"""

import re

from densitylib.tables.reading.options import Mark

MINUS = "-−–‒﹣－"
CURRENCY = "[$£€¥₹₩₽₺₪₫฿]"
_SPACE = "[ \u00a0\u202f\u2009]"
_EXPONENT = "(?:[eE][-+−]?[0-9]+)?"
_MONEY = f"(?:[A-Z]{{0,2}}{CURRENCY}|USD|EUR|GBP|CHF|JPY|CAD|AUD|INR|SEK|NOK|DKK|Rs\\.?|kr\\.?)"
_LETTER = "[A-Za-zÀ-ÖØ-öø-ɏµΑ-ωА-я°℃℉%‰]"

MISSING = (
    r"(?i)^(?:[-–—−.?*#_/:…]*|n\.?[/ ]?[ad]\.?|nan|nat|<na>|null|none|nil|missing|unknown|\\N"
    r"|k\.? ?a\.?|#[a-zÀ-ÿ/0¡ ]+[!?]|#n/?[avd])$"
)


def plain_pattern(mark: Mark) -> str:
    """A number as a program writes it."""
    return f"^[-+]?(?:[0-9]+(?:[{mark}][0-9]+)?|[{mark}][0-9]+)(?:[eE][-+]?[0-9]+)?$"


def number_pattern(mark: Mark) -> str:
    """A number as a person writes it, with named groups for its parts."""
    other = "," if mark == "." else "."
    whole = (
        f"[1-9][0-9]{{0,2}}(?:[{other}][0-9]{{3}})+"
        f"|[1-9][0-9]{{0,2}}(?:(?:{_SPACE}|['’])[0-9]{{3}})+"
        + ("|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}" if mark == "." else "")  # lakh and crore
        + "|[0-9]+"
    )
    fraction = r"\.[0-9]*" if mark == "." else ",[0-9]+"
    return (
        f"^(?P<bound>[<>]=?|[≤≥])?{_SPACE}*(?P<sign>[{MINUS}+(])?{_SPACE}?"
        f"(?P<currency>{_MONEY})?{_SPACE}*(?P<inner_sign>[{MINUS}(])?"
        f"(?P<digits>(?:(?:{whole})(?:{fraction})?|[{mark}][0-9]+){_EXPONENT}"
        f"|(?i:inf(?:inity)?)|∞)(?P<inner_close>\\))?"
        f"(?P<unit>{_SPACE}*(?:{CURRENCY}|{_LETTER}+[²³]?(?:/{_LETTER}+[²³23]?)*\\.?))?"
        f"(?P<close>\\))?[*†]*$"
    )


_NUMBER = {mark: re.compile(number_pattern(mark)) for mark in (".", ",")}
_MISSING = re.compile(MISSING)

# What follows the digits of a date, a time, a rank, a multiple ("5k") or a code ("12B").
_NOT_A_UNIT = re.compile(
    r"(?i:\s*(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|january|february|march|april|june"
    r"|july|august|september|october|november|december|am|pm|bn|mio|million|billion|thousand)\.?)"
    r"|st|nd|rd|th|\s*k|(?![ghlmstVW])[A-Za-z]"
)


def is_unit(suffix: str) -> bool:
    return not _NOT_A_UNIT.fullmatch(suffix)


def is_number(cell: str) -> bool:
    match = _NUMBER["."].match(cell) or _NUMBER[","].match(cell)
    return match is not None and is_unit(match["unit"] or "")


def is_missing(cell: str) -> bool:
    return _MISSING.match(cell) is not None


def is_word(cell: str) -> bool:
    return not is_missing(cell) and not is_number(cell)
