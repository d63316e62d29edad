"""The one place where text from a file enters Markdown, and how numbers are written."""

import math
import re
from collections.abc import Mapping

import pandas as pd
import streamlit as st

_PLAIN_WORD = re.compile(
    r"""[“"(']*[-−+]?(?!www)\w+([-'’,/]\w+|\.\d+|e\+\d+)*%?[”")']*[,.:;?!]?""", re.IGNORECASE
)


def literal(text: object) -> str:
    """Markdown that shows `text` as it is.

    Backslashes do not stop Streamlit from making links, emoji and icons. A code span does, so any
    word that is not plainly harmless goes into one.
    """
    words = []
    for word in str(text).split():
        if _PLAIN_WORD.fullmatch(word):
            words.append(re.sub(r"([_.)])", r"\\\1", word))
        else:
            fence = "`" * (1 + max(map(len, re.findall("`+", word)), default=0))
            words.append(f"{fence} {word} {fence}")
    return " ".join(words)


def number(value: float, digits: int = 4) -> str:
    """Significant digits, with thousands separators where an exponent would be harder to read."""
    if not math.isfinite(value):
        return "none" if math.isnan(value) else "∞" if value > 0 else "−∞"
    if 10 ** (digits - 1) <= abs(value) < 1e12:
        return f"{value:,.0f}".replace("-", "−")
    return f"{value:,.{digits}g}".replace("-", "−").replace("e−", "e-")


def problem(error: object) -> None:
    st.error(literal(error), icon=":material/error:")


def facts(listed: Mapping[str, str]) -> None:
    """A short list of names and values, in Markdown that holds no text from a file."""
    st.markdown("  \n".join(f":gray[{name}] {value}" for name, value in listed.items()))


def number_table(
    table: pd.DataFrame, headings: Mapping[str, str], index: str, digits: int = 4
) -> None:
    """The columns in `headings`, with sensible digits whatever their sizes."""
    cells = table[list(headings)].map(lambda v: "" if pd.isna(v) else number(v, digits))
    right = {label: st.column_config.TextColumn(alignment="right") for label in headings.values()}
    st.dataframe(cells.rename(columns=headings).rename_axis(index), column_config=right)
