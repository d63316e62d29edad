"""The recommended model's tails are no heavier than the rows support."""

import numpy as np
import pytest
from scipy import stats

import densitylib as dl
from densitylib.comparison.tails import limit_tails, moments_beyond
from densitylib.core.observe import observe
from tests.data import rng


@pytest.mark.parametrize(
    ("fit", "law"),
    [
        (dl.distribution("normal", mean=1, sd=2), stats.norm(1, 2)),
        (dl.distribution("student_t", centre=0, scale=1, df=2.5), stats.t(2.5)),
        (dl.distribution("lognormal", meanlog=0, sdlog=1.5), stats.lognorm(1.5)),
    ],
)
def test_the_moments_beyond_the_rows_match_quadrature(fit, law):
    x = np.array([-2.0, 0.3, 0.5, 1.1, 4.0])

    def clipped_away(order):
        def loss(y):
            return abs(y - x.mean()) ** order - abs(np.clip(y, -2, 4) - x.mean()) ** order

        return (law.expect(loss, lb=4) + law.expect(loss, ub=-2)) / np.ptp(x) ** order

    (moments,) = moments_beyond([fit], dl.Observations.from_values(x))
    assert moments == pytest.approx([clipped_away(1), clipped_away(2)], rel=0.03)


def test_only_the_members_with_too_long_a_tail_lose_weight():
    rows = observe(rng().normal(size=200))
    normal, logistic, wide, cauchy = fits = [
        dl.distribution("normal", mean=0, sd=1),
        dl.distribution("logistic", centre=0, scale=0.55),
        dl.distribution("normal", mean=0, sd=100),
        dl.distribution("cauchy", centre=0, scale=1),
    ]
    assert limit_tails(np.array([0.7, 0.3]), [normal, logistic], rows) == pytest.approx([0.7, 0.3])
    weights = limit_tails(np.array([0.6, 0.36, 0.02, 0.02]), fits, rows)
    assert weights[0] / weights[1] == pytest.approx(0.6 / 0.36, rel=0.05)
    assert 0 < weights[2] * wide.var() < 0.2
    assert weights[3] == 0
    assert limit_tails(np.array([0.1, 0.9]), [normal, cauchy], rows) == pytest.approx([0.1, 0.9])


@pytest.mark.parametrize("rows", [15, 200, 2000])
@pytest.mark.parametrize("truth", [stats.pareto(2.5), stats.lognorm(2), stats.t(3)])
def test_the_mean_is_that_of_the_rows_for_any_seed(truth, rows):
    for sample in range(2):
        x = truth.rvs(rows, random_state=rng(sample))
        means = [dl.fit(x, "ensemble", seed=seed).mean() for seed in range(2)]
        assert means == pytest.approx([x.mean()] * 2, abs=3 * stats.sem(x))
        assert np.ptp(means) < 1.5 * stats.sem(x)


@pytest.mark.parametrize("seed", range(6))
def test_a_small_sample_keeps_its_standard_deviation(seed):
    x = rng(seed).gamma(5, 2, 30)
    assert dl.fit(x, "ensemble").std() == pytest.approx(x.std(), rel=0.4)


@pytest.mark.parametrize("truth", [stats.cauchy(), stats.pareto(1.2), stats.t(2)])
def test_tails_that_are_heavy_stay_heavy(truth):
    best = dl.fit(truth.rvs(2000, random_state=rng()), "ensemble")
    at = truth.ppf((np.arange(5000) + 0.5) / 5000)
    assert np.mean(truth.logpdf(at) - best.logpdf(at)) < 0.005
    assert 1 / 5 < best.sf(truth.isf(1e-4)) / 1e-4 < 5  # beyond the rows
