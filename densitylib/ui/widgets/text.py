"""The one place where text from a file enters Markdown, and short lists and tables."""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd
import streamlit as st

from densitylib.core import digits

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


def problem(error: object) -> None:
    st.error(literal(error), icon=":material/error:")


def facts(listed: Mapping[str, str]) -> None:
    """A short list of names and values, in Markdown that holds no text from a file."""
    st.markdown("  \n".join(f":gray[{name}] {value}" for name, value in listed.items()))


def number_table(
    table: pd.DataFrame,
    headings: Mapping[str, str],
    index: str,
    uncertainties: Mapping[str, pd.Series | float] | None = None,
) -> None:
    """The columns in `headings`, each to the digits of its uncertainty if it has one."""
    cells = pd.DataFrame(
        {
            label: written(table[name], (uncertainties or {}).get(name, 0.0))
            for name, label in headings.items()
        }
    )
    right = {label: st.column_config.TextColumn(alignment="right") for label in cells}
    st.dataframe(cells.rename_axis(index), column_config=right)


def written(values: pd.Series, uncertainty: pd.Series | float) -> pd.Series:
    pairs = zip(values, np.broadcast_to(uncertainty, len(values)), strict=True)
    return pd.Series(["" if pd.isna(v) else digits.number(v, u) for v, u in pairs], values.index)
