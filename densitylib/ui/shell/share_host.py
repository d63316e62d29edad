"""What links need to know about where the app runs."""

import ipaddress
import os
from collections.abc import Mapping
from contextlib import suppress
from urllib.parse import urlencode, urlsplit

import streamlit as st
from streamlit.errors import StreamlitDuplicateElementKey
from streamlit.runtime.scriptrunner import get_script_run_ctx

from densitylib.sharing.store import DEFAULT_MEGABYTES, SETTING, SIZE_SETTING, Store, misconfigured

CLOUD_FRAME = "/~/+"  # Community Cloud shows the app in a frame under this path
_FRAME = "frame_address"
_REPORT_FRAME = """
export default ({ data, setStateValue }) => {
    const url = location.origin + location.pathname;
    if (window !== window.top && url !== data.url) setStateValue("url", url);
}
"""


def _setting(name: str) -> str:
    secrets = st.secrets if st.secrets.load_if_toml_exists() else {}
    return str(secrets.get(name) or os.environ.get(name, "")).strip()


def store() -> Store | None:
    address, megabytes = _setting(SETTING), _setting(SIZE_SETTING) or str(DEFAULT_MEGABYTES)
    if not megabytes.isdecimal():
        raise misconfigured(f"{SIZE_SETTING} must be a whole number.")
    return Store(address, int(megabytes)) if address else None


def page_url() -> str:
    """The page's own address as the browser sees it, and so right behind any proxy.

    `st.context.url` would cut the end off a base path such as /density-lab, taking it for a page.
    """
    context = get_script_run_ctx()
    url = context.context_info.url if context and context.context_info else ""
    return url and (_frame_url() or url).replace(CLOUD_FRAME, "", 1)


def _frame_url() -> str | None:
    """The address of the frame that shows the app, if there is one.

    In a frame of the same origin, Streamlit sends only the outer page's address, and a proxy may
    hide the frame's path from the server. So the first call draws a hidden element that asks the
    browser, and the answer comes with a rerun.
    """
    url = st.session_state.get(_FRAME, {}).get("url")
    hidden = f".st-key-{_FRAME} {{ display: none; }}"
    report = st.components.v2.component(_FRAME, css=hidden, js=_REPORT_FRAME, isolate_styles=False)
    with suppress(StreamlitDuplicateElementKey):  # one in each run is enough
        report(key=_FRAME, data={"url": url}, on_url_change=lambda: None)
    return url


def url_with(query: Mapping[str, str]) -> str:
    return f"{page_url()}?{urlencode(query)}"


def is_local(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host.rpartition(".")[2] == "localhost"
    return address.is_loopback or address.is_unspecified
