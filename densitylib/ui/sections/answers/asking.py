"""The tabs that put a question to the density. Each draws its controls, and then its answer."""

import math
from collections.abc import Callable

import numpy as np
import streamlit as st

from densitylib.analysis.answers import peaks, questions
from densitylib.analysis.answers.questions import above, below, between
from densitylib.core import digits
from densitylib.inference.replicates import recorded_grid
from densitylib.ui.sections.answers import report
from densitylib.ui.sections.answers.subject import Subject
from densitylib.ui.shell.workspace import Workspace
from densitylib.ui.widgets import controls, views

Drawing = Callable[[], None]
USUAL_PERCENTILES = (1, 5, 25, 50, 75, 95, 99, 99.9)
KINDS = {
    "above": "Above a value",
    "below": "Below a value",
    "between": "Between two values",
    "outside": "Outside specification limits",
}
MOST_PIECES = 4


def percentile(subject: Subject) -> Drawing:
    default = 99.0 if subject.workspace.data.n_eff >= 1000 else 90.0
    asked = controls.number(
        "percentile", "Percentile", default, min_value=0.0001, max_value=99.9999, step=1.0
    )
    plot_data = views.axis_choice(subject.workspace)

    def draw() -> None:
        levels = np.array([asked, *(p for p in USUAL_PERCENTILES if p != asked)]) / 100
        answers = questions.percentiles(subject.bootstrap, subject.rivals, levels)
        first = answers[0]
        report.headline(first, f"The {first.question} is {{}}")
        region, name = ((-np.inf, first.value),), f"Lowest {asked:g}%"
        subject.chart(plot_data, region, name, [first.value], first.interval)
        report.table(answers)

    return draw


def probability(subject: Subject) -> Drawing:
    kind = controls.choice("region", "Probability of a row", KINDS)
    data = subject.workspace.data
    if kind in ("above", "below"):
        marks = [
            _limit(f"{kind}_value", "Value", subject.workspace, 0.9 if kind == "above" else 0.1)
        ]
        side = above if kind == "above" else below
        regions = {f"{kind.capitalize()} {digits.exact(marks[0])}": side(marks[0])}
    else:
        outer = 0.25 if kind == "between" else 0.02
        lower = _limit(f"{kind}_low", "Lower limit", subject.workspace, outer)
        low, high = marks = sorted(
            [lower, _limit(f"{kind}_high", "Upper limit", subject.workspace, 1 - outer)]
        )
        inside = {f"From {digits.exact(low)} to {digits.exact(high)}": between(low, high)}
        outside = {f"Outside {digits.exact(low)} to {digits.exact(high)}": below(low) + above(high)}
        sides = {
            f"Below {digits.exact(low)}": below(low),
            f"Above {digits.exact(high)}": above(high),
        }
        regions = inside | sides if kind == "between" else outside | sides | inside
    plot_data = views.axis_choice(subject.workspace)

    def draw() -> None:
        answers = questions.probabilities(subject.bootstrap, subject.rivals, regions)
        first = answers[0]
        odds = (
            f", or about 1 in {float(f'{1 / first.value:.2g}'):,.0f}"
            if 1e-8 < first.value < 0.05
            else ""
        )
        report.headline(first, f"The chance of a value {first.question.lower()} is {{}}{odds}")
        subject.chart(plot_data, regions[first.question], first.question, marks)
        report.table(answers)
        rounds = recorded_grid(subject.bootstrap.density, data)
        if not rounds and data.spec.recorded_step > data.spread / 20:
            st.caption(
                f"Values were recorded to {digits.number(data.spec.recorded_step)}. This model "
                "is a curve for values before rounding. The ensemble answers for recorded ones."
            )

    return draw


def most_likely(subject: Subject) -> Drawing:
    meaning = "The highest-density region is the smallest set of values with this probability."
    held = controls.slider(
        "region_share", "The region holds", 10, 99, 80, format="%d%%", help=meaning
    )

    def draw() -> None:
        answers, pieces = peaks.peak(subject.bootstrap, subject.rivals, held / 100)
        mode = answers[0]
        report.headline(mode, "The most likely value is {}")
        named = " and ".join(answers[2].written(*piece) for piece in pieces)
        if len(pieces) > MOST_PIECES:
            whole = answers[2].written(answers[1].value, answers[2].value)
            named = f"in {len(pieces)} pieces, from {whole}"
        st.markdown(f"The smallest region that holds {held}% is {named}.")
        region = [between(*piece)[0] for piece in pieces]
        # A log axis would show the peak of another measure.
        plot_data = subject.workspace.plot_data(log=False)
        subject.chart(plot_data, region, f"Densest {held}%", [mode.value], mode.interval)
        report.table(answers)
        st.caption(
            "“Empirical” reads a histogram. These intervals take the model's shape on trust, so "
            "compare them with the close models."
        )

    return draw


def _limit(name: str, label: str, workspace: Workspace, level: float) -> float:
    """A typed value, which starts as a round number near a percentile of the rows."""
    data = workspace.data
    step = max(
        10.0 ** math.floor(math.log10(data.without_masses.spread / 2)), float(data.spec.counts)
    )
    # Nothing lies beyond an extreme, so asking about one would tell nothing.
    values = data.ordered.values
    inner = values[[1, -2]] if len(values) > 2 else values[[0, -1]]
    near = float(np.clip(data.quantile(level), *inner))
    default = float(f"{round(near / step) * step:.15g}")
    default = default if values[0] < default < values[-1] else near
    return controls.number(name, label, default, workspace.column, step=step)
