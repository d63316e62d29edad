import numpy as np
import pytest

from densitylib.tables.samples import SAMPLES
from tests.driving import control, has_chart, open_app, study_of, visit

NUMBERS = np.random.default_rng(0).gamma(3, 2, 200).round(2)


def csv(header, rows):
    return "\n".join([header, *map(str, rows)]).encode()


def facts(app):
    return next(item.value for item in app.markdown if "Rows used" in item.value)


@pytest.mark.parametrize("sample", SAMPLES)
def test_every_sample_opens_on_a_chart_and_a_sentence(sample):
    app = open_app("", sample)
    assert has_chart(app)
    assert any("Use the ensemble" in own.value and "Shape:" in own.value for own in app.markdown)


def test_the_pages_tell_one_story_and_warn_of_a_repeated_table():
    rows = [f"{x},{y}" for x, y in zip(NUMBERS, np.roll(NUMBERS, 1) + NUMBERS, strict=True)]
    app, stories = open_app("", content=csv("dose,![x](http://127.0.0.1/x)", rows * 2)), []
    for address in ("", "leaderboard", "multivariate"):
        assert "pasted in 2 times" in visit(app, address).warning[0].value
        stories += [own.value for own in app.markdown if "Use the ensemble" in own.value]
    assert "skewed to the right" in stories[0]
    assert stories[1].startswith(stories[0])
    app.session_state["section:joint_verdict"] = True
    (joint,) = (own.value for own in app.run().markdown if "Use the ensemble" in own.value)
    assert "` “![x](http://127.0.0.1/x)” ` rises with “dose”" in joint


def test_the_default_column_is_a_measurement():
    rows = [f"{n + 1},{1990 + n % 20},{x}" for n, x in enumerate(NUMBERS)]
    assert study_of(open_app("", content=csv("patient,season,dose", rows))).column == "dose"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"\n", "empty"),
        (b"a,b\nx,y\nz,w\n", "no column of numbers"),
        (csv("x", [3.0] * 20), "one value"),
        (csv("x", [1.5, 2.5]), "at least 3"),
        (csv("x", [*NUMBERS, "inf"]), "infinite"),
    ],
)
def test_bad_input_names_its_cause(content, cause):
    assert cause in open_app("", content=content).error[0].value


def test_a_refused_file_leaves_the_loaded_one():
    app = open_app("", content=csv("dose", NUMBERS))
    app.file_uploader[0].upload("photo.png", b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 9).run()
    assert "was not loaded" in app.error[0].value
    assert has_chart(app)
    assert "**200**" in facts(app)


def test_the_description_can_be_edited():
    app = open_app("", content=csv("dose", [*NUMBERS, *[0] * 90, "NA"]))
    assert ":gray[Point masses] **at 0**" in facts(app)
    assert ":gray[Missing] **1**" in facts(app)
    control(app, "Point masses").set_value("none").run()
    control(app, "Resolution").set_value("0.5").run()
    assert ":gray[Point masses] **none**" in facts(app)
    assert ":gray[Resolution] **0.5**" in facts(app)


def test_a_code_can_be_declared_missing():
    app = open_app("", content=csv("dose", [*NUMBERS, -999, -999]))
    control(app, "Codes for missing").set_value("-999").run()
    assert ":gray[Missing] **2**" in facts(app)


def test_rows_can_be_filtered_by_another_column():
    app = open_app("")
    control(app, "Filter by").set_value(["species"]).run()
    control(app, "species").set_value(["Chinstrap"]).run()
    assert ":gray[Rows used] **68**" in facts(app)


def test_the_kind_of_a_weight_column_is_never_guessed():
    app = open_app("", content=csv("dose,n", [f"{x},{1 + n % 3}" for n, x in enumerate(NUMBERS)]))
    control(app, "Weight column").set_value("n").run()
    assert "counts or survey weights" in app.error[0].value
    control(app, "It holds").set_value("counts").run()
    assert "worth 399" in facts(app)


def test_an_ambiguous_file_is_asked_about():
    rows = [f"Müller;{n % 9 + 1}.{100 + 7 * n}" for n in range(60)]
    app = open_app("", content=csv("Name;Umsatz", rows))
    assert app.warning
    assert study_of(app).sample is not None
    next(button for button in app.button if "1" in button.label).click().run()
    assert study_of(app).column == "Umsatz"


def test_an_upload_stays_chosen_across_pages():
    app = open_app("kde", content=csv("dose", NUMBERS))
    assert any(item.value == "dose in mine.csv" for item in app.text)
    assert has_chart(app)


def test_unfinished_rows_are_censored_in_one_click():
    rows = [f"{100 + 7.3 * at:.1f},{'failed' if at % 4 else 'running'}" for at in range(40)]
    app = open_app("", content="\n".join(["hours,status", *rows]).encode())
    next(button for button in app.button if button.label == "Treat as censored").click().run()
    assert "(10 censored)" in facts(app)
    assert "Treat as censored" not in [button.label for button in app.button]
