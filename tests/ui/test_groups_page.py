import json

import numpy as np
import pandas as pd
import pytest

from tests.driving import has_chart, open_app, study_of, visit, words

TABS = ["Densities", "Percentiles", "Separate or pooled", "Classify"]
JOINT = "Classify from several columns"
RNG = np.random.default_rng(0)
HOURS = RNG.weibull(1.5, 200) * np.repeat([600, 1100], 100)
PARTS = pd.DataFrame(
    {
        "hours": HOURS.clip(max=1000).round(1),
        "supplier": np.repeat(["<b>A</b>", "![B](b.png)"], 100),
        "status": np.where(HOURS > 1000, "running", "failed"),
        "lot": [f"lot {n}" for n in RNG.integers(0, 70, 200)],
        "weight": RNG.uniform(1, 4, 200).round(2),
    }
).to_csv(index=False)
CENSORED = {"censoring": "right", "censor_column": "status", "censor_level": "running"}


def through_tabs(app):
    for tab in TABS:
        visit(app, "groups", view=study_of(app).view | {"groups_view": tab})
        assert has_chart(app) and not app.exception and not app.error, tab
    return app


def test_every_tab_of_the_default_sample_has_a_chart():
    assert "put in the right group" in words(through_tabs(open_app("groups")))


def test_weighted_censored_suppliers_with_awkward_names():
    weighted = {"weights": "weight", "weight_kind": "survey"}
    app = open_app("groups", content=PARTS.encode(), label="supplier", **CENSORED, **weighted)
    assert "Share censored" in app.dataframe[0].value
    assert "` “![B](b.png)”. `" in words(app)
    assert "<b>" not in json.dumps(json.loads(app.get("plotly_chart")[0].proto.spec))
    through_tabs(app)


def test_many_tiny_levels_and_a_model_that_needs_more_rows():
    app = open_app("groups", content=PARTS.encode(), label="lot", view={"model": "kde"})
    assert "gathered into one group" in words(app) and "ensemble stands in" in words(app)


GENTOO = {
    "bill_length_mm": 47.5,
    "bill_depth_mm": 14.5,
    "flipper_length_mm": 217,
    "body_mass_g": 5100,
}


def test_a_typed_penguin_is_a_gentoo():
    typed = {name: {"view": {"typed": value}} for name, value in GENTOO.items()}
    app = visit(open_app("groups", view={"groups_view": JOINT}), "groups", by_column=typed)
    assert app.get("progress")[0].proto.text == "**100.0%** Gentoo"


def test_the_label_is_never_one_of_the_columns_that_predict_it():
    columns = ("bill_depth_mm", "year", "body_mass_g")
    view = {"groups_view": JOINT, "joint_model": "normal"}
    app = open_app("groups", label="year", columns=columns, view=view)
    assert has_chart(app) and not any(box.label == "year" for box in app.number_input)


def test_without_a_label_the_page_says_what_to_do_over_a_chart():
    app = open_app("groups", "fifteen")
    assert has_chart(app) and "no column that names groups" in words(app)


@pytest.mark.parametrize("ridgeline", [False, True])
def test_nonsense_in_a_link_is_ignored(ridgeline):
    view = {
        "model": "?",
        "percentiles": (7,),
    }
    picked = {"species": {"groups": ("99", "x"), "baseline": "50"}}
    through_tabs(
        open_app("groups", by_column=picked, view=view | {"ridgeline": ridgeline, "by_share": True})
    )
