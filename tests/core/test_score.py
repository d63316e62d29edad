import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import densitylib as dl
from densitylib.core.observe import observe
from densitylib.core.scoring import log_scores, mean_and_error
from tests.data import rng, two_humps


def test_a_cell_scores_its_probability_over_its_width():
    x = (rng().normal(7, 1.5, 300) * 2).round() / 2
    law = stats.norm(7, 1.5)
    expected = np.log((law.cdf(x + 0.25) - law.cdf(x - 0.25)) / 0.5)
    np.testing.assert_allclose(
        log_scores(dl.distribution("normal", mean=7, sd=1.5), observe(x)), expected
    )


def test_open_intervals_have_no_width_and_far_cells_keep_their_digits():
    rows = observe(
        dl.Observations.from_bounds([1, -np.inf, 20, 0], [np.inf, -1, 21, 0]), resolution=0
    )
    expected = [
        stats.norm.logsf(1),
        stats.norm.logcdf(-1),
        stats.norm.logsf(20),
        stats.norm.logpdf(0),
    ]
    np.testing.assert_allclose(log_scores(dl.distribution("normal", mean=0, sd=1), rows), expected)


def test_a_spike_on_each_rounded_value_gains_nothing():
    train, test = rng().normal(7, 1.5, (2, 2000)).round()
    spiky, true = dl.fit(train, "kde", bandwidth=0.001), dl.distribution("normal", mean=7, sd=1.5)
    assert spiky.logpdf(test).mean() > 2
    assert log_scores(spiky, observe(test)).mean() < log_scores(true, observe(test)).mean()


@pytest.mark.parametrize("key", ["kde", "kde_log", "mixture", "log_spline", "ensemble"])
def test_the_midpoint_shortcut_agrees_with_the_cell(key):
    rows = observe(two_humps(400).round(2))
    density = dl.fit(rows, key)
    exact = np.log(density.probability(*rows.cells) / 0.01)
    np.testing.assert_allclose(log_scores(density, rows), exact, atol=2e-3)


def test_the_standard_error_is_the_textbooks():
    scores, counts = rng().normal(size=50), rng().integers(1, 5, 50)
    repeated = np.repeat(scores, counts)
    assert mean_and_error(scores, counts) == pytest.approx((repeated.mean(), stats.sem(repeated)))


@settings(derandomize=True, deadline=None, max_examples=40)
@given(
    rows=st.integers(300, 200_000),
    sigma=st.floats(0.1, 2),
    seed=st.integers(0, 99),
    weighted=st.booleans(),
)
def test_a_summary_keeps_the_total_the_range_and_three_moments(rows, sigma, seed, weighted):
    x = rng(seed).lognormal(0, sigma, rows)
    weights = rng(seed).integers(1, 9, rows) if weighted else None
    summary = observe(x, weights=weights, resolution=0).compress(200)
    assert len(summary) <= 260
    assert (summary.values[0], summary.values[-1]) == (x.min(), x.max())
    for power in range(4):
        total = (x**power * (1 if weights is None else weights)).sum()
        assert summary.values**power @ summary.weights == pytest.approx(total, rel=1e-9)


def test_a_fit_on_the_summary_loses_nothing():
    x = 50 * rng().weibull(0.8, 200_000)
    exact = stats.weibull_min(*stats.weibull_min.fit(x, floc=0))
    assert exact.logpdf(x).mean() - dl.fit(x, "weibull").logpdf(x).mean() < 1e-8


@pytest.mark.parametrize(
    "text", ["", "[]", '{"format": "densitylib-model", "version": 1, "model": {"kind": "kde"}}']
)
def test_damaged_json_is_refused(text):
    with pytest.raises(dl.DataError, match="damaged"):
        dl.Density.from_json(text)
