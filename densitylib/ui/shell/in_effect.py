"""The line under each heading that lists what changes the rows. A click removes an item."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import streamlit as st

from densitylib.core import digits
from densitylib.core.splits import Split
from densitylib.sharing.study import ColumnChoices
from densitylib.tables.fields import Limits
from densitylib.tables.filters import Filter
from densitylib.tables.reading import join_codes
from densitylib.ui.shell import reading_options, state
from densitylib.ui.shell.workspace import Workspace
from densitylib.ui.widgets import text

LEVELS_NAMED = 4


class Item(NamedTuple):
    words: str
    remove: Callable[[], None]


def show(workspace: Workspace, columns: Sequence[str]) -> None:
    items = list(_of_table(workspace))
    for name in columns:
        items += _of_column(name, workspace.study.about(name), workspace.several)
    with st.container(horizontal=True, gap="xsmall", key="in_effect"):
        for at, item in enumerate(items):
            st.button(
                text.literal(item.words),
                f"in_effect:{at}:{hash(item.words)}",
                icon=":material/close:",
                icon_position="right",
                on_click=item.remove,
            )


def _of_table(workspace: Workspace) -> Iterator[Item]:
    study = workspace.study
    for rule in study.filters:
        if rule.active:
            yield Item(
                f"Filter: {rule.column} {_condition(rule)}", partial(_remove_filter, rule.column)
            )
    if study.weights:
        kind = {"counts": "Counts", "survey": "Survey weights", None: "Weights"}[study.weight_kind]
        unused = " (not applied to this column itself)" * (workspace.roles.weights is None)
        remove = partial(state.update, weights=None, weight_kind=None)
        yield Item(f"{kind}: {study.weights}{unused}", remove)
    if codes := study.reading.missing:
        yield Item(f"Missing: {join_codes(codes)}", partial(reading_options.reread, missing=()))
    for option, words in reading_options.set_by_hand(study.reading).items():
        yield Item(words, partial(reading_options.reread, **{option: None}))
    if study.split != Split():
        tested = f"the last of {study.parts} parts" if study.last_rows else f"{study.parts} parts"
        remove = partial(state.update, seed=Split.seed, parts=Split.parts, last_rows=False)
        yield Item(f"Split: {tested}, seed {study.seed}", remove)


def _of_column(name: str, choices: ColumnChoices, several: bool) -> Iterator[Item]:
    def item(role: str, words: str, *fields: str) -> Item:
        return Item(
            f"{role} of {name}: {words}",
            partial(state.update_column, name, **dict.fromkeys(fields)),
        )

    if choices.censoring:
        yield item("Censoring", _censoring(choices), "censoring", "censor_column", "censor_level")
    if choices.truncation:
        yield item("Cut-offs", _range(choices.truncation), "truncation")
    unused = " (not applied to several columns)" * several
    if choices.resolution is not None:
        yield item("Resolution", digits.exact(choices.resolution) + unused, "resolution")
    if choices.bounds:
        yield item("Bounds", _range(choices.bounds) + unused, "bounds")
    if choices.point_masses is not None:
        listed = "; ".join(map(digits.exact, choices.point_masses)) or "none"
        yield item("Point masses", listed + unused, "point_masses")


def _remove_filter(column: str) -> None:
    state.update(filters=[rule for rule in state.study().filters if rule.column != column])


def _condition(rule: Filter) -> str:
    more = len(rule.levels) - LEVELS_NAMED
    levels = f"is {', '.join(rule.levels[:LEVELS_NAMED])}" + f" or {more:,} more" * (more > 0)
    parts = [
        rule.levels and levels,
        rule.limits != (None, None) and _range(rule.limits),
        rule.dates != (None, None) and _span(*(str(day) if day else None for day in rule.dates)),
    ]
    return ", ".join(part for part in parts if isinstance(part, str))


def _range(limits: Limits) -> str:
    return _span(*(None if end is None else digits.exact(end) for end in limits))


def _span(low: str | None, high: str | None) -> str:
    if low and high:
        return f"from {low} to {high}"
    return f"from {low}" if low else f"up to {high}" if high else "none"


def _censoring(choices: ColumnChoices) -> str:
    other, level = choices.censor_column, choices.censor_level
    if other and choices.censoring == "interval":
        return f"upper bounds in {other}"
    if other and level is not None:
        return f"{choices.censoring}, where {other} is {level}"
    return "not fully chosen"
