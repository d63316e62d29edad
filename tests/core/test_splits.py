"""Copies stay in one fold, and scarce rows reach every training set."""

import numpy as np
import pandas as pd
import pytest

import densitylib as dl
from densitylib.analysis.groups.fits import Fitter
from densitylib.analysis.groups.held_out import held_out
from densitylib.analysis.groups.levels import Levels
from densitylib.core.data import copies
from densitylib.core.observe import observe
from densitylib.core.splits import Folds, Split
from densitylib.estimators.registry import lookup

PENGUINS = pd.read_csv("sample_data/penguins.csv").select_dtypes("number").iloc[:, :4].dropna()


def lives(rng, size):
    times = rng.weibull(1.5, size) * 20
    return np.minimum(times, 12), np.where(times < 12, times, np.inf)


def ratings(rng, size, items):
    opinions = rng.normal(size=(size, 1)) + 0.6 * rng.normal(size=(size, items))
    return np.clip(np.round(3.5 + opinions), 1, 5)


@pytest.mark.parametrize("times", [1, 2, 3, 6])
def test_a_repeated_table_is_recognised(times):
    rng = np.random.default_rng(0)
    for table in (rng.normal(size=50), PENGUINS.to_numpy(), *PENGUINS.to_numpy().T):
        assert copies.copy_factor(observe(np.concatenate([table] * times))) == times
    censored = dl.Observations.from_bounds(*np.tile(lives(rng, 100), times))
    assert copies.copy_factor(observe(censored)) == times


def test_a_few_other_rows_do_not_hide_the_repeats():
    x = np.random.default_rng(0).normal(size=200)
    assert copies.copy_factor(observe(np.concatenate([x, x, x[5:], [7.0, 8.0]]))) == 3


@pytest.mark.parametrize("kind", ["weights", "survey_weights"])
@pytest.mark.parametrize("shape", [100, (100, 2)])
def test_weights_are_not_copies(kind, shape):
    data = observe(np.random.default_rng(0).normal(size=shape), **{kind: np.full(100, 2)})
    assert (copies.copy_factor(data), copies.note(data)) == (1, "")


@pytest.mark.parametrize("size", [30, 300, 3000])
def test_ordinary_ties_are_not_copies(size):
    rng = np.random.default_rng(size)
    tables = [
        rng.poisson(4, size),
        rng.normal(50, 10, size).round(),
        rng.lognormal(3, 1, size).round(1),
        rng.poisson(rng.gamma(1, 5, (size, 1)), (size, 3)),
        rng.multivariate_normal([0, 0], [[1, 0.9], [0.9, 1]], size).round(1),
        ratings(rng, size, 3),
        ratings(rng, size, 10),
        np.tile(np.arange(24), size),  # the hour of hourly readings
        np.tile(np.indices((4, 5)).reshape(2, -1).T, (size, 1)),  # a factorial design
    ]
    assert [copies.note(observe(table)) for table in tables] == [""] * len(tables)


@pytest.mark.parametrize("last_rows", [False, True])
@pytest.mark.parametrize("repeated", [100, len(PENGUINS)])
def test_copies_share_a_fold(repeated, last_rows):
    exact = np.random.default_rng(0).normal(size=(len(PENGUINS), 2))
    for table in (PENGUINS.to_numpy(), exact, exact[:, 0]):
        data = observe(np.concatenate([table, table[:repeated]]))
        ids = Folds(data, Split(last_rows=last_rows)).row_ids
        assert np.array_equal(ids[:repeated], ids[len(table) :])
        assert f"{repeated} exactly repeat" in copies.note(data)


@pytest.mark.parametrize("shape", [(300,), (300, 3)])
def test_a_repeated_table_scores_as_the_table_and_as_new_rows_do(shape):
    rng = np.random.default_rng(1)
    x, new = rng.normal(size=shape), rng.normal(size=(5000, *shape[1:]))
    once, thrice = (dl.compare(np.concatenate([x] * k), models=["normal", "kde"]) for k in (1, 3))
    row = thrice.table.loc["ensemble"]
    assert row.score == pytest.approx(once.table.score["ensemble"], abs=0.02)
    assert row.score_se == pytest.approx(once.table.score_se["ensemble"], rel=0.1)
    assert row.score == pytest.approx(thrice.best.score(new), abs=2 * row.score_se)
    assert "3 times" in repr(thrice).replace("\n", " ")
    assert "3 times" in thrice._repr_html_()
    assert "repeat" not in repr(once)


@pytest.mark.parametrize("claims", [2, 3, 8])
@pytest.mark.parametrize("zeros", [492, 30_000, 5_000_000])
def test_every_training_set_has_some_of_a_few_claims(zeros, claims):
    x, counts = np.append(0, 100 * 1.7 ** np.arange(claims)), np.append(zeros, np.ones(claims))
    data = observe(x, weights=counts, point_masses=[0])
    for seed in range(3):
        folds = Folds(data, Split(seed))
        sizes = [folds.held_out(fold).without_masses.n_eff for fold in range(5)]
        assert sum(sizes) == claims
        assert np.ptp(sizes) <= 1
        for left_out in folds.training_sets([None, *folds.tests]):
            assert len(folds.training(left_out).without_masses)


def test_a_few_failures_are_spread_over_the_folds():
    low = np.append([1.5, 2.2, 3.1, 4.7, 5.3], np.full(100, 6.0))
    data = observe(dl.Observations.from_bounds(low, np.where(low < 6, low, np.inf)))
    for seed in range(5):
        ids = Folds(data, Split(seed)).row_ids
        assert sorted(ids[:5]) == [0, 1, 2, 3, 4]
        assert np.bincount(ids).tolist() == [21] * 5


def test_copies_make_a_difference_between_groups_no_surer():
    x, label = np.random.default_rng(0).normal(size=200), np.repeat([0, 1], 100)

    def gain(times):
        data = observe(np.tile(x + label, times))
        levels = Levels.from_label(data, pd.Series(np.tile(label, times)))
        normal = lookup("normal", 1).estimator
        return held_out(Fitter(levels.groups(levels.largest(2)), normal, Split())).gain

    assert gain(4) == pytest.approx(gain(1), rel=0.05)
