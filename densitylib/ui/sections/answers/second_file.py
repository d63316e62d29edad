"""Choosing a second file, whose rows the table's model scores."""

import streamlit as st

from densitylib.tables.reading import ReadOptions
from densitylib.ui.shell import reading_options, source, state
from densitylib.ui.shell.session import SecondFile
from densitylib.ui.shell.table import Table, Upload
from densitylib.ui.shell.workspace import Workspace
from densitylib.ui.widgets import text


def choose(workspace: Workspace) -> Table | None:
    session = state.session()
    second = (
        session.second
        if session.second.owner == workspace.table.id
        else SecondFile(workspace.table.id)
    )

    def load(upload: Upload, options: ReadOptions) -> None:
        session.second = second
        second.load(upload, options)

    def dismiss() -> None:
        second.refusal = None

    def remove() -> None:
        session.second = SecondFile()

    table = second.table
    with st.expander("Score a second file", expanded=bool(table or second.refusal)):
        like_the_first = ReadOptions(missing=workspace.study.reading.missing)
        label = "It needs the same column names."
        source.uploader("second_file", label, lambda upload: load(upload, like_the_first))
        if second.refusal:
            reading_options.refused("second_refused", second.refusal, load, dismiss)
        if table and (upload := table.upload) and table.reading:
            with st.popover("Reading options", width="stretch"):
                reading_options.choose_sheet(
                    "second",
                    table.reading.sheets,
                    table.sheet,
                    lambda new: load(upload, like_the_first.model_copy(update={"sheet": new})),
                )
                reading_options.of_table("second", table, load)
            st.button(f"Remove {text.literal(table.name)}", on_click=remove, width="stretch")
            workspace.usage.not_shared.append(
                f"The link does not carry {table.name}, so the recipient will see the unusual rows "
                "of the first table instead. Download the ranked rows to send those."
            )
    return table
