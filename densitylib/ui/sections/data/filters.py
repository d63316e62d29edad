"""The controls that filter rows."""

from datetime import date
from functools import partial
from typing import Any

import streamlit as st

from densitylib.tables.columns import commonest_levels
from densitylib.tables.dates import date_formats, days
from densitylib.tables.filters import MOST_FILTERS, Filter
from densitylib.ui.sections.data.description import edit_limits, with_end
from densitylib.ui.shell import state
from densitylib.ui.shell.table import Table
from densitylib.ui.shell.workspace import Workspace
from densitylib.ui.widgets import inputs, text

FEW_LEVELS = 12  # with more, numbers are filtered by range


def edit_filters(workspace: Workspace) -> None:
    table = workspace.table
    rules = [rule for rule in workspace.study.filters if rule.column in table.frame.columns]
    inputs.multiselect(
        "filters",
        "Filter by",
        list(table.frame.columns),
        [rule.column for rule in rules],
        lambda names: state.update(filters=[_rule(name) for name in names]),
        max_selections=MOST_FILTERS,
    )
    for rule in rules:
        name, levels = rule.column, table.fact(commonest_levels, rule.column)
        numeric = table.frame[name].dtype.kind in "fiu"
        if not rule.levels and (formats := table.fact(date_formats, name)):
            _edit_dates(table, rule, formats)
        elif not rule.levels and numeric and (len(levels) > FEW_LEVELS or rule.active):
            st.text(name)
            edit_limits(f"limits:{name}", "limit", rule.limits, partial(_save_end, name, "limits"))
        else:
            inputs.multiselect(
                f"levels:{name}",
                text.literal(name),
                list(dict.fromkeys([*levels, *rule.levels])),
                rule.levels,
                lambda new, name=name: _save(name, levels=new),  # type: ignore[misc]
                placeholder="Keep every value",
            )


def _edit_dates(table: Table, rule: Filter, formats: list[str]) -> None:
    name = rule.column
    st.text(name)
    chosen = rule.date_format or (formats[0] if len(formats) == 1 else None)
    if len(formats) > 1:
        orders = {
            own: "The day" if own.find("%d") < own.find("%m") else "The month" for own in formats
        }
        save = lambda new: _save(name, date_format=new)  # noqa: E731
        inputs.select(
            f"date_format:{name}", "Which comes first?", orders, chosen, save, widget=st.radio
        )
    if chosen is None:
        return

    def extremes() -> list[date]:
        found = days(table.frame[name], chosen).dropna()
        return [found.min().date(), found.max().date()] if len(found) else [date.min, date.max]

    def save_day(side: int, day: date) -> None:
        _save(name, date_format=chosen)
        _save_end(name, "dates", side, None if day == span[side] else day)

    span = table.facts.get_or_compute(("dates", name, chosen), extremes)
    shown = [rule.dates[side] or span[side] for side in (0, 1)]
    limits = {"min_value": min(*span, *shown), "max_value": max(*span, *shown)}
    for side, (place, label) in enumerate(
        zip(st.columns(2), ("First day", "Last day"), strict=True)
    ):
        with place:
            inputs.day(
                f"dates:{name}:{side}", label, shown[side], partial(save_day, side), **limits
            )


def _rule(column: str) -> Filter:
    return next(
        (own for own in state.study().filters if own.column == column), Filter(column=column)
    )


def _save(column: str, **changes: Any) -> None:
    rules = {rule.column: rule for rule in state.study().filters}
    state.update(filters=list((rules | {column: _rule(column).changed(**changes)}).values()))


def _save_end(column: str, field: str, side: int, value: Any) -> None:
    _save(column, **{field: with_end(getattr(_rule(column), field), side, value)})
