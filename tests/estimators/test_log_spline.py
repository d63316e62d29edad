"""The log-spline's tails, and its fit to censored rows."""

import numpy as np
import pytest
from scipy import stats

import densitylib as dl
from tests.data import rng

LIFE = stats.weibull_min(1.5, scale=20)
LIVES, TIMES = LIFE.rvs(2000, random_state=rng()), np.array([5.0, 8.0, 12.0])
LIMITS = rng(1).uniform(0, 35, 2000)
VISITS = (LIVES - LIMITS) // 6 * 6 + LIMITS  # the last before each failure
CENSORED = {
    "stopped": (np.minimum(LIVES, 12), np.where(LIVES > 12, np.inf, LIVES)),
    "stopped, by month": (np.minimum(LIVES // 1, 12), np.where(LIVES > 12, np.inf, LIVES // 1 + 1)),
    "right": (np.minimum(LIVES, LIMITS), np.where(LIVES > LIMITS, np.inf, LIVES)),
    "left": (np.where(LIVES < 5, -np.inf, LIVES), np.maximum(LIVES, 5)),
    "interval": (VISITS.clip(0), VISITS + 6),
    "seen once": (np.where(LIVES < LIMITS, 0, LIMITS), np.where(LIVES < LIMITS, LIMITS, np.inf)),
}


@pytest.mark.parametrize("penalty", [0.1, 16, 1000])
def test_a_far_row_does_not_stretch_the_tail(penalty):
    x = np.append(1 + rng().pareto(1.5, 2000), 3000)
    fit = dl.fit(x, "log_spline", penalty=penalty)
    assert fit.expect(lambda y: np.maximum(y - x.max(), 0)) < x.max() / len(x)


@pytest.mark.parametrize("kind", CENSORED)
def test_censored_rows_give_the_true_probabilities(kind):
    fit = dl.fit(dl.Observations.from_bounds(*CENSORED[kind]), "log_spline")
    assert fit.cdf(TIMES) == pytest.approx(LIFE.cdf(TIMES), abs=0.03)
    assert fit.cdf(1e6) == pytest.approx(1)


@pytest.mark.parametrize("kind", ["stopped", "right"])
def test_a_light_penalty_follows_kaplan_meier(kind):
    low, high = CENSORED[kind]
    kaplan_meier = stats.ecdf(stats.CensoredData.right_censored(low, np.isinf(high))).sf
    fit = dl.fit(dl.Observations.from_bounds(low, high), "log_spline", penalty=0.03)
    times = np.linspace(1, min(low.max(), 30), 30)
    assert fit.sf(times) == pytest.approx(kaplan_meier.evaluate(times), abs=0.006)


def test_a_few_exact_failures_make_no_spikes_and_no_endless_tail():
    failures = rng().uniform(1, 5, 8)
    low, high = np.append(failures, [6] * 100), np.append(failures, [np.inf] * 100)
    fit = dl.fit(dl.Observations.from_bounds(low, high), "log_spline")
    assert fit.sf(6) == pytest.approx(100 / 108, abs=0.02)
    assert fit.pdf(failures).max() < 0.1
    assert fit.mean() < 10 * low.sum() / 8  # an exponential's mean is the time at risk per failure
