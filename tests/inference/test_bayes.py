import numpy as np
import pytest
from scipy import stats

import densitylib as dl
from densitylib.core.observe import observe
from densitylib.core.splits import Split
from densitylib.core.tuning import tune
from densitylib.estimators.conjugate import normal, rates
from densitylib.estimators.parametric.estimator import Parametric
from densitylib.inference.bayes import approximate, diagnostics
from densitylib.inference.bayes.posterior import posterior
from densitylib.inference.bayes.updating import first_rows, update
from tests.data import rng

READINGS = rng().normal(0.8, 0.1**0.5, 15)
MODELS = [
    (normal.NormalMean(sd=0.3, prior_mean=0, prior_sd=0.4), READINGS),
    (normal.Normal(prior_mean=0, prior_sd=0.5, prior_rows=3), READINGS),
    (normal.Lognormal(prior_median=2, prior_factor=1.5, prior_rows=3), np.exp(READINGS)),
    (rates.Exponential(prior_mean=2, prior_rows=3), np.exp(READINGS)),
    (rates.Poisson(prior_mean=2, prior_rows=3), rng().poisson(4, 15)),
]


def test_the_map_mean_under_a_centred_prior():
    fit = dl.fit(READINGS, "normal_known_sd", sd=1, prior_mean=0, prior_sd=0.5, estimate="map")
    assert fit.params["mean"] == pytest.approx(READINGS.sum() / (15 + 1 / 0.5**2))


@pytest.mark.parametrize("seen", [0, 1, 2, 15])
def test_the_posterior_of_a_mean_with_known_variance(seen):
    model = normal.NormalMean(sd=0.1**0.5, prior_mean=0.2, prior_sd=0.4)
    result = update(model, first_rows(observe(READINGS), seen))
    mean = (0.16 * READINGS[:seen].sum() + 0.1 * 0.2) / (seen * 0.16 + 0.1)
    sd = (1 / 0.16 + seen / 0.1) ** -0.5
    ends = stats.norm(mean, sd).interval(0.95)
    assert result.summary("mean") == pytest.approx((mean, mean, sd, *ends))
    assert result.posterior.predictive.params["sd"] == pytest.approx((sd**2 + 0.1) ** 0.5)
    x, heights = result.curves("mean")
    assert ("Likelihood" in heights) == (seen > 0)
    if seen == 15:
        assert x[heights["Likelihood"].argmax()] == pytest.approx(READINGS.mean(), abs=0.01)
        assert result.maximum_likelihood.params["mean"] == pytest.approx(READINGS.mean())


@pytest.mark.parametrize(("model", "x"), MODELS)
def test_the_evidence_is_the_product_of_one_step_predictions(model, x):
    data = observe(x)
    steps = [
        model.posterior(first_rows(data, seen)).predictive.logpdf(x[seen]) for seen in range(15)
    ]
    assert model.posterior(data).log_evidence == pytest.approx(sum(steps))


def test_the_normal_posterior_against_a_grid():
    mean, variance = np.meshgrid(np.linspace(-0.5, 2, 500), np.linspace(0.01, 2, 2000))
    prior = stats.invgamma.pdf(variance, 1.5, scale=1.5 * 0.25) * stats.norm.pdf(
        mean, 0, np.sqrt(variance / 3)
    )
    joint = prior * np.exp(
        stats.norm.logpdf(READINGS[:, None, None], mean, np.sqrt(variance)).sum(axis=0)
    )
    posterior, peak = MODELS[1][0].posterior(observe(READINGS)), joint.argmax()
    assert posterior.log_evidence == pytest.approx(
        np.log(joint.sum() * 2.5 / 499 * 1.99 / 1999), abs=1e-3
    )
    assert posterior.mode.params == pytest.approx(
        {"mean": mean.flat[peak], "sd": variance.flat[peak] ** 0.5}, abs=5e-3
    )


def test_all_three_approximations_match_a_correlated_gaussian():
    exact = stats.multivariate_normal([1, -2], [[0.04, 0.05], [0.05, 0.09]])

    def log_posterior(points):
        return np.atleast_1d(exact.logpdf(points)) + 7

    laplace = approximate.laplace(log_posterior, np.zeros(2))
    for gaussian in (laplace, approximate.variational(log_posterior, laplace)):
        np.testing.assert_allclose(gaussian.mean, exact.mean, atol=2e-3)
        np.testing.assert_allclose(gaussian.root @ gaussian.root.T, exact.cov, rtol=0.01)
        assert gaussian.log_evidence == pytest.approx(7, abs=0.01)
    draws = approximate.metropolis(log_posterior, laplace, seed=0).reshape(-1, 2)
    np.testing.assert_allclose(draws.mean(axis=0), exact.mean, atol=0.02)
    np.testing.assert_allclose(np.cov(draws.T), exact.cov, rtol=0.1)


def test_all_three_on_the_skewed_posterior_of_a_log_rate():
    shape, exact = 4, stats.loggamma(4)

    def log_posterior(points):
        return exact.logpdf(points[:, 0])

    laplace = approximate.laplace(log_posterior, np.zeros(1))
    assert (laplace.mean[0], laplace.root[0, 0]) == pytest.approx(
        (np.log(shape), shape**-0.5), abs=5e-3
    )
    closest = approximate.variational(log_posterior, laplace)
    assert (closest.mean[0], closest.root[0, 0]) == pytest.approx(
        (np.log(shape) - 0.5 / shape, shape**-0.5), abs=0.01
    )
    assert -0.05 < closest.log_evidence < 0
    draws = approximate.metropolis(log_posterior, laplace, seed=0)
    assert stats.kstest(draws.ravel(), exact.cdf).statistic < 0.03


def test_a_family_posterior_matches_the_conjugate_one():
    data = observe(rng().exponential(5, 80))
    result = posterior(tune(Parametric("exponential"), data, Split()), data, 0, lambda *_: None)
    exact = stats.gamma(80, scale=1 / data.values.sum())
    for draws in result.draws.values():
        assert np.quantile(draws["rate"], [0.025, 0.5, 0.975]) == pytest.approx(
            exact.ppf([0.025, 0.5, 0.975]), rel=0.025
        )
    assert result.table().r_hat["rate"] < 1.02


def test_the_diagnostics_on_chains_with_known_correlation():
    noise, chains = rng().normal(size=(8, 4000)), np.zeros((8, 4000))
    for step in range(1, 4000):
        chains[:, step] = 0.8 * chains[:, step - 1] + noise[:, step]
    assert diagnostics.effective_size(chains) == pytest.approx(32_000 * 0.2 / 1.8, rel=0.15)
    assert (
        diagnostics.r_hat(chains) < 1.01 < 1.2 < diagnostics.r_hat(chains + np.arange(8)[:, None])
    )
