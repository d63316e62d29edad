"""What every registered estimator promises, on every kind of column that it accepts."""

from functools import cache

import numpy as np
import pytest

import densitylib as dl
from densitylib.core.observe import observe
from densitylib.core.scoring import log_scores
from densitylib.estimators.registry import ONE_COLUMN
from tests.data import COLUMNS, rng

SHARES = np.array([0.001, 0.05, 0.3, 0.5, 0.8, 0.97, 0.999])


@cache
def fits(key):
    """Kind of column -> the model's fit, for the kinds that it takes."""
    found = {}
    for kind, x in COLUMNS.items():
        try:
            found[kind] = dl.fit(x, key)
        except dl.DataError as reason:
            assert str(reason).startswith("This model "), reason
    assert found
    return found


def area(density, low, high, x):
    """By the midpoint rule, on a grid that is finest where the probability and its jumps are."""
    column = observe(x).spec
    edges = [np.linspace(low, high, 3000), density.ppf(np.linspace(0.0005, 0.9995, 900))]
    edges += [mass + np.array([-0.5, 0.5]) * column.mass_width for mass in column.point_masses]
    if density.discrete:
        edges.append(np.arange(np.floor(low), high + 1) + 0.5)
    grid = np.unique(np.clip(np.concatenate(edges), low, high))
    return density.pdf(grid[1:] / 2 + grid[:-1] / 2) @ np.diff(grid)


@pytest.mark.parametrize("key", [*ONE_COLUMN, "ensemble"])
class TestEveryModel:
    def test_total_probability_is_one(self, key):
        for kind, density in fits(key).items():
            x = COLUMNS[kind]
            low, high = np.floor(x.min() - np.ptp(x)) - 0.5, np.ceil(x.max() + np.ptp(x)) + 0.5
            total = density.cdf(low) + area(density, low, high, x) + density.sf(high)
            assert total == pytest.approx(1, abs=0.006), kind
            assert density.cdf([-np.inf, np.inf]).tolist() == [0, 1]

    def test_pdf_cdf_and_sf_agree(self, key):
        for kind, density in fits(key).items():
            x = COLUMNS[kind]
            low, high = np.quantile(x[x > 0], [0.2, 0.6], method="lower")
            low, high = (low - 0.5, high + 0.5) if observe(x).spec.counts else (low, high)
            assert area(density, low, high, x) == pytest.approx(
                density.cdf(high) - density.cdf(low), abs=0.003
            ), kind
            np.testing.assert_allclose(density.cdf(x) + density.sf(x), 1, atol=1e-6, err_msg=kind)
            assert (np.diff(density.cdf(np.sort(x))) >= -1e-9).all(), kind

    def test_ppf_inverts_cdf(self, key):
        for kind, density in fits(key).items():
            quantiles = density.ppf(SHARES)
            just_below = quantiles - 1e-9 * np.abs(quantiles) - 1e-300
            assert (density.cdf(quantiles) >= SHARES - 1e-6).all(), kind
            assert (density.cdf(just_below) <= SHARES + 1e-6).all(), kind

    def test_samples_follow_cdf_and_seed(self, key):
        for kind, density in fits(key).items():
            draws, at = density.rvs(3000, random_state=0), np.quantile(COLUMNS[kind], SHARES)
            np.testing.assert_allclose(
                (draws[:, None] <= at).mean(axis=0), density.cdf(at), atol=0.035, err_msg=kind
            )
            np.testing.assert_array_equal(
                density.rvs(9, random_state=1), density.rvs(9, random_state=1)
            )

    def test_json_gives_back_the_model(self, key):
        for kind, density in fits(key).items():
            loaded, x = dl.Density.from_json(density.to_json()), COLUMNS[kind]
            np.testing.assert_array_equal(loaded.logpdf(x), density.logpdf(x))
            assert loaded.params == density.params

    def test_counts_equal_repeated_rows_and_the_seed_fixes_the_result(self, key):
        for kind in list(fits(key))[:2]:
            x, counts = COLUMNS[kind][:80], rng().integers(1, 4, 80)
            weighted, repeated = (
                dl.fit(x, key, weights=counts, seed=3),
                dl.fit(np.repeat(x, counts), key, seed=3),
            )
            np.testing.assert_allclose(
                weighted.logpdf(x), repeated.logpdf(x), atol=1e-9, err_msg=kind
            )

    def test_a_change_of_units_only_shifts_the_score(self, key):
        for kind in fits(key).keys() & {"signed", "positive", "zero-heavy"}:
            x, factor = COLUMNS[kind], 25.4
            before = log_scores(fits(key)[kind], observe(x)).mean()
            after = log_scores(dl.fit(x * factor, key), observe(x * factor)).mean()
            assert after + np.log(factor) == pytest.approx(before, abs=2e-4), kind
