"""The one way that a table leaves as CSV, so that no text in it can run as a formula."""

import pandas as pd

FORMULA_START = r"^(\s*[=+\-@]|[\t\r])"


def to_csv(frame: pd.DataFrame) -> bytes:
    """With a byte-order mark, without which Excel misreads UTF-8."""
    safe = frame.copy(deep=False)
    for at, dtype in enumerate(frame.dtypes):
        if dtype.kind not in "fiubmM":
            safe.isetitem(at, _inert(frame.iloc[:, at].astype("str")))
    safe.columns = _inert(pd.Series(frame.columns).astype("str"))
    return safe.to_csv(index=False).encode("utf-8-sig")


def _inert(text: pd.Series) -> pd.Series:
    return text.str.replace(FORMULA_START, r"'\1", regex=True)
