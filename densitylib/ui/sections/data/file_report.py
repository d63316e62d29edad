"""The table's first rows, and what the reader left out."""

import streamlit as st

from densitylib.ui.shell.table import Table
from densitylib.ui.widgets import text

PREVIEW_ROWS, PREVIEW_COLUMNS = 100, 100


def preview(table: Table) -> None:
    rows, columns = table.frame.shape
    st.caption(f"{rows:,} rows and {columns:,} columns.")
    head = table.frame.iloc[:PREVIEW_ROWS, :PREVIEW_COLUMNS]
    as_text = {name: "str" for name, dtype in head.dtypes.items() if dtype.kind not in "fiub"}
    st.dataframe(head.astype(as_text).rename_axis(None), height=240)
    if table.reading is not None and table.reading.left_out_count:
        count, listed = table.reading.left_out_count, table.reading.left_out
        first = f" The first {len(listed):,} are listed." if count > len(listed) else ""
        st.caption(f"{count:,} lines or cells were left out or filled in.{first}")
        st.dataframe(listed.rename(columns=str.capitalize), height=200, hide_index=True)


def notes(table: Table) -> None:
    if (reading := table.reading) is None:
        return
    said = []
    if others := len(reading.sheets[1:]):
        sheets = "1 other sheet" if others == 1 else f"{others} other sheets"
        said.append(f"This is the sheet “{table.sheet}”. The workbook has {sheets}.")
    if count := reading.left_out_count:
        said.append(f"“The table” below has {count:,} note{'s' * (count > 1)} on reading the file.")
    if said:
        st.caption(text.literal(" ".join(said)))
