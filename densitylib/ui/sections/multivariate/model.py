"""Choosing a joint model and its settings, which are kept among the study's view values."""

from collections.abc import Callable, Hashable
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

import streamlit as st

from densitylib.comparison.models import every_model
from densitylib.core.distributions.density import AnyDensity
from densitylib.core.errors import DataError
from densitylib.core.estimator import Estimator
from densitylib.core.settings import Value
from densitylib.core.tuning import Tuned
from densitylib.estimators.naming import in_words
from densitylib.ui.shell.workspace import Workspace, stop_on_error
from densitylib.ui.widgets import controls, settings
from densitylib.ui.widgets.export import Fitted, export_menu

T = TypeVar("T")
MODELS = every_model(dimensions=2)
LABELS = {key: model.label for key, model in MODELS.items()}


@dataclass(frozen=True)
class Chosen:
    """It is fitted only when a view asks for its density."""

    workspace: Workspace
    estimator: Estimator

    @property
    def tuned(self) -> Tuned:
        with stop_on_error(), working("Fitting"):
            return self.workspace.tuned(self.estimator)

    @property
    def density(self) -> AnyDensity:
        return self.tuned.density

    def cached(self, key: tuple[Hashable, ...], compute: Callable[[AnyDensity], T]) -> T:
        density = self.density
        with working("Drawing"):
            return self.workspace.cached((*key, density), lambda: compute(density))

    @property
    def summary(self) -> str:
        """What tuning chose."""
        chosen = self.tuned.estimator.chosen(self.workspace.data)
        return f"In use: {in_words(chosen)}" if chosen else ""


def working(doing: str) -> AbstractContextManager[object]:
    return st.spinner(doing, show_time=True)


def choose(workspace: Workspace) -> Chosen:
    key = controls.choice("joint_model", "Model", LABELS, "mixture")
    estimator = configured(MODELS[key].estimator, key)
    chosen = Chosen(workspace, estimator)
    export_menu(
        workspace,
        lambda: [Fitted(key, LABELS[key], chosen.density, workspace.data, workspace.source)],
    )
    return chosen


def configured(estimator: Estimator, prefix: str, title: str = "Settings") -> Estimator:
    """Draws a control for each setting, in a section that is open while one is changed."""
    declared, given = estimator.settings(), {}
    for name, setting in declared.items():
        with suppress(DataError):  # none is saved, or a link holds nonsense
            given[name] = setting.checked(controls.saved(f"joint:{prefix}:{name}"))

    def save(name: str, value: Value | None) -> None:
        changed = value is not None and value != settings.default_of(estimator, name)
        checked = declared[name].checked(value) if changed else None
        controls.remember(f"joint:{prefix}:{name}", None, checked)

    if declared:
        with st.expander(title, expanded=bool(given)):
            for name, setting in declared.items():
                default = settings.default_of(estimator, name)
                settings.widget(
                    f"joint:{prefix}:{name}", setting, given.get(name), default, partial(save, name)
                )
    return estimator.configured(**given)
