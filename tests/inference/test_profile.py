"""A named family's intervals against profile likelihoods that scipy maximises afresh."""

import numpy as np
import pytest
from scipy import optimize, stats

import densitylib as dl
from tests.data import rng

CHI2 = stats.chi2.ppf(0.95, 1)


def profile_interval(log_likelihood, start, value, reach):
    """`log_likelihood(answer, others)`. The ends are sought within a factor `reach`."""

    def profile(log_answer):
        def loss(others):
            with np.errstate(all="ignore"):
                return min(-log_likelihood(np.exp(log_answer), others), 1e12)

        return -optimize.minimize(loss, start, method="Nelder-Mead").fun

    top, centre = profile(np.log(value)), np.log(value)
    ends = [
        optimize.brentq(lambda at: 2 * (top - profile(at)) - CHI2, centre, far, xtol=1e-4)
        for far in (centre - np.log(reach), centre + np.log(reach))
    ]
    return np.exp(ends)


def assert_agrees(estimate, expected):
    width = np.ptp(np.log(expected))
    assert np.log(estimate[1:]) == pytest.approx(np.log(expected), abs=0.03 * width)


@pytest.mark.parametrize(("rows", "longest"), [(12, 1e9), (30, 20_000), (1700, 1800), (900, 1800)])
@pytest.mark.parametrize("p", [0.01, 0.1, 0.9])
def test_a_weibull_percentile(rows, longest, p):
    lives, ages = 11_800 * rng(1).weibull(2, rows), longest * rng(2).uniform(0.02, 1, rows)
    seen, running = np.minimum(lives, ages), lives > ages
    data = dl.Observations.from_bounds(seen, np.where(running, np.inf, seen))
    estimate = dl.compare(data, models=["weibull"]).estimate(lambda d: d.ppf(p), "weibull")

    def log_likelihood(percentile, others):
        shape = np.exp(others[0])
        hazards = -np.log1p(-p) * (seen / percentile) ** shape
        return np.log(shape * hazards / seen)[~running].sum() - hazards.sum()

    assert_agrees(estimate, profile_interval(log_likelihood, [0.5], estimate.value, 1e7))


def test_a_return_level_of_three_parameters():
    floods = stats.genextreme(-0.2, 100, 35).rvs(50, random_state=3)
    estimate = dl.compare(floods, models=["gev"]).estimate(lambda d: d.ppf(0.99), "gev")

    def log_likelihood(level, others):
        shape, location = others[0], 100 * others[1]
        scale = (level - location) / stats.genextreme.ppf(0.99, -shape)
        return np.nan_to_num(
            stats.genextreme.logpdf(floods, -shape, location, scale).sum(), nan=-1e12
        )

    assert_agrees(estimate, profile_interval(log_likelihood, [0.3, 1], estimate.value, 3))


def test_a_mean_with_a_point_mass():
    claims = rng(4).lognormal(5, 1, 25)
    board = dl.compare(np.append(claims, np.zeros(175)), models=["lognormal"])
    estimate = board.estimate(lambda d: d.mean(), "lognormal")

    def log_likelihood(mean, others):
        sd, share = np.exp(others)
        law = stats.lognorm(sd, scale=mean / share / np.exp(sd**2 / 2))
        return law.logpdf(claims).sum() + stats.binom.logpmf(25, 200, min(share, 0.999))

    assert_agrees(estimate, profile_interval(log_likelihood, [0, -2], estimate.value, 8))


def test_a_rate_of_one_parameter():
    counts = rng(5).poisson(0.4, 30)
    estimate = dl.compare(counts, models=["poisson"]).estimate(lambda d: d.mean(), "poisson")
    expected = profile_interval(
        lambda rate, _: stats.poisson.logpmf(counts, rate).sum(), [0], estimate.value, 10
    )
    assert_agrees(estimate, expected)


def test_a_named_family_is_its_textbook_curve_on_whole_numbers():
    hours = (900 * rng(6).weibull(1.5, 60)).round()
    board = dl.compare(hours, models=["weibull"])
    value = board.estimate(lambda d: d.ppf(0.1), "weibull").value
    assert value == board.models["weibull"].ppf(0.1) == dl.fit(hours, "weibull").ppf(0.1)
    assert value % 1
