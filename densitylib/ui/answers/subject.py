"""The model that questions are put to, and the layout that every answer shares."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import streamlit as st

from densitylib.analysis.answers.intervals import Uncertainty
from densitylib.analysis.answers.questions import close_models
from densitylib.analysis.answers.widened import Widened
from densitylib.analysis.picture import Picture
from densitylib.comparison.leaderboard import Leaderboard
from densitylib.core.arrays import Interval
from densitylib.core.density import Density
from densitylib.figures import answers, fit
from densitylib.ui import controls, standings
from densitylib.ui.workspace import Workspace, progress_bar


@dataclass(frozen=True)
class Subject:
    lab: Workspace
    board: Leaderboard
    key: str

    @classmethod
    def chosen(cls, lab: Workspace, board: Leaderboard) -> Self:
        """Draws the picker."""
        return cls(lab, board, standings.choose_model(lab, board))

    @property
    def curve(self) -> fit.Curve:
        return standings.curve(self.board, self.key)

    @property
    def known(self) -> Uncertainty:
        def compute() -> Uncertainty:
            with progress_bar("Refitting on reweighted rows") as progress:
                return Uncertainty.of(
                    self.board, self.key, self.lab.data, self.lab.study.seed, progress
                )

        return self.lab.cached(("uncertainty", self.board, self.key), compute)

    @property
    def rivals(self) -> list[Density]:
        def compute() -> list[Density]:
            with progress_bar("Fitting the models close to best") as progress:
                return close_models(self.board, self.lab.data, progress)

        return self.lab.cached(("close models", self.board), compute)

    def chart(
        self,
        picture: Picture,
        region: Sequence[Interval],
        name: str,
        marks: Sequence[float],
        interval: Interval | None = None,
    ) -> None:
        known = self.known
        wide = Widened.of(picture, *marks, *(interval or ()))
        curve = self.curve._replace(density=known.density)
        controls.show(answers.shaded(wide, curve, known, region, name, marks, interval))
        if not all(wide.window[0] <= mark <= wide.window[1] for mark in marks):
            st.caption("The marked value lies off the chart.")
