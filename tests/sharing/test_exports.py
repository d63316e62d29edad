import io
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import densitylib as dl
from densitylib.analysis.plot_data import PlotData
from densitylib.core.distributions.wrappers import Rounded, Truncated
from densitylib.core.observe import observe
from densitylib.estimators.parametric.density import FAMILIES
from densitylib.figures import fit, report
from densitylib.sharing.exports import python, tables
from densitylib.sharing.spreadsheet import to_csv
from tests.sharing.formula_cases import cases
from tests.sharing.models import SHARES, points, variants

RNG = np.random.default_rng(0)
CLAIMS = np.append(np.zeros(100), RNG.gamma(2, 300, 200).round(2))
PAIRS = pd.DataFrame(RNG.normal(size=(200, 2)) @ [[1, 0.5], [0, 1]], columns=["a", "b"])


def rebuilt(density, names=("x",)):
    scope = {}
    exec(python.script(density, "A model", names), scope)
    return scope["model"]


def assert_same(model, density):
    x = points(density)
    height = model.pmf if hasattr(model, "pmf") else model.pdf
    assert_allclose(height(x), density.pdf(x), rtol=1e-7, atol=1e-12)
    assert_allclose(model.cdf(x), density.cdf(x), rtol=1e-7, atol=1e-12)
    assert_allclose(model.sf(x), density.sf(x), rtol=1e-7, atol=1e-12)
    assert_allclose(model.ppf(SHARES), density.ppf(SHARES), rtol=1e-6)


@pytest.mark.parametrize("key", FAMILIES)
def test_a_family_is_rebuilt_with_scipy_alone(key):
    # Only the ensemble rounds, and it is rebuilt from its JSON.
    for density in (own for own in variants(key) if not isinstance(own, Rounded)):
        assert "densitylib" not in python.script(density, key, ("x",))
        assert_same(rebuilt(density), density)


@pytest.mark.parametrize("key", FAMILIES)
def test_a_script_follows_extreme_fits(key):
    for case in cases(key):
        model, x = rebuilt(case.density), case.density.ppf(SHARES)
        x = x[x < 2**62]  # where the library stops counting
        height = model.pmf if hasattr(model, "pmf") else model.pdf
        assert_allclose(height(x), case.density.pdf(x), rtol=1e-5, err_msg=case.name)
        assert_allclose(model.cdf(x), case.density.cdf(x), rtol=1e-5, err_msg=case.name)


def test_a_law_cut_far_out_in_its_tail_keeps_its_digits():
    density = Truncated(dl.distribution("normal", mean=0, sd=1), ((12.0, np.inf),))
    assert_same(rebuilt(density), density)


def test_a_model_of_whole_numbers_is_rounded_in_every_export():
    density = Rounded(dl.distribution("normal", mean=3, sd=1.7))
    above_five = stats.norm(3, 1.7).sf(5.5)
    model, table = rebuilt(density), tables.quantile_table(density)
    assert model.sf(5) == pytest.approx(above_five)
    assert 1 - table["cdf"][table["quantile"] == 5].iloc[0] == pytest.approx(above_five)
    for draws in (model.rvs(50_000, 0), tables.samples(density, ["n"], 50_000, 0)["n"]):
        assert (draws % 1 == 0).all()
        assert np.mean(draws > 5) == pytest.approx(above_five, abs=0.004)


def test_a_rounded_model_is_rebuilt_from_its_json():
    density = Rounded(dl.fit(CLAIMS[100:], "kde"))
    assert_same(rebuilt(density), density)


def test_the_gev_takes_scipys_sign():
    code = python.script(dl.distribution("gev", location=50, scale=10, shape=0.3), "GEV", ("x",))
    assert "stats.genextreme(c=-0.3, loc=50, scale=10)" in code


def test_rebuilt_samples_have_exact_zeros():
    draws = rebuilt(dl.fit(CLAIMS, "gamma")).rvs(size=20_000, random_state=0)
    assert np.mean(draws == 0) == pytest.approx(1 / 3, abs=0.01)


@pytest.mark.parametrize("key", ["kde_log", "histogram", "mixture", "lognormal_predictive"])
def test_any_other_model_is_rebuilt_from_its_json(key):
    density = dl.fit(CLAIMS[100:], key)
    assert_same(rebuilt(density), density)


def test_a_model_of_several_columns_is_rebuilt():
    density = dl.fit(PAIRS, "kde")
    assert_allclose(rebuilt(density, ("a", "b")).logpdf(PAIRS), density.logpdf(PAIRS))


def test_a_script_runs_alone_whatever_the_column_is_called(tmp_path):
    density, file = dl.fit(CLAIMS, "weibull"), tmp_path / "model.py"
    file.write_text(python.script(density, "Fréchet", ('größe\nraise SystemExit("""',)))
    printed = subprocess.check_output([sys.executable, file], text=True)
    assert float(printed.split()[1]) == pytest.approx(density.ppf(0.5))


def test_samples_follow_their_seed_and_counts_are_whole():
    density = dl.distribution("poisson", rate=4)
    first, again, other = (to_csv(tables.samples(density, ["n"], 50, seed)) for seed in (1, 1, 2))
    assert first == again != other
    assert pd.read_csv(io.BytesIO(first)).n.dtype == int


def test_the_table_holds_textbook_values():
    row = tables.quantile_table(dl.distribution("normal", mean=0, sd=1)).set_index("p").loc[0.975]
    assert_allclose(row[["quantile", "density", "cdf"]], [1.959964, 0.0584451, 0.975], rtol=1e-6)


def test_a_report_shows_names_as_text():
    name = "</script><img src=x>"
    data = observe(pd.Series(CLAIMS, name=name))
    several = observe(PAIRS.rename(columns={"a": name}))
    for document in (
        report.one_column(
            PlotData(data), fit.Curve.for_model("kde", "KDE", dl.fit(data, "kde")), name
        ),
        report.several_columns(
            several, fit.Curve.for_model("normal", "N", dl.fit(PAIRS, "normal")), name
        ),
    ):
        assert "<img src=x>" not in document
        assert "&lt;img src=x&gt;" in document
