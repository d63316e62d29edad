import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import densitylib as dl
from densitylib.analysis.answers import questions
from densitylib.core.data.empirical import Empirical
from densitylib.core.observe import observe
from tests.data import rng


def right_censored(seen, running):
    return dl.Observations.from_bounds(seen, np.where(running, np.inf, seen))


def kaplan_meier(seen, running):
    return stats.ecdf(stats.CensoredData.right_censored(seen, running)).cdf


def chance(board, region):
    return questions.probabilities(board.bootstrap(), [board.best], {"": region})[0]


@settings(derandomize=True, deadline=None)
@given(rows=st.integers(5, 300), decimals=st.sampled_from([-1, 0, 9]), seed=st.integers(0, 999))
def test_the_empirical_cdf_is_kaplan_and_meiers(rows, decimals, seed):
    lives, ages = rng(seed).exponential(30, (2, rows)).round(decimals)
    seen, running = np.minimum(lives, ages), lives > ages
    empirical = Empirical.from_observations(right_censored(seen, running))
    assert empirical.cdf(seen) == pytest.approx(kaplan_meier(seen, running).evaluate(seen))


@pytest.mark.parametrize("unit", [1, 30.5, 0.25])
def test_whole_months_stopped_at_a_year(unit):
    months = (20 * rng().weibull(1.5, 2000)).round()
    board = dl.compare(right_censored(unit * np.minimum(months, 12), months > 12))
    assert board.best.cdf(12 * unit) == pytest.approx((months <= 12).mean(), abs=0.01)
    assert board.best.median() / unit == pytest.approx(16, abs=1.01)
    assert board.models["weibull"].params == pytest.approx(
        {"shape": 1.5, "scale": 20 * unit}, rel=0.07
    )


def test_rows_still_running_at_the_next_whole_number():
    seen = np.append(np.arange(1.0, 6), [6] * 100)
    fit = dl.fit(right_censored(seen, seen == 6), "weibull")
    shape, _, scale = stats.weibull_min.fit(
        stats.CensoredData.right_censored(seen, seen == 6), floc=0
    )
    assert fit.params == pytest.approx({"shape": shape, "scale": scale}, rel=0.025)


def test_a_top_coded_count_includes_its_code():
    counts = rng().poisson(3.5, 4000)
    fit = dl.fit(right_censored(np.minimum(counts, 5), counts >= 5), "poisson")
    assert fit.params["rate"] == pytest.approx(counts.mean(), rel=0.01)


def test_the_empirical_answer_counts_censored_rows():
    lives, ages = rng(1).exponential(100, 600).round(1), rng(2).uniform(5, 40, 600).round(1)
    seen, running = np.minimum(lives, ages), lives > ages
    answer = chance(
        dl.compare(right_censored(seen, running), models=["weibull"]), questions.above(15)
    )
    assert answer.empirical == pytest.approx(1 - kaplan_meier(seen, running).evaluate(15))

    x = rng(3).lognormal(2, 0.7, 600).round()
    non_detects = dl.Observations.from_bounds(np.where(x < 4, -np.inf, x), np.maximum(x, 4))
    board = dl.compare(non_detects, models=["lognormal", "gamma"])
    for limit in (4, 6):
        answer = chance(board, questions.below(limit))
        assert answer.empirical == pytest.approx((x < limit).mean())
        assert answer.value == pytest.approx(answer.empirical, abs=0.03)


@pytest.mark.parametrize("tied", [False, True])
def test_one_failure_at_the_longest_time_has_no_maximum(tied):
    seen = np.array([3, 5, 8.5, 9, 12, 20 if tied else 14, 20])
    data = right_censored(seen, np.arange(7) < 6)
    with pytest.raises(dl.DataError, match="no maximum"):
        dl.fit(data, "weibull")
    assert dl.fit(data, "exponential").params["rate"] == pytest.approx(1 / seen.sum(), rel=0.05)


@pytest.mark.parametrize("side", ["above", "below"])
def test_zeros_are_a_mass_beside_censored_cells(side):
    x = np.append(np.zeros(300), rng().lognormal(3, 0.8, 300).round(2))
    hidden = x > 100 if side == "above" else (x > 0) & (x < 10)
    limits = (100, np.inf) if side == "above" else (-np.inf, 10)
    board = dl.compare(dl.Observations.from_bounds(*(np.where(hidden, end, x) for end in limits)))
    answer = chance(board, questions.above(0))
    assert (answer.value, answer.empirical) == pytest.approx((0.5, 0.5))
    assert board.models["lognormal"].params["sdlog"] == pytest.approx(0.8, abs=0.08)


def test_a_row_still_running_may_yet_fail_on_a_point_mass():
    lives = np.where(rng(1).random(4000) < 0.25, 50, 80 * rng(2).weibull(1.5, 4000))
    ages = rng(3).uniform(0, 150, 4000)
    data = observe(right_censored(np.minimum(lives, ages), lives > ages))
    expected = {"shape": 1.5, "scale": 80, "share at 50": 0.25}
    assert dl.fit(data, "weibull").params == pytest.approx(expected, rel=0.05)


@pytest.mark.parametrize("model", ["ensemble", "uniform", "beta"])
def test_an_interval_inside_stopped_lifetimes_is_about_the_binomial_one(model):
    months = np.ceil(20 * rng().weibull(1.5, 2000))
    board = dl.compare(right_censored(np.minimum(months, 12), months > 12))
    _, low, high = board.estimate(lambda d: d.cdf(12), model)
    assert low < (months <= 12).mean() < high < low + 0.07


def test_a_share_below_a_detection_limit_is_known_from_the_rows():
    x = rng().poisson(5, 1000)
    board = dl.compare(dl.Observations.from_bounds(np.where(x < 4, -np.inf, x), np.maximum(x, 4)))
    answer = chance(board, questions.above(3))
    assert answer.empirical == pytest.approx((x > 3).mean()) and not answer.extrapolated
    exact = stats.binomtest(int((x > 3).sum()), 1000).proportion_ci()
    assert answer.interval == pytest.approx(exact, abs=0.01)


def test_failures_that_level_off_say_little_of_what_comes_after():
    early, worn = rng(3).exponential(3, 400), 200 * rng(4).weibull(6, 400)
    lives = np.where(rng(5).random(400) < 0.3, early, worn)
    board = dl.compare(right_censored(np.minimum(lives, 60), lives > 60))
    _, low, high = board.estimate(lambda d: d.median())
    assert 60 < low < np.median(lives) and high == np.inf
