"""The Share button and its dialog."""

import time

import streamlit as st

from densitylib.core.errors import DataError
from densitylib.sharing import links
from densitylib.sharing.address import to_query
from densitylib.sharing.snapshot import Snapshot, essential_columns
from densitylib.sharing.store import Store
from densitylib.ui import share_host, text
from densitylib.ui.workspace import Workspace

DAY = 86_400
LIFETIMES = {
    0: "Never",
    1: "After a day",
    7: "After a week",
    30: "After 30 days",
    365: "After a year",
}


@st.fragment
def share_button(lab: Workspace) -> None:
    """A fragment, so a click finds the study as the whole page left it, and redraws nothing."""
    if st.button("Share", key="share", icon=":material/share:"):
        st.session_state.pop("made_link", None)
        _dialog(lab, _columns_in_use(lab))


def _columns_in_use(lab: Workspace) -> list[str]:
    """Roles that were given on other pages do not count."""
    label = lab.study.label if "control:label" in st.session_state else None
    names = [*essential_columns(lab.study), *st.session_state.get("shown_columns", ()), label]
    return [name for name in dict.fromkeys(names) if name in lab.table.frame.columns and name]


@st.dialog("Share this page", width="medium")
def _dialog(lab: Workspace, in_use: list[str]) -> None:
    if lab.study.sample is not None:
        st.write("This link holds the page and its settings. The sample comes with the app.")
        st.code(share_host.url_with(to_query(lab.study)), None, wrap_lines=True)
    else:
        try:
            _share_upload(lab, in_use, share_host.store())
        except DataError as error:
            text.problem(error)
    if share_host.is_local(share_host.page_url()):
        st.info(
            "Only this computer can open the link, because the app runs here. To share with "
            "others, host the app: `docs/hosting.md` in Density Lab's source says how.",
            icon=":material/computer:",
        )


def _share_upload(lab: Workspace, in_use: list[str], store: Store | None) -> None:
    if "made_link" not in st.session_state:
        form = st.empty()
        with form.container():
            if (snapshot := _ask(lab, in_use, store)) is None:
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


def _ask(lab: Workspace, in_use: list[str], store: Store | None) -> Snapshot | None:
    """What to share, once the person has clicked."""
    frame, summary = lab.table.frame, st.empty()
    others = [name for name in frame.columns if name not in in_use]
    left, right = st.columns([2, 1])
    added = left.multiselect("Add columns", others, placeholder="None", disabled=not others)
    days = right.selectbox(
        "Expires", LIFETIMES, format_func=LIFETIMES.__getitem__, disabled=store is None
    )
    expires = int(time.time()) + days * DAY if days else None
    snapshot = Snapshot.take(frame, lab.study, [*in_use, *added], expires)
    summary.markdown(_contents(snapshot))
    if lab.study.filters:
        st.caption("Rows that your filters leave out are not shared.")
    if store is None:
        st.caption(
            "This host has no store: the data travels inside the link, and cannot be deleted."
        )
    return snapshot if st.button("Create link", type="primary") else None


def _contents(snapshot: Snapshot) -> str:
    rows, names = len(snapshot.frame), list(snapshot.frame.columns)
    listed = ", ".join(f"**{text.literal(name)}**" for name in names)
    until = snapshot.expires and time.strftime(", until %d %B %Y", time.gmtime(snapshot.expires))
    return (
        f"The link carries this page's settings and {rows:,} rows of {listed}. "
        f"Anyone who has the link can read them{until or ''}."
    )
