"""The tabs that tell a row's group from its values."""

import numpy as np
import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from densitylib.analysis.groups import verdicts
from densitylib.analysis.groups.bayes import group_priors, rank_by_eta_squared
from densitylib.core import digits
from densitylib.core.errors import DataError
from densitylib.figures import groups as figures
from densitylib.ui.sections.groups.grouping import Grouping
from densitylib.ui.widgets import controls, text

LIKELIEST = 4


def one_column(grouping: Grouping, side: DeltaGenerator) -> None:
    with side:
        equal = _choose_priors()
        plot_data = grouping.choose_axis()
    verdict = st.container()
    classifier = grouping.classifier(equal)
    chances = grouping.cached(("along", equal, plot_data.log), lambda: classifier.along(plot_data))
    controls.show(figures.along(plot_data, grouping.groups, *chances))
    with side:
        typical = float(grouping.workspace.data.quantile(0.5))
        _predict(grouping, equal, [_typed(plot_data.data.names[0], typical)])
    _tested(grouping, equal, verdict)


def several_columns(grouping: Grouping, side: DeltaGenerator) -> None:
    names = grouping.workspace.data.names
    usable = [at for at, name in enumerate(names) if name != grouping.label]
    if len(usable) < 2:
        raise DataError("Choose at least two columns besides the label.")
    grouping = grouping.on_columns(usable)
    data = grouping.groups[0].data
    with side:
        equal = _choose_priors()
        axes = _choose_axes(grouping)
        with st.popover("Type a row's values", width="stretch"):
            medians = grouping.workspace.cached(
                ("medians",),
                lambda: np.median(grouping.workspace.data.subsample(5000).values, axis=0),
            )
            row = [_typed(names[at], medians[at]) for at in usable]
    verdict = st.container()
    flat = grouping.on_columns([usable[at] for at in axes])
    classifier = flat.classifier(equal)
    with st.spinner("Shading the plane"):
        chances = flat.cached(("plane", equal), classifier.over_plane)
    controls.show(figures.plane(flat.groups, *chances))
    if data.dimensions > 2:
        st.caption(
            "The shading is each group's probability given these two columns alone. The scores and "
            f"the prediction use all {data.dimensions}."
        )
    with side:
        _predict(grouping, equal, [row])
        grouping.export()
    _tested(grouping, equal, verdict)
    st.caption(" ".join(verdicts.separate_or_pooled(grouping.held_out)))


def _choose_priors() -> bool:
    return controls.toggle(
        "equal_priors",
        "Equal priors",
        help="Treat all groups as equally likely beforehand, and not in proportion to their rows.",
    )


def _choose_axes(grouping: Grouping) -> list[int]:
    names = grouping.groups[0].data.names
    if len(names) == 2:
        return [0, 1]
    telling = [
        names[at]
        for at in grouping.cached(("telling",), lambda: rank_by_eta_squared(grouping.groups))
    ]
    with st.popover("Choose the axes", width="stretch"):
        x = controls.column("plane_x", "X axis", names, telling[0])
        others = [name for name in names if name != x]
        y = controls.column("plane_y", "Y axis", others, next(n for n in telling if n != x))
    return [names.index(x), names.index(y)]


def _typed(name: str, typical: float) -> float:
    return controls.number("typed", text.literal(name), float(f"{typical:.8g}"), of=name)


def _predict(grouping: Grouping, equal: bool, row: list[float] | list[list[float]]) -> None:
    chances, strange = grouping.classifier(equal).predict_proba(row)
    ranked = pd.Series(chances[:, 0], [group.name for group in grouping.groups]).nlargest(LIKELIEST)
    with st.container(gap="xsmall"):
        st.caption("For the typed values, which start at the medians")
        for name, chance in ranked.items():
            st.progress(min(chance, 1.0), f"**{chance:.1%}** {text.literal(name)}")
    if strange[0]:
        st.caption("No group has rows like this, so the answer rests on the priors.")


def _tested(grouping: Grouping, equal: bool, verdict: DeltaGenerator) -> None:
    with verdict:
        scores = grouping.held_out
        result = scores.classified(group_priors(grouping.groups, equal))
        st.markdown("**{}** {}".format(*verdicts.classification(result)))
    loss, error = result.log_loss
    st.markdown(
        f"**Log loss {digits.with_error(loss, 2 * error)} nats**, against "
        f"{digits.number(result.baseline_log_loss, 2 * error)} from the priors alone. It is the "
        "average of −ln of the probability given to the true group, so lower is better."
    )
    controls.show(figures.confusion(grouping.groups, result.confusion), "confusion")
    st.caption(
        f"Where {scores.weights.sum():,.0f} held-out rows went. Each is put in the group $y$ with "
        r"the highest $P(y \mid x) \propto P(y)\,p(x \mid y)$."
    )
    grouping.explain()
