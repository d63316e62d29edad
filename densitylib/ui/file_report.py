"""What the reader made of a file, and the controls that overrule it."""

from typing import Any

import streamlit as st

from densitylib.tables.reading import ONE_COLUMN, Reading
from densitylib.ui import controls, source, state

PREVIEW_ROWS, PREVIEW_COLUMNS = 100, 100
SEPARATORS = {
    ",": "Comma",
    ";": "Semicolon",
    "\t": "Tab",
    "|": "Pipe",
    " ": "Spaces",
    ONE_COLUMN: "None: one column",
}
DECIMALS = {".": "Point", ",": "Comma"}
ENCODINGS = [
    "utf_8",
    "utf_16",
    "utf_16_be",
    "cp1252",
    "cp1250",
    "cp1251",
    "cp1253",
    "cp1254",
    "cp1256",
    "shift_jis",
    "gb18030",
    "big5",
    "euc_kr",
    "mac_roman",
]


def preview(table: state.Table) -> None:
    rows, columns = table.frame.shape
    st.caption(f"{rows:,} rows and {columns:,} columns.")
    head = table.frame.iloc[:PREVIEW_ROWS, :PREVIEW_COLUMNS]
    as_text = {name: "str" for name, dtype in head.dtypes.items() if dtype.kind not in "fiub"}
    st.dataframe(head.astype(as_text), height=240, hide_index=True)
    if table.reading is not None and table.reading.left_out_count:
        count, listed = table.reading.left_out_count, table.reading.left_out
        first = f" The first {len(listed):,} are listed." if count > len(listed) else ""
        st.caption(f"{count:,} lines or cells were left out or filled in.{first}")
        st.dataframe(listed.rename(columns=str.capitalize), height=200, hide_index=True)


def read_options(reading: Reading | None) -> None:
    """Each box shows what was detected until a person overrules it."""
    upload = state.upload()
    if upload is None:
        return
    options = upload.options
    found = reading.detected if reading is not None and upload.loaded else options

    def option(widget: Any, name: str, *args: object, detected: object, **more: object) -> None:
        placeholder = "Detect" if detected is None else f"Found: {detected}"
        save = lambda value: source.reread(**{name: value})  # noqa: E731
        controls.bound(
            widget, name, getattr(options, name), save, *args, placeholder=placeholder, **more
        )

    with st.container(horizontal=True):
        if reading is not None and upload.loaded and len(reading.sheets) > 1:
            option(st.selectbox, "sheet", "Sheet", reading.sheets, index=None, detected=found.sheet)
        for name, label, named in (
            ("separator", "Separator", SEPARATORS),
            ("decimal", "Decimal mark", DECIMALS),
        ):
            detected = named.get(getattr(found, name))
            option(
                st.selectbox,
                name,
                label,
                list(named),
                index=None,
                format_func=named.get,
                detected=detected,
            )
        option(
            st.number_input,
            "header_row",
            "Header line (0: none)",
            min_value=0,
            max_value=1000,
            value=None,
            detected=found.header_row,
        )
        option(st.selectbox, "encoding", "Encoding", ENCODINGS, index=None, detected=found.encoding)
        controls.bound(
            st.text_input,
            "missing",
            " ".join(options.missing),
            lambda codes: source.reread(missing=codes.split()[:20]),
            "Codes for missing",
            placeholder="-999 9999",
            max_chars=40,
        )
