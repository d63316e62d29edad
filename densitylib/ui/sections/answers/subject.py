"""The model that questions are put to, and the layout that every answer shares."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import streamlit as st

from densitylib.analysis.answers.marked_plot import MarkedPlotData
from densitylib.analysis.answers.questions import close_models
from densitylib.analysis.plot_data import PlotData
from densitylib.comparison.leaderboard import Leaderboard
from densitylib.core.arrays import Interval
from densitylib.core.distributions.univariate import UnivariateDensity
from densitylib.figures import answers, fit
from densitylib.inference.bootstrap import Bootstrap
from densitylib.ui.shell.workspace import Workspace, progress_bar, stop_on_error
from densitylib.ui.widgets import controls, standings


@dataclass(frozen=True)
class Subject:
    workspace: Workspace
    board: Leaderboard
    key: str

    @classmethod
    def chosen(cls, workspace: Workspace, board: Leaderboard) -> Self:
        """Draws the picker."""
        return cls(workspace, board, standings.choose_model(workspace, board))

    @property
    def curve(self) -> fit.Curve:
        return standings.curve(self.board, self.key)

    @property
    def bootstrap(self) -> Bootstrap:
        with stop_on_error(), progress_bar("Bootstrapping") as progress:
            return self.board.bootstrap(self.key, progress=progress)

    @property
    def rivals(self) -> list[UnivariateDensity]:
        def compute() -> list[UnivariateDensity]:
            with progress_bar("Fitting the models close to best") as progress:
                return close_models(self.board, progress)

        return self.workspace.cached(("close models", self.board), compute)

    def chart(
        self,
        plot_data: PlotData,
        region: Sequence[Interval],
        name: str,
        marks: Sequence[float],
        interval: Interval | None = None,
    ) -> None:
        bootstrap = self.bootstrap
        wide = MarkedPlotData.including(plot_data, *marks, *(interval or ()))
        curve = self.curve._replace(density=bootstrap.density)
        controls.show(answers.shaded(wide, curve, bootstrap, region, name, marks, interval))
        if not all(wide.window[0] <= mark <= wide.window[1] for mark in marks):
            st.caption("The marked value lies off the chart.")
