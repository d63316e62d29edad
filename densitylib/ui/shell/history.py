"""The browser's address. It is read on arrival and after Back or Forward, and else written."""

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from densitylib.core.errors import DataError
from densitylib.sharing import links
from densitylib.ui.shell import share_host, state
from densitylib.ui.shell.session import Session
from densitylib.ui.widgets import text


def follow_address(page: str) -> None:
    """Keep the session and the address in step, or end the page with why the address is of no use.

    Any other rerun may carry an address from before the last change, so it is not read.
    """
    query, context = st.query_params.to_dict(), get_script_run_ctx()
    if "session" not in st.session_state or (context and context.is_history_navigation):
        _restore(query)
        st.session_state.restored = query, state.session().query()
    session = state.session()
    if st.session_state.get("page") != page:
        st.session_state.page, session.refusal, session.second.refusal = page, None, None
    current = st.session_state.query = session.query()
    # Each write adds a step to the history, so an address that means the same stays as it is.
    if query != current and (query, current) != st.session_state.restored:
        st.query_params.from_dict(current)


def current_query() -> dict[str, str]:
    return st.session_state.query


def _restore(query: dict[str, str]) -> None:
    try:
        if links.DELETE not in query:
            session = st.session_state.get("session") or Session()
            session.restore(query, share_host.store)
            st.session_state.session = session
            return
        st.session_state.pop("session", None)
        _offer_deletion(query[links.DELETE])
    except DataError as error:
        st.session_state.pop("session", None)
        st.title("This link cannot be opened", anchor=False)
        text.problem(error)
    st.button("Start afresh", on_click=st.query_params.clear)
    st.stop()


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
