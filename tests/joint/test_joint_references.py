"""Fits of several columns against scikit-learn, scipy and closed forms."""

import numpy as np
import pytest
from scipy import optimize, special, stats
from sklearn.decomposition import PCA
from sklearn.mixture import GaussianMixture

import densitylib as dl
from densitylib.comparison.weights import stacking_weights
from densitylib.core.observe import observe
from densitylib.estimators.joint.margins import MARGINS, margins

TEXTBOOK = {"resolution": 0, "point_masses": ()}


def clusters(rows, seed=0):
    rng, fixed = np.random.default_rng(seed), np.random.default_rng(7)
    centres, shapes = fixed.normal(0, 5, (3, 4)), np.eye(4) + fixed.normal(0, 0.4, (3, 4, 4))
    label = rng.choice(3, rows, p=[0.5, 0.3, 0.2])
    x = centres[label] + np.einsum("ni,nij->nj", rng.normal(size=(rows, 4)), shapes[label])
    return (x - x.mean(axis=0)) / x.std(axis=0)


def test_gaussian_is_maximum_likelihood():
    x = clusters(300) * [1, 10, 100, 0.1]
    for key, shape in (("normal", "full"), ("normal_diagonal", "diag")):
        theirs = GaussianMixture(covariance_type=shape, reg_covar=0).fit(x).score_samples(x)
        np.testing.assert_allclose(dl.fit(x, key, **TEXTBOOK).logpdf(x), theirs, atol=1e-5)


@pytest.mark.parametrize("rows", [500, 9000])
@pytest.mark.parametrize("covariance", ["full", "tied", "diagonal", "spherical"])
def test_mixture_agrees_with_scikit_learn(covariance, rows):
    x, shape = clusters(rows), covariance.replace("diagonal", "diag")
    theirs = GaussianMixture(3, covariance_type=shape, tol=1e-7, n_init=3, random_state=0).fit(x)
    ours = dl.fit(x, "mixture", components=3, covariance=covariance, **TEXTBOOK)
    assert ours.logpdf(x).mean() == pytest.approx(theirs.score(x), abs=1e-3)
    assert ours.parameter_count == theirs._n_parameters()


def test_five_clusters_are_found():
    rng = np.random.default_rng(0)
    centres = np.array([[0, 0], [8, 0], [0, 8], [-8, 0], [0, -8]])
    x = centres[rng.integers(5, size=1000)] + rng.normal(size=(1000, 2))
    assert dl.fit(x, "mixture").params["components"] == 5


def test_the_prior_spares_a_thin_cluster():
    rng = np.random.default_rng(0)
    x = np.vstack([rng.normal(size=(1000, 2)), rng.normal(size=(1000, 2)) * [1, 0.01] + 8])
    thinnest = np.array(dl.fit(x, "mixture", components=2).params["covariances"])[:, 1, 1].min()
    assert np.sqrt(thinnest) == pytest.approx(0.01, rel=0.15)


def test_probabilistic_pca_agrees_with_scikit_learn():
    x = clusters(5000)
    ours = dl.fit(x, "pca", components=2, **TEXTBOOK).logpdf(x)
    np.testing.assert_allclose(ours, PCA(2).fit(x).score_samples(x), rtol=1e-3, atol=1e-3)


def test_pca_finds_the_number_of_factors():
    rng = np.random.default_rng(0)
    directions = rng.normal(size=(3, 12))
    directions /= np.linalg.norm(directions, axis=0)
    x = rng.normal(size=(300, 3)) @ directions + rng.normal(0, 0.3, (300, 12))
    assert dl.fit(x, "pca").parameter_count == dl.fit(x, "pca", components=3).parameter_count


def test_student_t_reaches_the_maximum_that_scipy_finds():
    x = stats.multivariate_t([1, -2], [[2, 0.8], [0.8, 1]], df=4).rvs(1500, random_state=0)

    def loss(p):
        root = np.array([[p[2], 0], [p[3], p[4]]])
        return -stats.multivariate_t(p[:2], root @ root.T, df=np.exp(p[5])).logpdf(x).mean()

    best = optimize.minimize(loss, [1, -2, 1.4, 0.5, 0.8, 1.4])
    fit = dl.fit(x, "student_t", **TEXTBOOK)
    assert fit.logpdf(x).mean() == pytest.approx(-best.fun, abs=5e-4)
    np.testing.assert_allclose(fit.logpdf(x), stats.multivariate_t(*fit.params.values()).logpdf(x))


def test_kde_is_exact_far_from_the_data():
    x = np.random.default_rng(0).normal(size=(400, 2))
    at = np.array([[0, 0], [5, 5], [-40, 12], [1e3, 1e3]])
    terms = stats.norm(x, 0.05).logpdf(at[:, None]).sum(axis=-1)
    kde = dl.fit(x, "kde", bandwidth=0.05)
    np.testing.assert_allclose(kde.logpdf(at), special.logsumexp(terms, 1, 1 / 400), rtol=1e-9)
    assert kde.params["bandwidth"] == pytest.approx(0.05)


def test_tuned_kde_beats_scotts_rule_on_clusters():
    x, unseen = np.split(clusters(1600), [600])
    assert dl.fit(x, "kde").logpdf(unseen).mean() > stats.gaussian_kde(x.T).logpdf(unseen.T).mean()


def test_autoencoder_beats_pca_on_a_curve():
    rng = np.random.default_rng(0)
    angle = rng.uniform(0, 1.3 * np.pi, 1600)
    curve = np.column_stack([np.cos(angle), np.sin(angle), angle / 2, np.cos(1.5 * angle)])
    x, unseen = np.split(curve + rng.normal(0, 0.05, curve.shape), [600])
    score = dl.fit(x, "autoencoder", code=1).logpdf(unseen).mean()
    for key in ("pca", "pca_mixture", "pca_kde"):
        assert score > dl.fit(x, key, components=1).logpdf(unseen).mean() + 1


@pytest.mark.parametrize("kind", MARGINS)
def test_gaussian_copula_comes_close_to_the_truth(kind):
    law = stats.multivariate_normal([0, 0], [[1, 0.7], [0.7, 1]])
    z, unseen = np.split(law.rvs(8000, random_state=0), [2000])
    truth = (law.logpdf(unseen) - unseen.sum(axis=1)).mean()
    score = dl.fit(np.exp(z), "copula", margins=kind).logpdf(np.exp(unseen)).mean()
    assert truth - 0.07 < score < truth + 0.005


@pytest.mark.parametrize("kind", MARGINS)
def test_a_warp_has_the_slope_and_inverse_that_it_claims(kind):
    rows = np.random.default_rng(0).lognormal(size=(200, 2))
    warp, x = margins(observe(rows), kind)[0], np.linspace(-200, 300, 20_001)
    scores, log_slopes = warp.forward(x)
    rises = warp.forward(x + 1e-7)[0] - warp.forward(x - 1e-7)[0]
    np.testing.assert_allclose(np.exp(log_slopes), rises / 2e-7, rtol=1e-3, atol=1e-7)
    np.testing.assert_allclose(warp.inverse(scores), x, atol=1e-6)


def test_stacking_recovers_the_shares_of_a_mixture():
    rng = np.random.default_rng(0)
    x = rng.normal(4 * (rng.random(5000) < 0.3))
    scores = stats.norm([[0], [4], [-9]]).logpdf(x)
    np.testing.assert_allclose(stacking_weights(scores, np.ones(5000)), [0.7, 0.3, 0], atol=0.02)
