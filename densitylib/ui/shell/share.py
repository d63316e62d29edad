"""The Share button and its dialog."""

import time
from collections.abc import Iterator

import streamlit as st

from densitylib.core.errors import DataError
from densitylib.sharing import links
from densitylib.sharing.address import to_query
from densitylib.sharing.snapshot import Snapshot
from densitylib.sharing.store import Store
from densitylib.sharing.study import Study
from densitylib.tables.columns import numeric_columns
from densitylib.ui.shell import share_host, state
from densitylib.ui.shell.workspace import Workspace
from densitylib.ui.widgets import text

DAY = 86_400
LIFETIMES = {
    0: "Never",
    1: "After a day",
    7: "After a week",
    30: "After 30 days",
    365: "After a year",
}


@st.fragment
def share_button(workspace: Workspace | None, needs_table: bool) -> None:
    """A fragment, so a click finds what the whole page has used, and redraws nothing."""
    if (workspace or not needs_table) and st.button("Share", key="share", icon=":material/share:"):
        st.session_state.pop("made_link", None)
        if workspace and workspace.usage.columns:
            _dialog(workspace)
        elif needs_table:  # the click came together with a change, so the page is yet to be drawn
            st.toast("The page shows nothing to share yet. Try again once it has a chart.")
        else:
            _dialog(None)


@st.dialog("Share this page", width="medium")
def _dialog(workspace: Workspace | None) -> None:
    if workspace is None:
        st.write("This link holds the experiment and its settings, and none of your data.")
        st.code(share_host.url_with(to_query(Study(lab=state.study().lab))), None, wrap_lines=True)
    elif workspace.study.sample is not None:
        st.write("This link holds the page and its settings. The sample comes with the app.")
        _warn(workspace.usage.not_shared)
        study = workspace.study.changed(**workspace.usage.defaults)
        st.code(share_host.url_with(to_query(study)), None, wrap_lines=True)
    else:
        try:
            _share_upload(workspace, share_host.store())
        except DataError as error:
            text.problem(error)
    if share_host.is_local(share_host.page_url()):
        st.info(
            "Only this computer can open the link, because the app runs here. To share with "
            "others, host the app: `docs/hosting.md` in Density Lab's source says how.",
            icon=":material/computer:",
        )


def _share_upload(workspace: Workspace, store: Store | None) -> None:
    if "made_link" not in st.session_state:
        form = st.empty()
        with form.container():
            if (snapshot := _ask(workspace, store)) is None:
                return
            with st.spinner("Creating the link"):
                st.session_state.made_link = links.create(snapshot, store), _contents(snapshot)
        form.empty()
    link, contents = st.session_state.made_link
    st.markdown(contents)
    st.code(share_host.url_with(link.opens), None, wrap_lines=link.deletes is not None)
    if link.deletes is None:
        st.caption("The data travels inside this link, so it cannot be deleted or expire.")
    else:
        st.markdown(
            "**Keep this address to yourself.** It deletes the link, and is shown only now."
        )
        st.code(share_host.url_with(link.deletes), None, wrap_lines=True)


def _ask(workspace: Workspace, store: Store | None) -> Snapshot | None:
    """What to share, once the person has clicked."""
    frame, summary = workspace.table.frame, st.empty()
    in_use = [name for name in workspace.usage.columns if name in frame.columns]
    left, right = st.columns([2, 1])
    shared = left.multiselect("Columns in the link", list(frame.columns), in_use, wrap=True)
    days = right.selectbox(
        "Expires", LIFETIMES, format_func=LIFETIMES.__getitem__, disabled=store is None
    )
    expires = int(time.time()) + days * DAY if days else None
    study = workspace.study.changed(**workspace.usage.defaults)
    if study.column not in shared:
        measured = (
            n for n in shared if n in workspace.table.fact(numeric_columns) and n != study.label
        )
        study = study.changed(column=next(measured, None))
    snapshot = Snapshot.take(frame, study, shared, expires)
    summary.markdown(_contents(snapshot))
    _warn([*_differences(study, in_use, shared), *workspace.usage.not_shared])
    if any(rule.active for rule in study.filters):
        st.caption("Rows that your filters leave out are not shared.")
    if store is None:
        st.caption(
            "This host has no store: the data travels inside the link, and cannot be deleted."
        )
    return snapshot if st.button("Create link", type="primary") else None


def _differences(study: Study, in_use: list[str], shared: list[str]) -> Iterator[str]:
    if taken_out := [f"“{name}”" for name in in_use if name not in shared]:
        yield f"This page uses {', '.join(taken_out)}, so the recipient will see other results."
    for name in shared:
        flag = study.about(name).censoring and study.about(name).censor_column
        if flag and flag not in shared:
            yield f"Without “{flag}”, the recipient gets “{name}” with no censoring."


def _warn(sentences: list[str]) -> None:
    if sentences:
        st.warning(text.literal(" ".join(sentences)), icon=":material/visibility_off:")


def _contents(snapshot: Snapshot) -> str:
    rows, names = len(snapshot.frame), list(snapshot.frame.columns)
    listed = ", ".join(f"**{text.literal(name)}**" for name in names)
    until = snapshot.expires and time.strftime(", until %d %B %Y", time.gmtime(snapshot.expires))
    return (
        f"The link carries this page's settings and {rows:,} rows of {listed}. "
        f"Anyone who has the link can read them{until or ''}."
    )
