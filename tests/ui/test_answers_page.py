import numpy as np
import pandas as pd
import pytest

from densitylib.analysis.answers.questions import Answer
from densitylib.core.digits import percent
from tests.driving import has_chart, open_app

TABS = ["Percentile", "Probability", "Most likely", "Tail check", "Unusual rows"]
UNUSUAL = {"answers_view": "Unusual rows"}


def words(app):
    return " ".join(item.value for item in app.main.markdown)


def people():
    rng = np.random.default_rng(0)
    height = rng.normal(170, 8, 120).round(1)
    table = pd.DataFrame({"height": height, "span": (height + rng.normal(0, 2, 120)).round(1)})
    table = table.assign(Row=[f"person {n}" for n in range(120)], seen=rng.integers(1, 3, 120))
    table.loc[3, "height"] = np.nan
    table.loc[40, ["height", "seen"]] = 260.0, 1
    return table.to_csv(index=False).encode()


@pytest.mark.parametrize("sample", ["penguins", "claims", "lifetimes"])
def test_every_tab_has_a_chart_and_a_table(sample):
    for tab in TABS:
        app = open_app("answers", sample, view={"answers_view": tab})
        assert has_chart(app)
        assert len(app.dataframe[0].value) > 0


def test_a_far_percentile_is_marked():
    assert "Extrapolation" not in words(open_app("answers"))
    assert "Extrapolation" in words(open_app("answers", view={"percentile": 99.99}))


@pytest.mark.parametrize(("low", "high"), [(55, 35), (40, 40), (-1e90, 1e90)])
def test_any_limits_are_answered(low, high):
    view = {"answers_view": "Probability", "region": "outside"}
    app = open_app("answers", view=view | {"outside_low": low, "outside_high": high})
    outside, *_, inside = app.dataframe[0].value["Empirical"].str.rstrip("%").astype(float)
    assert outside + inside == pytest.approx(100)


@pytest.mark.parametrize("several", [False, True])
def test_an_unusual_row_is_listed_with_its_number_and_other_columns(several):
    roles = {"column": "height", "weights": "seen", "weight_kind": "counts"}
    app = open_app("answers", content=people(), view=UNUSUAL | {"several": several}, **roles)
    first = app.dataframe[0].value.iloc[0]
    assert (first["Line"], first["Row"], first["height"]) == (42, "person 40", 260)


def test_a_second_file_is_scored_or_refused_with_the_reason():
    app = open_app("answers", view=UNUSUAL)
    app.file_uploader[0].upload("new.csv", b"id,bill_length_mm\na,44\nb,\nc,90\n").run()
    assert app.dataframe[0].value["id"].tolist() == ["c", "a"]
    app = open_app("answers", view=UNUSUAL)
    app.file_uploader[0].upload("other.csv", b"depth\n1\n2\n").run()
    assert "no column of numbers named" in app.error[0].value


def test_numbers_keep_the_digits_that_matter():
    shares = [percent(share) for share in (0, 0.00012, 0.25, 0.99987)]
    assert shares == ["0%", "0.012%", "25.0%", "99.987%"]
    answer = Answer("", 1000.0042, (1000.0031, 1000.0053), 0, (0, 0))
    assert answer.written(*answer.interval) == "1,000.0031 to 1,000.0053"


def test_an_answer_with_no_upper_limit_leads_with_its_lower_one():
    rng = np.random.default_rng(0)
    days = [f"{day:.2f}" for day in rng.exponential(3, 100)] + [">60"] * 300
    shown = words(open_app("answers", content="\n".join(["days", *days]).encode()))
    assert "The 90th percentile is at least " in shown and "The data set no upper limit" in shown


def test_the_first_question_about_ratings_is_inside_their_scale():
    stars = np.random.default_rng(0).integers(1, 6, 300)
    content = "\n".join(["stars", *map(str, stars)]).encode()
    shown = words(open_app("answers", content=content, view={"answers_view": "Probability"}))
    assert "The chance of a value above 4 is" in shown


@pytest.mark.parametrize("model", ["ensemble", "gamma"])
def test_every_tab_takes_cells_below_a_detection_limit(model):
    lead = np.random.default_rng(0).gamma(0.7, 3, 60).round(1)
    content = "\n".join(["lead", *("<0.5" if x < 0.5 else str(x) for x in lead)]).encode()
    for tab in TABS:
        app = open_app("answers", content=content, view={"answers_view": tab, "model": model})
        assert not app.exception and has_chart(app) and "e-0" not in words(app), tab
