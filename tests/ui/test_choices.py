"""Only a person's action changes the study, and each choice that acts can be seen."""

import io
from datetime import date

import numpy as np
import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest

from densitylib.home import DASHBOARD
from densitylib.tables.filters import Filter
from densitylib.ui.shell.page import PAGES, script
from tests.driving import control, has_chart, in_effect, open_app, study_of, visit, words

RNG = np.random.default_rng(0)
PARTS = pd.DataFrame(
    {
        "hours": (RNG.weibull(1.5, 150) * 800 + 20).round(1),
        "mass": RNG.normal(70, 9, 150).round(1),
        "width": RNG.normal(12, 1, 150).round(2),
        "units": RNG.integers(1, 9, 150),
        "site": ["north", "south", "east"] * 50,
        "status": RNG.choice(["failed", "running"], 150, p=[0.8, 0.2]),
    }
)
CSV = PARTS.to_csv(index=False).encode()
OTHER = b"Doses\n\ndose\n" + b"\n".join(b"%.2f" % x for x in RNG.gamma(3, 2, 60))
CHOSEN = {
    "filters": [Filter(column="site", levels=("north", "south"))],
    "weights": "units",
    "weight_kind": "counts",
    "censoring": "right",
    "censor_column": "status",
    "censor_level": "running",
    "truncation": (10, None),
}
LINE = [
    "Filter: site is north, south",
    "Counts: units",
    "Censoring of hours: right, where status is running",
    "Cut-offs of hours: from 10",
]


def upload(app, content, name="mine.csv"):
    assert not app.file_uploader[0].upload(name, content).run().exception
    return app


def reloaded(app, address=""):
    fresh = AppTest.from_file(str(DASHBOARD / "app.py"), default_timeout=120)
    fresh.query_params.update(app.query_params)
    return fresh.switch_page(script(address)).run()


def workbook():
    file = io.BytesIO()
    with pd.ExcelWriter(file) as writer:
        PARTS.to_excel(writer, sheet_name="This year", index=False)
        PARTS[["mass"]].head(40).to_excel(writer, sheet_name="Last year", index=False, startrow=2)
    return file.getvalue()


def test_looking_at_every_page_changes_nothing_and_each_lists_what_changes_the_rows():
    app = open_app("", content=CSV, columns=("mass", "width"), **CHOSEN)
    before = study_of(app)
    for address in PAGES:
        visit(app, address)
        assert study_of(app) == before and has_chart(app), address
        assert list(in_effect(app)) == (LINE[:2] if address == "multivariate" else LINE), address


def test_each_item_can_be_removed_where_it_is_listed():
    app = open_app("histogram", content=CSV, **CHOSEN)
    for left in range(len(LINE) - 1, -1, -1):
        in_effect(app)[LINE[left]].click().run()
        assert list(in_effect(app)) == LINE[:left]
    assert study_of(app) == study_of(open_app("", content=CSV))


def test_choices_stay_with_their_column_and_their_table():
    hand = {"settings": {"kde": {"bandwidth": 9.0}}, "by_hand": [{"key": "gamma", "settings": {}}]}
    app = open_app("", content=CSV, **CHOSEN, **hand)
    control(app, "Resolution").set_value("5").run()
    before = study_of(app)
    control(app, "Column").set_value("mass").run()
    assert control(app, "Resolution").value == "" and list(in_effect(app)) == LINE[:2]
    control(app, "Table or sample").set_value("fifteen").run()
    assert not in_effect(app)
    assert not in_effect(upload(app, OTHER)) and has_chart(app)
    control(upload(app, CSV), "Column").set_value("hours").run()
    assert study_of(app) == before and control(app, "Resolution").value == "5"


def test_a_reload_and_the_same_file_bring_every_choice_back():
    app = open_app("", content=CSV, **CHOSEN)
    control(app, "Codes for missing").set_value("-999, 9999").run()
    control(app, "Column").set_value("mass").run()
    assert study_of(app).reading.missing == ("-999", "9999")
    assert not any(word in str(app.query_params) for word in [*PARTS, "north", "running"])
    again = reloaded(app)
    assert not has_chart(again)
    assert not in_effect(upload(again, OTHER))
    assert study_of(upload(again, CSV)) == study_of(app)


def test_a_sheet_and_a_header_line_belong_to_their_file():
    book = workbook()
    app = open_app("", content=book)
    assert "1 other sheet" in words(app)
    control(app, "Sheet, one of 2").set_value("Last year").run()
    control(app, "Header line (0: none)").set_value("3").run()
    assert "Last" not in str(app.query_params)
    assert "Rows used] **40**" in words(upload(reloaded(app), book))
    assert "Rows used] **150**" in words(upload(reloaded(app), CSV))


@pytest.mark.parametrize(
    ("content", "column"), [(CSV, "mass"), (OTHER, "dose")], ids=["same", "other"]
)
def test_an_address_of_version_1_fits_a_file_that_has_its_columns(content, column):
    app = AppTest.from_file(str(DASHBOARD / "app.py"), default_timeout=120)
    app.query_params.update(version="1", sample="", column="mass", reading='{"header_row":1}')
    study = study_of(upload(app.run(), content))
    assert (study.column, study.reading.header_row) == (column, 1 if column == "mass" else None)


@pytest.mark.parametrize("content", [b"\n", b"a,b\nx,y\nz,w\n", b"x\n" + b"3\n" * 20, b"x\n1\n2\n"])
def test_an_unusable_upload_changes_nothing_and_its_error_clears(content):
    app = open_app("", content=CSV, **CHOSEN)
    before = study_of(app)
    assert "was not loaded" in upload(app, content, "bad.csv").error[0].value
    assert study_of(app) == before and has_chart(app)
    app.text_input(
        key=next(b.key for b in app.text_input if b.key.startswith("reading:missing"))
    ).set_value("70").run()
    assert not app.error and "hours in mine.csv" in words(app)
    assert study_of(app).reading.missing == ("70",)


def test_a_refused_file_can_be_read_another_way():
    app = upload(open_app(""), b"id,x\n" + b"a,absent\n" * 5 + b"b,1.5\nc,2.5\nd,4\n")
    assert "no column of numbers" in app.error[0].value
    control(app, "Codes for missing").set_value("absent").run()
    assert not app.error and "Rows used] **3**" in words(app)


def test_a_file_past_the_limit_is_not_kept(monkeypatch):
    monkeypatch.setenv("DENSITYLIB_MAX_MEGABYTES", "1")
    app = open_app("")
    assert app.file_uploader[0].proto.max_upload_size_mb == 1
    assert "more than 1 MB" in upload(app, b"x\n" + b"1.25\n" * 300_000).error[0].value
    assert app.session_state.session.refusal.upload is None


def test_the_lab_needs_no_upload_and_keeps_its_settings_on_any_column():
    app = open_app("lab", content=CSV, view={"experiment": "Central limit"})
    control(app, "Seed").set_value(7).run()
    control(app, "Column").set_value("mass").run()
    again = reloaded(app, "lab")
    assert has_chart(again) and control(again, "Seed").value == 7
    control(again, "Seed").set_value(8).run()
    study = study_of(upload(visit(again, ""), CSV))
    assert (study.column, study.lab["lab_seed"]) == ("mass", 8)
    own = visit(app, "lab", lab={"experiment": "Overfitting", "overfit_source": "column"})
    assert "Choose the file again" in words(reloaded(own, "lab"))


def test_picked_groups_survive_a_filter():
    app = open_app("groups", content=CSV, label="site", view={"model": "normal"})
    control(app, "Levels shown alone").set_value(["south"]).run()
    visit(app, "groups", label="units")
    control(app, "Levels shown alone").set_value(["2", "5", "7"]).run()
    visit(app, "groups", filters=[Filter(column="units", limits=(3, None))])
    assert list(app.dataframe[0].value.Group) == ["5", "7", "4 other levels"]
    control(app, "Levels shown alone").set_value(["5"]).run()
    assert list(visit(app, "groups", filters=[]).dataframe[0].value.Group)[:2] == ["2", "5"]
    assert control(visit(app, "groups", label="site"), "Levels shown alone").value == ["south"]


def test_a_parametric_pin_does_not_reach_the_bayesian_page():
    view = {"bayes_model": "gamma", "family": "gamma"}
    app = open_app("bayesian", "fifteen", view=view)
    before = words(app)
    control(visit(app, "parametric"), "shape").set_value("2").run()
    assert "(pinned)" in words(app)
    assert words(visit(app, "bayesian")) == before


@pytest.mark.parametrize("kind", ["right", "interval"])
def test_half_chosen_censoring_is_asked_about_and_not_ignored(kind):
    app = open_app("", content=CSV)
    control(app, "Censoring").set_value(kind).run()
    assert "Say which column" in app.error[0].value and not has_chart(app)


def test_the_weight_column_is_not_weighted_by_itself():
    app = open_app("", content=CSV, weights="units", weight_kind="counts", column="units")
    assert "Rows used] **150**" in words(app)
    assert list(in_effect(app)) == ["Counts: units (not applied to this column itself)"]


def test_several_columns_decline_a_censored_one():
    app = open_app("multivariate", content=CSV, **CHOSEN)
    assert has_chart(app) and "hours" not in control(app, "Columns").value
    control(app, "Columns").set_value(["hours", "mass"]).run()
    assert "has censoring" in app.error[0].value and LINE[2] in in_effect(app)


def test_a_range_of_dates_is_a_filter():
    dated = PARTS.assign(day=pd.date_range("2024-01-01", periods=150).strftime("%d/%m/%Y"))
    app = open_app("", content=dated.to_csv(index=False).encode())
    control(app, "Filter by").set_value(["day"]).run()
    control(app, "Last day").set_value(date(2024, 2, 10)).run()
    assert "Rows used] **41**" in words(app)
    assert list(in_effect(app)) == ["Filter: day up to 2024-02-10"]


def test_a_mistyped_header_line_is_listed_and_loses_nothing():
    app = open_app("", content=CSV, **CHOSEN)
    before = study_of(app)
    control(app, "Header line (0: none)").set_value("4").run()
    in_effect(app)["Header line: 4"].click().run()
    assert study_of(app) == before


def test_a_reload_keeps_the_choices_about_every_sheet():
    book = workbook()
    app = open_app("", content=book, **CHOSEN)
    control(app, "Sheet, one of 2").set_value("Last year").run()
    for _ in range(2):
        assert not any(word in str(app.query_params) for word in [*PARTS, "north", "year"])
        app = upload(reloaded(app), book)
    assert not in_effect(app)
    assert list(in_effect(control(app, "Sheet, one of 2").set_value("This year").run())) == LINE


def test_a_setting_typed_just_before_the_click_joins_the_leaderboard():
    app = open_app("parametric", view={"family": "normal"})
    control(app, "mean").set_value("41")
    control(app, "Add to leaderboard").click().run()
    (row,) = study_of(app).about("bill_length_mm").by_hand
    assert row.settings == {"mean": 41}
