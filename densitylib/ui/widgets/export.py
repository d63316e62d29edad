"""The Export button, and the dialog that hands a model over in each form."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal, NamedTuple

import streamlit as st

from densitylib.analysis.plot_data import PlotData, can_be_log, suits_log
from densitylib.comparison.leaderboard import Leaderboard, rank
from densitylib.core.data.observations import Observations
from densitylib.core.distributions.density import AnyDensity
from densitylib.core.errors import DataError
from densitylib.core.splits import Split
from densitylib.figures import fit, report
from densitylib.sharing.exports import formulas, python, tables
from densitylib.sharing.spreadsheet import to_csv
from densitylib.ui.shell.table import Cache
from densitylib.ui.shell.workspace import Workspace, progress_bar
from densitylib.ui.widgets import text

LONGEST_SHOWN = 6000  # characters of code
HOLDS_DATA = "This export contains your data: the model is built from the values themselves."


class Fitted(NamedTuple):
    """A model on the screen, and the rows that it was fitted to."""

    key: str
    label: str
    density: AnyDensity
    data: Observations
    source: str


def export_model(
    workspace: Workspace, key: str, label: str, density: AnyDensity, stretch: bool = True
) -> None:
    """For one model of `lab.data`."""
    export_menu(
        workspace, lambda: [Fitted(key, label, density, workspace.data, workspace.source)], stretch
    )


@st.fragment
def export_menu(
    workspace: Workspace | None, models: Callable[[], Sequence[Fitted]], stretch: bool = True
) -> None:
    width: Literal["stretch", "content"] = "stretch" if stretch else "content"
    if st.button("Export", key="export", icon=":material/download:", width=width):
        _dialog(workspace, models, Cache())


@st.dialog("Export the model", width="medium")
def _dialog(
    workspace: Workspace | None, models: Callable[[], Sequence[Fitted]], cache: Cache
) -> None:
    offered = cache.get_or_compute("models", models)
    labels = {at: model.label for at, model in enumerate(offered)}
    at = (
        st.selectbox("Model to export", labels, format_func=labels.__getitem__)
        if len(labels) > 1
        else 0
    )
    model = offered[at]
    export = _Export(model, workspace, cache)
    st.text(f"{model.label}, fitted to {', '.join(export.names)}"[:300])
    forms = {"Report": export.report, "Samples": export.samples, "Table": export.table}
    forms |= {"Python": export.python, "R": export.r, "Excel": export.excel, "JSON": export.json}
    if model.data.dimensions > 1:
        forms = {name: forms[name] for name in ("Report", "Samples", "Python", "JSON")}
    tabs = st.tabs(list(forms), key="export_form", on_change="rerun")
    for tab, draw in zip(tabs, forms.values(), strict=True):
        if tab.open:
            with tab:
                draw()


@dataclass(frozen=True)
class _Export:
    model: Fitted
    workspace: Workspace | None
    cache: Cache

    @property
    def names(self) -> tuple[str, ...]:
        return self.model.data.names or ("value",)

    def report(self) -> None:
        key, label, density, data, source = self.model
        curve = fit.Curve.for_model(key, label, density)
        st.write("One HTML file with the parameters and interactive charts. It opens offline.")
        st.caption("Its charts show your data: in bins, and for a small table value by value.")
        if data.dimensions > 1:
            make = partial(report.several_columns, data, curve, source)
        else:
            view = self.workspace.choices.view if self.workspace else {}
            log = can_be_log(data) and bool(view.get("log_axis", suits_log(data)))
            plot_data = PlotData(data, log, bool(view.get("sharp")))
            make = partial(report.one_column, plot_data, curve, source)
        self._download("report", ".html", make)

    def samples(self) -> None:
        most = min(tables.MOST_SAMPLED_CELLS // len(self.names), 1_000_000)
        left, right = st.columns(2)
        size = left.number_input("Rows", 1, most, 1000, step=1000)
        seed = right.number_input(
            "Seed", 0, 2**32 - 1, self.workspace.study.seed if self.workspace else 0
        )
        st.caption("New rows drawn from the model. The same seed gives the same rows.")
        if self.model.density.holds_data:
            st.caption("This model draws near your own rows, so the samples are not anonymous.")
        draw = partial(tables.samples, self.model.density, self.names, size, seed)
        self._download("samples", "-samples.csv", lambda: to_csv(draw()))

    def table(self) -> None:
        with st.spinner("Working out the quantiles"):
            table = tables.quantile_table(self.model.density)
        st.caption("For each probability p: the quantile, and the density and CDF at that value.")
        columns = dict.fromkeys(table, st.column_config.NumberColumn(format="plain"))
        st.dataframe(table, hide_index=True, height=240, column_config=columns)
        self._download("table", "-table.csv", partial(to_csv, table))

    def python(self) -> None:
        model = self.model
        if (
            model.data.dimensions == 1
            and not python.is_plain(model.density)
            and st.toggle("Export the best model that needs only scipy")
        ):
            model = self._best_with(python.is_plain, "scipy") or model
        code = python.script(model.density, model.label, self.names)
        needs = "only scipy" if python.is_plain(model.density) else "densitylib"
        st.caption(f"A script that rebuilds the fit as `model`. It needs {needs}.")
        _warn_of_data(model.density)
        if len(code) <= LONGEST_SHOWN:
            st.code(code, "python", height=300 if code.count("\n") > 14 else "content")
        self._download("script", "_model.py", lambda: code, model.key)

    def r(self) -> None:
        if model := self._best_with(partial(formulas.has_formula, language="R"), "base R"):
            st.caption("These need no package.")
            st.code(formulas.r_code(model.density), "r", wrap_lines=True)

    def excel(self) -> None:
        if model := self._best_with(partial(formulas.has_formula, language="Excel"), "Excel"):
            height = (
                "Probability of the count" if model.density.discrete else "Density at the value"
            )
            meanings = (height, "Probability at or below the value", "Quantile of the probability")
            for meaning, formula in zip(
                meanings, formulas.excel_formulas(model.density) or (), strict=True
            ):
                if formula:
                    st.caption(f"{meaning} in A1")
                    st.code(formula, None, wrap_lines=True)

    def json(self) -> None:
        st.caption("The whole model, which any later release loads back:")
        load = f'model = dl.Density.from_json(open("{_stem(self.model.key)}.json").read())'
        st.code(f"import densitylib as dl\n\n{load}", "python")
        _warn_of_data(self.model.density)
        self._download("model", ".json", self.model.density.to_json)

    def _best_with(self, has_formula: Callable[[AnyDensity], bool], program: str) -> Fitted | None:
        """This model if it has a formula, or else the best one on the leaderboard that has."""
        model = self.model
        if has_formula(model.density):
            return model
        lacking = f"“{model.label}” has no formula in {program}."
        try:
            board = self._board()
            for key, label in board.table.model.items():
                if has_formula(density := board.models[key]):
                    standing = "close to" if board.table.close_to_best[key] else "measurably behind"
                    st.warning(
                        text.literal(
                            f"{lacking} This is “{label}”, the best model that has one. It is "
                            f"{standing} the best of all, and its numbers differ from the page's."
                        ),
                        icon=":material/swap_horiz:",
                    )
                    return model._replace(key=str(key), label=label, density=density)
        except DataError as reason:
            lacking += f" {reason}"
        st.info(text.literal(f"{lacking} Look values up in the Table instead."))
        return None

    def _board(self) -> Leaderboard:
        workspace, data = self.workspace, self.model.data
        if workspace and data is workspace.data:
            return workspace.board()

        def compute() -> Leaderboard:
            with progress_bar("Fitting") as progress:
                return rank(
                    data, workspace.study.split if workspace else Split(), progress=progress
                )

        return self.cache.get_or_compute(data, compute)

    def _download(
        self, what: str, ending: str, make: Callable[[], str | bytes], key: str = ""
    ) -> None:
        """`make` runs on the click, in a thread that cannot see the study."""
        name = _stem(key or self.model.key) + ending
        st.download_button(f"Download the {what}", make, name, on_click="ignore", type="primary")


def _stem(key: str) -> str:
    return re.sub(r"\W+", "_", key.partition("#")[0])


def _warn_of_data(density: AnyDensity) -> None:
    if density.holds_data:
        st.warning(HOLDS_DATA, icon=":material/visibility:")
