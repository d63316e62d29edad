import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import densitylib as dl
from densitylib.comparison.cross_validation import CrossValidation, paired_difference
from densitylib.core.observe import observe
from densitylib.core.scoring import RowScores, mean_and_error
from densitylib.core.splits import Folds, Split
from tests.data import rng, two_humps

SPIKY = ("KDE", "Histogram", "Mixture", "Log-spline")


def beats(board, key):
    """The models that are ahead of `key` by over two row-by-row errors of that pair."""
    pairs = (board.row_scores[other].minus(board.row_scores[key]) for other in board.table.index)
    gains = np.array([mean_and_error(*pair) for pair in pairs])
    return board.table[gains[:, 0] > 2 * gains[:, 1] + 1e-9]


def test_the_table_is_ranked_and_complete():
    board = dl.compare(pd.Series(two_humps(400), name="x"))
    table = board.table
    assert len(table) >= 30
    assert table.score.diff().dropna().max() < 1e-8
    assert np.isfinite(table[["score", "score_se", "gap", "gap_se"]]).all(axis=None)
    assert "counts" in board.skipped["poisson"]
    assert set(board.models) == set(table.index)
    assert sum(board.best.params.values()) == pytest.approx(1)
    assert board.models["gamma"].params == dl.fit(two_humps(400), "gamma").params


def test_scores_and_paired_errors_match_a_naive_cross_validation():
    x = rng().gamma(4, 2, 200)
    table, labels = dl.compare(x).table, Folds(observe(x), Split()).assignment[1]
    normal, lognormal = np.empty((2, 200))
    for part in range(5):
        train, test = x[labels != part], labels == part
        normal[test] = stats.norm(train.mean(), train.std()).logpdf(x[test])
        lognormal[test] = stats.lognorm(*stats.lognorm.fit(train, floc=0)).logpdf(x[test])
    assert table.score["normal"] == pytest.approx(normal.mean(), abs=0.01)
    assert table.score["lognormal"] == pytest.approx(lognormal.mean(), abs=0.003)
    assert table.score_se["lognormal"] == pytest.approx(stats.sem(lognormal), rel=0.03)
    two = dl.compare(x, models=["normal", "lognormal"])
    gaps = pd.Series(lognormal - normal)
    paired = gaps.mean(), np.hypot(max(gaps.sem(), gaps.groupby(labels).mean().sem()), 2 / 200)
    assert two.difference("lognormal", "normal") == pytest.approx(paired, abs=0.005)
    gap = two.difference(two.table.index[0], "normal")
    assert tuple(two.table.loc["normal", ["gap", "gap_se"]]) == pytest.approx(gap)


def test_two_errors_cover_the_gap_between_similar_models():
    samples = (rng(seed).gamma(2.5, 3, 60) for seed in range(60))
    boards = (dl.compare(x, models=["gamma", "weibull"]) for x in samples)
    gaps, errors = np.transpose([board.difference("gamma", "weibull") for board in boards])
    assert np.mean(np.abs(gaps - gaps.mean()) < 2 * errors) >= 0.95


def test_one_folds_bad_luck_is_not_a_sure_gap():
    same, weights = rng().normal(size=5000), np.ones(5000)
    unlucky = same - 0.02 * (np.arange(5000) < 1000)
    pair = RowScores(same, weights), RowScores(unlucky, weights)
    gap, error = paired_difference(*pair, np.full(5, 1000.0))
    assert (gap, error) == pytest.approx((0.004, stats.sem([0.02, 0, 0, 0, 0])), rel=0.01)


def test_a_small_samples_ensemble_is_weighted_on_every_row_but_those_it_is_tested_on():
    folds = Folds(observe(two_humps(300)), Split())
    for test in [None, *folds.tests]:
        validations = folds.validations(test)
        assert {fold.scored for fold in validations} == set(range(5)) - {test}
        assert all(fold.left_out == {fold.scored, test} - {None} for fold in validations)


@pytest.mark.parametrize("last_rows", [False, True])
@pytest.mark.parametrize("columns", [1, 2])
def test_changing_test_rows_changes_no_model_scored_on_them(columns, last_rows, monkeypatch):
    """Records the densities that `compare` itself scores on the last fold."""
    scored, score = [], CrossValidation.score

    def recording(self, search, full_fits=False):
        scored.append(search.density(self.tests[-1]))
        return score(self, search, full_fits)

    def fitted_without_the_last_fold(x):
        scored.clear()
        dl.compare(x, last_rows=last_rows, **options)
        return np.array([density.logpdf(at) for density in scored])

    monkeypatch.setattr(CrossValidation, "score", recording)
    if columns == 1:
        x, at = two_humps(300) * (rng(5).random(300) > 0.2), np.linspace(8, 70, 50)
        options = {"resolution": 0.01, "bounds": (0, np.inf), "point_masses": [0]}
    else:
        x = np.column_stack([two_humps(300), two_humps(300) + rng(5).normal(0, 9, 300)])
        at, options = (
            x[:50],
            {"resolution": 0, "models": ["normal_shrunk", "mixture", "kde", "copula"]},
        )
    tested = Folds(observe(x), Split(last_rows=last_rows)).assignment[1] == 4
    changed = x.copy()
    changed[tested] = rng(1).uniform(5, 300, x[tested].shape)
    before, after = map(fitted_without_the_last_fold, (x, changed))
    assert len(before) > (40 if columns == 1 else 4)
    np.testing.assert_allclose(np.exp(after), np.exp(before), atol=1e-7)


@pytest.mark.parametrize(
    ("key", "x"),
    [
        ("normal", rng(1).normal(5, 2, 1000)),
        ("exponential", rng(2).exponential(3, 1000)),
        ("gamma", rng(3).gamma(2, 3, 1000)),
        ("lognormal", rng(4).lognormal(0, 1, 100_000)),
        ("beta", rng(5).beta(2, 5, 1000)),
        ("student_t", rng(6).standard_t(3, 1000)),
        ("poisson", rng(7).poisson(4, 1000)),
        ("binomial", rng(8).binomial(6, 0.5, 1000)),
        ("normal", rng(9).normal(7, 1.5, 2000).round()),
    ],
)
def test_the_generating_family_is_close_to_best_and_no_spiky_model_beats_it(key, x):
    board = dl.compare(x)
    assert board.table.close_to_best[key]
    assert not beats(board, key).method.isin(SPIKY).any()


def test_units_do_not_change_the_ranking():
    x = rng().normal(size=300)
    tables = {factor: dl.compare(x * factor).table for factor in (0.01, 1, 1000)}
    for factor, table in tables.items():
        shifted = table.score[tables[1].index] + np.log(factor)
        np.testing.assert_allclose(shifted, tables[1].score, atol=1e-4)
        assert list(table.index[:5]) == list(tables[1].index[:5])


def test_the_seed_fixes_the_result():
    first, again, other = (dl.compare(two_humps(150), seed=seed).table for seed in (1, 1, 2))
    pd.testing.assert_frame_equal(first, again)
    assert first.score["kde"] != other.score["kde"]


def test_testing_on_the_last_rows_shows_drift():
    drifting = rng().normal(size=500) + np.linspace(0, 6, 500)
    board = dl.compare(drifting, last_rows=True)
    assert board.tested_rows == 100
    assert board.table.score["normal"] < dl.compare(drifting).table.score["normal"] - 0.5


@pytest.mark.parametrize("far", [15, 1e12])
def test_one_stray_row_is_counted_and_decides_nothing(far):
    table = dl.compare(np.append(rng().normal(size=500), far)).table
    assert np.isfinite(table.score).all()
    assert table.floored["histogram"] >= 1
    assert table.gap["kde"] < 0.1


def test_five_rows_fit_the_simple_models_and_the_others_say_why_not():
    board = dl.compare([2, 3, 5, 8, 9])
    assert {"normal", "exponential", "poisson"} <= set(board.table.index)
    assert "at least" in board.skipped["mixture"]


def test_survey_weights_are_split_by_row():
    x, weights = rng().normal(size=1000), rng(1).integers(20, 201, 1000)
    board = dl.compare(x, survey_weights=weights)
    assert beats(board, "normal").empty
    assert board.tested_rows == round(weights.sum() ** 2 / (weights**2).sum())


def test_huge_counts_are_split_without_spelling_them_out():
    counts = (stats.poisson.pmf(np.arange(25), 6) * 1e10).round()
    board = dl.compare(np.arange(25), weights=counts)
    assert board.table.gap["poisson"] < 1e-6
    assert board.tested_rows == pytest.approx(2e9, rel=1e-3)


def test_the_best_respects_counts_bounds_and_point_masses():
    draws = dl.compare(rng().poisson(3, 20_000)).best.rvs(5000, random_state=0)
    assert (draws % 1 == 0).all()
    assert draws.min() == 0

    claims = dl.compare(np.append(np.zeros(850), rng().integers(1, 51, 150))).best
    assert claims.cdf([-1e-9, 0]) == pytest.approx([0, 0.85])
    assert np.mean(claims.rvs(5000, random_state=0) == 0) == pytest.approx(0.85, abs=0.02)

    shares = dl.compare(rng().uniform(size=500)).best
    assert shares.cdf([0, 1]) == pytest.approx([0, 1])


def test_the_best_is_near_the_truth():
    unseen = two_humps(20_000, seed=1)
    truth = 0.6 * stats.lognorm(0.4, scale=np.exp(3)).pdf(unseen) + 0.4 * stats.norm(60, 6).pdf(
        unseen
    )
    assert np.mean(np.log(truth) - dl.compare(two_humps(2000)).best.logpdf(unseen)) < 0.006


@settings(derandomize=True, deadline=None, max_examples=15)
@given(
    values=st.lists(
        st.one_of(st.floats(-1e9, 1e9, width=32), st.integers(0, 4)), min_size=3, max_size=40
    ),
    copies=st.integers(1, 5),
)
def test_any_column_gives_a_finite_leaderboard_or_a_reason(values, copies):
    try:
        board = dl.compare(values * copies)
    except dl.DataError as reason:
        assert "one value" in str(reason)
    else:
        assert np.isfinite(board.table.score).all()
        assert np.isfinite(board.best.ppf(0.5))


def test_the_library_imports_neither_streamlit_nor_plotly():
    code = "import sys, densitylib; densitylib.compare(range(30)); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "scipy.stats" in modules
    assert not {"streamlit", "plotly", "sklearn"} & set(modules)


@pytest.mark.parametrize("rows", [300, 3000])
def test_the_best_model_of_lognormal_rows_has_about_their_mean(rows):
    x = rng().lognormal(3, 0.8, rows)
    assert dl.compare(x).best.mean() == pytest.approx(x.mean(), abs=2 * stats.sem(x))


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("truth", [stats.norm(50, 10), stats.gamma(5, scale=2)])
def test_a_light_member_does_not_take_away_the_moments_of_a_small_sample(truth, seed):
    x = truth.rvs(30, random_state=rng(seed))
    best = dl.compare(x).best
    assert best.mean() == pytest.approx(x.mean(), abs=2 * stats.sem(x))
    assert np.isfinite(best.std())


def test_the_ensemble_has_the_moments_of_real_wages():
    wages = dl.read_table("sample_data/us_wages_1988.csv").weekly_wage_usd
    best = dl.compare(wages).best
    assert best.mean() == pytest.approx(wages.mean(), abs=2 * stats.sem(wages))
    assert best.std() == pytest.approx(wages.std(), rel=0.15)


def test_the_ensemble_keeps_a_tail_that_the_rows_show():
    assert not np.isfinite(dl.compare(rng().standard_cauchy(3000)).best.var())
