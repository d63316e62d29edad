import numpy as np
import pytest
from scipy import stats

import densitylib as dl
from densitylib.estimators.parametric import scipy_extensions as extended
from densitylib.estimators.parametric.density import FAMILIES
from tests.data import rng

TEXTBOOK = {"resolution": 0, "point_masses": ()}
# fmt: off
TRUTHS = {
    "normal": (3, 2), "student_t": (3, 2, 4), "logistic": (3, 2), "laplace": (3, 2),
    "cauchy": (3, 2), "generalised_normal": (3, 2, 1.3), "skew_normal": (3, 2, -4),
    "johnson_su": (3, 2, -1, 1.2), "ex_gaussian": (300, 20, 80), "gumbel": (3, 2),
    "gumbel_minimum": (3, 2), "gev": (50, 10, 0.3), "frechet": (3, 2),
    "generalised_pareto": (-0.3, 2), "exponential": (0.1,), "gamma": (0.3, 2),
    "generalised_gamma": (2, 0.6, 1.4), "lognormal": (9, 1.5), "weibull": (0.7, 5000),
    "log_logistic": (3, 20), "inverse_gaussian": (3, 5), "inverse_gamma": (3, 20), "rayleigh": (4,),
    "half_normal": (4,), "gompertz": (0.01, 0.08), "burr": (3, 0.7, 20), "pareto": (1.5, 10),
    "lomax": (2.5, 40), "uniform": (-3, 8), "triangular": (-3, 8, 6), "beta": (20, 60, 0, 1),
    "kumaraswamy": (2, 5, 0, 1), "poisson": (4,), "negative_binomial": (6, 2), "geometric": (0.2,),
    "binomial": (8, 0.7), "beta_binomial": (12, 2, 1), "zipf": (2.2,),
    "zero_inflated_poisson": (4, 0.2), "zero_inflated_negative_binomial": (8, 4, 0.2),
    "zero_inflated_geometric": (0.2, 0.3), "zero_inflated_binomial": (8, 0.6, 0.2),
}
# fmt: on


@pytest.mark.parametrize("key", FAMILIES)
def test_a_fit_is_at_least_as_likely_as_the_truth_and_near_it(key):
    truth = dl.distribution(key, **dict(zip(FAMILIES[key].parameters, TRUTHS[key], strict=True)))
    x = truth.rvs(3000, random_state=1)
    fit = dl.fit(x, key, point_masses=())
    assert -0.05 < fit.logpdf(x).sum() - truth.logpdf(x).sum() < 10
    assert fit.cdf(truth.ppf([0.1, 0.5, 0.9])) == pytest.approx(
        truth.cdf(truth.ppf([0.1, 0.5, 0.9])), abs=0.025
    )


@pytest.mark.parametrize(
    ("key", "law", "fixed"),
    [
        ("gamma", stats.gamma, {"floc": 0}),
        ("weibull", stats.weibull_min, {"floc": 0}),
        ("log_logistic", stats.fisk, {"floc": 0}),
        ("inverse_gaussian", stats.invgauss, {"floc": 0}),
        ("student_t", stats.t, {}),
        ("gev", stats.genextreme, {}),
        ("laplace", stats.laplace, {}),
        ("skew_normal", stats.skewnorm, {}),
    ],
)
def test_the_maximum_is_at_least_scipys(key, law, fixed):
    x = rng().gamma(5, 1, 500)
    theirs = law(*law.fit(x, **fixed)).logpdf(x).sum()
    assert dl.fit(x, key, **TEXTBOOK).logpdf(x).sum() > theirs - 1e-3


def test_the_closed_forms():
    x = rng().exponential(4, 99)
    assert dl.fit(x, "normal").params == pytest.approx({"mean": x.mean(), "sd": x.std()})
    assert dl.fit(x, "exponential").params == pytest.approx({"rate": 1 / x.mean()})


@pytest.mark.parametrize(
    ("ours", "theirs", "shapes", "x"),
    [
        (extended.skewnorm, stats.skewnorm, (4,), np.linspace(-1, 4, 30)),
        (extended.beta, stats.beta, (2, 5), np.linspace(0, 1, 30)),
        (extended.zipf, stats.zipf, (1.8,), np.arange(30)),
        (extended.betabinom, stats.betabinom, (12, 2, 3), np.arange(-1, 14)),
    ],
)
def test_the_quick_cdfs_are_scipys(ours, theirs, shapes, x):
    np.testing.assert_allclose(ours.cdf(x, *shapes), theirs.cdf(x, *shapes), rtol=1e-6, atol=1e-15)
    np.testing.assert_allclose(ours.sf(x, *shapes), theirs.sf(x, *shapes), rtol=1e-6, atol=1e-14)


def test_a_shape_does_not_depend_on_units():
    x = stats.genextreme(-0.1, 50, 10).rvs(60, random_state=0)
    assert dl.fit(x * 1000, "gev").params["shape"] == pytest.approx(
        dl.fit(x, "gev").params["shape"], abs=1e-4
    )


def test_bounds_stay_put_unless_freed():
    x = rng().normal(60, 8, 500)
    assert set(dl.fit(x, "lognormal").params) == {"meanlog", "sdlog"}
    beta = dl.fit(rng().beta(20, 60, 3000), "beta").params
    assert beta == pytest.approx({"alpha": 20, "beta": 60, "lower": 0, "upper": 1}, rel=0.06)
    shifted = dl.fit(100 + rng().gamma(4, 2, 4000), "gamma", free_threshold=True).params
    assert shifted["threshold"] == pytest.approx(100, abs=0.4)
    assert shifted["shape"] == pytest.approx(4, rel=0.15)


def test_a_pinned_parameter_stays_and_is_not_counted():
    x = rng().laplace(0, 2, 400)
    fit = dl.fit(x, "laplace", centre=0)
    assert fit.params == pytest.approx({"centre": 0, "scale": np.abs(x).mean()}, rel=1e-3)
    assert fit.parameter_count == 1


def test_parameters_have_textbook_names_and_moments_stand_apart():
    beta = dl.fit(10 + 40 * rng().beta(5, 5, 5000), "beta")
    assert set(beta.params) == {"alpha", "beta", "lower", "upper"}
    assert (beta.mean(), beta.std()) == pytest.approx((30, 6.03), rel=0.02)
    assert np.isnan(dl.distribution("student_t", centre=0, scale=1, df=0.7).mean())
    gev = dl.fit(stats.genextreme(-0.3).rvs(3000, random_state=0), "gev")
    assert gev.params["shape"] == pytest.approx(0.3, abs=0.04)


def test_the_rest_of_a_point_mass_is_fitted_as_truncated():
    x = rng().poisson(2, 8000) * (rng(1).random(8000) < 0.4)
    assert dl.fit(x, "poisson", point_masses=[0]).params["rate"] == pytest.approx(2, abs=0.06)
    capped = dl.fit(rng().normal(92, 12, 8000).round().clip(max=100), "normal").params
    assert (capped["mean"], capped["sd"]) == pytest.approx((92, 12), abs=0.8)


def test_counts_per_bin():
    edges = np.arange(20)
    counts = (np.diff(stats.weibull_min(1.3, scale=3).cdf(edges)) * 1e5).round()
    fit = dl.fit(edges[1:] - 0.5, "weibull", weights=counts)
    assert fit.params == pytest.approx({"shape": 1.3, "scale": 3}, rel=1e-3)


def test_weights_give_equal_shares():
    x = np.append(rng().normal(0, 1, 10), rng().normal(50, 1, 90))
    weights = np.append(np.full(10, 9), np.ones(90))
    assert dl.fit(x, "kde", bandwidth=1, survey_weights=weights).cdf(25) == pytest.approx(0.5)


def test_right_censoring_has_its_closed_form():
    life = rng().exponential(1000, 5000)
    rows = dl.Observations.from_bounds(np.minimum(life, 800), np.where(life > 800, np.inf, life))
    mean = np.minimum(life, 800).sum() / (life <= 800).sum()
    assert 1 / dl.fit(rows, "exponential").params["rate"] == pytest.approx(mean, rel=1e-4)
    assert "censored" in dl.compare(rows).skipped["kde"]


@pytest.mark.parametrize("rows", [300, 20_000])
def test_mixed_censoring_agrees_with_scipy(rows):
    x = 30 * rng().weibull(2, rows)
    kind, slack = rng(1).integers(4, size=rows), rng(2).uniform(1, 9, (2, rows))
    low = np.select([kind == 1, kind == 2], [np.maximum(x - slack[0], 0.01), -np.inf], x)
    high = np.select([kind == 1, kind == 3], [x + slack[1], np.inf], x)
    low = np.minimum(low, high)
    shape, _, scale = stats.weibull_min.fit(
        stats.CensoredData.interval_censored(low, high), 2, scale=30, floc=0
    )
    fit = dl.fit(dl.Observations.from_bounds(low, high), "weibull")
    assert fit.params == pytest.approx({"shape": shape, "scale": scale}, rel=1e-3)


def test_known_truncation():
    x = rng().normal(10, 2, 20_000)
    assert dl.fit(x[x > 9], "normal", truncation=(9, None)).params == pytest.approx(
        {"mean": 10, "sd": 2}, abs=0.12
    )


@pytest.mark.parametrize(
    ("key", "settings", "cause"),
    [
        ("gama", {}, "no model 'gama'"),
        ("gamma", {"shape": -1}, "positive number"),
        ("gamma", {"size": 1}, "no setting 'size'"),
        ("kde", {"bandwidth": "wide"}, "sheather_jones"),
        ("mixture", {"components": 2.5}, "whole number"),
        ("uniform", {"upper": 1}, "every row"),
    ],
)
def test_bad_settings_name_their_cause(key, settings, cause):
    with pytest.raises(dl.DataError, match=cause):
        dl.fit(rng().gamma(3, 2, 50), key, **settings)


@pytest.mark.parametrize(
    ("key", "parameters", "message"),
    [
        ("gama", {}, "no family 'gama'"),
        ("gamma", {"shape": 2}, "needs a value for rate"),
        ("gamma", {"shape": 2, "scale": 1}, "no parameter 'scale'. It has: shape, rate"),
        ("gamma", {"shape": 2, "rate": 0}, "rate to be a positive number, not 0"),
        ("normal", {"mean": np.nan, "sd": 1}, "mean to be a finite number"),
        ("normal", {"mean": [1, 2], "sd": 1}, "mean must be one number"),
        ("binomial", {"trials": 2.5, "probability": 0.5}, "a whole number"),
        ("binomial", {"trials": 2, "probability": 1.5}, "between 0 and 1"),
        ("geometric", {"probability": 0}, "no distribution"),
        ("lognormal", {"meanlog": 1000, "sdlog": 1}, "no distribution"),
        ("uniform", {"lower": 2, "upper": 2}, "lower to be below upper"),
        ("triangular", {"lower": 0, "upper": 1, "mode": 2}, "mode to be between"),
        ("cauchy", {"center": 0, "centre": 0, "scale": 1}, "given twice"),
    ],
)
def test_a_distribution_with_wrong_parameters_is_refused(key, parameters, message):
    with pytest.raises(dl.DataError, match=message):
        dl.distribution(key, **parameters)


def test_american_spellings_are_taken():
    pareto = dl.distribution("generalized_pareto", shape=0.2, scale=3)
    assert pareto.sf(4) == pytest.approx(stats.genpareto(0.2, scale=3).sf(4))
    assert dl.distribution("laplace", center=2, scale=1).params == {"centre": 2, "scale": 1}
    assert dl.fit(rng().normal(size=50), "logistic", center=0.25).params["centre"] == 0.25
