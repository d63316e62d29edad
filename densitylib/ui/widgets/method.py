"""The pieces that every method page shares."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from importlib.resources import files

import streamlit as st

from densitylib.core.errors import DataError
from densitylib.core.tuning import Tuned
from densitylib.estimators.naming import model_label
from densitylib.figures import fit, scores
from densitylib.sharing.study import MOST_BY_HAND, ColumnChoices, HandSet
from densitylib.ui.shell import page, state
from densitylib.ui.shell.workspace import Workspace
from densitylib.ui.widgets import controls, text, views
from densitylib.ui.widgets.export import export_model


@dataclass(frozen=True)
class Method:
    """A model with the study's settings: fitted, or with the reason why it could not be."""

    workspace: Workspace
    key: str
    tuned: Tuned | None
    refusal: str = ""

    @classmethod
    def fitted(cls, workspace: Workspace, key: str) -> "Method":
        try:
            return cls(workspace, key, workspace.tuned(workspace.choices.estimator(key)))
        except DataError as error:
            return cls(workspace, key, None, str(error))

    @property
    def label(self) -> str:
        return model_label(self.workspace.choices.estimator(self.key))

    @property
    def curves(self) -> list[fit.Curve]:
        own = [fit.Curve.for_model(self.key, self.label, self.tuned.density)] if self.tuned else []
        return views.with_truth(self.workspace, own)

    def in_use(self, name: str) -> float | None:
        if (tuned := self.tuned) is None:
            return None
        return self.workspace.cached(
            ("chosen", tuned.estimator),
            lambda: tuned.estimator.chosen(self.workspace.data.without_masses),
        ).get(name)

    def warn(self) -> None:
        if self.refusal:
            st.warning(text.literal(self.refusal), icon=":material/block:")

    def validation_tab(self, name: str) -> dict[str, Callable[[], None]]:
        def draw() -> None:
            untuned = replace(self.workspace.choices.estimator(self.key), **{name: None})
            try:
                curve = self.workspace.tuned(untuned).curve
            except DataError:
                curve = None
            if curve is None:
                st.info("There are too few rows to tune on.")
                return
            controls.show(scores.validation(curve, self.key, self.in_use(name) or 1))
            st.caption(
                "Each candidate was fitted on training rows and scored on the others. Higher is "
                "better. Bars reach two standard errors of the difference from the best."
            )

        return {"Validation": draw} if self.tuned else {}

    def actions(self) -> None:
        if self.tuned is not None:
            self.offer_to_leaderboard()
            export_model(self.workspace, self.key, self.label, self.tuned.density)

    def offer_to_leaderboard(self, objection: str | None = None) -> None:
        """Enter the current settings as a row of the leaderboard."""
        column, choices = self.workspace.column, self.workspace.choices
        if not objection and self._row(choices) in choices.by_hand:
            page.link("leaderboard", "See it on the leaderboard")
            return
        if len(choices.by_hand) >= MOST_BY_HAND:
            objection = "Remove a row that was set by hand first."

        def add() -> None:
            # The click may come together with a setting that was typed just before it.
            now = state.study().about(column)
            if (row := self._row(now)) not in now.by_hand and len(now.by_hand) < MOST_BY_HAND:
                state.update_column(column, by_hand=(*now.by_hand, row))

        st.button(
            "Add to leaderboard",
            icon=":material/add:",
            on_click=add,
            disabled=bool(objection),
            width="stretch",
            help=objection,
        )

    def _row(self, choices: ColumnChoices) -> HandSet:
        return HandSet(key=self.key, settings=choices.settings.get(self.key, {}))


def explanation(name: str) -> None:
    with st.expander("How it works, and when it fails"):
        st.markdown((files("densitylib.ui") / "explanations" / f"{name}.md").read_text("utf-8"))
