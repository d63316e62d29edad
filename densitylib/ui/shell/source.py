"""Choosing the table and the column."""

from collections.abc import Callable
from functools import partial

import streamlit as st
from streamlit import config
from streamlit.runtime.scriptrunner import get_script_run_ctx

from densitylib.tables.columns import numeric_columns
from densitylib.tables.reading import limits
from densitylib.tables.samples import SAMPLES
from densitylib.ui.shell import reading_options, state
from densitylib.ui.shell.table import Table, Upload
from densitylib.ui.shell.workspace import stop_on_error
from densitylib.ui.widgets import inputs


def choose_table() -> None:
    """One row: the upload, the samples and, if a table is in use, its sheet and column."""
    session = state.session()
    table = session.table
    sheets = table.reading.sheets if table and table.reading else ()
    widths = [6, 1.5, 4, *[3] * (len(sheets) > 1), 4]
    upload, paste, tables, *last = st.columns(widths, vertical_alignment="bottom")
    with upload:
        uploader("file", "Your own file: CSV, Excel or Parquet", session.upload)
    with paste.popover("Paste", width="stretch"), st.form("paste", border=False):
        st.text_area("Numbers, or cells copied from a spreadsheet", key="pasted")
        st.form_submit_button("Use these", on_click=_pasted)
    options = {own.id: own.name for own in reversed(session.own_tables.values())}
    options |= {key: sample.label for key, sample in SAMPLES.items()}
    with tables:
        inputs.select(
            "table",
            "Table or sample",
            options,
            table.id if table else None,
            session.switch,
            placeholder="Or choose a sample",
        )
    if table and table.upload:
        with last[0]:
            open_sheet = partial(session.open_sheet, table.upload)
            reading_options.choose_sheet("table", sheets, table.sheet, open_sheet)
    if table:
        with last[-1]:
            choose_column(table)


def choose_column(table: Table) -> None:
    names, column = table.fact(numeric_columns), state.study().column
    inputs.select("column", "Column", names, column, lambda new: state.update(column=new))


def refusal() -> None:
    session = state.session()
    with st.container():
        if session.refusal:
            dismiss = partial(session.choose, session.study)
            reading_options.refused("refused", session.refusal, session.load, dismiss)


def uploader(name: str, label: str, take: Callable[[Upload], None]) -> None:
    """Empties itself after each file, so that Streamlit keeps no copy of it."""
    with stop_on_error():  # the option also limits the server's route, however it was started
        config.set_option("server.maxUploadSize", limits().megabytes)
    key = f"{name}:{st.session_state.get('uploads', 0)}"

    def on_change() -> None:
        if (file := st.session_state[key]) and (context := get_script_run_ctx()):
            st.session_state.uploads = st.session_state.get("uploads", 0) + 1
            context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)  # type: ignore[attr-defined]
            inputs.attempt(lambda: take(Upload(file.name, file.getvalue())))

    st.file_uploader(label, key=key, on_change=on_change)


def _pasted() -> None:
    upload = Upload("Pasted numbers", st.session_state.pasted.encode())
    inputs.attempt(lambda: state.session().upload(upload))
