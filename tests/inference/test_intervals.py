import numpy as np
import pandas as pd
import pytest
from scipy import stats

import densitylib as dl
from benchmarks import coverage
from densitylib.analysis.answers import peaks, questions
from densitylib.analysis.answers.band import curve_band
from densitylib.analysis.answers.questions import above, below, between
from densitylib.analysis.answers.tail_counts import tail_counts
from densitylib.analysis.plot_data import PlotData
from densitylib.core.observe import observe
from densitylib.teaching.reference_distributions import REFERENCE_DISTRIBUTIONS

NORMAL = np.random.default_rng(0).normal(50, 10, 4000)


def asked(values, key, **recording):
    """The replicates of one model, from a leaderboard of its own."""
    return dl.compare(values, models=[key], **recording).bootstrap(key)


def percentile(bootstrap, share):
    return questions.percentiles(bootstrap, [bootstrap.density], np.array([share]))[0]


def probability(bootstrap, region):
    return questions.probabilities(bootstrap, [bootstrap.density], {"": region})[0]


def test_intervals_cover_the_truth_and_are_no_wider_than_those_with_no_model():
    shapes, covered, ratios = list(coverage.SHAPES)[:3], [], []
    for shape in shapes:
        trials = np.array([coverage.trial(shape, seed) for seed in range(4)])
        shares, widths = (table[:, :3] for table in coverage.measured(shape, trials))
        covered.append(shares[0])
        ratios.append(widths[0].sum() / widths[1].sum())
    assert np.mean(covered) >= 0.9
    assert max(ratios) < 1


def test_a_right_model_has_about_the_textbook_interval():
    low, high = percentile(asked(NORMAL, "normal"), 0.5).interval
    assert 0.8 < (high - low) / (2 * 1.96 * NORMAL.std() / np.sqrt(len(NORMAL))) < 1.4


def test_a_wrong_family_is_disputed_and_an_ensemble_of_it_reaches_the_rows():
    latencies = REFERENCE_DISTRIBUTIONS["latency"][1].rvs(5000, 0)
    board = dl.compare(latencies, models=["normal"])
    assert percentile(board.bootstrap("normal"), 0.99).conflicts
    answer = percentile(board.bootstrap(), 0.99)
    assert answer.value == pytest.approx(answer.empirical, rel=0.1) and not answer.conflicts
    assert answer.empirical == np.quantile(latencies, 0.99, method="inverted_cdf")


def test_only_answers_beyond_the_rows_are_extrapolations():
    bootstrap = asked(NORMAL, "normal")
    assert [percentile(bootstrap, p).extrapolated for p in (1e-5, 0.99, 0.99999)] == [
        True,
        False,
        True,
    ]
    assert [probability(bootstrap, above(x)).extrapolated for x in (70, 120)] == [False, True]


def test_a_point_mass_is_answered_exactly():
    claims = REFERENCE_DISTRIBUTIONS["claims"][1].rvs(2000, 0).round(2)
    bootstrap = asked(claims, "lognormal")
    assert percentile(bootstrap, 0.5).interval == (0, 0)
    zero = probability(bootstrap, between(0, 0))
    exact = stats.binomtest(int((claims == 0).sum()), len(claims)).proportion_ci()
    assert zero.value == pytest.approx(zero.empirical) == (claims == 0).mean()
    assert zero.interval == pytest.approx(exact, abs=0.01)
    assert peaks.peak(bootstrap, [bootstrap.density], 0.8).pieces[0] == (0, 0)


@pytest.mark.parametrize("key", ["poisson", "ensemble"])
def test_counts_have_whole_answers_and_limits_count_as_inside(key):
    counts = np.random.default_rng(0).poisson(9, 1000)
    bootstrap = dl.compare(counts, models=["poisson", "normal"]).bootstrap(key)
    answer = percentile(bootstrap, 0.9)
    assert not np.any(np.array([answer.value, *answer.interval]) % 1)
    inside, outside = (
        probability(bootstrap, between(6, 12)),
        probability(bootstrap, below(6) + above(12)),
    )
    assert inside.empirical == pytest.approx(((counts >= 6) & (counts <= 12)).mean())
    assert inside.value + outside.value == pytest.approx(1)


def test_counted_rows_answer_like_repeated_ones():
    values, counts = np.unique(NORMAL.round(1), return_counts=True)
    repeated = percentile(asked(NORMAL.round(1), "normal"), 0.99)
    counted = percentile(asked(values, "normal", weights=counts), 0.99)
    assert counted.interval == pytest.approx(repeated.interval)


def test_heavy_respondents_widen_the_interval_where_they_are():
    weights = np.where(NORMAL > 65, 10.0, 1.0)
    draws = asked(NORMAL, "normal", survey_weights=weights).evaluate(lambda d: d.cdf(65)).resamples
    share = np.average(NORMAL <= 65, weights=weights)
    linearised = np.linalg.norm(weights * ((NORMAL <= 65) - share)) / weights.sum()
    assert draws.std() == pytest.approx(linearised, rel=0.12)


def test_censored_rows_have_greenwoods_error_and_hide_the_far_tail():
    rng = np.random.default_rng(0)
    lives, watched = rng.exponential(100, 500), rng.uniform(20, 150, 500)
    seen, running = np.minimum(lives, watched), lives > watched
    bootstrap = asked(dl.Observations.from_bounds(seen, np.where(running, np.inf, seen)), "weibull")
    kaplan_meier = stats.ecdf(stats.CensoredData.right_censored(seen, running)).cdf
    low, high = (end.evaluate(110) for end in kaplan_meier.confidence_interval())
    draws = bootstrap.evaluate(lambda d: d.cdf(110)).resamples
    assert draws.mean() == pytest.approx(kaplan_meier.evaluate(110), abs=0.005)
    assert draws.std() == pytest.approx((high - low) / 3.92, rel=0.12)
    far = percentile(bootstrap, 0.95)
    assert far.extrapolated
    assert np.isnan(far.empirical)


def test_a_percentile_that_censoring_hides_is_covered():
    """A 95% interval fails this once in 20 sets of seeds, and an 80% one passes once in 13."""
    covered = 0
    for seed in range(40):
        rng = np.random.default_rng(seed)
        lives, watched = rng.exponential(100, 500), rng.uniform(20, 150, 500)
        ends = np.minimum(lives, watched), np.where(lives > watched, np.inf, lives)
        board = dl.compare(dl.Observations.from_bounds(*ends), models=["weibull"])
        _, low, high = board.estimate(lambda d: d.ppf(0.95), "weibull")
        covered += low < -100 * np.log(0.05) < high
    assert covered >= 36


def test_any_function_of_a_density_has_its_textbook_interval():
    board, sd, n = dl.compare(NORMAL, models=["normal"]), NORMAL.std(), len(NORMAL)
    errors = {
        lambda d: d.mean(): sd / np.sqrt(n),
        lambda d: d.std(): sd / np.sqrt(2 * n),
        lambda d: d.params["sd"]: sd / np.sqrt(2 * n),
        lambda d: d.pdf(50): stats.norm.pdf(0) / sd / np.sqrt(2 * n),
    }
    for statistic, error in errors.items():
        for level in (0.8, 0.95, 0.99):
            value, low, high = board.estimate(statistic, "normal", level)
            assert value == statistic(board.models["normal"])
            assert high - low == pytest.approx(np.ptp(stats.norm.interval(level)) * error, rel=0.3)


def test_the_moments_of_counts_have_their_textbook_intervals():
    counts = np.random.default_rng(0).poisson(3, 2000)
    board = dl.compare(counts, models=["poisson", "frequencies"])
    _, low, high = board.estimate(lambda d: [d.mean(), d.var()], "frequencies")
    errors = stats.sem(counts), stats.sem((counts - counts.mean()) ** 2)
    assert high - low == pytest.approx(3.92 * np.array(errors), rel=0.3)


def test_an_array_is_estimated_element_by_element_and_the_page_agrees():
    board = dl.compare(NORMAL[:500], models=["normal", "kde"])
    both, first = (board.estimate(lambda d, p=p: d.ppf(p)) for p in ([0.1, 0.9], 0.1))
    assert both.low.shape == (2,) and [part[0] for part in both] == pytest.approx(first)
    assert percentile(board.bootstrap(), 0.1).interval == pytest.approx(first[1:])


def test_a_joint_density_has_intervals_too():
    x = np.random.default_rng(0).multivariate_normal([0, 5], [[1, 0.6], [0.6, 1]], 1000)
    board = dl.compare(pd.DataFrame(x, columns=["a", "b"]), models=["normal"])
    _, low, high = board.estimate(lambda d: d.marginal("b").ppf(0.5))
    assert high - low == pytest.approx(3.92 / np.sqrt(1000), rel=0.3)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"level": 95}, "level"),
        ({"model": "poisson"}, "needs counts"),
        ({"model": "kde"}, "not on"),
    ],
)
def test_an_estimate_that_cannot_be_made_says_why(options, cause):
    with pytest.raises(dl.DataError, match=cause):
        dl.compare(NORMAL[:99], models=["normal", "poisson"]).estimate(
            lambda d: d.ppf(0.5), **options
        )


def test_binned_rows_do_not_dispute_the_right_model_inside_a_bin():
    bins = np.floor(np.random.default_rng(0).weibull(1.3, 2000) * 3)
    bootstrap = asked(dl.Observations.from_bounds(bins, bins + 1), "weibull")
    assert not any(probability(bootstrap, above(x)).conflicts for x in (0.3, 2.4, 4.6))
    counts = tail_counts(bootstrap.density, bootstrap.data)
    assert counts.observed.between(counts.least, counts.most).all()


def test_a_column_far_from_zero_has_its_peak_there():
    bootstrap = asked(1e9 + NORMAL / 10, "normal")
    assert peaks.peak(bootstrap, [bootstrap.density], 0.8).answers[0].value == pytest.approx(
        1e9 + 5, abs=0.1
    )


def test_the_peak_and_densest_region_of_a_normal():
    bootstrap = asked(NORMAL, "normal")
    (mode, *_), (piece,) = peaks.peak(bootstrap, [bootstrap.density], 0.8)
    assert mode.value == pytest.approx(NORMAL.mean(), abs=0.1)
    assert mode.interval[0] < 50 < mode.interval[1]
    assert piece == pytest.approx(stats.norm.interval(0.8, NORMAL.mean(), NORMAL.std()), abs=0.1)


def test_two_humps_have_a_region_in_two_pieces_and_a_band_that_holds_the_truth():
    truth = REFERENCE_DISTRIBUTIONS["two_humps"][1]
    bootstrap = asked(truth.rvs(2000, 0), "mixture")
    pieces = np.array(peaks.peak(bootstrap, [bootstrap.density], 0.7).pieces)
    assert pieces.shape == (2, 2)
    assert bootstrap.density.probability(*pieces.T).sum() == pytest.approx(0.7, abs=0.005)
    x, low, high = curve_band(bootstrap, PlotData(bootstrap.data))
    assert ((low <= truth.pdf(x)) & (truth.pdf(x) <= high)).mean() > 0.8


@pytest.mark.parametrize("decimals", [1, 12])
def test_tail_counts_pass_the_true_model_and_catch_a_thin_tail(decimals):
    truth = REFERENCE_DISTRIBUTIONS["heavy_tails"][1]
    x = truth.rvs(20_000, 0).round(decimals)
    right, wrong = (tail_counts(model, observe(x)) for model in (truth, dl.fit(x, "normal")))
    assert right.observed.between(right.least, right.most).all()
    assert (wrong.observed > wrong.most).any()
    beyond = [(row.side * (x - row.threshold) > 1e-9).sum() for row in right.itertuples()]
    assert right.observed.tolist() == beyond


def test_ordinals():
    words = [questions.ordinal(n) for n in (1, 2, 11, 23, 99.9, 0.1)]
    assert words == ["1st", "2nd", "11th", "23rd", "99.9th", "0.1th"]


@pytest.mark.parametrize("rows", [200, 2000])
def test_a_plain_normal_column_has_about_the_textbook_percentiles(rows):
    """Its ensemble holds an inverse Gaussian, whose CDF scipy gets wrong just above zero."""
    data = observe(np.random.default_rng(0).normal(75, 4, rows).round(3))
    bootstrap = dl.compare(data).bootstrap()
    assert bootstrap.density.cdf(np.geomspace(1e-150, 1, 20_000)).max() < 1e-9
    for share in (0.05, 0.5, 0.95):
        low, high = percentile(bootstrap, share).interval
        ranks = stats.binom.ppf([0.025, 0.975], rows, share).astype(int) - [1, 0]
        no_model = np.ptp(np.sort(data.values)[ranks])
        assert low < stats.norm(75, 4).ppf(share) < high < low + max(40 / np.sqrt(rows), no_model)


@pytest.mark.parametrize("key", ["ensemble", "poisson_map"])
def test_a_rare_flag_has_an_interval_although_some_refits_fail(key):
    board = dl.compare(np.repeat([0, 1], [597, 3]))
    value, low, high = board.estimate(lambda d: d.sf(0), key)
    assert 0 < low < 0.003 < value < 0.007 < high < 0.02
