"""The frame of every page: the state from its address, the sidebar and the heading."""

from typing import Any

import streamlit as st

from densitylib.sharing.address import to_query
from densitylib.ui import controls, share, share_arrival, source, state
from densitylib.ui.workspace import Workspace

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
        "multivariate": ("Several columns", "scatter_plot"),
    },
    "Learn": {"lab": ("Lab", "science")},
}
# Drawn here, because Streamlit fetches an emoji or a Material icon from another host.
ICON = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32">'
    '<path d="M1 28C10 28 10 4 16 4s6 24 15 24z" fill="#1f7fc4"/></svg>'
)
PAGES = {address: page for group in NAVIGATION.values() for address, page in group.items()}


def script(address: str) -> str:
    return f"pages/{address}.py" if address else "app.py"


def open_page(address: str, title: str | None = None) -> Workspace:
    """Call this first in every page. It stops the page if there is no table to show."""
    name = PAGES[address][0]
    st.set_page_config(f"{name} · Density Lab", ICON, layout="wide")
    controls.start_page(address)
    if "study" not in st.session_state:
        share_arrival.arrive()
    table = state.table()
    if table is not None:
        state.replace_study(state.study().with_defaults(table.frame))
    _sidebar(address, table)
    write_address()
    heading = st.container(horizontal=True, vertical_alignment="bottom")
    heading.title(title or name, anchor=False, width="content")
    if table is None:
        st.info(
            "This address keeps your settings but not your data. Choose the file again, and set "
            "any row filters anew."
        )
        source.choose_table()
        source.upload_problem()
        st.stop()
    st.session_state.subject = heading.empty()
    lab = Workspace(table)
    with heading.container(width="content"):
        share.share_button(lab)
    name_columns(lab, *filter(None, [lab.study.column]))
    return lab


def name_columns(lab: Workspace, *columns: str) -> None:
    """Say beside the title which columns the page shows, if not the study's one column."""
    st.session_state.shown_columns = columns
    named = ", ".join(columns[:4]) + (f" and {len(columns) - 4} more" if len(columns) > 4 else "")
    filtered = ", filtered" if lab.study.filters else ""
    st.session_state.subject.text(
        " in ".join(filter(None, [named, lab.table.name])) + filtered, width="stretch"
    )


def write_address() -> None:
    query = _query()
    if st.query_params.to_dict() != query:  # or Back would need two presses
        st.query_params.from_dict(query)


def link(address: str, label: str | None = None, **more: Any) -> None:
    name, icon = PAGES[address]
    query = _query()
    st.page_link(
        script(address), label=label or name, icon=f":material/{icon}:", query_params=query, **more
    )


def chart_and_side() -> list[Any]:
    return st.columns([3, 1], gap="medium")


def _query() -> dict[str, str]:
    """A shared table stays in the address, so that a reload finds it again."""
    study, table = state.study(), state.table()
    if table is None or table.origin is None:
        return to_query(study)
    return table.origin.query | ({} if study == table.origin.study else to_query(study))


def _sidebar(address: str, table: state.Table | None) -> None:
    with st.sidebar:
        for group, pages in NAVIGATION.items():
            with st.container(gap=None):
                if group:
                    st.caption(group)
                for other in pages:
                    link(other)
        if table is not None and address:  # last, so that the links stay put from page to page
            source.choose_column(table)
