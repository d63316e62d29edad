"""A tuned model shows no hump that its rows do not support."""

import numpy as np
import pytest
from scipy import signal

import densitylib as dl
from tests.data import rng


def humps(density, x):
    heights = density.pdf(np.linspace(*np.quantile(x, [0.01, 0.99]), 1000))
    return len(signal.find_peaks(np.pad(heights, 1), prominence=0.02 * heights.max())[0])


def test_two_clean_humps_get_two_components():
    means, sds = np.repeat([[0, 4], [1, 0.7]], [600, 400], axis=1)
    fits = [dl.fit(rng(seed).normal(means, sds), "mixture") for seed in range(30)]
    assert sum(fit.params["components"] != 2 for fit in fits) <= 2


@pytest.mark.parametrize(("key", "rows"), [("log_spline", 50), ("pareto_tail", 300)])
def test_one_hump_seldom_becomes_several(key, rows):
    samples = [rng(seed).gamma(8, size=rows) for seed in range(30)]
    assert sum(humps(dl.fit(x, key), x) > 1 for x in samples) <= 2


def test_the_pareto_tail_adds_no_spike_or_corner_at_its_threshold():
    bills = dl.read_table("sample_data/penguins.csv").bill_length_mm.dropna()
    fit = dl.fit(bills, "pareto_tail")
    threshold, x = fit.params["threshold"], np.linspace(48, 53, 200)
    assert (np.diff(fit.pdf(x)) < 0).all()
    below, above = np.diff(fit.logpdf(threshold + np.array([-1e-4, 0, 1e-4]))) / 1e-4
    assert below == pytest.approx(above, abs=0.01)
