"""The controls that overrule the reader, and what is shown when a file is refused."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from densitylib.core.errors import DataError
from densitylib.tables.reading import (
    ONE_COLUMN,
    AmbiguousFile,
    ReadOptions,
    join_codes,
    sheet_names,
    split_codes,
)
from densitylib.ui.shell import state
from densitylib.ui.shell.session import Refusal
from densitylib.ui.shell.table import Table, Upload
from densitylib.ui.widgets import inputs, text

Load = Callable[[Upload, ReadOptions], None]
SEPARATORS = {
    ",": "Comma",
    ";": "Semicolon",
    "\t": "Tab",
    "|": "Pipe",
    " ": "Spaces",
    ONE_COLUMN: "None: one column",
}
LABELS = {
    "separator": "Separator",
    "encoding": "Encoding",
    "decimal": "Decimal mark",
    "header_row": "Header line",
}
DECIMALS = {".": "Point", ",": "Comma"}
ENCODINGS = (
    *("utf_8", "utf_16", "utf_16_be", "cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1256"),
    *("shift_jis", "gb18030", "big5", "euc_kr", "mac_roman"),
)


def set_by_hand(options: ReadOptions) -> dict[str, str]:
    """Option -> its label and value, for those that overrule detection."""
    given = options.model_dump(exclude_none=True, exclude={"sheet", "missing"})
    names = {"separator": SEPARATORS, "decimal": DECIMALS}
    return {o: f"{LABELS[o]}: {names.get(o, {}).get(value, value)}" for o, value in given.items()}


def reread(**changes: object) -> None:
    """Read the table in use again, with some options changed."""
    session = state.session()
    if session.table and session.table.upload:
        _load_with(session.load, session.table.upload, session.table.options, **changes)


def _load_with(load: Load, upload: Upload, options: ReadOptions, **changes: object) -> None:
    load(upload, ReadOptions.model_validate(dict(options) | changes))


def of_table(name: str, table: Table, load: Load) -> None:
    """Each box names what was detected until a person overrules it."""
    if table.upload and table.reading:
        _boxes(name, table.upload, table.options, table.reading.detected, load)


def choose_sheet(name: str, sheets: tuple[str, ...], sheet: str | None, save: inputs.Save) -> None:
    if len(sheets) > 1:
        inputs.select(f"{name}:sheet", f"Sheet, one of {len(sheets)}", sheets, sheet, save)


def refused(name: str, refusal: Refusal, load: Load, dismiss: Callable[[], None]) -> None:
    """Why the file was refused, or the question that would settle it."""
    error, upload, options = refusal.error, refusal.upload, refusal.options
    if isinstance(error, AmbiguousFile):
        st.warning(text.literal(f"{refusal.name}: {error.question}"), icon=":material/help:")
    else:
        subject = f"The sheet “{options.sheet}” of " * bool(options.sheet) + refusal.name
        how = " with these options" * bool(set_by_hand(options) or options.missing)
        text.problem(f"{subject} was not loaded{how}. {error}".replace("header_row", "Header line"))
    with st.container(horizontal=True):
        if upload and isinstance(error, AmbiguousFile):
            for value, meaning in error.choices.items():
                answer = partial(_load_with, load, upload, options, **{error.option: value})
                st.button(text.literal(meaning), f"{name}:answer:{value}", on_click=answer)
        if upload:
            with st.popover("Read it another way"):
                sheet = partial(_load_with, load, upload, ReadOptions())
                choose_sheet(name, _sheets(upload), options.sheet, lambda new: sheet(sheet=new))
                _boxes(name, upload, options, ReadOptions(), load)
        st.button("Dismiss", f"{name}:dismiss", on_click=dismiss, type="tertiary")


def _sheets(upload: Upload) -> tuple[str, ...]:
    try:
        return sheet_names(upload.content)
    except DataError:  # which is then the refusal itself
        return ()


def _boxes(name: str, upload: Upload, options: ReadOptions, found: ReadOptions, load: Load) -> None:
    def save(option: str, value: Any) -> None:
        _load_with(load, upload, options, **{option: value})

    def detect(value: object) -> str:
        return "Detect" if value is None else f"Found: {value}"

    def box(option: str, named: dict[str, str]) -> None:
        value = getattr(options, option)
        none = detect(named.get(getattr(found, option)) if value is None else None)
        inputs.select(
            f"{name}:{option}", LABELS[option], named, value, partial(save, option), none=none
        )

    with st.container(horizontal=True):
        if found.sheet is None:
            box("separator", SEPARATORS)
            box("encoding", {own: own for own in ENCODINGS})
        box("decimal", DECIMALS)
        inputs.optional_number(
            f"{name}:header_row",
            "Header line (0: none)",
            options.header_row,
            partial(save, "header_row"),
            placeholder=detect(found.header_row),
        )
        inputs.text_box(
            f"{name}:missing",
            "Codes for missing",
            join_codes(options.missing),
            lambda codes: save("missing", split_codes(codes)),
            placeholder="-999, 9999",
        )
