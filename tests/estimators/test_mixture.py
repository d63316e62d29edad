import numpy as np
import pytest
from scipy import stats
from sklearn.mixture import GaussianMixture

import densitylib as dl
from densitylib.analysis import clusters
from densitylib.core.observe import observe
from densitylib.estimators.mixture.e_step import StandardisedData
from densitylib.estimators.mixture.estimator import Mixture
from densitylib.estimators.mixture.greedy_em import GreedyEM
from densitylib.estimators.mixture.m_steps import VariationalMStep
from tests.data import rng, two_humps

THREE = np.concatenate(
    [rng(1).normal(0, 1, 900), rng(2).normal(5, 0.5, 600), rng(3).normal(9, 2, 1500)]
)


def test_the_textbook_fit_is_scikit_learns():
    theirs = GaussianMixture(3, tol=1e-9, reg_covar=0, max_iter=999, random_state=0).fit(
        THREE[:, None]
    )
    ours = dl.fit(THREE, "mixture", components=3, resolution=0, point_masses=())
    assert ours.logpdf(THREE).mean() == pytest.approx(theirs.score(THREE[:, None]), abs=1e-6)
    assert ours.params["means"] == pytest.approx(np.sort(theirs.means_[:, 0]), abs=0.01)


def test_one_step_is_the_weighted_mean_variance_and_share():
    x = two_humps(200)
    steps = clusters.em_steps(Mixture(components=2, prior=0), observe(x))
    before, after = steps[0][0], steps[1][0]
    joint = before.weights * stats.norm.pdf(x[:, None], before.means, before.sds)
    responsibilities = joint / joint.sum(axis=1, keepdims=True)
    means = x @ responsibilities / responsibilities.sum(axis=0)
    np.testing.assert_allclose(
        clusters.memberships(before, observe(x)), responsibilities, atol=1e-12
    )
    np.testing.assert_allclose(after.weights, responsibilities.mean(axis=0))
    np.testing.assert_allclose(after.means, means)
    np.testing.assert_allclose(
        after.sds**2, np.average((x[:, None] - means) ** 2, 0, responsibilities)
    )
    assert (np.diff([score for _, score in steps.values()]) > -1e-12).all()


@pytest.mark.parametrize(
    ("key", "settings"), [("mixture", {"components": "bic"}), ("mixture_variational", {})]
)
def test_the_number_of_components_is_found(key, settings):
    assert dl.fit(THREE, key, **settings).params["components"] == 3


def test_the_teeth_of_a_comb_are_all_found():
    centres = np.array([0, 3, 4.5, 5.25, 5.6])
    which = rng().choice(5, 3000, p=[0.5, 0.25, 0.13, 0.07, 0.05])
    x = rng(1).normal(centres[which], 0.5 / 2.0**which)
    assert dl.fit(x, "mixture", components=5).params["means"] == pytest.approx(centres, abs=0.05)


def test_no_component_collapses_onto_a_cap():
    params = dl.fit(
        rng().normal(92, 12, 1000).round().clip(max=100), "mixture", components=4
    ).params
    assert min(params["sds"]) > 0.28
    assert params["share at 100"] == pytest.approx(stats.norm.sf(99.5, 92, 12), abs=0.04)


def test_censored_and_truncated_rows_recover_the_components():
    x = np.append(rng(1).normal(0, 1, 10_000), rng(2).normal(6, 1.5, 10_000))
    censored = dl.Observations.from_bounds(np.minimum(x, 7), np.where(x > 7, np.inf, x))
    for fit in (
        dl.fit(censored, "mixture", components=2),
        dl.fit(x[x < 7], "mixture", components=2, truncation=(None, 7)),
    ):
        assert fit.params["means"] == pytest.approx([0, 6], abs=0.15)
        assert fit.params["sds"] == pytest.approx([1, 1.5], abs=0.1)


def test_the_variational_bound_lies_just_below_the_evidence():
    rows, prior = StandardisedData([observe(rng().normal(size=40))], "raw", 100), VariationalMStep()
    _, bound = next(GreedyEM(rows, prior).path(1))
    mean, log_precision = np.meshgrid(np.linspace(-2, 2, 300), np.linspace(-3, 3, 300))
    precision = np.exp(log_precision)
    likelihood = stats.norm.logpdf(rows.z[0, 0][:, None, None], mean, precision**-0.5).sum(axis=0)
    # A gamma whose rate is gamma distributed is a beta prime.
    precision_prior = (
        stats.betaprime(prior.SHAPE, prior.RATE_SHAPE, scale=prior.RATE_RATE).pdf(precision)
        * precision
    )
    joint = np.exp(likelihood) * precision_prior * stats.norm.pdf(mean, 0, prior.MEAN_VARIANCE**0.5)
    assert 0 < np.log(joint.sum() * 24 / 299**2) - bound[0] < 0.1
