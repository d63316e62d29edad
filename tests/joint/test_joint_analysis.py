"""Conditioning, dependence and the pictures of several columns."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.decomposition import PCA

import densitylib as dl
from densitylib.analysis import dependence
from densitylib.analysis.joint import plot_data
from densitylib.analysis.joint.pca import PrincipalComponents
from densitylib.analysis.joint.prediction import predict
from densitylib.core.observe import observe
from densitylib.core.splits import Split
from densitylib.estimators.joint.elliptical import gaussian
from densitylib.estimators.joint.normal import MultivariateNormal

CORRELATIONS = np.array([[1, 0.8, 0.3], [0.8, 1, 0], [0.3, 0, 1]])
MEAN, SDS = np.array([10.0, -3, 0]), np.array([2, 0.01, 500])
COVARIANCE = CORRELATIONS * np.outer(SDS, SDS)
TRUTH = gaussian(MEAN, COVARIANCE, n_params=9)
DATA = observe(TRUTH.rvs(3000, 0))


def test_a_gaussian_conditional_is_the_regression():
    given = np.array([-2.99, 400])
    slopes = np.linalg.solve(COVARIANCE[1:, 1:], COVARIANCE[0, 1:])
    law = stats.norm(10 + slopes @ (given - MEAN[1:]), np.sqrt(4 - slopes @ COVARIANCE[0, 1:]))
    result = predict(TRUTH, "column 1", {"column 3": 400, "column 2": -2.99}, 0.9)
    assert result.mode == pytest.approx(law.mean(), abs=1e-4)
    assert result.interval == pytest.approx(law.interval(0.9))
    assert result.typicality == pytest.approx(stats.chi2(2).sf(1 + 0.8**2), abs=0.05)


def test_a_conditional_can_have_two_peaks():
    rng = np.random.default_rng(0)
    angle = rng.uniform(0, 2 * np.pi, 1000)
    ring = np.column_stack([np.cos(angle), np.sin(angle)]) + rng.normal(0, 0.07, (1000, 2))
    given = dl.fit(ring, "mixture").conditional("column 2", {"column 1": 0})
    below, middle, above = given.pdf([-1, 0, 1])
    assert min(below, above) > 1 > 1000 * middle


def test_mutual_information_agrees_with_the_gaussian_closed_form():
    nats = dependence.mutual_information(TRUTH, draws=100_000).to_numpy()
    pairs = np.triu_indices(3, 1)
    np.testing.assert_allclose(nats[pairs], -np.log1p(-(CORRELATIONS[pairs] ** 2)) / 2, atol=0.007)
    assert dependence.as_correlation(nats)[0, 1] == pytest.approx(0.8, abs=0.005)


def test_mutual_information_sees_what_correlation_misses():
    x, e = np.random.default_rng(0).normal(size=(2, 1500))
    data = observe(np.column_stack([x, np.abs(x) + 0.2 * e]))
    assert abs(dependence.correlations(data, [0, 1])[0, 1]) < 0.1
    assert dependence.mutual_information(dl.fit(data, "mixture")).iloc[0, 1] > 0.8


def test_the_gain_over_independence_is_the_total_correlation():
    nats, error = dependence.gain(MultivariateNormal(shrinkage=0.0), DATA, Split())
    assert 0 < error < 0.03
    assert nats == pytest.approx(-np.log(np.linalg.det(CORRELATIONS)) / 2, abs=3 * error)


def test_principal_components_agree_with_scikit_learn():
    ours, z = PrincipalComponents.from_data(DATA), stats.zscore(DATA.values)
    theirs = PCA().fit(z)
    np.testing.assert_allclose(ours.explained, theirs.explained_variance_ratio_)
    correlations = np.corrcoef(z.T, theirs.transform(z).T)[:3, 3:]
    np.testing.assert_allclose(np.abs(ours.loadings), np.abs(correlations), atol=1e-7)
    np.testing.assert_allclose(np.cov(ours.whitened(DATA.values).T, ddof=0), np.eye(3), atol=1e-7)


def test_contours_hold_their_shares():
    plane = plot_data.Plane.from_density(TRUTH, DATA, (2, 0), 120)
    masses = np.exp(plane.logs) * np.outer(np.gradient(plane.y), np.gradient(plane.x))
    held = [masses[plane.rings >= ring].sum() for ring in range(len(plot_data.CONTOUR_LEVELS))]
    np.testing.assert_allclose(held, plot_data.CONTOUR_LEVELS, atol=0.025)


def test_rare_and_missing_labels_are_grouped():
    labels = pd.Series(["a"] * 5 + [None] * 3 + [f"rare {n}" for n in range(40)], dtype="str")
    groups = plot_data.groups(labels)
    assert len(groups) == plot_data.MOST_GROUPS + 1 and groups["(missing)"].tolist() == [5, 6, 7]
    assert sorted(np.concatenate([*groups.values()])) == list(range(48))


def test_pixel_columns_become_images():
    names = [f"px_{row}_{column}" for row in range(4) for column in range(5)]
    grid = np.reshape(names, (4, 5))
    image = plot_data.images(np.arange(1.0, 20)[None], names[1:], grid, pd.Series({names[0]: 0.0}))
    np.testing.assert_array_equal(image[0], np.arange(20).reshape(4, 5))


def test_a_far_row_is_left_off_the_chart_and_counted():
    x = np.random.default_rng(0).normal(size=(500, 2))
    x[0, 1] = 1e12
    data = observe(x)
    assert np.abs(plot_data.span(data, 1)).max() < 5
    assert (plot_data.off_chart(data, [0]), plot_data.off_chart(data, [0, 1])) == (0, 1)


@pytest.mark.parametrize("key", ["mixture_t", "copula", "copula_t", "copula_kde", "kde"])
def test_the_moments_of_a_conditional_are_those_of_its_draws(key):
    rows = np.exp(np.random.default_rng(0).normal(size=(300, 2)) @ [[0.4, 0.3], [0, 0.3]])
    given = dl.fit(rows, key).conditional("column 2", {"column 1": 1.2})
    draws = given.rvs(100_000, 0)
    assert given.support() == (-np.inf, np.inf)
    assert given.mean() == pytest.approx(draws.mean(), abs=4 * stats.sem(draws))
    assert given.interval(0.9) == pytest.approx(np.quantile(draws, [0.05, 0.95]), rel=0.01)
