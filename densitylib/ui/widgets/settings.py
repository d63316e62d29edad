"""Widgets for an estimator's settings, drawn from their declarations."""

from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from densitylib.core import digits
from densitylib.core.estimator import Estimator
from densitylib.core.settings import Setting, Value
from densitylib.sharing.study import UNCHOSEN
from densitylib.ui.shell import state
from densitylib.ui.shell.workspace import Workspace
from densitylib.ui.widgets import inputs

VALIDATION, BY_HAND = "(validation)", "(by hand)"


def save(column: str, key: str, name: str, value: Any) -> None:
    every, default = state.study().about(column).settings, UNCHOSEN.estimator(key)
    own = every.get(key, {}) | {name: value}
    own = {n: v for n, v in own.items() if v is not None and v != getattr(default, n, None)}
    if name == "scale":  # these belong to the scale that they were set on
        own.pop("reflect", None)
        if not isinstance(own.get("bandwidth", ""), str):
            del own["bandwidth"]
    default.configured(**own)  # refuses a value that is out of range
    state.update_column(column, settings={k: v for k, v in (every | {key: own}).items() if v})


def panel(
    workspace: Workspace,
    title: str,
    key: str,
    names: Iterable[str],
    automatic: Mapping[str, float] | None = None,
) -> None:
    """A folded section, which is open while one of its settings is changed."""
    names = list(names)
    with st.expander(title, expanded=bool(workspace.choices.settings.get(key, {}).keys() & names)):
        show(workspace, key, names, automatic)


def show(
    workspace: Workspace,
    key: str,
    names: Iterable[str],
    automatic: Mapping[str, float] | None = None,
) -> None:
    """`automatic` holds what a setting that is left empty comes to."""
    default, given = UNCHOSEN.estimator(key), workspace.choices.settings.get(key, {})
    for name in names:
        usual = (automatic or {}).get(name, default_of(default, name))
        save_own = partial(save, workspace.column, key, name)
        widget(
            f"{key}:{name}:{workspace.column}",
            default.settings()[name],
            given.get(name),
            usual,
            save_own,
        )


def default_of(estimator: Estimator, name: str) -> Value | None:
    return getattr(estimator, name, getattr(getattr(estimator, "inner", None), name, None))


def widget(name: str, setting: Setting, value: Any, default: Any, save: inputs.Save) -> None:
    """A `value` of None leaves the setting at its `default`."""
    label, shown = setting.label, default if value is None else value
    if setting.range is not None:
        hint = "automatic" if default is None else digits.number(default, digits=6)
        inputs.optional_number(name, label, value, save, placeholder=hint, help=setting.help)
    elif setting.choices:
        inputs.select(name, label, setting.choices, shown, save, help=setting.help)
    else:
        inputs.toggle(name, label, bool(shown), save, help=setting.help)


def tunable(
    workspace: Workspace, key: str, name: str, in_use: float | None, typical: float = 1.0
) -> None:
    """A slider at the value `in_use`, and how that is chosen. Moving the slider sets it by hand."""
    estimator, save_own = (
        workspace.choices.estimator(key),
        partial(save, workspace.column, key, name),
    )
    setting, value = estimator.settings()[name], getattr(estimator, name)
    assert setting.range is not None
    if setting.whole:
        stops = np.unique(np.geomspace(*setting.range, 80).round()).astype(int).tolist()
    else:
        stops = [float(f"{stop:.2g}") for stop in typical * np.geomspace(1 / 60, 12, 60)]
    way = VALIDATION if value is None else value if isinstance(value, str) else BY_HAND
    shown = value if way == BY_HAND else in_use or stops[len(stops) // 3]
    shown = value if way == BY_HAND else int(shown) if setting.whole else float(f"{shown:.3g}")
    inputs.select(
        f"{key}:{name}:{workspace.column}",
        setting.label,
        {stop: digits.exact(stop) for stop in sorted({*stops, shown})},
        shown,
        save_own,
        widget=st.select_slider,
        help=setting.help,
    )
    inputs.select(
        f"{key}:{name}:way:{workspace.column}",
        "Chosen by",
        {VALIDATION: "Validation", **setting.choices, BY_HAND: "Manual"},
        way,
        lambda new: save_own({VALIDATION: None, BY_HAND: shown}.get(new, new)),
    )
