"""Choosing a joint model and its settings, which are kept among the study's view values."""

from collections.abc import Callable, Hashable, Iterable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import TypeVar

import streamlit as st

from densitylib.comparison.leaderboard import ENSEMBLE
from densitylib.core.density import Density
from densitylib.core.estimator import Estimator
from densitylib.core.settings import Setting, Value
from densitylib.estimators.joint.registry import SEVERAL_COLUMNS
from densitylib.ui import controls, text
from densitylib.ui.workspace import Workspace, explained

T = TypeVar("T")
LABELS = {key: model.label for key, model in SEVERAL_COLUMNS.items()} | {ENSEMBLE: "Ensemble"}


@dataclass(frozen=True)
class Chosen:
    """It is fitted only when a view asks for its density."""

    lab: Workspace
    estimator: Estimator | None  # None for the ensemble

    @property
    def density(self) -> Density:
        if self.estimator is None:
            return self.lab.board().best
        with explained(), working("Fitting"):
            return self.lab.tuned(self.estimator).density

    def cached(self, key: tuple[Hashable, ...], compute: Callable[[Density], T]) -> T:
        density = self.density
        with working("Drawing"):
            return self.lab.cached((*key, density), lambda: compute(density))

    @property
    def summary(self) -> str:
        """What tuning chose, or the ensemble's heaviest members."""
        if self.estimator is None:
            members = list(self.density.params.items())[:3]
            return "Mostly " + "; ".join(f"{LABELS[key]} {share:.0%}" for key, share in members)
        with explained(), working("Fitting"):
            chosen = self.lab.tuned(self.estimator).estimator.chosen(self.lab.data)
        used = ", ".join(f"{name} {text.number(value)}" for name, value in chosen.items())
        return f"In use: {used}" if used else ""


def working(doing: str) -> AbstractContextManager[object]:
    return st.spinner(doing, show_time=True)


def choose(lab: Workspace) -> Chosen:
    key = controls.choice("joint_model", "Model", LABELS, "mixture")
    if key == ENSEMBLE:
        return Chosen(lab, None)
    estimator = SEVERAL_COLUMNS[key].estimator
    if names := list(estimator.settings()):
        with st.expander("Settings"):
            estimator = configured(estimator, key, names)
    return Chosen(lab, estimator)


def configured(estimator: Estimator, prefix: str, names: Iterable[str]) -> Estimator:
    """Draws a control for each of these settings. An empty box leaves its setting as it is."""
    declared, values = estimator.settings(), {}
    for name in names:
        default = getattr(estimator, name, getattr(getattr(estimator, "inner", None), name, None))
        values[name] = _control(f"joint:{prefix}:{name}", declared[name], default)

    return estimator.configured(**values)


def _control(name: str, setting: Setting, default: Value | None) -> Value | None:
    if setting.range is not None:
        low, high = map(float, setting.range)
        value = controls.number(
            name,
            setting.label,
            None,
            min_value=low,
            max_value=high,
            step=1.0 if setting.whole else None,
            placeholder="automatic" if default is None else text.number(float(default)),
            help=setting.help,
        )
        return round(value) if value is not None and setting.whole else value
    if setting.choices:
        return controls.choice(
            name, setting.label, setting.choices, str(default), help=setting.help
        )
    return controls.toggle(name, setting.label, bool(default), help=setting.help)
