"""Histograms, KDE and the log-spline, against naive sums and other libraries."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import integrate, optimize, special, stats
from sklearn.cluster import KMeans

import densitylib as dl
from densitylib.core.observe import observe
from densitylib.estimators.kde.estimator import Kde
from densitylib.estimators.kde.kernels import KERNELS
from tests.data import rng, two_humps


def test_a_histogram_is_count_over_total_over_width():
    x = two_humps(500)
    heights, edges = np.histogram(x, 17, density=True)
    np.testing.assert_allclose(
        dl.fit(x, "histogram", bins=17, prior=0).pdf(edges[1:] - 0.01), heights
    )
    smoothed = dl.fit(x, "histogram", bins=17, prior=2).probabilities
    np.testing.assert_allclose(smoothed, (np.histogram(x, 17)[0] + 2) / 534)


@pytest.mark.parametrize(
    ("rule", "numpys"), [("sturges", "sturges"), ("scott", "scott"), ("freedman_diaconis", "fd")]
)
def test_bin_rules_are_numpys(rule, numpys):
    x = rng().normal(size=3000)
    assert (
        dl.fit(x, "histogram", bins=rule).params["bins"]
        == len(np.histogram_bin_edges(x, numpys)) - 1
    )


def test_equal_count_and_k_means_bins():
    x = two_humps(1000)
    np.testing.assert_allclose(dl.fit(x, "histogram_equal_count", bins=10).probabilities, 0.1)
    centres = np.sort(KMeans(2, random_state=0).fit(x[:, None]).cluster_centers_[:, 0])
    assert dl.fit(x, "histogram_k_means", bins=2).edges[1] == pytest.approx(centres.mean(), abs=0.1)


@pytest.mark.parametrize("key", ["histogram", "histogram_equal_count", "histogram_k_means"])
def test_edges_fall_between_recorded_values(key):
    edges = dl.fit((rng().normal(5, 1, 900) * 4).round() / 4, key, bins=11).edges
    np.testing.assert_allclose(edges % 0.25, 0.125)


@settings(derandomize=True, deadline=None)
@given(bins=st.integers(1, 80), step=st.sampled_from([0.1, 1, 5]), seed=st.integers(0, 99))
def test_equal_bins_hold_whole_steps_and_every_row(bins, step, seed):
    x = (rng(seed).normal(0, 9, 300) / step).round() * step
    fit = dl.fit(x, "histogram", bins=bins, resolution=step)
    assert len(fit.probabilities) <= bins
    assert np.ptp(np.diff(fit.edges)) < 1e-9
    assert (fit.pdf(x) > 0).all()


def test_a_far_row_gets_one_bin():
    fit = dl.fit(np.append(rng().normal(size=500), 1e12), "histogram", bins="freedman_diaconis")
    assert 10 < fit.params["bins"] < 40
    assert fit.pdf(0) == pytest.approx(0.4, abs=0.1)


@pytest.mark.parametrize("name", KERNELS)
def test_a_kernel_has_unit_area_and_variance_and_its_own_cdf(name):
    kernel, z = KERNELS[name], np.linspace(-20, 20, 400_001)
    heights = kernel.pdf(z.copy())
    assert np.trapezoid(heights * z**2, z) == pytest.approx(1, abs=1e-3)
    np.testing.assert_allclose(
        integrate.cumulative_trapezoid(heights, z), kernel.cdf(z[1:]), atol=1e-4
    )
    assert kernel.sample(20_000, rng()).std() == pytest.approx(1, abs=0.03)


@settings(derandomize=True, deadline=None, max_examples=30)
@given(
    rows=st.integers(2, 30_000),
    bandwidth=st.floats(0.05, 20),
    kernel=st.sampled_from(list(KERNELS)),
    seed=st.integers(0, 99),
)
def test_the_binned_kde_is_the_naive_sum(rows, bandwidth, kernel, seed):
    x = two_humps(rows, seed)
    at = np.append(x[:40] + 0.3 * bandwidth, np.linspace(x.min(), x.max(), 40))
    naive = KERNELS[kernel].pdf((at[:, None] - x) / bandwidth).mean(axis=1) / bandwidth
    fit = dl.fit(x, "kde", bandwidth=bandwidth, kernel=kernel)
    np.testing.assert_allclose(fit.pdf(at), naive, rtol=1e-3, atol=1e-12)


def test_the_kde_is_right_far_out_in_the_tails():
    x, at = rng().normal(size=50_000), np.array([-300, -9, 6, 12, 1e4])
    fit, z = dl.fit(x, "kde", bandwidth=0.1), (at[:, None] - x) / 0.1
    np.testing.assert_allclose(
        fit.logpdf(at), special.logsumexp(stats.norm.logpdf(z), axis=1) - np.log(5000), atol=1e-3
    )
    assert fit.sf(6) == pytest.approx(stats.norm.sf(z[2]).mean(), rel=1e-3)


def test_the_rules_of_thumb():
    x = two_humps(400)
    rule = dl.fit(x, "kde", bandwidth="normal_rule").params["bandwidth"]
    assert rule == pytest.approx((4 * x.std(ddof=1) ** 5 / (3 * 400)) ** 0.2)
    robust = 0.9 * min(x.std(ddof=1), stats.iqr(x) / 1.34) * 400**-0.2
    assert dl.fit(x, "kde", bandwidth="silverman").params["bandwidth"] == pytest.approx(robust)


def test_sheather_jones_solves_its_equation_over_all_pairs():
    x, n = two_humps(400), 400
    scale, gaps = min(x.std(ddof=1), stats.iqr(x) / 1.349), x[:, None] - x

    def psi(order, h):
        terms = special.eval_hermitenorm(order, gaps / h) * stats.norm.pdf(gaps / h)
        return terms.sum() / (n * (n - 1) * h ** (order + 1))

    factor = 1.357 * (
        psi(4, 1.24 * scale * n ** (-1 / 7)) / -psi(6, 1.23 * scale * n ** (-1 / 9))
    ) ** (1 / 7)
    naive = optimize.brentq(
        lambda h: (2 * np.pi**0.5 * n * psi(4, factor * h ** (5 / 7))) ** -0.2 - h, 0.5, 9
    )
    assert dl.fit(x, "kde", bandwidth="sheather_jones").params["bandwidth"] == pytest.approx(
        naive, rel=3e-3
    )


@pytest.mark.parametrize("bandwidth", [None, "silverman", "sheather_jones"])
def test_heavy_ties_leave_a_positive_bandwidth(bandwidth):
    x = [5] * 90 + list(range(6, 16))
    for masses in (None, ()):
        assert dl.fit(x, "kde", bandwidth=bandwidth, point_masses=masses).params["bandwidth"] > 0


@pytest.mark.parametrize("x", [rng().exponential(size=5000), rng().uniform(size=5000)])
def test_reflection_keeps_the_mass_inside_and_the_edge_high(x):
    fit = dl.fit(x, "kde", reflect=True)
    assert fit.cdf(0) == 0
    assert fit.pdf(1e-6) == pytest.approx(1, abs=0.15)


def test_a_transformed_kde_includes_its_jacobian():
    x, at = rng().lognormal(size=200), np.array([0.1, 1, 7])
    naive = stats.norm.pdf(np.log(at)[:, None], np.log(x), 0.3).mean(axis=1) / at
    np.testing.assert_allclose(dl.fit(x, "kde_log", bandwidth=0.3).pdf(at), naive, rtol=1e-6)


def test_adaptive_kernels_suit_heavy_tails():
    train, test = rng().standard_t(2, (2, 2000))
    adaptive, plain = (
        np.maximum(dl.fit(train, key).logpdf(test), -12).mean() for key in ("kde_adaptive", "kde")
    )
    assert adaptive > plain


@pytest.mark.parametrize("outliers", [[], [-1e30, 1e30]])
@pytest.mark.parametrize("kernel", ["gaussian", "laplace"])
def test_a_quick_adaptive_kde_has_fewer_centres_and_the_same_score(kernel, outliers):
    train, test = rng().lognormal(size=(2, 20_000))
    data, kde = observe(np.append(train, outliers)), Kde(0.1, kernel, adaptive=True)
    ((quick,),), full = kde.fit_all([kde], [data]), kde.fit(data)
    assert len(quick.centres) < len(full.centres) / 4
    test = test[test < 20]
    assert quick.logpdf(test).mean() == pytest.approx(full.logpdf(test).mean(), abs=1e-4)


def test_the_log_spline_finds_a_step_and_a_straight_line():
    steps = dl.fit(np.append(rng().uniform(0, 1, 3000), rng().uniform(1, 4, 3000)), "log_spline")
    assert steps.pdf([0.05, 0.8, 1.25, 3.9]) == pytest.approx(
        [1 / 2, 1 / 2, 1 / 6, 1 / 6], rel=0.15
    )
    line = dl.fit(rng().exponential(size=3000), "log_spline", penalty=100)
    assert line.logpdf([0.1, 2, 5]) == pytest.approx([-0.1, -2, -5], abs=0.15)


def test_smoothed_counting_tends_to_the_counts():
    x = rng().choice([0, 1, 2, 5, 10], 1000)
    assert dl.fit(x, "frequencies", prior=0.01, point_masses=()).pdf(5) == pytest.approx(
        np.mean(x == 5), rel=1e-3
    )
    assert dl.fit(x, "frequencies", point_masses=()).pdf(4) > 0
