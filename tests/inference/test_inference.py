import numpy as np
import pytest
from scipy import special, stats

import densitylib as dl
from densitylib.core.observe import observe
from densitylib.core.splits import Split
from densitylib.core.tuning import tune
from densitylib.estimators.parametric.estimator import Parametric
from densitylib.inference.empirical import Empirical
from densitylib.inference.estimates import Estimates
from densitylib.inference.goodness_of_fit import goodness, statistics
from tests.data import rng, two_humps


def estimates(x, key, **settings):
    data = observe(x)
    return Estimates(tune(Parametric(key).configured(**settings), data, Split()), data)


def stopped(life, limit):
    return dl.Observations.from_bounds(
        np.minimum(life, limit), np.where(life > limit, np.inf, life)
    )


def test_normal_errors_intervals_and_criteria():
    x = rng().normal(1e4, 2, 400)
    fit = estimates(x, "normal")
    table, error = fit.table(), x.std() / 20
    assert table.se.tolist() == pytest.approx([error, error / 2**0.5], rel=2e-3)
    assert table.loc["mean", ["low", "high"]].tolist() == pytest.approx(
        x.mean() + np.array([-1.96, 1.96]) * error, abs=2e-3
    )
    total = stats.norm(x.mean(), x.std()).logpdf(x).sum()
    assert fit.summary()["aic"] == pytest.approx(4 - 2 * total)
    assert fit.summary()["bic"] == pytest.approx(2 * np.log(400) - 2 * total)


def test_the_log_likelihood_of_intervals_is_the_textbooks():
    low = rng().normal(10, 2, 80)
    fit = estimates(dl.Observations.from_bounds(low, low + 3), "normal")
    law = stats.norm(*fit.member.values.values())
    assert fit.summary()["log_likelihood"] == pytest.approx(
        np.log(law.cdf(low + 3) - law.cdf(low)).sum()
    )


def test_gamma_errors_are_the_inverse_fisher_information():
    table = estimates(rng().gamma(3, 1e5, 900), "gamma").table()
    shape, rate = table.estimate
    information = 900 * np.array(
        [[special.polygamma(1, shape), -1 / rate], [-1 / rate, shape / rate**2]]
    )
    assert table.se.tolist() == pytest.approx(
        np.sqrt(np.diag(np.linalg.inv(information))), rel=5e-3
    )


def test_pins_and_ends_of_the_support_have_no_error():
    pareto = estimates(1 + rng().pareto(2, 400), "pareto").table()
    assert np.isnan(pareto.se["minimum"])
    assert pareto.se["shape"] == pytest.approx(pareto.estimate["shape"] / 20, rel=0.01)
    assert estimates(rng().normal(size=50), "normal", mean=0).table().pinned.tolist() == [
        True,
        False,
    ]


def test_the_surface_is_the_log_likelihood():
    x = rng().normal(5, 2, 100)
    (means, sds), drops = estimates(x, "normal").surface(("mean", "sd"))
    naive = (
        stats.norm.logpdf(x, means[30], sds[70]).sum()
        - stats.norm.logpdf(x, x.mean(), x.std()).sum()
    )
    assert drops[70, 30] == pytest.approx(naive)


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


@pytest.mark.parametrize(
    "record",
    [lambda x: x, np.round, lambda x: stopped(x, 11)],
    ids=["exact", "rounded", "censored"],
)
def test_a_true_family_is_rejected_about_one_time_in_twenty(record):
    p_values = []
    for seed in range(80):
        data = observe(record(rng(seed).normal(10, 2, 60)))
        result = goodness(tune(Parametric("normal"), data, Split()), data, 1000 + seed, samples=19)
        p_values.append([result.anderson_darling.p_value, result.kolmogorov_smirnov.p_value])
    assert 0.005 < np.mean(np.array(p_values) <= 0.05) < 0.12
    assert np.mean(p_values) == pytest.approx(0.525, abs=0.09)


def test_a_wrong_family_is_rejected_on_a_subset_of_large_data():
    data = observe(two_humps(20_000))
    result = goodness(tune(Parametric("gamma"), data, Split()), data, 0, samples=19)
    assert (result.anderson_darling.p_value, result.rows) == (0.05, 5000)


def test_the_empirical_distribution_under_censoring_is_kaplan_meiers():
    life, limit = rng().exponential(10, (2, 200)).round()
    theirs = stats.ecdf(
        stats.CensoredData.right_censored(np.minimum(life, limit), life > limit)
    ).cdf
    at = np.arange(0.5, 20)
    np.testing.assert_allclose(
        Empirical.of(observe(stopped(life, limit))).cdf(at), theirs.evaluate(at), atol=1e-5
    )
