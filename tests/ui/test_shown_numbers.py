"""What a page shows, or hands over, is what it computed."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import densitylib as dl
from densitylib.analysis.clusters import membership_table
from densitylib.core.observe import observe
from densitylib.tables.reading import ReadOptions
from densitylib.ui.shell.page import PAGES
from densitylib.ui.shell.table import Table, Upload
from tests.data import rng, two_humps
from tests.driving import control, open_app, visit, words

TIGHT = rng().normal(1000.35, 0.6, 200).round(3)


def csv(**columns):
    return pd.DataFrame(columns).to_csv(index=False).encode()


def fact(app, name):
    line = next(own for own in words(app).split(":gray[") if own.startswith(f"{name}]"))
    return float(line.split("**")[1].partition(", ")[0].replace(",", "").replace("−", "-"))


def exported(app, form):
    app.session_state.export_form = form
    control(app, "Export").click().run()
    assert not app.exception, app.exception[0].stack_trace
    return app.code[0].value


def script_model(app):
    names = {}
    exec(exported(app, "Python"), names)
    return names["model"]


def test_an_estimate_has_the_digits_of_its_error():
    app = open_app("parametric", content=csv(x=TIGHT), view={"family": "normal"})
    assert f"**{TIGHT.mean():,.3f}** ± {TIGHT.std() / 200**0.5:.3f}" in words(app)
    assert fact(app, "Median") == pytest.approx(TIGHT.mean(), abs=1e-3)


def test_a_tight_conditional_interval_has_two_ends():
    x, y = rng().normal(size=300), (10.002 + 0.001 * rng(1).normal(size=300)).round(6)
    app = open_app(
        "multivariate",
        content=csv(y=y, x=x),
        view={"joint_view": "Conditional", "joint_model": "normal"},
    )
    _, _, _, low, _, high, _ = next(m.value for m in app.markdown if "likely" in m.value).split(
        "**"
    )
    assert (float(low), float(high)) == pytest.approx(
        stats.norm.interval(0.9, y.mean(), y.std()), abs=3e-5
    )


def test_a_row_set_by_hand_is_named_and_described_by_its_settings():
    app = open_app("histogram", content=csv(x=rng().integers(0, 12, 300)))
    control(app, "Bins").set_value("equal_count").run()
    control(app, "Number of bins").set_value(2000).run()
    used = int(fact(app, "Bins in use"))
    assert used <= 12
    control(app, "Add to leaderboard").click().run()
    table = visit(app, "leaderboard").dataframe[0].value.set_index("model")
    assert table.settings["Histogram, equal count, by hand: bins 2,000"] == (
        f"bins {used} (of 2,000 asked for), binning Equal count, prior 0.5"
    )


def test_memberships_carry_the_files_line_numbers():
    lines = ["Report", "", "x", *map(str, two_humps(60).round(2))]
    lines[10] = lines[11] = lines[30] = ""
    lines[20] = "NA"
    frame = Table.read(Upload("mine.csv", "\n".join(lines).encode()), ReadOptions()).frame
    data = observe(frame.x)
    table = membership_table(dl.fit(data, "mixture", components=2), data, frame.index)
    assert len(table) == 56
    assert [float(lines[line - 1]) for line in table.line] == list(table.x)


def test_the_data_page_tells_missing_cells_from_rows_left_out():
    x, n = TIGHT.copy(), np.ones(200)
    x[:3], n[10:15] = np.nan, 0
    app = open_app("", content=csv(x=x, n=n), weights="n", weight_kind="counts")
    used = x[3:][n[3:] > 0]
    assert [fact(app, name) for name in ("Rows used", "Missing", "No weight or flag")] == [
        192,
        3,
        5,
    ]
    assert (fact(app, "Minimum"), fact(app, "Maximum")) == (used.min(), used.max())
    assert fact(open_app("", content=b"x\n1.5\n\n2.5\n\n4\nNA\n7\n"), "Missing") == 3


def test_the_bayesian_page_prints_marks_and_exports_the_posterior_after_the_rows_seen():
    prior = {"normal_known_sd": {"sd": 0.6, "prior_mean": 999.0, "prior_sd": 1.0}}
    app = open_app(
        "bayesian", content=csv(x=TIGHT), settings=prior, view={"bayes_model": "normal_known_sd"}
    )
    control(app, "Rows seen").set_value(23).run()
    variance = 1 / (1 + 23 / 0.36)
    mean = variance * (999 + TIGHT[:23].sum() / 0.36)
    printed = [fact(app, name) for name in ("MAP", "Posterior mean", "Posterior sd")]
    assert printed == pytest.approx([mean, mean, variance**0.5], abs=0.006)
    traces = {t["name"]: t for t in json.loads(app.get("plotly_chart")[0].proto.spec)["data"]}
    assert {"MAP", "Posterior mean ± sd"} <= traces.keys()
    model = script_model(app)
    assert (model.mean(), model.var()) == pytest.approx((mean, variance + 0.36), rel=1e-9)


def test_the_map_of_a_rate_is_the_mode_of_its_gamma_posterior():
    counts = rng().poisson(3, 12)
    prior = {"poisson_predictive": {"prior_mean": 2.0}}
    app = open_app(
        "bayesian",
        content=csv(n=counts),
        settings=prior,
        view={"bayes_model": "poisson_predictive"},
    )
    posterior = stats.gamma(2 + counts.sum(), scale=1 / 13)
    printed = [fact(app, name) for name in ("MAP", "Posterior mean", "Posterior sd")]
    expected = [(1 + counts.sum()) / 13, posterior.mean(), posterior.std()]
    assert printed == pytest.approx(expected, abs=0.006)


def test_an_export_of_counts_gives_the_pages_probability():
    view = {"answers_view": "Probability", "model": "normal", "above_value": 5}
    app = open_app("answers", content=csv(n=rng().poisson(3, 400)), view=view)
    shown = float(app.dataframe[0].value.Answer[0].rstrip("%"))
    assert 100 * (1 - script_model(app).cdf(5)) == pytest.approx(shown, abs=0.05)


@pytest.mark.parametrize("form", ["R", "Excel"])
def test_a_model_without_a_formula_offers_the_best_one_that_has(form):
    app = open_app("kde", "two_humps")
    assert exported(app, form)
    assert "has no formula" in words(app) and "the best model that has one" in words(app)


def test_every_page_with_a_model_exports_it():
    app = open_app("", view={"experiment": "Overfitting", "bayes_model": "gamma"})
    for address in PAGES:
        assert "from_json" in exported(visit(app, address), "JSON"), address
    for tab in ("PCA", "Autoencoder"):
        assert exported(visit(app, "multivariate", view={"joint_view": tab}), "JSON")
