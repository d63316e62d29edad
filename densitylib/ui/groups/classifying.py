"""The tabs that tell a row's group from its values."""

import numpy as np
import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from densitylib.analysis.groups import verdicts
from densitylib.analysis.groups.bayes import group_priors, most_telling
from densitylib.core.errors import DataError
from densitylib.figures import groups as figures
from densitylib.sharing.study import view_key
from densitylib.ui import controls, text
from densitylib.ui.groups.grouping import Grouping

LIKELIEST = 4


def one_column(grouping: Grouping, side: DeltaGenerator) -> None:
    with side:
        equal = _choose_priors()
        picture = grouping.choose_axis()
    verdict = st.container()
    classifier = grouping.classifier(equal)
    chances = grouping.cached(("along", equal, picture.log), lambda: classifier.along(picture))
    controls.show(figures.along(picture, grouping.groups, *chances))
    with side:
        typical = float(grouping.lab.data.quantile(0.5))
        _predict(grouping, equal, [_typed(picture.data.names[0], typical)])
    _tested(grouping, equal, verdict)


def several_columns(grouping: Grouping, side: DeltaGenerator) -> None:
    names, study = grouping.lab.data.names, grouping.lab.study
    usable = [at for at, name in enumerate(names) if name != study.label]
    if len(usable) < 2:
        raise DataError("Choose at least two columns besides the label.")
    grouping = grouping.on_columns(usable)
    data = grouping.groups[0].data
    with side:
        equal = _choose_priors()
        axes = _choose_axes(grouping)
        with st.popover("Type a row's values", width="stretch"):
            medians = grouping.lab.cached(
                ("medians",), lambda: np.median(grouping.lab.data.thinned(5000).values, axis=0)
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
    if study.censoring and study.column in data.names:
        st.warning(
            "Here, a censored row counts as an exact value. “Classify” allows for censoring."
        )
    with side:
        _predict(grouping, equal, [row])
    _tested(grouping, equal, verdict)
    st.caption(" ".join(verdicts.separate_or_pooled(grouping.held_out)))


def _choose_priors() -> bool:
    return controls.toggle(
        "equal_priors",
        "Equal priors",
        help="Treat all groups as equally likely beforehand, and not in proportion to their rows.",
    )


def _choose_axes(grouping: Grouping) -> list[int]:
    names = dict(enumerate(grouping.groups[0].data.names))
    if len(names) == 2:
        return [0, 1]
    telling = grouping.cached(("telling",), lambda: most_telling(grouping.groups))
    with st.popover("Choose the axes", width="stretch"):
        x = int(controls.choice("plane_x", "Across", names, telling[0]))
        others = {at: name for at, name in names.items() if at != x}
        y = int(controls.choice("plane_y", "Up", others, next(at for at in telling if at != x)))
    return [x, y]


def _typed(name: str, typical: float) -> float:
    key = view_key("typed", name)
    value = controls.number(key, text.literal(name), float(f"{typical:.5g}"))
    return typical if value is None else value


def _predict(grouping: Grouping, equal: bool, row: list[float] | list[list[float]]) -> None:
    chances, strange = grouping.classifier(equal).judged(row)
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
    st.markdown(
        f"**Log loss {result.log_loss[0]:.3g} ± {2 * result.log_loss[1]:.2g} nats**, against "
        f"{result.blind_log_loss:.3g} from the priors alone. It is the average of −ln of the "
        "probability given to the true group, so lower is better."
    )
    controls.show(figures.confusion(grouping.groups, result.confusion), "confusion")
    st.caption(
        f"Where {scores.weights.sum():,.0f} held-out rows went. Each is put in the group $y$ with "
        r"the highest $P(y \mid x) \propto P(y)\,p(x \mid y)$."
    )
    grouping.explain()
