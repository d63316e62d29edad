"""The frame of every page: the state from its address, the sidebar and the heading."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from densitylib.ui.shell import history, in_effect, share, source, state
from densitylib.ui.shell.workspace import Workspace

# Group -> page address -> title and icon.
NAVIGATION = {
    "": {
        "": ("Data", "table_chart"),
        "leaderboard": ("Leaderboard", "leaderboard"),
        "answers": ("Answers", "help"),
        "groups": ("Groups", "groups"),
    },
    "Methods": {
        "parametric": ("Parametric", "function"),
        "bayesian": ("Bayesian", "update"),
        "histogram": ("Histogram", "bar_chart"),
        "kde": ("KDE", "waves"),
        "mixture": ("Mixture", "stacked_line_chart"),
        "multivariate": ("Multivariate and PCA", "scatter_plot"),
    },
    "Learn": {"lab": ("Lab", "science")},
}
# Drawn here, because Streamlit fetches an emoji or a Material icon from another host.
ICON = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32">'
    '<path d="M1 28C10 28 10 4 16 4s6 24 15 24z" fill="#1f7fc4"/></svg>'
)
PAGES = {address: page for group in NAVIGATION.values() for address, page in group.items()}
COLUMNS_NAMED = 4


def script(address: str) -> str:
    return f"pages/{address}.py" if address else "app.py"


def open_page(address: str, title: str | None = None, one_column: bool = True) -> Workspace:
    """Call this first in every page. It stops the page if there is no table to show.

    A page that may show more than the `one_column` calls `name_columns` once it knows which.
    """
    workspace = require_table(open_frame(address, title))
    if one_column:
        name_columns(workspace)
    return workspace


def open_frame(address: str, title: str | None = None) -> Workspace | None:
    """For a page that can do without a table."""
    name = PAGES[address][0]
    st.set_page_config(f"{name} · Density Lab", ICON, layout="wide")
    history.follow_address(address)
    session = state.session()
    _sidebar(address)
    workspace = Workspace(session.table, session.study) if session.table else None
    with st.container(gap="xsmall"):
        heading = st.container(horizontal=True, vertical_alignment="bottom")
        heading.title(title or name, anchor=False, width="content")
        st.session_state.subject = heading.empty(), st.container()
        with heading.container(width="content"):
            share.share_button(workspace, needs_table=address != "lab")
        if workspace and address:
            source.refusal()
    return workspace


def require_table(workspace: Workspace | None) -> Workspace:
    if workspace is None:
        st.info("This address keeps your choices but not your data. Choose the file again.")
        source.choose_table()
        source.refusal()
        st.stop()
    return workspace


def name_columns(workspace: Workspace, columns: Sequence[str] | None = None) -> None:
    """Say by the title which columns the page shows, and what changes their rows."""
    beside, below = st.session_state.subject
    columns = columns or (
        workspace.columns if workspace.columns is not None else [workspace.column]
    )
    more = len(columns) - COLUMNS_NAMED
    named = ", ".join(columns[:COLUMNS_NAMED]) + f" and {more} more" * (more > 0)
    beside.text(" in ".join(filter(None, [named, workspace.source])), width="stretch")
    with below:
        in_effect.show(workspace, columns)


def link(address: str, label: str | None = None, **more: Any) -> None:
    name, icon = PAGES[address]
    st.page_link(
        script(address),
        label=label or name,
        icon=f":material/{icon}:",
        query_params=history.current_query(),
        **more,
    )


def chart_and_side() -> list[Any]:
    return st.columns([3, 1], gap="medium")


def _sidebar(address: str) -> None:
    with st.sidebar:
        for group, pages in NAVIGATION.items():
            with st.container(gap=None):
                if group:
                    st.caption(group)
                for other in pages:
                    link(other)
        # Last, so that the links stay put from page to page.
        if (table := state.session().table) and address:
            source.choose_column(table)
