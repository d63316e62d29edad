"""A joint density goes by column names."""

import json
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import stats

import densitylib as dl

COVARIANCE = [[25, -2, 2400], [-2, 4, -700], [2400, -700, 640_000]]
ROWS = np.random.default_rng(0).multivariate_normal([44, 17, 4200], COVARIANCE, 300)
FRAME = pd.DataFrame(ROWS, columns=["bill", "depth", "mass"])
JOINT = dl.fit(FRAME, "normal")
MEAN, FITTED = ROWS.mean(axis=0), np.cov(ROWS.T, ddof=0)
EXPECTED = stats.multivariate_normal(MEAN, FITTED).logpdf(ROWS)
TABLES = [pd.DataFrame, pl.from_pandas, pa.table]


@pytest.mark.parametrize("convert", [*TABLES, lambda frame: frame.to_dict("list")])
def test_a_table_is_aligned_by_name(convert):
    shuffled = FRAME.iloc[:, ::-1].assign(species="Adelie")
    np.testing.assert_allclose(JOINT.logpdf(convert(shuffled)), EXPECTED, rtol=1e-7)
    np.testing.assert_allclose(JOINT.pdf(convert(shuffled)), np.exp(EXPECTED), rtol=1e-6)
    with pytest.raises(dl.DataError, match="no column “depth”"):
        JOINT.logpdf(convert(shuffled.drop(columns="depth")))


def test_one_row_is_aligned_by_name():
    row = FRAME.assign(species="Adelie").iloc[0, ::-1]
    assert JOINT.logpdf(row) == JOINT.logpdf(row.to_dict()) == pytest.approx(EXPECTED[0])
    assert JOINT.logpdf({"bill": 40, "depth": 17, "mass": [4000, 5000]}).shape == (2,)


@pytest.mark.parametrize("convert", TABLES)
def test_names_are_kept_from_any_table(convert):
    table = convert(FRAME)
    assert dl.fit(table, "normal").columns == ("bill", "depth", "mass")
    with pytest.raises(dl.DataError, match="“species” does not hold plain numbers"):
        dl.fit(convert(FRAME.assign(species="Adelie")), "normal")


def test_what_has_no_names_goes_by_position():
    unnamed = dl.fit(ROWS, "normal")
    assert unnamed.columns == ("column 1", "column 2", "column 3")
    for joint, rows in [(JOINT, ROWS), (JOINT, pd.DataFrame(ROWS)), (unnamed, FRAME)]:
        np.testing.assert_allclose(joint.logpdf(rows), EXPECTED, rtol=1e-7)
    numbered = dl.fit(pd.DataFrame(ROWS), "normal")
    np.testing.assert_allclose(numbered.logpdf(pd.DataFrame(ROWS).iloc[:, ::-1]), EXPECTED, 1e-7)


def test_a_column_that_was_set_aside_may_be_given_or_not():
    wide = FRAME.assign(site=4.0)[["bill", "site", "depth", "mass"]]
    joint = dl.fit(wide, "normal")
    assert joint.columns == JOINT.columns
    assert dl.fit(wide.to_numpy(), "normal").columns == ("column 1", "column 3", "column 4")
    for rows in (wide, FRAME, wide.to_numpy(), ROWS):
        np.testing.assert_allclose(joint.logpdf(rows), EXPECTED, rtol=1e-7)


def test_a_sample_is_a_frame_of_the_draws():
    expected = pd.DataFrame(JOINT.rvs(7, random_state=3), columns=FRAME.columns)
    pd.testing.assert_frame_equal(JOINT.sample(7, random_state=3), expected)


def test_margins_and_conditionals_are_those_of_the_gaussian():
    for name in ("mass", ["mass"]):
        assert JOINT.marginal(name).cdf(4000) == pytest.approx(
            stats.norm(MEAN[2], FITTED[2, 2] ** 0.5).cdf(4000)
        )
    pair = JOINT.marginal(["mass", "bill"])
    law = stats.multivariate_normal(MEAN[::-2], FITTED[::-2, ::-2])
    assert pair.columns == ("mass", "bill")
    np.testing.assert_allclose(pair.logpdf(FRAME), law.logpdf(ROWS[:, ::-2]), rtol=1e-7)
    line = stats.linregress(FRAME.bill, FRAME.mass)
    median = JOINT.conditional("mass", {"bill": 50}).ppf(0.5)
    assert median == pytest.approx(line.intercept + 50 * line.slope)


def test_mutual_information_is_labelled():
    nats = dl.mutual_information(JOINT, ["mass", "bill"])
    assert list(nats.index) == list(nats.columns) == ["mass", "bill"]
    expected = -np.log1p(-(FRAME.mass.corr(FRAME.bill) ** 2)) / 2
    assert nats.loc["mass", "bill"] == nats.loc["bill", "mass"] == pytest.approx(expected, abs=0.03)


@pytest.mark.parametrize(
    ("call", "reason"),
    [
        (lambda: JOINT.marginal("wing"), "no column “wing”. It has “bill”, “depth”, “mass”"),
        (lambda: JOINT.marginal([]), "at least one"),
        (lambda: JOINT.marginal(["mass", "mass"]), "only once"),
        (lambda: JOINT.conditional("mass", {"wing": 1}), "no column “wing”"),
        (lambda: JOINT.conditional("mass", {"mass": 1}), "both fixed and predicted"),
        (lambda: JOINT.conditional("mass", {"bill": np.nan}), "finite number"),
        (lambda: JOINT.conditional("mass", {"bill": np.inf}), "finite number"),
        (lambda: JOINT.conditional("mass", {"bill": [1, 2]}), "finite number"),
        (lambda: JOINT.logpdf({"bill": [1, 2], "depth": [1, 2, 3], "mass": 1}), "equal length"),
        (lambda: JOINT.logpdf(pd.concat([FRAME, FRAME.mass], axis=1)), "more than one"),
        (lambda: dl.fit(FRAME.set_axis(["a", "b", "a"], axis=1), "normal"), "more than one"),
        (lambda: dl.mutual_information(JOINT, ["mass"]), "at least two"),
    ],
)
def test_mistakes_are_explained(call, reason):
    with pytest.raises(dl.DataError, match=reason):
        call()


def test_a_model_saved_without_names_has_the_default_ones():
    saved = json.loads(JOINT.to_json())
    del saved["model"]["names"]
    for model in (saved["model"], saved["model"]["inner"]):
        joint = dl.Density.from_json(json.dumps(saved | {"model": model}))
        assert joint.columns == ("column 1", "column 2", "column 3")
        np.testing.assert_allclose(joint.logpdf(FRAME), EXPECTED, rtol=1e-7)
        assert joint.marginal("column 3").ppf(0.5) == pytest.approx(MEAN[2])


def test_a_conditional_loads_in_a_fresh_process():
    density = dl.fit(FRAME, "copula_kde").conditional("mass", {"bill": 45})
    code = "import densitylib as dl; print(dl.Density.from_json(input()).cdf(4200))"
    run = subprocess.run(
        [sys.executable, "-c", code], input=density.to_json(), capture_output=True, text=True
    )
    assert float(run.stdout) == pytest.approx(density.cdf(4200))
