"""What every registered model of several columns must do."""

from functools import cache

import numpy as np
import pytest
from scipy import stats

import densitylib as dl
from densitylib.estimators.joint.registry import SEVERAL_COLUMNS

pytestmark = pytest.mark.parametrize("key", [*SEVERAL_COLUMNS, "ensemble"])


def skewed_pair(rows, seed=0):
    rng = np.random.default_rng(seed)
    first = rng.gamma(4, size=rows) + 7 * (rng.random(rows) < 0.4)
    return np.column_stack([first, np.sqrt(first) + rng.normal(0, 0.4, rows)])


ROWS = skewed_pair(150)
# Evenly spaced angles reach far into the tails, and stay fine where the rows are.
EDGES = [x.mean() + x.std() * np.tan(np.linspace(-1.56, 1.56, 261)) for x in ROWS.T]
MIDDLES = [(edges[1:] + edges[:-1]) / 2 for edges in EDGES]


@cache
def fitted(key):
    return dl.fit(ROWS, key)


@cache
def cell_masses(key):
    grid = np.stack(np.meshgrid(*MIDDLES, indexing="ij"), axis=-1)
    return fitted(key).pdf(grid) * np.outer(*map(np.diff, EDGES))


def test_integrates_to_one(key):
    assert cell_masses(key).sum() == pytest.approx(1, abs=0.003)


def test_samples_follow_the_density(key):
    draws, masses = fitted(key).rvs(20_000, 1), cell_masses(key)
    expected = masses.reshape(10, 26, 10, 26).sum(axis=(1, 3)) / masses.sum() * len(draws)
    counts = np.histogram2d(*draws.T, [edges[::26] for edges in EDGES])[0]
    common = expected > 20
    misfit = ((counts - expected)[common] ** 2 / expected[common]).sum()
    assert stats.chi2.sf(misfit, common.sum()) > 1e-4


def test_units_do_not_matter(key):
    unit, origin = np.array([1e-4, 3e5]), np.array([0.5, -1e6])
    moved, unseen = dl.fit(ROWS * unit + origin, key), skewed_pair(50, seed=1)
    np.testing.assert_allclose(
        moved.logpdf(unseen * unit + origin) + np.log(unit).sum(),
        fitted(key).logpdf(unseen),
        atol=0.01,
    )


def test_the_seed_decides_everything(key):
    again = dl.fit(ROWS.copy(), key)
    np.testing.assert_array_equal(again.logpdf(ROWS), fitted(key).logpdf(ROWS))
    np.testing.assert_array_equal(again.rvs(5, 3), fitted(key).rvs(5, 3))
    assert not np.array_equal(again.rvs(5, 3), again.rvs(5, 4))


def test_survives_json(key):
    density = fitted(key)
    restored = dl.Density.from_json(density.to_json())
    np.testing.assert_allclose(restored.logpdf(ROWS), density.logpdf(ROWS), rtol=1e-12)
    assert restored.params == density.params
    assert restored.parameter_count == pytest.approx(density.parameter_count)


def test_shapes_and_odd_rows(key):
    density = fitted(key)
    assert density.logpdf(ROWS[0]).shape == ()
    assert density.rvs(0).shape == (0, 2)
    far, infinite, missing = density.logpdf([[1e9, -1e9], [np.inf, 0], [np.nan, 0]])
    assert -np.inf < far < -20 and infinite == -np.inf and np.isnan(missing)
    with pytest.raises(dl.DataError, match="rows of 2 values"):
        density.pdf([1, 2, 3])


def test_survey_weights_count(key):
    """The upper cluster weighs six times as much, which moves the mean of the draws."""
    weights = np.where(ROWS[:, 0] > 8, 6.0, 1.0)
    draws = dl.fit(ROWS, key, survey_weights=weights).rvs(4000, 0)
    mean = np.average(ROWS[:, 0], weights=weights)
    assert mean - ROWS[:, 0].mean() > 2
    assert draws[:, 0].clip(-10, 30).mean() == pytest.approx(mean, abs=0.6)


def test_margin_is_the_sum_over_the_grid(key):
    summed = cell_masses(key).sum(axis=1) / np.diff(EDGES[0])
    heights = fitted(key).marginal("column 1").pdf(MIDDLES[0])
    np.testing.assert_allclose(heights, summed, atol=0.005 * summed.max())


def test_conditional_is_joint_over_margin(key):
    density, y = fitted(key), np.linspace(0, 5, 11)
    given = density.conditional("column 2", {"column 1": 6.0})
    ratio = density.pdf(np.column_stack([np.full(11, 6.0), y])) / density.marginal("column 1").pdf(
        6
    )
    np.testing.assert_allclose(given.pdf(y), ratio, rtol=1e-6, atol=1e-10)
    assert given.cdf(np.median(given.rvs(4000, 0))) == pytest.approx(0.5, abs=0.03)


def test_margins_and_conditionals_survive_json(key):
    density, y = fitted(key), np.linspace(0, 5, 11)
    for own in (density.marginal("column 2"), density.conditional("column 2", {"column 1": 6})):
        restored = dl.Density.from_json(own.to_json())
        np.testing.assert_allclose(restored.logpdf(y), own.logpdf(y), rtol=1e-12)
        np.testing.assert_allclose(restored.cdf(own.ppf([0.1, 0.9])), [0.1, 0.9], rtol=1e-6)
    swapped = dl.Density.from_json(density.marginal(["column 2", "column 1"]).to_json())
    np.testing.assert_allclose(swapped.logpdf(ROWS[:, ::-1]), density.logpdf(ROWS), rtol=1e-6)
