"""The tab of unusual rows: those of the table, or those of a second file."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import streamlit as st

from densitylib.analysis.answers import unusual
from densitylib.analysis.answers.marked_plot import MarkedPlotData
from densitylib.core import digits
from densitylib.core.arrays import Array
from densitylib.core.data.intake import as_rows
from densitylib.core.errors import DataError
from densitylib.figures import answers
from densitylib.sharing.spreadsheet import to_csv
from densitylib.tables.columns import numeric_columns
from densitylib.ui.sections.answers import second_file
from densitylib.ui.sections.answers.asking import Drawing
from densitylib.ui.sections.answers.subject import Subject
from densitylib.ui.shell.workspace import progress_bar
from densitylib.ui.widgets import controls, text, views

LISTED, MARKED, BACKDROP = 200, 10, 1500
FALSE_ALARMS = 0.05  # the chance that any row of a clean table stands out
HELP = {
    "Line": "Its line in the file.",
    "Row": "Its place among the rows of data.",
    "Tail probability": "The chance, under the model, of a row with a density this low or lower.",
    "Log density": "Lower is more unusual.",
}


class Ranking(NamedTuple):
    """`scores` is sorted, most unusual first, and indexed by position in `frame`."""

    frame: pd.DataFrame
    scores: pd.DataFrame

    @property
    def headings(self) -> list[str]:
        return [self.frame.index.name.capitalize(), "Tail probability", "Log density"]

    def rows(self, count: int | None = None) -> pd.DataFrame:
        """Row numbers and scores, and then the file's own columns."""
        scores = self.scores.iloc[:count]
        own = self.frame.iloc[scores.index]
        added = own.index, scores.tail_probability.to_numpy(), scores.log_density.to_numpy()
        names = [name + " (Density Lab)" * (name in own.columns) for name in self.headings]
        return pd.concat(
            [pd.DataFrame(dict(zip(names, added, strict=True)), own.index), own], axis=1
        )

    def standing_out(self, smallest: float) -> tuple[int, float]:
        """How many rows are rarer than a clean table would explain, and that rarity."""
        cut = max(1 / float(f"{len(self.scores) / FALSE_ALARMS:.0e}"), smallest)
        return int((self.scores.tail_probability <= cut).sum()), cut

    def values(self, names: tuple[str, ...], count: int) -> Array:
        """A cell such as <0.5 gives its limit."""
        rows = self.frame.iloc[self.scores.index[:count]]
        return as_rows(rows[list(names)] if len(names) > 1 else rows[names[0]]).values


def unusual_rows(subject: Subject) -> Drawing:
    workspace = subject.workspace
    plot_data = None if workspace.several else views.axis_choice(workspace)
    file = second_file.choose(workspace)
    if (
        file is None
        and workspace.study.sample is None
        and len(workspace.table.frame.columns) > len(workspace.roles.named_columns())
    ):
        workspace.usage.not_shared.append(
            "The recipient's list of rows has only the columns in the link."
        )

    def draw() -> None:
        data, key = workspace.data, ("unusual", subject.board, subject.key)
        if file:
            ranking = workspace.cached(
                (*key, file.id, file.options), lambda: _of_file(subject, file.frame)
            )
        else:
            ranking = workspace.cached(key, lambda: _of_table(subject))
        smallest = unusual.smallest_probability(data)
        verdict = _verdict(ranking, smallest, file.name if file else None)
        if plot_data and len(numeric_columns(workspace.frame)) > 1:
            verdict += " This judges one column; “Several columns” judges whole rows."
        st.markdown(verdict)
        count = ranking.standing_out(smallest)[0] or 1 + len(ranking.scores) // 10
        marked = ranking.values(data.names, min(MARKED, count))
        if plot_data:
            marked = marked[np.isfinite(marked)]
            wide = MarkedPlotData.including(plot_data, *marked)
            controls.show(answers.unusual_values(wide, subject.curve, marked))
        else:
            _plane(data.names, data.subsample(BACKDROP).values, marked)
        _table(ranking, data.names, smallest)
        if not file:
            st.caption(
                "Each row is scored by the model refitted without it. An unusual "
                "row need not be an error."
            )
        elif missing := len(ranking.frame) - len(ranking.scores):
            st.caption(f"Rows without a number to score: {missing:,}.")

    return draw


def _of_table(subject: Subject) -> Ranking:
    workspace, data = subject.workspace, subject.workspace.data
    with progress_bar("Scoring rows") as progress:
        scores = unusual.held_out_scores(subject.board, subject.key, progress)
    # Several columns repeat a row for each of its counts.
    positions, firsts = np.unique(data.positions, return_index=True)
    scores = scores.iloc[firsts]
    return Ranking(
        workspace.frame, scores.set_axis(positions).sort_values("log_density", kind="stable")
    )


def _of_file(subject: Subject, frame: pd.DataFrame) -> Ranking:
    data = subject.workspace.data
    with st.spinner("Scoring the second file"):
        for name in data.names:
            if name not in frame.columns or frame[name].dtype.kind not in "fiu":
                raise DataError(f"The second file has no column of numbers named “{name}”.")
        values = frame[list(data.names)].to_numpy(float, na_value=np.nan)
        positions = np.flatnonzero((np.abs(values) < 1e100).all(axis=1))
        if not positions.size:
            raise DataError("The second file has no complete row to score.")
        values = values[positions] if data.dimensions > 1 else values[positions, 0]
        scores = unusual.new_scores(
            subject.curve.density, data, values, subject.workspace.study.seed
        )
    return Ranking(frame, scores.set_axis(positions).sort_values("log_density", kind="stable"))


def _verdict(ranking: Ranking, smallest: float, name: str | None) -> str:
    total = len(ranking.scores)
    count, cut = ranking.standing_out(smallest)
    rows = f"{total:,} row{'s' * (total > 1)}" + (f" in {text.literal(name)}" if name else "")
    return (
        f"**{f'{count:,}' if count else 'None'} of {rows} {'are' if count > 1 else 'is'} "
        f"rarer than 1 in {1 / cut:,.0f}.** "
        f"Chance alone would give about {digits.number(total * cut, digits=2)}."
    )


def _plane(names: tuple[str, ...], ordinary: Array, marked: Array) -> None:
    """On the two columns in which the marked rows stand out most."""
    reach = np.abs((marked - np.median(ordinary, axis=0)) / ordinary.std(axis=0).clip(1e-300))
    pair = np.sort(np.argsort(-reach.mean(axis=0))[:2])
    shown = [names[at] for at in pair]
    controls.show(answers.unusual_points(shown, ordinary[:, pair], marked[:, pair]))


def _table(ranking: Ranking, names: tuple[str, ...], smallest: float) -> None:
    rows = ranking.rows(LISTED)
    least = f"under {np.format_float_positional(100 * smallest, 9, trim='-')}%"
    _, chance, density = added = rows.columns[: len(ranking.headings)]
    rows[chance] = [digits.percent(p) if p > smallest else least for p in rows[chance]]
    rows[density] = rows[density].round(2)
    columns = {
        name: st.column_config.Column(help=HELP[heading])
        for name, heading in zip(added, ranking.headings, strict=True)
    }
    order = list(dict.fromkeys([*added, *names, *rows.columns]))
    st.dataframe(rows[order], hide_index=True, column_config=columns)
    st.download_button(
        "Every row, ranked",
        lambda: to_csv(ranking.rows()),
        "unusual_rows.csv",
        "text/csv",
        icon=":material/download:",
    )
