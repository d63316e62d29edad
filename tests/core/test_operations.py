"""The operations of a density against scipy and closed forms, where they are hardest."""

import json
import math
import pickle
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats

import densitylib as dl
from densitylib.core.distributions.mixture import MixtureDensity
from densitylib.core.distributions.transforms import Transform, Transformed
from densitylib.core.distributions.wrappers import Inflated, Rounded, Truncated
from tests.data import rng

NORMAL = dl.distribution("normal", mean=0, sd=1)
CAUCHY = dl.distribution("cauchy", centre=0, scale=1)
LOGISTIC = dl.distribution("logistic", centre=0, scale=1)
LOG_T = Transformed(dl.distribution("student_t", centre=0, scale=1, df=30), Transform("log"))


@dataclass(frozen=True, eq=False)
class Bare(dl.UnivariateDensity):
    """Leaves every operation to its fallback."""

    frozen: Any
    params = property(lambda _: {})
    parameter_count = 0

    @property
    def discrete(self):
        return hasattr(self.frozen, "pmf")

    def _logpdf(self, x):
        return self.frozen.logpmf(np.round(x)) if self.discrete else self.frozen.logpdf(x)

    def _cdf(self, x):
        return self.frozen.cdf(x)

    def _ppf(self, p):
        return self.frozen.ppf(p)


def mix(*members):
    return MixtureDensity(members, np.full(len(members), 1 / len(members)), ("",) * len(members))


@pytest.mark.parametrize(
    ("frozen", "mode"),
    [
        (stats.norm(1e6, 0.01), 1e6),
        (stats.norm(0, 1e-40), 0),
        (stats.gamma(0.2, scale=1e30), 0),
        (stats.powerlaw(0.5), 0),
        (stats.lognorm(2.5), np.exp(-6.25)),
        (stats.uniform(2, 4), 4),
        (stats.t(2.2), 0),
        (stats.t(1.5), 0),
        (stats.cauchy(), 0),
        (stats.pareto(1.05), 1),
        (stats.pareto(0.8), 1),
        (stats.poisson(3.5), 3),
        (stats.poisson(1e7 + 0.5), 1e7),
        (stats.nbinom(0.5, 1e-5), 0),
    ],
)
def test_the_fallbacks_agree_with_scipy(frozen, mode):
    density, spread = Bare(frozen), np.ptp(frozen.interval(0.5))
    np.testing.assert_allclose(density.mean(), frozen.mean(), 1e-6, 1e-7 * spread)
    np.testing.assert_allclose(density.var(), frozen.var(), 1e-5)
    assert density.mode() == pytest.approx(mode, rel=0, abs=1e-4 * spread)
    assert density.support()[1] == frozen.support()[1]


@pytest.mark.parametrize(
    "frozen", [stats.norm(), stats.t(3), stats.lognorm(1), stats.expon(), stats.poisson(4)]
)
def test_far_tails_are_recovered_from_the_log_density(frozen):
    x = np.append(frozen.isf([0.3, 1e-7, 1e-12]), np.array([3, 4]) * frozen.isf(1e-12))
    np.testing.assert_allclose(Bare(frozen).logsf(x), frozen.logsf(x), 1e-7)
    np.testing.assert_allclose(Bare(frozen).isf(frozen.sf(x) * (1 + 1e-7)), x, 1e-6)


def test_tails_keep_their_digits_beyond_underflow():
    x = np.array([10, 40, 1e3, 1e6])
    both = mix(NORMAL, NORMAL)
    np.testing.assert_allclose(both.logsf(x), special.log_ndtr(-x), 1e-9)
    np.testing.assert_allclose(both.logcdf(-x), special.log_ndtr(-x), 1e-9)
    np.testing.assert_allclose(both.logcdf(10), special.log_ndtr(10), 1e-9)
    np.testing.assert_allclose(both.ppf([1e-20, 1e-250]), special.ndtri([1e-20, 1e-250]), 1e-12)
    np.testing.assert_allclose(both.isf(np.full(60, 1e-250)), -special.ndtri(1e-250), 1e-12)
    assert dl.distribution("laplace", centre=0, scale=1).hazard(5000) == pytest.approx(1)
    assert dl.distribution("frechet", shape=2, scale=1).logcdf(0.01) == pytest.approx(-1e4)
    assert dl.distribution("log_logistic", shape=3, scale=1).isf(1e-60) == pytest.approx(1e20)
    geometric = dl.distribution("geometric", probability=0.001)
    assert geometric.logsf(1e6 - 1) == pytest.approx(1e6 * np.log(0.999))
    np.testing.assert_allclose(geometric.hazard([0, 7, 1e6]), 0.001)


@pytest.mark.parametrize(
    ("density", "mean", "var"),
    [
        (LOG_T, np.inf, np.inf),
        (mix(NORMAL, LOG_T), np.inf, np.inf),
        (Inflated(LOG_T, np.zeros(1), np.array([0.5]), 0.1), np.inf, np.inf),
        (Rounded(LOG_T), np.inf, np.inf),
        (mix(NORMAL, CAUCHY), np.nan, np.nan),
        (MixtureDensity((NORMAL, CAUCHY), np.array([1.0, 0.0]), ("", "")), 0, 1),
        (Truncated(CAUCHY, ((0, np.inf),)), np.inf, np.inf),
        (Truncated(CAUCHY, ((-np.inf, 0),)), -np.inf, np.inf),
        (Truncated(CAUCHY, ((-1, 1),)), 0, 4 / np.pi - 1),
        (Truncated(NORMAL, ((30, np.inf),)), *stats.truncnorm(30, np.inf).stats()),
        (Transformed(NORMAL, Transform("log")), *stats.lognorm(1).stats()),
        (Transformed(NORMAL, Transform("asinh")), *stats.johnsonsu(0, 1).stats()),
        (Transformed(dl.distribution("exponential", rate=1.5), Transform("log")), 3, np.inf),
        (
            Transformed(LOGISTIC, Transform("logit")),
            0.5,
            1 / 12,
        ),
        (Rounded(dl.distribution("uniform", lower=0.5, upper=6.5)), 3.5, 35 / 12),
        (Truncated(dl.distribution("zipf", exponent=2.5), ((0.5, np.inf),)), 1.9473725, np.inf),
    ],
    ids=repr,
)
def test_moments_through_wrappers_and_mixtures(density, mean, var):
    np.testing.assert_allclose([density.mean(), density.var()], [mean, var], 1e-6, 1e-9)


def test_truncation_gives_a_log_t_its_mean_back():
    t, cut = stats.t(30), np.log(50)
    expected = t.expect(np.exp, ub=cut, conditional=True)
    assert Truncated(mix(LOG_T), ((0, 50),)).mean() == pytest.approx(expected)
    assert LOG_T.tail_mean(0.9) == np.inf
    lowest = t.expect(np.exp, ub=t.ppf(0.1), conditional=True)
    assert LOG_T.tail_mean(0.9, side="lower") == pytest.approx(lowest)


def test_narrow_humps_far_apart_are_found_without_help():
    humps = mix(
        dl.distribution("normal", mean=0, sd=1), dl.distribution("normal", mean=1e5, sd=0.5)
    )
    assert Bare(humps).mean() == pytest.approx(5e4, rel=1e-7)
    assert humps.mode() == pytest.approx(1e5, abs=1e-4)


def test_a_tail_mean_takes_part_of_a_point_mass():
    claims = Inflated(dl.distribution("exponential", rate=0.01), np.zeros(1), np.array([0.9]), 0.01)
    for density in (claims, Bare(claims)):
        np.testing.assert_allclose(density.tail_mean([0, 0.8, 0.9]), [10, 50, 100], 1e-5)
        assert density.mode() == density.tail_mean(0.5, side="lower") == 0


def test_expect_takes_functions_of_one_number_and_reports_divergence():
    gamma = dl.distribution("gamma", shape=0.5, rate=1)
    assert gamma.expect(math.log) == pytest.approx(special.digamma(0.5))
    assert NORMAL.expect(lambda x: max(x, 0)) == pytest.approx((2 * np.pi) ** -0.5)
    assert NORMAL.expect(np.exp) == pytest.approx(np.exp(0.5))
    assert NORMAL.expect(lambda _: 1) == pytest.approx(1)
    assert CAUCHY.expect(np.abs) == np.inf


@pytest.mark.parametrize(
    "call",
    [
        lambda: NORMAL.interval(95),
        lambda: NORMAL.tail_mean(1),
        lambda: NORMAL.tail_mean(0.9, side="top"),
        lambda: NORMAL.score([]),
        lambda: NORMAL.score([np.nan]),
        lambda: NORMAL.score(np.ones((4, 2))),
        lambda: NORMAL.score([1], resolution=-1),
        lambda: NORMAL.score([1, 2], weights=[1]),
    ],
)
def test_mistakes_are_refused(call):
    with pytest.raises(dl.DataError):
        call()


def test_score_takes_few_repeated_weighted_and_censored_rows():
    norm = stats.norm
    assert NORMAL.score([1.0, np.nan, 1.0]) == pytest.approx(norm.logpdf(1))
    assert NORMAL.score([1.0] * 50) == pytest.approx(norm.logpdf(1))
    assert NORMAL.score([1, 5]) == pytest.approx(norm.logpdf([1, 5]).mean())
    assert NORMAL.score([0, 2], weights=[0.3, 0.1]) == pytest.approx(norm.logpdf(1))
    assert NORMAL.score(1, resolution=2) == pytest.approx(np.log((norm.cdf(2) - 0.5) / 2))
    assert NORMAL.score(dl.Observations.from_bounds([2], [np.inf])) == pytest.approx(norm.logsf(2))
    assert dl.distribution("exponential", rate=1).score([1.5, -1]) == -np.inf
    tens = np.arange(0, 200, 10)
    expected = stats.poisson(90).logpmf(tens).mean()
    assert dl.distribution("poisson", rate=90).score(tens) == pytest.approx(expected)


@pytest.mark.parametrize("key", ["normal", "kde", "copula", "pca", "mixture", "ensemble"])
def test_a_joint_density_scores_by_name_prints_briefly_and_pickles(key):
    frame = pd.DataFrame(rng().normal([0, 50, 9], 1, (60, 3)), columns=["a", "b", "c"])
    joint = dl.fit(frame, key)
    logs = joint.logpdf(frame)
    assert joint.score(frame[["c", "b", "a"]]) == pytest.approx(logs.mean())
    assert joint.score(frame.iloc[0]) == pytest.approx(logs[0])
    assert joint.score(frame.mask(frame == frame.a[0])) == pytest.approx(logs[1:].mean())
    assert "columns=['a', 'b', 'c']" in repr(joint)
    assert len(repr(joint)) < 300
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(joint)).logpdf(frame), logs)


def stored(density):
    return json.loads(density.to_json())["model"]


def nested(model, depth):
    return nested({"kind": "rounded", "inner": model}, depth - 1) if depth else model


BETA_BINOMIAL = stored(dl.distribution("beta_binomial", trials=9, alpha=1, beta=2))


@pytest.mark.parametrize(
    "model",
    [
        BETA_BINOMIAL | {"values": {"trials": 1e12, "alpha": 1, "beta": 2}},
        stored(NORMAL) | {"values": {"mean": 0, "sd": -1}},
        stored(NORMAL) | {"values": {"mean": "NaN", "sd": 1}},
        stored(LOG_T) | {"scale": {"name": "log", "origin": "NaN", "unit": 1}},
        {"kind": "histogram", "edges": [0, 1], "shares": [0.5, 0.5]},
        {"kind": "histogram", "edges": [2, 1, 0], "shares": [0.5, 0.5]},
        {"kind": "restricted", "inner": stored(NORMAL), "window": []},
        nested(stored(NORMAL), 60),
    ],
)
def test_a_damaged_model_is_refused(model):
    with pytest.raises(dl.DataError, match="damaged"):
        dl.Density.from_json(json.dumps(json.loads(NORMAL.to_json()) | {"model": model}))
