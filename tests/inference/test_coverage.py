"""Intervals where the doubt about the model is most of the answer."""

import numpy as np
import pytest

import densitylib as dl
from benchmarks import coverage
from densitylib.analysis.answers import questions
from densitylib.analysis.answers.band import curve_band
from densitylib.analysis.plot_data import PlotData
from densitylib.inference.bootstrap import Estimate
from tests.data import rng


def test_hard_questions_are_covered():
    """A 95% interval passes 97 times in 100, and an 84% one once in 7."""
    hits = [sum(coverage.covers(name, seed) for seed in range(9)) for name in coverage.QUESTIONS]
    assert sum(hits) >= 49 and min(hits) >= 7


@pytest.mark.parametrize("seed", range(3))
def test_the_ends_for_gauge_readings_stay_near_them(seed):
    readings = rng(seed).normal(5.6, 0.05, 75).round(2)
    _, low, high = dl.compare(readings).estimate(lambda d: d.ppf([0.00135, 0.99865]))
    assert 4.5 < low[0] < 5.45 < high[0] < low[1] < 5.75 < high[1] < 6.7


def test_an_answer_that_the_data_cannot_bound_says_so():
    seen = np.append(40.0, np.linspace(41, 50, 300))
    lives = dl.Observations.from_bounds(seen, np.append(40, [np.inf] * 300))
    board = dl.compare(lives, models=["weibull"])
    assert board.estimate(lambda d: d.ppf(0.99), "weibull").high == np.inf
    (answer,) = questions.percentiles(board.bootstrap("weibull"), [board.best], np.array([0.99]))
    assert answer.unlimited == "The data set no upper limit"
    assert answer.written(*answer.interval).endswith("to no limit")


@pytest.mark.parametrize("ones", [1, 60])
@pytest.mark.parametrize("unit", [1, 250.5])
def test_a_column_of_two_values_has_about_the_binomial_interval(ones, unit):
    x = unit * (np.arange(200) < ones)
    _, low, high = dl.compare(x).estimate(lambda d: d.sf(0))
    assert low < ones / 200 < high < low + 6 * np.sqrt(ones + 1) / 200


def test_copies_do_not_narrow_an_interval():
    x = rng().normal(10, 2, 300)
    once, twice = (dl.compare(own, models=["normal"]) for own in (x, np.tile(x, 2)))
    for model in ("normal", "ensemble"):
        widths = [np.ptp(own.estimate(lambda d: d.mean(), model)[1:]) for own in (once, twice)]
        assert widths[1] == pytest.approx(widths[0], rel=0.15)


def test_independent_errors_add_in_quadrature_on_each_side():
    assert Estimate(10, 7, 22).minus(Estimate(4, -1, 8)) == pytest.approx((6, 1, 19))


@pytest.mark.parametrize("model", ["ensemble", "gamma"])
@pytest.mark.parametrize("decimals", [0, 9])
def test_the_band_is_as_smooth_as_the_curve(model, decimals):
    board = dl.compare(rng().gamma(9, 0.7, 300).round(decimals) - 0.5)
    plot_data = PlotData(board.data)
    _, low, high = curve_band(board.bootstrap(model), plot_data)
    heights = plot_data.curve(board.models[model])[1]
    for edge in (low, high):
        ratios = (edge / heights.clip(1e-9))[heights > 0.2 * heights.max()]
        assert np.abs(np.diff(ratios, 2)).max() < 0.005
        assert np.abs(np.diff(edge)).sum() < 2.1 * edge.max()
