import pytest

from densitylib.tables.samples import SAMPLES
from tests.driving import control, has_chart, open_app, study_of, visit

METHODS = ("parametric", "bayesian", "histogram", "kde", "mixture")


def shows_something(app):
    return (has_chart(app) or len(app.dataframe) > 0) and not app.error


@pytest.mark.parametrize("sample", SAMPLES)
def test_every_page_opens_on_a_chart(sample):
    app = open_app("leaderboard", sample)
    assert len(app.dataframe[0].value) >= 4
    for address in METHODS:
        assert has_chart(visit(app, address)), address
        assert not app.error, address


@pytest.mark.parametrize("sample", ["fifteen", "claims", "lifetimes", "clinic_visits"])
@pytest.mark.parametrize("address", METHODS)
def test_every_tab_draws(address, sample):
    app = open_app(address, sample)
    for label in [tab.label for tab in app.tabs]:
        visit(app, address, view={f"{address}_view": label})
        assert has_chart(app), label
        assert shows_something(app), label


def test_a_slider_sets_the_bandwidth_by_hand_and_the_row_joins_the_leaderboard():
    app = open_app("kde")
    slider = app.select_slider[0]
    slider.set_value(float(slider.options[10])).run()
    bandwidth = study_of(app).about("bill_length_mm").settings["kde"]["bandwidth"]
    assert control(app, "Chosen by").value == "(by hand)"
    next(button for button in app.button if button.label == "Add to leaderboard").click().run()
    table = visit(app, "leaderboard").dataframe[0].value
    row = table.set_index("model").loc[f"KDE, by hand: bandwidth {bandwidth:g}"]
    assert row.settings == f"bandwidth {bandwidth:g}, kernel Gaussian, scale Raw"


def test_the_leaderboard_shows_each_methods_best_and_the_rest_on_request():
    app = open_app("leaderboard")
    short = app.dataframe[0].value
    everything = control(app, "Show every model").set_value(True).run().dataframe[0].value
    assert len(short) <= 8 < 30 <= len(everything)
    assert set(short.method) == set(everything.method)
    assert any("Poisson" in item.value and "counts" in item.value for item in app.markdown)


def test_the_leaderboard_takes_several_columns():
    app = open_app("leaderboard", columns=("bill_length_mm", "body_mass_g"), view={"several": True})
    assert "independent" in " ".join(app.dataframe[0].value.index)


def test_a_method_that_cannot_take_the_data_says_why():
    app = open_app("kde", "lifetimes")
    assert "censored" in app.warning[0].value


def test_no_family_is_said_to_fit_two_humps():
    assert any(
        "No family fits" in item.value for item in open_app("parametric", "two_humps").caption
    )


def test_a_parameter_can_be_pinned():
    app = open_app("parametric", view={"family": "normal"})
    control(app, "mean").set_value("40").run()
    assert any("**40** (pinned)" in item.value for item in app.markdown)


def test_with_no_rows_seen_the_posterior_is_the_prior():
    prior = {"normal_known_sd": {"prior_mean": 0.0, "prior_sd": 1.0}}
    view = {"bayes_model": "normal_known_sd", "rows_seen": 0}
    app = open_app("bayesian", "fifteen", settings=prior, view=view)
    assert any("**−1.96** to **1.96**" in item.value for item in app.markdown)


@pytest.mark.parametrize("sample", ["fifteen", "lifetimes", "claims"])
def test_a_family_without_a_conjugate_prior_gets_chains(sample):
    app = open_app("bayesian", sample, view={"bayes_model": "weibull", "bayesian_view": "Chains"})
    assert list(app.dataframe[0].value.index) == ["shape", "scale"]
    assert not app.warning
