import numpy as np
import pytest
from scipy import special, stats

import densitylib as dl
from densitylib.core.data.empirical import Empirical
from densitylib.core.observe import observe
from densitylib.core.splits import Split
from densitylib.core.tuning import tune
from densitylib.estimators.parametric.continuous import CONTINUOUS
from densitylib.estimators.parametric.estimator import Parametric
from densitylib.inference.estimates import Estimates, summary
from densitylib.inference.goodness_of_fit import statistics
from tests.data import COLUMNS, rng, two_humps


def stopped(life, limit):
    return dl.Observations.from_bounds(
        np.minimum(life, limit), np.where(life > limit, np.inf, life)
    )


def fit_and_summarise(x, key, **settings):
    return summary(dl.fit(x, key, **settings), x)


def test_normal_errors_intervals_and_criteria():
    x = rng().normal(1e4, 2, 400)
    table, error = fit_and_summarise(x, "normal"), x.std() / 20
    assert table.se.tolist() == pytest.approx([error, error / 2**0.5], rel=2e-3)
    assert table.loc["mean", ["low", "high"]].tolist() == pytest.approx(
        x.mean() + np.array([-1.96, 1.96]) * error, abs=2e-3
    )
    total = stats.norm(x.mean(), x.std()).logpdf(x).sum()
    assert table.attrs["aic"] == pytest.approx(4 - 2 * total)
    assert table.attrs["bic"] == pytest.approx(2 * np.log(400) - 2 * total)
    assert (table.attrs["mean"], table.attrs["sd"]) == pytest.approx((x.mean(), x.std()))


def test_the_log_likelihood_of_intervals_is_the_textbooks():
    low = rng().normal(10, 2, 80)
    table = fit_and_summarise(dl.Observations.from_bounds(low, low + 3), "normal")
    normal = stats.norm(*table.estimate)
    assert table.attrs["log_likelihood"] == pytest.approx(
        np.log(normal.cdf(low + 3) - normal.cdf(low)).sum()
    )


def test_gamma_errors_are_the_inverse_fisher_information():
    table = fit_and_summarise(rng().gamma(3, 1e5, 900), "gamma")
    shape, rate = table.estimate
    information = 900 * np.array(
        [[special.polygamma(1, shape), -1 / rate], [-1 / rate, shape / rate**2]]
    )
    assert table.se.tolist() == pytest.approx(
        np.sqrt(np.diag(np.linalg.inv(information))), rel=5e-3
    )


def test_pins_and_ends_of_the_support_have_no_error():
    pareto = fit_and_summarise(1 + rng().pareto(2, 400), "pareto")
    assert np.isnan(pareto.se["minimum"])
    assert pareto.se["shape"] == pytest.approx(pareto.estimate["shape"] / 20, rel=0.01)
    pinned = fit_and_summarise(rng().normal(size=50), "normal", mean=0)
    assert pinned.pinned.tolist() == pinned.se.isna().tolist() == [True, False]


def test_counts_give_the_summary_of_the_rows_that_they_stand_for():
    x = rng().poisson(4, 500)
    values, counts = np.unique(x, return_counts=True)
    table = summary(dl.fit(values, "poisson", weights=counts), values, weights=counts)
    assert table.se.item() == pytest.approx(np.sqrt(x.mean() / 500), rel=2e-3)


@pytest.mark.parametrize(
    ("column", "key", "settings"),
    [
        ("positive", "weibull", {"free_threshold": True}),
        ("positive", "gamma", {"threshold": 1}),
        ("proportion", "beta", {}),
        ("proportion", "beta", {"free_threshold": True}),
        ("zero-heavy", "lognormal", {}),
        ("capped", "normal", {}),
        ("counts", "negative_binomial", {}),
    ],
)
def test_a_fitted_family_is_recognised_after_saving(column, key, settings):
    x = COLUMNS[column]
    loaded = dl.Density.from_json(dl.fit(x, key, **settings).to_json())
    assert (summary(loaded, x).se > 0).any()
    assert dl.goodness_of_fit(loaded, x, n_samples=3).refitted.all()


@pytest.mark.parametrize("key", ["gamma", "kde", "mixture", "histogram"])
def test_a_density_of_other_data_has_a_likelihood_but_no_errors(key):
    old, new = rng().gamma(3, size=(2, 200))
    density = dl.fit(old, key)
    table = summary(density, new)
    assert table.se.isna().all()
    assert table.attrs["log_likelihood"] == pytest.approx(density.logpdf(new).sum())


def test_a_given_density_is_tested_without_refitting():
    x = rng().normal(0.1, 1, 100)
    given = dl.fit(x, "normal", mean=0, sd=1)
    test = dl.goodness_of_fit(given, x, n_samples=999).loc["Kolmogorov-Smirnov"]
    assert not test.refitted
    assert test.p_value == pytest.approx(stats.kstest(x, "norm").pvalue, abs=0.04)


def test_a_given_density_is_truncated_like_the_data():
    x = np.abs(rng().normal(size=200))
    table = dl.goodness_of_fit(dl.fit(x, "normal", mean=0, sd=1), x, truncation=(0, None))
    assert table.statistic.iloc[1] == pytest.approx(stats.kstest(x, "halfnorm").statistic)


def test_refitting_keeps_the_pins():
    x = rng().normal(1, 1, 100)
    assert dl.goodness_of_fit(dl.fit(x, "normal"), x).p_value.min() > 0.05
    assert dl.goodness_of_fit(dl.fit(x, "normal", mean=0), x).p_value.max() == 0.005


@pytest.mark.parametrize("function", [summary, dl.goodness_of_fit])
def test_several_columns_are_refused(function):
    x = rng().normal(size=(50, 2))
    with pytest.raises(dl.DataError, match="one column"):
        function(dl.fit(x[:, 0], "normal"), x)


def test_the_surface_is_the_log_likelihood():
    x = rng().normal(5, 2, 100)
    data = observe(x)
    estimates = Estimates(tune(Parametric("normal"), data, Split()), data)
    (means, sds), drops = estimates.surface(("mean", "sd"))
    naive = (
        stats.norm.logpdf(x, means[30], sds[70]).sum()
        - stats.norm.logpdf(x, x.mean(), x.std()).sum()
    )
    assert drops[70, 30] == pytest.approx(naive)


@pytest.mark.parametrize("family", CONTINUOUS, ids=lambda family: family.key)
def test_the_optimisers_likelihood_is_the_sum_of_the_log_density(family):
    x = rng().gamma(4, 2, 60)
    data = observe(x)
    (fit,), (mean,) = Parametric(family.key).members([data], None, 0.03, 24)
    assert mean == pytest.approx(fit.logpdf(x).mean())


@pytest.mark.parametrize("key", ["beta", "kumaraswamy", "johnson_su"])
def test_a_fit_on_a_flat_ridge_does_not_depend_on_the_units(key):
    for seed in range(10):
        x = rng(seed).normal(size=240)
        fits, _ = Parametric(key).members([observe(x), observe(1000 * x)], None, 0.03, 24)
        assert fits[1].cdf(1000 * x) == pytest.approx(fits[0].cdf(x), abs=1e-5)


def test_the_statistics_are_the_textbooks():
    x = rng().normal(size=300)
    fit = dl.fit(x, "normal")
    levels = fit.cdf(np.sort(x))
    anderson = -300 - np.mean((2 * np.arange(300) + 1) * (np.log(levels) + np.log1p(-levels[::-1])))
    assert statistics(fit, observe(x)) == pytest.approx(
        (anderson, stats.kstest(x, fit.cdf).statistic)
    )
    stray = np.append(rng().normal(size=5000), 12)
    assert np.isfinite(statistics(dl.fit(stray, "normal"), observe(stray))).all()


@pytest.mark.parametrize("far", [7.5, 9, 60, -60])
def test_anderson_darling_keeps_its_digits_far_in_a_tail(far):
    x = np.sort(np.append(rng().normal(size=499), far))
    logs = stats.norm.logcdf(x) + stats.norm.logsf(x[::-1])
    statistic, _ = statistics(dl.distribution("normal", mean=0, sd=1), observe(x))
    assert statistic == pytest.approx(-500 - np.mean((2 * np.arange(500) + 1) * logs), rel=1e-8)


@pytest.mark.parametrize(
    "record",
    [lambda x: x, np.round, lambda x: stopped(x, 11)],
    ids=["exact", "rounded", "censored"],
)
def test_a_true_family_is_rejected_about_one_time_in_twenty(record):
    p_values = []
    for seed in range(80):
        x = record(rng(seed).normal(10, 2, 60))
        p_values.append(
            dl.goodness_of_fit(dl.fit(x, "normal"), x, 1000 + seed, n_samples=19).p_value
        )
    assert 0.005 < np.mean(np.array(p_values) <= 0.05) < 0.12
    assert np.mean(p_values) == pytest.approx(0.525, abs=0.09)


def test_a_wrong_family_is_rejected_on_a_subset_of_large_data():
    x = two_humps(20_000)
    test = dl.goodness_of_fit(dl.fit(x, "gamma"), x, n_samples=19).loc["Anderson-Darling"]
    assert (test.p_value, test.n) == (0.05, 5000)


def test_the_empirical_distribution_under_censoring_is_kaplan_meiers():
    life, limit = rng().exponential(10, (2, 200)).round()
    theirs = stats.ecdf(
        stats.CensoredData.right_censored(np.minimum(life, limit), life > limit)
    ).cdf
    at = np.arange(0.5, 20)
    np.testing.assert_allclose(
        Empirical.from_observations(observe(stopped(life, limit))).cdf(at),
        theirs.evaluate(at),
        atol=1e-5,
    )
