import numpy as np
import pandas as pd
import pytest

from tests.driving import has_chart, open_app

LINKS = [
    {"experiment": "More rows", "rows_source": "latency", "rows_shown": 30},
    {"experiment": "Overfitting", "overfit_source": "column", "overfit_method": "mixture"},
    {"experiment": "Overfitting", "overfit_method": "histogram", "overfit_rows": 20},
    {"experiment": "KL matching", "matching_source": "heavy_tails"},
    *({"experiment": "Estimators", "lesson": key} for key in ("mean", "variance", "map")),
    {"experiment": "Estimators", "lesson": "consistency"},
    {"experiment": "Central limit", "limit_source": "claims", "limit_rows": 1},
]


def answer(app):
    return next(item.value for item in app.markdown if item.value.startswith("**"))


@pytest.mark.parametrize("view", LINKS, ids=lambda view: view["experiment"])
def test_a_link_opens_its_experiment(view):
    app = open_app("lab", view=view)
    assert has_chart(app) and not app.error
    assert "data sets" not in answer(app)


def test_the_page_opens_on_the_filled_table():
    app = open_app("lab")
    table = app.table[0].value
    assert has_chart(app) and len(table) == 5
    assert table["Times best"].sum() == 12 and (table["Times close"] >= table["Times best"]).all()


def test_every_numeric_column_of_an_upload_takes_part():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"a": rng.normal(size=80), "b": rng.gamma(1, 1, 80), "flat": 1.0})
    content = frame.to_csv(index=False).encode()
    app = open_app("lab", content=content, view={"contest_data": "table"})
    assert "of 2 data sets" in answer(app)
    assert any("flat: This column has one value" in item.value for item in app.markdown)


def test_the_seed_decides_the_result_and_a_link_cannot_ask_for_endless_work():
    def opened(**view):
        return answer(open_app("lab", view={"experiment": "Central limit", **view}))

    assert opened() == opened(limit_rows=10**12, lab_seed=-1) != opened(lab_seed=1)
