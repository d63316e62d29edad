"""The groups that a person chose, with their fits remembered."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np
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
    evened,
)
from densitylib.analysis.picture import Picture
from densitylib.core.density import Density
from densitylib.core.estimator import Model
from densitylib.sharing.study import view_key
from densitylib.ui import controls, text, views
from densitylib.ui.workspace import Workspace, progress_bar

T = TypeVar("T")
LEVELS_OFFERED = 1000


def levels(lab: Workspace) -> Levels:
    data, frame, study = lab.data, lab.frame, lab.study
    counts = frame[study.weights] if study.weights else None
    return lab.cached(("levels", study.label), lambda: Levels.of(data, frame[study.label], counts))


def choose_levels(lab: Workspace) -> tuple[int, ...]:
    """By number, which keeps a file's text out of the address. Each label has its own choice."""
    found = levels(lab)
    usable = found.largest(LEVELS_OFFERED)
    if len(usable) <= 2:
        return tuple(usable)
    names = {code: f"{found.names[code]} ({found.rows[code]:,.0f})" for code in usable}
    usual = found.largest(USUAL_GROUPS)
    with st.popover("Choose groups", width="stretch"):
        chosen = controls.choices(
            view_key("groups", str(lab.study.label)),
            "Levels shown alone",
            names,
            usual,
            max_selections=MOST_GROUPS,
            help="The other levels form one group. The Data page can filter rows out.",
        )
    return tuple(sorted(map(int, chosen or usual)))


def choose_model(lab: Workspace) -> Model | None:
    data = lab.data
    models = lab.cached(("offered",), lambda: fits.offered(data))
    models = models if lab.several else models | lab.study.hand_set_models()
    labels = {key: m.label if m else "Ensemble (recommended)" for key, m in models.items()}
    name = "joint_model" if lab.several else "model"
    return models[controls.choice(name, "Model", labels, help="Tuned for each group separately.")]


@dataclass(frozen=True)
class Grouping:
    lab: Workspace
    alone: tuple[int, ...]
    model: Model | None
    columns: tuple[int, ...] = ()  # of several columns, the positions of those in use

    def cached(self, key: tuple[Hashable, ...], compute: Callable[[], T]) -> T:
        study = self.lab.study
        identity = study.label, self.alone, self.columns, self.model, study.split
        return self.lab.cached((*identity, *key), compute)

    def on_columns(self, positions: Sequence[int]) -> "Grouping":
        return replace(self, columns=tuple(positions))

    @property
    def groups(self) -> list[Group]:
        def compute() -> list[Group]:
            groups = levels(self.lab).groups(self.alone)
            return [group.on_columns(self.columns) for group in groups] if self.columns else groups

        return self.lab.cached(("groups", self.lab.study.label, self.alone, self.columns), compute)

    @property
    def fitter(self) -> fits.Fitter:
        """Not remembered, since its training sets are several copies of the data."""
        return fits.Fitter(self.groups, self.model, self.lab.study.split)

    @property
    def fitted(self) -> list[fits.Fit]:
        def compute() -> list[fits.Fit]:
            with progress_bar("Fitting") as progress:
                return self.fitter.separate([None], progress)

        return self.cached(("group fits",), compute)

    @property
    def densities(self) -> list[Density]:
        return [fit.densities[None] for fit in self.fitted]

    @property
    def held_out(self) -> HeldOut:
        def compute() -> HeldOut:
            with progress_bar("Testing on held-out rows") as progress:
                return held_out(self.fitter, progress)

        return self.cached(("held out",), compute)

    @property
    def digits(self) -> int:
        """Enough to tell apart values that vary little for their size: 10.001 and 10.004."""
        data = self.lab.data
        return int(4 + np.log10(np.clip(abs(data.quantile(0.5)) / data.spread / 3, 1, 1e10)))

    def classifier(self, equal: bool) -> Classifier:
        rows = self.cached(("evened",), lambda: evened(self.groups))
        return Classifier(self.densities, group_priors(self.groups, equal), rows)

    def choose_axis(self) -> Picture:
        """An axis on which a small group has as much say as a large one."""
        log = views.axis_choice(self.lab).log
        return self.cached(("group picture", log), lambda: Picture(evened(self.groups), log))

    def explain(self) -> None:
        """Say which rows and groups were treated specially."""
        found, groups = levels(self.lab), self.groups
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
    fits.BORROWED: "The pooled curve stands in where nearly all rows are censored or on a pile",
}
