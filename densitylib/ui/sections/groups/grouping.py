"""The groups that a person chose, with their fits remembered."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import streamlit as st

from densitylib.analysis.groups import fits
from densitylib.analysis.groups.bayes import Classifier, group_priors
from densitylib.analysis.groups.held_out import HeldOut, held_out
from densitylib.analysis.groups.levels import (
    FEWEST_ROWS,
    MOST_GROUPS,
    USUAL_GROUPS,
    Group,
    Levels,
    balanced_pool,
)
from densitylib.analysis.plot_data import PlotData
from densitylib.core.distributions.density import AnyDensity
from densitylib.core.estimator import RegistryEntry
from densitylib.tables.columns import MOST_LEVELS
from densitylib.ui.shell import state
from densitylib.ui.shell.workspace import Workspace, progress_bar
from densitylib.ui.widgets import controls, inputs, text, views
from densitylib.ui.widgets.export import Fitted, export_menu

T = TypeVar("T")


def levels(workspace: Workspace, label: str) -> Levels:
    data, frame = workspace.data, workspace.frame
    return workspace.cached(("levels", label), lambda: Levels.from_label(data, frame[label]))


def choose_levels(workspace: Workspace, label: str) -> tuple[int, ...]:
    """The codes of the levels shown alone. A picked level that a filter hides stays picked."""
    found, picked = levels(workspace, label), workspace.study.about(label).groups
    chosen, usual = found.codes_of(picked)[:MOST_GROUPS], found.largest(USUAL_GROUPS)
    usable = sorted({*found.largest(MOST_LEVELS), *chosen})
    if len(usable) <= 2:
        return tuple(usable)
    offered = {found.names[at]: f"{found.names[at]} ({found.rows[at]:,.0f})" for at in usable}
    hidden = [name for name in picked if name not in offered]
    with st.popover("Choose groups", width="stretch"):
        inputs.multiselect(
            f"groups:{label}",
            "Levels shown alone",
            offered,
            [name for name in picked if name in offered][:MOST_GROUPS],
            lambda new: state.update_column(label, groups=[*new, *hidden]),
            max_selections=MOST_GROUPS,
            placeholder="Every level" if usual == usable else f"The {len(usual)} largest",
            help="The other levels form one group. The Data page can filter rows out.",
        )
    return tuple(chosen or usual)


def choose_model(workspace: Workspace) -> RegistryEntry:
    data = workspace.data
    models = workspace.cached(("offered",), lambda: fits.offered(data))
    models = models if workspace.several else models | workspace.choices.hand_set_models()
    labels = {key: own.label for key, own in models.items()}
    name = "joint_model" if workspace.several else "model"
    return models[
        controls.choice(
            name, "Model", labels, of=workspace.owner, help="Tuned for each group separately."
        )
    ]


@dataclass(frozen=True)
class Grouping:
    workspace: Workspace
    label: str
    alone: tuple[int, ...]
    model: RegistryEntry
    columns: tuple[int, ...] = ()  # of several columns, the positions of those in use

    def cached(self, key: tuple[Hashable, ...], compute: Callable[[], T]) -> T:
        identity = self.label, self.alone, self.columns, self.model, self.workspace.study.split
        return self.workspace.cached((*identity, *key), compute)

    def on_columns(self, positions: Sequence[int]) -> "Grouping":
        return replace(self, columns=tuple(positions))

    @property
    def groups(self) -> list[Group]:
        def compute() -> list[Group]:
            groups = levels(self.workspace, self.label).groups(self.alone)
            return [group.on_columns(self.columns) for group in groups] if self.columns else groups

        return self.workspace.cached(("groups", self.label, self.alone, self.columns), compute)

    @property
    def fitter(self) -> fits.Fitter:
        """Not remembered, since its training sets are several copies of the data."""
        return fits.Fitter(self.groups, self.model.estimator, self.workspace.study.split)

    @property
    def fitted(self) -> list[fits.Fit]:
        def compute() -> list[fits.Fit]:
            with progress_bar("Fitting") as progress:
                return self.fitter.separate([None], progress)

        return self.cached(("group fits",), compute)

    @property
    def densities(self) -> list[AnyDensity]:
        return [fit.densities[None] for fit in self.fitted]

    @property
    def held_out(self) -> HeldOut:
        def compute() -> HeldOut:
            with progress_bar("Testing on held-out rows") as progress:
                return held_out(self.fitter, progress)

        return self.cached(("held out",), compute)

    def export(self) -> None:
        def fits() -> list[Fitted]:
            model, source = self.model.label, self.workspace.source
            return [
                Fitted(
                    "group", f"{model} of {self.label} {group.name}", density, group.data, source
                )
                for group, density in zip(self.groups, self.densities, strict=True)
            ]

        export_menu(self.workspace, fits)

    def classifier(self, equal: bool) -> Classifier:
        rows = self.cached(("evened",), lambda: balanced_pool(self.groups))
        return Classifier(self.densities, group_priors(self.groups, equal), rows)

    def choose_axis(self) -> PlotData:
        """An axis on which a small group has as much say as a large one."""
        log = views.axis_choice(self.workspace).log
        return self.cached(
            ("group picture", log), lambda: PlotData(balanced_pool(self.groups), log)
        )

    def explain(self) -> None:
        """Say which rows and groups were treated specially."""
        found, groups = levels(self.workspace, self.label), self.groups
        others = sum(rows > 0 for rows in found.rows.tolist()) - len(self.alone)
        notes = []
        if len(groups) > len(self.alone) and others > 1:
            notes.append(
                f"{others:,} levels are gathered into one group: those with under {FEWEST_ROWS} "
                "rows, and those not picked under “Choose groups”."
            )
        elif others and len(groups) == len(self.alone):
            notes.append(
                f"Left out, with under {FEWEST_ROWS} rows in all: {_count(others, 'level')}."
            )
        if found.unlabelled:
            notes.append(f"Left out for want of a label: {_count(found.unlabelled, 'row')}.")
        for source, words in _SOURCES.items():
            names = [g.name for g, f in zip(groups, self.fitted, strict=True) if f.source == source]
            notes += [f"{words}: {', '.join(names)}."] if names else []
        if notes:
            st.caption(text.literal(" ".join(notes)))


def _count(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count > 1)}"


_SOURCES = {
    fits.STAND_IN: "The ensemble stands in where this model cannot be fitted",
    fits.BORROWED: "The pooled curve stands in where nearly all rows are censored or equal",
}
