import numpy as np
import pytest
from scipy import stats

import densitylib as dl
from densitylib.analysis.answers import unusual
from densitylib.comparison.leaderboard import rank
from densitylib.core.distributions.mixture import mixture_of
from densitylib.core.observe import observe
from densitylib.core.splits import Split
from densitylib.estimators.registry import models
from densitylib.teaching.reference_distributions import REFERENCE_DISTRIBUTIONS


def scored(values, key, **recording):
    data = observe(values, **recording)
    entrants = None if key == "ensemble" else {key: models(data.dimensions)[key]}
    return unusual.held_out_scores(rank(data, Split(), entrants=entrants), key)


def rarest(scores, count):
    return set(scores.log_density.nsmallest(count).index)


@pytest.mark.parametrize("key", ["ensemble", "kde", "histogram", "mixture"])
def test_planted_outliers_come_first_even_between_two_humps(key):
    rng = np.random.default_rng(0)
    x = np.append([-20, 60, 1e4], rng.normal(rng.choice([0, 40], 1000), 2))
    x[3] = 20 if key != "histogram" else -30  # an empty bin keeps its prior count
    assert rarest(scored(x, key), 4) == {0, 1, 2, 3}


def test_rows_that_are_odd_only_in_combination_come_first():
    rows = np.random.default_rng(0).multivariate_normal([0, 0], [[1, 0.97], [0.97, 1]], 400)
    rows[:3] = [[1, -1], [-1.2, 1], [0, 1.8]]
    scores = scored(rows, "ensemble")
    assert rarest(scores, 3) == {0, 1, 2}
    assert scores.tail_probability[:3].max() < 0.005


def test_a_long_table_of_several_columns_is_scored_in_two_halves():
    rows = np.random.default_rng(0).normal(size=(50_000, 2))
    rows[:3] = [[7, 0], [-5, 5], [0, -8]]
    scores = scored(rows, "normal")
    assert rarest(scores, 3) == {0, 1, 2}
    assert np.abs(scores.log_density - stats.norm.logpdf(rows).sum(axis=1)).median() < 0.03


def test_a_row_does_not_vouch_for_itself():
    x = np.append(12.0, np.random.default_rng(0).normal(size=300))
    assert scored(x, "kde").log_density[0] < dl.fit(x, "kde").logpdf(12.0) - 3


def test_tail_probabilities_of_clean_rows_are_uniform():
    chances = scored(
        REFERENCE_DISTRIBUTIONS["two_humps"][1].rvs(2000, 0), "mixture"
    ).tail_probability
    assert stats.kstest(chances, "uniform").statistic < 0.03


def test_a_new_row_has_the_two_sided_probability_of_a_normal():
    truth, z = REFERENCE_DISTRIBUTIONS["normal"][1], np.array([-4, -1, 2, 3])
    scores = unusual.new_scores(truth, observe(truth.rvs(5000, 0)), 170.0 + 8 * z)
    assert scores.tail_probability.tolist() == pytest.approx(2 * stats.norm.sf(abs(z)), rel=0.1)


def test_the_shortcut_for_long_columns_agrees_with_scoring_every_row(monkeypatch):
    x = REFERENCE_DISTRIBUTIONS["latency"][1].rvs(50_000, 0)
    quick = scored(x, "kde_log")
    monkeypatch.setattr(unusual, "NODES", len(x))
    exact = scored(x, "kde_log")
    assert rarest(quick, 200) == rarest(exact, 200)
    assert np.abs(quick.log_density - exact.log_density).max() < 0.01


def test_screening_by_the_leading_member_finds_the_same_rarest_rows(monkeypatch):
    rng = np.random.default_rng(0)
    data, new = observe(rng.standard_t(5, (300, 2))), rng.standard_t(5, (30_000, 2))
    members = tuple(dl.fit(data, key) for key in ("normal", "student_t"))
    blend = mixture_of(members, np.array([0.6, 0.4]), ("normal", "t"))
    quick = unusual.new_scores(blend, data, new)
    monkeypatch.setattr(unusual, "NODES", len(new))
    assert rarest(quick, 200) == rarest(unusual.new_scores(blend, data, new), 200)


def test_counted_and_censored_rows_keep_their_places():
    values = np.append(np.arange(-20, 21) / 8, 9.0)
    counts = np.append((400 * stats.norm.pdf(values[:-1])).round(), 1)
    assert rarest(scored(values, "normal", weights=counts), 1) == {41}
    low = np.append([0.001, 5000.0], np.random.default_rng(0).weibull(3, 300) * 100)
    high = np.append([np.inf, np.inf], low[2:])
    ranks = scored(dl.Observations.from_bounds(low, high), "weibull").log_density.rank()
    assert ranks[1] == 1
    assert ranks[0] > 100  # it was watched too briefly to be unusual
