"""Choosing the table and the column."""

import streamlit as st

from densitylib.sharing.study import Study, sample_study
from densitylib.tables.columns import numeric_columns
from densitylib.tables.reading import AmbiguousFile, ReadOptions
from densitylib.tables.samples import SAMPLES
from densitylib.ui import controls, state, text


def choose_table(table: state.Table | None = None) -> None:
    """One row: the upload, the samples and, given the `table` in use, its column."""
    upload, paste, samples, column = st.columns([6, 1.5, 4, 4], vertical_alignment="bottom")
    upload.file_uploader("Your own file: CSV, Excel or Parquet", key="file", on_change=_uploaded)
    with paste.popover("Paste", width="stretch"), st.form("paste", border=False):
        st.text_area("Numbers, or cells copied from a spreadsheet", key="pasted")
        st.form_submit_button("Use these", on_click=_pasted)
    own = state.own_table()
    # The name is part of the option, or the box would go on showing the last file's name.
    options = {f"own:{own.name}": own.name} if own else {}
    current = state.study().sample or next(iter(options), None)
    options |= {key: sample.label for key, sample in SAMPLES.items()}
    with samples:
        controls.bound(
            st.selectbox,
            "sample",
            current,
            _switch,
            "Table or sample",
            list(options),
            format_func=options.get,
            placeholder="Or choose a sample",
        )
    if table is not None:
        with column:
            choose_column(table)


def choose_column(table: state.Table) -> None:
    names, study = numeric_columns(table.frame), state.study()
    if study.column in names:
        controls.bound(
            st.selectbox,
            "column",
            study.column,
            lambda name: state.replace_study(state.study().on_column(name)),
            "Column",
            names,
        )


def upload_problem() -> None:
    """Why the last file was refused, or the question that would settle it."""
    upload = state.upload()
    if upload is None or upload.error is None:
        return
    error = upload.error
    if not isinstance(error, AmbiguousFile):
        text.problem(f"{upload.name} was not loaded. {error}")
        return
    st.warning(text.literal(f"{upload.name}: {error.question}"), icon=":material/help:")
    with st.container(horizontal=True):
        for value, meaning in error.choices.items():
            st.button(text.literal(meaning), on_click=reread, kwargs={error.option: value})


def reread(**changes: object) -> None:
    """Read the last file again, with some options changed."""
    upload = state.upload()
    if upload is not None:
        options = ReadOptions.model_validate(dict(upload.options) | changes)
        state.load(upload.name, upload.content, options, same_file=upload.loaded)


def _fresh_options() -> ReadOptions:
    return state.study().reading if state.table() is None else ReadOptions()


def _uploaded() -> None:
    if file := st.session_state.file:
        state.load(file.name, file.getvalue(), _fresh_options())


def _pasted() -> None:
    state.load("Pasted numbers", st.session_state.pasted.encode(), _fresh_options())


def _switch(key: str) -> None:
    if state.study().sample is None:
        st.session_state.own_study = state.study()
    own = st.session_state.get("own_study", Study(sample=None))
    state.replace_study(sample_study(key) if key in SAMPLES else own)
    if (upload := state.upload()) and not upload.loaded:
        del st.session_state.upload
