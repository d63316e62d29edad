"""The pieces that every method page shares."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from importlib.resources import files

import streamlit as st

from densitylib.core.errors import DataError
from densitylib.core.tuning import Tuned
from densitylib.estimators.naming import model_label
from densitylib.figures import fit, scores
from densitylib.sharing.study import MOST_BY_HAND, HandSet
from densitylib.ui import controls, page, state, text, views
from densitylib.ui.export import export_model
from densitylib.ui.workspace import Workspace


@dataclass(frozen=True)
class Method:
    """A model with the study's settings: fitted, or with the reason why it could not be."""

    lab: Workspace
    key: str
    tuned: Tuned | None
    refusal: str = ""

    @classmethod
    def fitted(cls, lab: Workspace, key: str) -> "Method":
        try:
            return cls(lab, key, lab.tuned(lab.choices.estimator(key)))
        except DataError as error:
            return cls(lab, key, None, str(error))

    @property
    def label(self) -> str:
        return model_label(self.lab.choices.estimator(self.key))

    @property
    def curves(self) -> list[fit.Curve]:
        own = [fit.Curve.of(self.key, self.label, self.tuned.density)] if self.tuned else []
        return views.with_truth(self.lab, own)

    def in_use(self, name: str) -> float | None:
        if (tuned := self.tuned) is None:
            return None
        return self.lab.cached(
            ("chosen", tuned.estimator), lambda: tuned.estimator.chosen(self.lab.data.rest)
        ).get(name)

    def warn(self) -> None:
        if self.refusal:
            st.warning(text.literal(self.refusal), icon=":material/block:")

    def validation_tab(self, name: str) -> dict[str, Callable[[], None]]:
        def draw() -> None:
            untuned = replace(self.lab.choices.estimator(self.key), **{name: None})
            try:
                curve = self.lab.tuned(untuned).curve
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
            export_model(self.lab, self.key, self.label, self.tuned.density)

    def offer_to_leaderboard(self) -> None:
        """Enter the current settings as a row of the leaderboard."""
        choices = self.lab.choices
        row = HandSet(key=self.key, settings=choices.settings.get(self.key, {}))
        if row in choices.by_hand:
            page.link("leaderboard", "See it on the leaderboard")
            return
        full = len(choices.by_hand) >= MOST_BY_HAND
        st.button(
            "Add to leaderboard",
            icon=":material/add:",
            on_click=partial(state.update_column, self.lab.column, by_hand=(*choices.by_hand, row)),
            disabled=full,
            width="stretch",
            help="Remove a row that was set by hand first." if full else None,
        )


def account(name: str) -> None:
    with st.expander("How it works, and when it fails"):
        st.markdown((files("densitylib.ui") / "accounts" / f"{name}.md").read_text("utf-8"))
