"""Sums of draws, against families that are closed under addition and against simulation."""

import subprocess
import sys

import numpy as np
import pytest
from scipy import stats

import densitylib as dl
from tests.data import COLUMNS

LEVELS = np.array([1e-5, 0.01, 0.3, 0.5, 0.9, 0.999, 1 - 1e-6])
GAMMA = dl.distribution("gamma", shape=2, rate=0.1)
POISSON = dl.distribution("poisson", rate=3)


@pytest.mark.parametrize(
    ("term", "n", "exact"),
    [
        (GAMMA, 2, stats.gamma(4, scale=10)),
        (GAMMA, 10_000, stats.gamma(20_000, scale=10)),
        (dl.distribution("gamma", shape=0.3, rate=1e9), 30, stats.gamma(9, scale=1e-9)),
        (dl.distribution("normal", mean=-1e6, sd=2), 25, stats.norm(-25e6, 10)),
        (dl.distribution("uniform", lower=0, upper=1), 3, stats.irwinhall(3)),
    ],
)
def test_a_fixed_number_of_draws(term, n, exact):
    total, x = term.total(n), exact.ppf(LEVELS)
    np.testing.assert_allclose(total.cdf(x), LEVELS, rtol=0, atol=1e-5)
    np.testing.assert_allclose(total.ppf(LEVELS), x, rtol=0, atol=1e-3 * exact.std())
    np.testing.assert_allclose(total.pdf(x[2:5]), exact.pdf(x[2:5]), rtol=5e-3)
    np.testing.assert_allclose([total.mean(), total.var()], exact.stats())
    assert total.support() == exact.support()


def test_counts_add_up_exactly():
    k = np.arange(-1, 60)
    np.testing.assert_allclose(POISSON.total(7).pdf(k), stats.poisson(21).pmf(k), atol=1e-10)
    thinned = dl.distribution("binomial", trials=1, probability=0.4).total(POISSON)
    np.testing.assert_allclose(thinned.pdf(k), stats.poisson(1.2).pmf(k), atol=1e-9)


@pytest.mark.parametrize("rate", [0.1, 3, 2000])
def test_a_compound_poisson_is_a_mixture_of_gammas(rate):
    total, n = GAMMA.total(dl.distribution("poisson", rate=rate)), np.arange(1, 2500)
    x = np.append(0, total.ppf(LEVELS[1:]))
    exact = np.exp(-rate) + stats.gamma(2 * n, scale=10).cdf(x[:, None]) @ stats.poisson(rate).pmf(
        n
    )
    np.testing.assert_allclose(total.cdf(x), exact, rtol=0, atol=2e-5)
    assert (total.mean(), total.var()) == pytest.approx((20 * rate, 600 * rate))
    assert total.expect(lambda x: x) == pytest.approx(20 * rate, rel=1e-4)


@pytest.mark.parametrize(
    ("x", "key"),
    [
        (COLUMNS["zero-heavy"], "ensemble"),
        (COLUMNS["capped"], "ensemble"),
        (COLUMNS["signed"], "student_t"),
        (COLUMNS["positive"], "histogram"),
        ((COLUMNS["positive"] * 1e4).round(), "negative_binomial"),
        (COLUMNS["positive"] ** 2.5, "lognormal"),
    ],
)
def test_fitted_models_add_up_as_their_draws_do(x, key):
    term = dl.fit(x, key)
    sums = term.rvs((40_000, 5), random_state=0).sum(axis=1)
    at = np.quantile(sums, LEVELS[1:-1])
    np.testing.assert_allclose(term.total(5).cdf(at), (sums[:, None] <= at).mean(0), atol=0.008)


def test_a_heavy_tail_stays_heavy():
    assert dl.distribution("pareto", shape=1.8, minimum=1).total(10).var() == np.inf
    with pytest.raises(dl.DataError, match="too heavy"):
        dl.distribution("pareto", shape=0.5, minimum=1).total(10).ppf(0.5)


@pytest.mark.parametrize("n", [0, -3, 2.5, np.nan, np.inf, "3", GAMMA])
def test_the_number_of_draws_must_be_a_count(n):
    with pytest.raises(dl.DataError, match="number of draws"):
        GAMMA.total(n)


def test_a_total_loads_in_a_fresh_process():
    total = GAMMA.total(POISSON)
    code = "import densitylib as dl; print(dl.Density.from_json(input()).cdf(50))"
    printed = subprocess.check_output(
        [sys.executable, "-c", code], input=total.to_json(), text=True
    )
    assert float(printed) == pytest.approx(total.cdf(50))
