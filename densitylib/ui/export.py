"""The Export button, and the dialog that hands a model over in each form."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Literal

import streamlit as st

from densitylib.analysis.picture import can_be_log, suits_log
from densitylib.comparison.leaderboard import ENSEMBLE
from densitylib.core.density import Density
from densitylib.figures import fit, report
from densitylib.sharing.exports import formulas, python, tables
from densitylib.sharing.spreadsheet import to_csv
from densitylib.ui.workspace import Workspace

LONGEST_SHOWN = 6000  # characters of code
HOLDS_DATA = "This export contains your data: the model is built from the values themselves."


@st.fragment
def export_menu(
    lab: Workspace, key: str, label: str, density: Density, stretch: bool = False
) -> None:
    """A button that exports `density`, a model of `lab.data`. `key` is unique on the page."""
    width: Literal["stretch", "content"] = "stretch" if stretch else "content"
    if st.button("Export", key=f"export:{key}", icon=":material/download:", width=width):
        several = density.rvs(1, random_state=0).ndim > 1
        _dialog(_Export(lab.joint if several else lab, key, label, density))


@st.dialog("Export the model", width="medium")
def _dialog(export: "_Export") -> None:
    st.text(f"{export.label}, fitted to {', '.join(export.lab.data.names)}"[:200])
    forms = {"Report": export.report, "Samples": export.samples, "Table": export.table}
    forms |= {"Python": export.python, "R": export.r, "Excel": export.excel, "JSON": export.json}
    if export.lab.several:
        forms = {name: forms[name] for name in ("Report", "Samples", "Python", "JSON")}
    tabs = st.tabs(list(forms), key="export_form", on_change="rerun")
    for tab, draw in zip(tabs, forms.values(), strict=True):
        if tab.open:
            with tab:
                draw()


@dataclass(frozen=True)
class _Export:
    lab: Workspace
    key: str
    label: str
    density: Density

    def report(self) -> None:
        lab, curve = self.lab, fit.Curve.of(self.key, self.label, self.density)
        source = lab.table.name + (", filtered" if lab.study.filters else "")
        st.write("One HTML file with the parameters and interactive charts. It opens offline.")
        st.caption("Its charts show your data: in bins, and for a small table value by value.")
        if lab.several:
            make = partial(report.several_columns, lab.data, curve, source)
        else:
            log = can_be_log(lab.data) and lab.study.view.get("log_axis", suits_log(lab.data))
            make = partial(report.one_column, lab.picture(bool(log)), curve, source)
        self._download("report", ".html", make)

    def samples(self) -> None:
        names = self.lab.data.names
        most = min(tables.MOST_SAMPLED_CELLS // len(names), 1_000_000)
        left, right = st.columns(2)
        size = left.number_input("Rows", 1, most, 1000, step=1000)
        seed = right.number_input("Seed", 0, 2**32 - 1, self.lab.study.seed)
        st.caption("New rows drawn from the model. The same seed gives the same rows.")
        if self.density.holds_data:
            st.caption("This model draws near your own rows, so the samples are not anonymous.")
        draw = partial(tables.samples, self.density, names, size, seed)
        self._download("samples", "-samples.csv", lambda: to_csv(draw()))

    def table(self) -> None:
        with st.spinner("Working out the quantiles"):
            table = tables.quantile_table(self.density)
        st.caption("For each share p: the quantile, and the density and CDF at that value.")
        digits = dict.fromkeys(table, st.column_config.NumberColumn(format="%.5g"))
        st.dataframe(table, hide_index=True, height=240, column_config=digits)
        self._download("table", "-table.csv", partial(to_csv, table))

    def python(self) -> None:
        code = python.script(self.density, self.label, self.lab.data.names)
        needs = "only scipy" if python.is_plain(self.density) else "densitylib"
        st.caption(f"A script that rebuilds the fit as `model`. It needs {needs}.")
        if self.key == ENSEMBLE and not self.lab.several:
            st.caption("For a few readable parameters, export a family from the Parametric page.")
        self._warn_of_data()
        if len(code) <= LONGEST_SHOWN:
            st.code(code, "python", height=300 if code.count("\n") > 14 else "content")
        self._download("script", "_model.py", lambda: code)

    def r(self) -> None:
        if (code := formulas.r_code(self.density)) is None:
            _no_formula("base R")
        else:
            st.caption("These need no package.")
            st.code(code, "r", wrap_lines=True)

    def excel(self) -> None:
        if (found := formulas.excel_formulas(self.density)) is None:
            _no_formula("Excel")
            return
        height = "Probability of the count" if self.density.discrete else "Density at the value"
        meanings = (height, "Share at or below the value", "Quantile of the share")
        for meaning, formula in zip(meanings, found, strict=True):
            if formula:
                st.caption(f"{meaning} in A1")
                st.code(formula, None, wrap_lines=True)

    def json(self) -> None:
        st.caption("The whole model, which any later release loads back:")
        load = f'model = dl.Density.from_json(open("{self._stem}.json").read())'
        st.code(f"import densitylib as dl\n\n{load}", "python")
        self._warn_of_data()
        self._download("model", ".json", self.density.to_json)

    @property
    def _stem(self) -> str:
        return re.sub(r"\W+", "_", self.key)

    def _warn_of_data(self) -> None:
        if self.density.holds_data:
            st.warning(HOLDS_DATA, icon=":material/visibility:")

    def _download(self, what: str, ending: str, make: Callable[[], str | bytes]) -> None:
        """`make` runs on the click, in a thread that cannot see the study."""
        name = self._stem + ending
        st.download_button(f"Download the {what}", make, name, on_click="ignore", type="primary")


def _no_formula(program: str) -> None:
    st.info(f"This model has no formula in {program}. Look values up in the Table instead.")
