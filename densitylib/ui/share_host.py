"""What links need to know about where the app runs."""

import ipaddress
import os
from collections.abc import Mapping
from urllib.parse import urlencode, urlsplit

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from densitylib.core.errors import DataError
from densitylib.sharing.store import DEFAULT_MEGABYTES, SETTING, SIZE_SETTING, Store

CLOUD_FRAME = "/~/+"  # Community Cloud shows the app in a frame under this path


def _setting(name: str) -> str:
    secrets = st.secrets if st.secrets.load_if_toml_exists() else {}
    return str(secrets.get(name) or os.environ.get(name, "")).strip()


def store() -> Store | None:
    address, megabytes = _setting(SETTING), _setting(SIZE_SETTING) or str(DEFAULT_MEGABYTES)
    if not megabytes.isdecimal():
        raise DataError(f"{SIZE_SETTING} must be a whole number.")
    return Store(address, int(megabytes)) if address else None


def page_url() -> str:
    """As the browser sees it, and so right behind any proxy.

    `st.context.url` would cut the end off a base path such as /density-lab, taking it for a page.
    """
    context = get_script_run_ctx()
    url = context.context_info.url if context and context.context_info else ""
    return url.replace(CLOUD_FRAME, "", 1)


def url_with(query: Mapping[str, str]) -> str:
    return f"{page_url()}?{urlencode(query)}"


def is_local(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host.rpartition(".")[2] == "localhost"
    return address.is_loopback or address.is_unspecified
