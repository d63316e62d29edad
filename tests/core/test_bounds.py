"""Loops end whatever a function returns, and no computation waits for another."""

import ast
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from scipy import integrate, stats

import densitylib as dl
from densitylib.core.distributions import quantiles
from densitylib.core.distributions.wrappers import Inflated, Truncated
from densitylib.core.observe import observe
from densitylib.core.threads import one_thread
from densitylib.estimators.kde import bandwidths
from densitylib.estimators.kde.density import KdeDensity
from densitylib.estimators.parametric.density import FAMILIES, ParametricDensity
from tests.data import rng

BROKEN_CDFS = {
    "noise": lambda x: rng(len(x)).random(len(x)),
    "rare spikes": lambda x: np.maximum(stats.norm.cdf(x, 75, 4), rng(len(x)).random(len(x)) > 0.9),
    "falling": stats.norm.sf,
    "nan": lambda x: np.full(len(x), np.nan),
    "nan in places": lambda x: np.where(np.sin(x) > 0, np.nan, stats.norm.cdf(x)),
    "never rises": np.zeros_like,
    "all far below zero": lambda x: 1.0 * (x > -1e100),
}


@pytest.mark.parametrize("whole", [False, True])
@pytest.mark.parametrize("name", BROKEN_CDFS)
def test_inverting_a_broken_cdf_takes_bounded_work(name, whole):
    sizes = []

    def cdf(x):
        sizes.append(len(x))
        assert sum(sizes) < 10_000
        return BROKEN_CDFS[name](x)

    found = quantiles.invert(cdf, quantiles.tabulate(cdf), np.array([0.1, 0.5, 0.9]), whole)
    assert np.isfinite(found).all()


def test_a_quantile_within_a_small_point_mass_is_the_mass():
    normal = stats.norm(2000, 20)
    model = Inflated(
        dl.distribution("normal", mean=2000, sd=20), np.array([2010.0]), np.array([0.05]), 1
    )
    start = 0.95 * normal.cdf(2010)
    assert (model.ppf(start + np.linspace(0.001, 0.049, 30)) == 2010).all()
    assert model.ppf([0.19, 0.905]) == pytest.approx(normal.ppf([0.2, 0.9]))


@pytest.mark.parametrize(("mean", "shape"), [(75, 28_000), (1, 0.05), (3e-4, 1e-3)])
def test_the_inverse_gaussian_cdf_is_the_integral_of_its_density(mean, shape):
    model = dl.distribution("inverse_gaussian", mean=mean, shape=shape)
    everywhere = np.geomspace(1e-150, 1e150, 300_001)
    assert np.diff(model.cdf(everywhere)).min() > -1e-15 < -np.diff(model.sf(everywhere)).max()
    low, middle, high = model.ppf([1e-9, 0.5, 1 - 1e-9])
    assert integrate.quad(model.pdf, low / 9, low, epsabs=0)[0] == pytest.approx(1e-9, rel=1e-4)
    assert stats.invgauss(mean / shape, scale=shape).cdf(middle) == pytest.approx(0.5)
    assert integrate.quad(model.pdf, high, 4 * high, epsabs=0, points=[1.1 * high])[0] == (
        pytest.approx(model.sf(high), rel=1e-4)
    )


def test_the_two_tails_of_a_beta_add_up_next_to_its_end():
    model, x = (
        dl.distribution("beta", alpha=0.1, beta=3, lower=0, upper=1),
        np.geomspace(1e-40, 0.9, 50),
    )
    assert model.sf(x) == pytest.approx(stats.beta(0.1, 3).sf(x))


@pytest.mark.parametrize("key", FAMILIES)
def test_no_family_reaches_the_open_ended_fallbacks_of_scipy(key):
    """They sum a CDF term by term, and widen a quantile's bracket until the CDF passes."""
    family = FAMILIES[key]
    law = type(getattr(family.dist, "base", family.dist))
    generic = stats.rv_discrete if family.discrete else stats.rv_continuous
    own = {
        name for name in ("_cdf", "_ppf", "_rvs") if getattr(law, name) != getattr(generic, name)
    }
    assert own >= {"_cdf", "_ppf" if family.has_ppf else "_rvs"}


def test_rejection_sampling_ends_when_no_draw_is_accepted():
    class Astray(ParametricDensity):
        def _sample(self, size, rng):
            return np.full(size, np.nan)

    draws = Truncated(Astray("normal", {"mean": 0, "sd": 1}), ((0, np.inf),)).rvs(500, 0)
    assert stats.kstest(draws, stats.halfnorm.cdf).pvalue > 0.01


def test_a_kde_with_disordered_centres_still_returns():
    centres = np.append(rng().normal(size=500), np.nan)
    kde = KdeDensity(centres, np.full(501, 1 / 501), np.full(501, 0.01), 0.01)
    x = np.linspace(-9, 9, 300)
    assert kde.logpdf(x).shape == kde.cdf(x).shape == x.shape


@pytest.mark.parametrize("pairs", [0.0, np.nan, np.inf])
def test_a_bandwidth_equation_with_no_root_is_refused(pairs, monkeypatch):
    monkeypatch.setattr(bandwidths, "_pair_counts", lambda *_: (np.zeros(1), np.array([pairs])))
    with np.errstate(all="ignore"), pytest.raises(dl.DataError, match="no solution"):
        bandwidths.sheather_jones(observe(rng().normal(size=50)))


@pytest.mark.parametrize("package", ["core", "estimators", "comparison", "analysis"])
def test_every_loop_counts_its_rounds(package):
    for path in (Path(dl.__file__).parent / package).rglob("*.py"):
        nodes = ast.walk(ast.parse(path.read_text("utf-8")))
        assert not any(isinstance(node, ast.While) for node in nodes), path


def test_a_stalled_computation_does_not_block_another_thread():
    entered, released = threading.Event(), threading.Event()

    @dataclass(frozen=True, eq=False)
    class Stalled(ParametricDensity):
        def _cdf(self, x):
            entered.set()
            released.wait()
            return super()._cdf(x)

    def other_visitor():
        return dl.compare(rng().normal(size=30)).best.ppf(0.5)

    # It stalls inside a cached attribute of the base class, and inside the limit on BLAS threads.
    stalled = one_thread()(Stalled("poisson", {"rate": 3.0}).ppf)
    with ThreadPoolExecutor(2) as pool:
        first = pool.submit(stalled, 0.5)
        try:
            assert entered.wait(300)  # the waits only keep a deadlock from hanging the tests
            assert abs(pool.submit(other_visitor).result(300)) < 1
            assert not first.done()
        finally:
            released.set()
    assert first.result() == 3
