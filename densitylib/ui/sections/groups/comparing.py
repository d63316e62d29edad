"""The tabs that set the groups side by side."""

from functools import partial

import numpy as np
import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from densitylib.analysis.groups import overview, verdicts
from densitylib.analysis.groups.levels import proportions
from densitylib.analysis.groups.percentiles import Percentiles
from densitylib.core import digits
from densitylib.figures import groups as figures
from densitylib.figures.fit import column_name
from densitylib.inference.bootstrap import Bootstrap
from densitylib.sharing.spreadsheet import to_csv
from densitylib.tables.columns import MOST_LEVELS
from densitylib.ui.sections.groups.grouping import Grouping, levels
from densitylib.ui.shell import state
from densitylib.ui.shell.workspace import progress_bar
from densitylib.ui.widgets import controls, inputs, text

PERCENTILES = {
    level: f"{level:.0%}" for level in (0.01, 0.05, 0.1, 0.25, 0.5, 0.75, 0.9, 0.95, 0.99)
}
SMALL_GROUP = 20


def densities(grouping: Grouping, side: DeltaGenerator) -> None:
    groups = grouping.groups
    with side:
        ridges = controls.toggle("ridgeline", "Ridgeline", len(groups) > 5)
        scaled = controls.toggle(
            "by_share", "Scale by share of rows", help="Otherwise each curve has area 1."
        )
        plot_data = grouping.choose_axis()
    fits = grouping.densities
    table = grouping.cached(("overview",), lambda: overview.fitted(groups, fits))
    st.markdown(f"**{_medians(table, grouping.workspace.data.precision)}**")
    scales = proportions(groups) if scaled else np.ones(len(groups))
    controls.show(figures.densities(plot_data, groups, fits, scales, ridges))
    notes = [f"Each curve's area is {'its share of the rows' if scaled else '1'}"]
    notes.append(
        ", including any point mass, which is given as a percentage." if plot_data.masses else "."
    )
    if beyond := overview.rows_beyond(groups, plot_data.window):
        notes.append(f" Far rows off the chart, which every fit counts: {beyond:,}.")
    if table.Rows.min() < SMALL_GROUP:
        notes.append(f" A curve from under {SMALL_GROUP} rows is a rough guess.")
    st.caption("".join(notes))
    grouping.explain()
    _show(table, "groups.csv", grouping.workspace.data.precision)
    if len(levels(grouping.workspace, grouping.label).names) > len(groups):
        _every_level(grouping)


def _medians(table: pd.DataFrame, precision: float) -> str:
    low, high = (table.loc[at] for at in (table.Median.idxmin(), table.Median.idxmax()))
    least, most = (digits.number(row.Median, precision) for row in (low, high))
    if least == most:
        return f"Every group has a median of {least}."
    return text.literal(f"Medians run from {least} for “{low.Group}” to {most} for “{high.Group}”.")


def _every_level(grouping: Grouping) -> None:
    workspace, found = grouping.workspace, levels(grouping.workspace, grouping.label)
    many = len(found.names) > MOST_LEVELS
    title = f"The {MOST_LEVELS:,} largest levels" if many else "Every level"
    section = controls.section("levels", f"{title}, without a model")

    def compute() -> pd.DataFrame:
        with progress_bar("Counting") as progress:
            return overview.every_level(found, MOST_LEVELS, progress)

    if section.open:
        with section:
            _show(
                workspace.cached(("every level", grouping.label), compute),
                "levels.csv",
                grouping.workspace.data.precision,
            )


def _choose_baseline(grouping: Grouping) -> int:
    """The position of the group that the others are compared with, or -1 for none."""
    groups, label = grouping.groups, grouping.label
    choices = grouping.workspace.study.about(label)
    # What is stored for each: a level's name, or else a word in the view.
    stored = {-1: (None, "own")} | {
        at: (group.name, None) if group.levels == 1 else (None, "others")
        for at, group in enumerate(groups)
    }
    saved = choices.baseline, choices.view.get("compared")
    base = next((at for at in stored if stored[at] == saved), 0)

    def save(at: int) -> None:
        state.update_column(label, baseline=stored[at][0])
        controls.remember("compared", label, stored[at][1])

    against = {at: f"Difference from {group.name}" for at, group in enumerate(groups)}
    inputs.select(
        f"baseline:{label}", "Show", {-1: "Each group's own values"} | against, base, save
    )
    return base


def percentiles(grouping: Grouping, side: DeltaGenerator) -> None:
    groups, usual = grouping.groups, [0.1, 0.25, 0.5, 0.75, 0.9]
    with side:
        base = _choose_baseline(grouping)
        with st.popover("Choose percentiles", width="stretch"):
            wanted = controls.choices("percentiles", "Percentiles", PERCENTILES, usual)
        plot_data = grouping.choose_axis() if base < 0 else grouping.workspace.plot_data(False)
    if not wanted:
        st.info("Choose at least one percentile.")
        return

    def compute() -> list[Percentiles]:
        found, fits, seed = [], grouping.fitted, grouping.workspace.study.seed
        with progress_bar("Percentiles") as progress:
            for at, group in enumerate(groups):
                progress(at / len(groups), group.name)
                density, estimator = fits[at].densities[None], fits[at].estimator
                bootstrap = Bootstrap.draw(density, estimator, group.own_data, [seed, at])
                found.append(Percentiles.from_bootstrap(bootstrap, list(PERCENTILES)))
        return found

    found = grouping.cached(("percentiles",), compute)
    own = {at: each.table(wanted) for at, each in enumerate(found)}
    gaps = {
        at: (each - found[max(base, 0)]).table(wanted)
        for at, each in enumerate(found)
        if at != base
    }
    title = column_name(plot_data)
    if base < 0:
        st.markdown("**Each group's percentiles, with 95% intervals.**")
    else:
        st.markdown(f"**{text.literal(verdicts.differences(gaps.values(), groups[base].name))}**")
        title += f": difference from {groups[base].name}"
    controls.show(
        figures.percentiles(groups, own if base < 0 else gaps, title, plot_data.log, base >= 0)
    )
    _show(
        overview.percentile_table(groups, own, {} if base < 0 else gaps),
        "percentiles.csv",
        grouping.workspace.data.precision,
    )
    st.caption(
        "An open dot has no interval: too few rows lie beyond that percentile, or censoring hides "
        "it, so the model is extrapolating. Each interval holds by itself, so about one in twenty "
        "will miss."
    )
    grouping.explain()


def separate_or_pooled(grouping: Grouping, side: DeltaGenerator) -> None:
    scores = grouping.held_out
    st.markdown("**{}** {}".format(*verdicts.separate_or_pooled(scores)))
    controls.show(figures.gains(grouping.groups, scores.gains_by_group()))
    st.caption(
        f"Scored on {scores.weights.sum():,.0f} held-out rows. Right of zero, a group's own "
        "density predicts its rows better than the pooled one. Bars reach two standard errors. A "
        "gain of 0.1 nats makes a row about 10% more probable."
    )
    grouping.explain()


def _show(table: pd.DataFrame, file: str, precision: float) -> None:
    def written(name: str) -> object:
        return (
            "{:.1%}" if name.startswith("Share") else partial(digits.number, uncertainty=precision)
        )

    formats = {name: written(name) for name in table.select_dtypes("float")} | {"Rows": "{:,}"}
    st.dataframe(table.style.format(formats, na_rep=""), hide_index=True, placeholder="")
    st.download_button("CSV", to_csv(table), file, "text/csv", icon=":material/download:", key=file)
