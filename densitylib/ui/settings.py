"""Widgets for an estimator's settings, drawn from their declarations."""

from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from densitylib.core.errors import DataError
from densitylib.core.settings import Setting
from densitylib.estimators.registry import lookup
from densitylib.ui import controls, state, text

VALIDATION, BY_HAND = "(validation)", "(by hand)"


def save(key: str, name: str, value: Any) -> None:
    study = state.study()
    own = {n: v for n, v in (study.settings.get(key, {}) | {name: value}).items() if v is not None}
    if name == "scale" and isinstance(own.get("bandwidth"), float):
        del own["bandwidth"]  # it was in the units of the other scale
    try:
        lookup(key, 1).estimator.configured(**own)
    except DataError as error:
        st.toast(text.literal(error), icon=":material/error:")
    else:
        state.update(settings={k: v for k, v in (study.settings | {key: own}).items() if v})


def widgets(key: str, names: Iterable[str], automatic: Mapping[str, float] | None = None) -> None:
    """`automatic` holds what a setting that is left empty comes to."""
    estimator, given = state.study().estimator(key), state.study().settings.get(key, {})
    for name in names:
        setting = estimator.settings()[name]
        draw = partial(_draw, key, name, setting)
        if setting.range is not None:
            default = (automatic or {}).get(name, getattr(estimator, name, None))
            hint = "automatic" if default is None else text.number(default)
            value = float(given[name]) if name in given else None
            draw(st.number_input, value, value=None, format="%g", placeholder=hint)
        elif setting.choices:
            draw(
                st.selectbox,
                getattr(estimator, name),
                list(setting.choices),
                format_func=setting.choices.get,
            )
        else:
            draw(st.toggle, getattr(estimator, name))


def _draw(
    key: str, name: str, setting: Setting, widget: Any, shown: Any, *args: Any, **more: Any
) -> None:
    on_change = partial(save, key, name)
    controls.bound(
        widget, f"{key}:{name}", shown, on_change, setting.label, *args, help=setting.help, **more
    )


def tunable(key: str, name: str, in_use: float | None, typical: float = 1.0) -> None:
    """A slider at the value `in_use`, and how that is chosen. Moving the slider sets it by hand."""
    estimator = state.study().estimator(key)
    setting, value = estimator.settings()[name], getattr(estimator, name)
    assert setting.range is not None
    if setting.whole:
        stops = np.unique(np.geomspace(*setting.range, 80).round()).astype(int).tolist()
    else:
        stops = [float(f"{stop:.2g}") for stop in typical * np.geomspace(1 / 60, 12, 60)]
    shown = in_use or (value if isinstance(value, int | float) else stops[len(stops) // 3])
    shown = int(shown) if setting.whole else float(f"{shown:.3g}")
    _draw(
        key,
        name,
        setting,
        st.select_slider,
        shown,
        sorted({*stops, shown}),
        format_func=text.number,
    )
    ways = {VALIDATION: "Validation", **setting.choices, BY_HAND: "Hand"}
    way = VALIDATION if value is None else value if isinstance(value, str) else BY_HAND
    controls.bound(
        st.selectbox,
        f"{key}:{name}:way",
        way,
        lambda new: save(key, name, {VALIDATION: None, BY_HAND: shown}.get(new, new)),
        "Chosen by",
        list(ways),
        format_func=ways.get,
    )
