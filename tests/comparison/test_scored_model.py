"""The model that is scored is the model that is drawn, checked against sums over every row."""

import numpy as np
import pytest
from scipy import special, stats

import densitylib as dl
from densitylib.comparison.leaderboard import rank
from densitylib.core.estimator import RegistryEntry
from densitylib.core.fitting import fit_one
from densitylib.core.observe import observe
from densitylib.core.scoring import Floor, RowScores, log_scores, mean_and_error
from densitylib.core.splits import Folds, Split
from densitylib.core.tuning import tune
from densitylib.estimators.histogram import Histogram
from densitylib.estimators.kde.estimator import Kde
from densitylib.estimators.mixture.estimator import Mixture
from densitylib.estimators.registry import ONE_COLUMN
from densitylib.teaching.reference_distributions import REFERENCE_DISTRIBUTIONS
from tests.data import rng

LATENCY = REFERENCE_DISTRIBUTIONS["latency"][1]


def naive_scores(estimator, folds):
    """The full fit of each training set, on each held-out row."""
    parts = []
    for test in folds.tests:
        training, rows = folds.training(frozenset({test})), folds.held_out(test)
        scores = log_scores(fit_one(estimator, training), rows)
        parts.append((Floor.fit(rows, training).mix(scores), rows.weights))
    return tuple(map(np.concatenate, zip(*parts, strict=True)))


@pytest.mark.parametrize("rows", [300, 3000])
def test_a_narrow_kde_scores_as_the_sum_of_a_kernel_on_every_training_row(rows):
    data = observe(LATENCY.rvs(rows, 0))
    folds, scores = Folds(data, Split()), []
    for test in folds.tests:
        training, held_out = folds.training(frozenset({test})), folds.held_out(test)
        kernels = stats.norm.logpdf(held_out.values[:, None], training.values, 0.1)
        logs = special.logsumexp(kernels, axis=1) - np.log(len(training))
        scores.extend(Floor.fit(held_out, training).mix(logs))
    narrow = RegistryEntry("Narrow", Kde(bandwidth=0.1))
    table = rank(data, Split(), {"by hand": narrow}, entrants={"quick": narrow}).table
    assert table.score[["by hand", "quick"]].to_numpy() == pytest.approx(np.mean(scores), abs=5e-4)


@pytest.mark.parametrize(("rows", "decimals"), [(300, 12), (6000, 12), (6000, 1)])
@pytest.mark.parametrize(
    "estimator",
    [
        Kde(),
        Kde(adaptive=True),
        Kde(scale="log"),
        Kde(reflect=True),
        Kde(kernel="epanechnikov"),
        Kde(kernel="box"),
        Kde(kernel="laplace"),
        Histogram(),
        Histogram("equal_count"),
    ],
)
def test_the_validation_curve_is_that_of_the_full_fits(estimator, rows, decimals):
    data = observe(LATENCY.rvs(rows, 0).round(decimals))
    tuned, folds = tune(estimator, data, Split()), Folds(data, Split())
    naive = [naive_scores(candidate, folds) for candidate in estimator.candidates(data)]
    means = [mean_and_error(*own)[0] for own in naive]
    assert tuned.curve.score.to_numpy() == pytest.approx(means, abs=5e-4)
    best = naive[tuned.curve.score.argmax()][0]
    errors = [mean_and_error(scores - best, weights)[1] for scores, weights in naive]
    assert tuned.curve.gap_se.to_numpy() == pytest.approx(errors, rel=0.1, abs=1e-4)


@pytest.mark.parametrize("rows", [300, 60_000])
def test_hand_set_rows_score_as_their_full_fits(rows):
    data = observe(LATENCY.rvs(rows, 0))
    estimators = {
        "spiky": Kde(bandwidth=0.002),
        "box": Kde(bandwidth=0.05, kernel="box"),
        "bins": Histogram("equal_count", 2000),
        "components": Mixture(components=12, prior=0.01),
    }
    by_hand = {key: RegistryEntry(key, estimator) for key, estimator in estimators.items()}
    table = rank(data, Split(), by_hand, entrants={"normal": ONE_COLUMN["normal"]}).table
    for key, estimator in estimators.items():
        score, error = mean_and_error(*naive_scores(estimator, Folds(data, Split())))
        assert table.score[key] == pytest.approx(score, abs=5e-4), key
        assert table.score_se[key] == pytest.approx(error, rel=0.02), key


@pytest.mark.parametrize("width", [0.0, 0.01, 1.0])
def test_a_summary_merges_only_the_rows_that_it_may(width):
    data = observe(LATENCY.rvs(200_000, 0), survey_weights=rng().lognormal(size=200_000))
    rows = data.compress(200, lambda low, high: high - low <= width)
    assert (np.diff(rows.values) >= 0).all() and (len(rows) < len(data) / 2) == (width > 0)
    wave = [np.cos(x.values / (width or 1e-6)) @ x.weights / x.n_eff for x in (rows, data)]
    assert wave[0] == pytest.approx(wave[1], abs=1e-4)


def test_scores_of_two_summaries_are_matched_by_rank():
    fine = RowScores(np.array([1.0, 2, 3, 4]), np.array([1.0, 2, 1, 2]))
    coarse = RowScores(np.array([10.0, 20]), np.array([2.0, 4]))
    assert fine.average(coarse.weights) == pytest.approx([1.5, 3.25])
    gaps, weights = coarse.minus(fine)
    assert np.repeat(gaps, weights.astype(int)).tolist() == [9, 8, 18, 17, 16, 16]


def test_a_histogram_reports_the_bins_that_it_uses():
    marks = rng().integers(0, 12, 400)
    data, asked = observe(marks), Histogram(bins=50)
    assert asked.chosen(data) == dl.fit(marks, "histogram", bins=50).params == {"bins": 12}
    assert asked.requested_bins(data) == 50
    assert tune(Histogram(), data, Split()).curve.bins.max() == 12
