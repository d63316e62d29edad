"""A snapshot has fewer rows and columns than the sender's table, and no page may show it."""

from urllib.parse import parse_qsl

import numpy as np
import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest

from densitylib.home import DASHBOARD
from densitylib.tables.filters import Filter
from densitylib.ui.shell.page import script
from tests.driving import control, open_app, words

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
        [
            table.value.drop(columns=["site", "mass", "arm"], errors="ignore").to_csv()
            for table in app.dataframe
        ],
    )


def link_from(app):
    control(app, "Share").click().run()
    control(app, "Create link").click().run()
    assert app.code, words(app)
    return dict(parse_qsl(app.code[0].value.partition("?")[2]))


def choose_groups(app):
    next(box for box in app.multiselect if "Levels" in box.label).set_value(["b"]).run()


def choose_axis(app):
    control(app, "X axis").set_value("mass").run()


def type_a_dose(app):
    next(box for box in app.number_input if box.label == "dose").set_value(11.0).run()


@pytest.mark.parametrize(
    ("address", "view", "act"),
    [
        ("answers", {"answers_view": "Unusual rows", "model": "gamma"}, AppTest.run),
        ("groups", {"model": "normal"}, choose_groups),
        ("groups", {"groups_view": "Classify", "model": "normal"}, type_a_dose),
        ("multivariate", {"joint_model": "normal"}, choose_axis),
    ],
)
def test_the_recipient_sees_what_the_sender_saw(address, view, act):
    sender = open_app(address, content=TABLE.to_csv(index=False).encode(), view=view, **ROLES)
    act(sender)
    seen, recipient = (
        shown(sender),
        AppTest.from_file(str(DASHBOARD / "app.py"), default_timeout=120),
    )
    recipient.query_params.update(link_from(sender))
    recipient.run().switch_page(script(address)).run()
    assert any(seen)
    assert shown(recipient) == seen


@pytest.mark.parametrize(
    ("address", "changes", "carried"),
    [
        ("", {}, ["dose"]),
        ("multivariate", {"columns": ("mass", "age"), "label": None}, ["mass", "age"]),
        ("multivariate", {"columns": ("mass", "age")}, ["mass", "age", "arm"]),
        ("leaderboard", {"columns": ("mass", "age"), "view": {"several": True}}, ["mass", "age"]),
        ("kde", {"weights": "age", "weight_kind": "survey"}, ["dose", "age"]),
        ("groups", {"view": {"model": "normal"}}, ["arm", "dose"]),
        (
            "groups",
            {"columns": ("mass", "age"), "view": {"groups_view": "Classify from several columns"}},
            ["arm", "mass", "age"],
        ),
        ("lab", {"view": {"contest_data": "table"}}, ["dose", "mass", "age"]),
    ],
)
def test_a_link_carries_the_columns_that_the_page_shows(address, changes, carried):
    content = TABLE.assign(age=np.arange(180) % 41 + 20).to_csv(index=False).encode()
    app = open_app(address, content=content, **ROLES | changes)
    control(app, "Share").click().run()
    assert sorted(control(app, "Columns in the link").value) == sorted(carried)


def test_a_lab_link_carries_no_table_that_its_experiment_does_not_use():
    app = open_app("lab", content=TABLE.to_csv().encode(), view={"experiment": "Central limit"})
    control(app, "Share").click().run()
    query = dict(parse_qsl(app.code[0].value.partition("?")[2]))
    assert query == {"version": "2", "sample": "penguins", "lab": '{"experiment":"Central limit"}'}


def test_the_sender_is_told_what_the_recipient_will_not_see():
    view = {"answers_view": "Unusual rows", "model": "gamma"}
    app = open_app("answers", content=TABLE.to_csv(index=False).encode(), view=view, **ROLES)
    app.file_uploader[0].upload("new.csv", b"dose\n4\n90\n").run()
    control(app, "Share").click().run()
    assert "does not carry ` new.csv, `" in words(app)
