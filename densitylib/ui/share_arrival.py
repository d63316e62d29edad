"""What a visitor's first address asks for: a study, a snapshot, or a snapshot's deletion."""

from collections.abc import Mapping

import streamlit as st

from densitylib.core.errors import DataError
from densitylib.sharing import links
from densitylib.sharing.address import from_query
from densitylib.ui import share_host, state, text


def arrive() -> None:
    """Set the study and the table from the address, or end the page with the reason why not."""
    query = st.query_params.to_dict()
    try:
        if links.DELETE not in query:
            _restore(query)
            return
        _offer_deletion(query[links.DELETE])
    except DataError as error:
        st.title("This link cannot be opened", anchor=False)
        text.problem(error)
    st.button("Start afresh", on_click=st.query_params.clear)
    st.stop()


def _restore(query: Mapping[str, str]) -> None:
    if not (origin := links.origin(query)):
        state.replace_study(from_query(query))
        return
    with st.spinner("Opening the link"):
        snapshot = links.load(origin, share_host.store())
    study = links.study_in(query, snapshot.study)
    st.session_state.table = state.Table(
        "a shared table", snapshot.frame, origin=state.Origin(origin, snapshot.study)
    )
    state.replace_study(study)


def _offer_deletion(secret: str) -> None:
    """Mail scanners open addresses, so opening this one must change nothing."""
    store, key = links.required(share_host.store()), links.key_of(secret)
    if confirmed := st.session_state.get("delete_link"):
        store.delete(key)
    elif not store.holds(key):
        raise DataError("This host holds no such link. It may have expired or been deleted.")
    st.title("Delete a shared link", anchor=False)
    if confirmed:
        st.success("The link and its data are deleted.", icon=":material/check:")
        return
    st.write("This removes the link's data from the host for good. Nobody can open it afterwards.")
    st.code(share_host.url_with({links.STORED: key}), None, wrap_lines=True)
    st.button("Delete the link", key="delete_link", type="primary")
