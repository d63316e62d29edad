"""A snapshot has fewer rows and columns than the sender's table, and no page may show it."""

import numpy as np
import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest

from densitylib.home import DASHBOARD
from densitylib.sharing import links
from densitylib.sharing.snapshot import Snapshot
from densitylib.tables.roles import Filter
from densitylib.ui.page import script
from tests.driving import open_app

RNG = np.random.default_rng(0)
TABLE = pd.DataFrame(
    {
        "site": ["near", "far", "near"] * 60,
        "dose": RNG.gamma(3, 2, 180).round(2),
        "mass": RNG.normal(70, 9, 180).round(1),
        "arm": RNG.choice(["a", "b", "c"], 180),
    }
)
ROLES = {
    "column": "dose",
    "columns": ("dose", "mass"),
    "label": "arm",
    "filters": [Filter(column="site", levels=("near",))],
}


def shown(app):
    charts = [chart.proto.spec for chart in app.get("plotly_chart")]
    bars = [bar.proto.text for bar in app.get("progress")]
    return (
        charts,
        bars,
        [table.value.drop(columns="site", errors="ignore").to_csv() for table in app.dataframe],
    )


def choose_groups(app):
    next(box for box in app.multiselect if "Levels" in box.label).set_value([1]).run()


def type_a_dose(app):
    next(box for box in app.number_input if box.label == "dose").set_value(11.0).run()


@pytest.mark.parametrize(
    ("address", "view", "act"),
    [
        ("answers", {"answers_view": "Unusual rows", "model": "gamma"}, AppTest.run),
        ("groups", {"model": "normal"}, choose_groups),
        ("groups", {"groups_view": "Classify", "model": "normal"}, type_a_dose),
        ("multivariate", {"joint_model": "normal", "joint_x": "mass"}, AppTest.run),
    ],
)
def test_the_recipient_sees_what_the_sender_saw(address, view, act):
    sender = open_app(address, content=TABLE.to_csv(index=False).encode(), view=view, **ROLES)
    act(sender)
    study, frame = sender.session_state.study, sender.session_state.table.frame
    link = links.create(Snapshot.take(frame, study, study.named_columns()), None)

    recipient = AppTest.from_file(str(DASHBOARD / "app.py"), default_timeout=120)
    recipient.query_params.update(link.opens)
    recipient.run().switch_page(script(address)).run()
    assert any(shown(sender))
    assert shown(recipient) == shown(sender)
