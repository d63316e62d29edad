"""The leaderboard on awkward tables."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import densitylib as dl
from densitylib.comparison.leaderboard import rank
from densitylib.core.observe import observe
from densitylib.core.splits import Split
from densitylib.estimators.joint.registry import SEVERAL_COLUMNS


def noise(rows, columns, seed=0):
    return np.random.default_rng(seed).normal(size=(rows, columns))


def test_needless_columns_are_named_and_incomplete_rows_counted():
    celsius, wind = (noise(200, 2) * [8, 3] + 15).round(1).T
    wind[:3] = np.nan
    fahrenheit = (celsius * 1.8 + 32).round(1)
    frame = pd.DataFrame({"celsius": celsius, "site": 4, "fahrenheit": fahrenheit, "wind": wind})
    data = observe(frame)
    assert data.names == ("celsius", "wind") and (~data.kept).sum() == 3
    assert [reason for _, _, reason in data.set_aside] == [
        "is constant",
        "can be worked out from “celsius”",
    ]
    density, rows = dl.fit(frame, "copula"), frame.dropna()
    np.testing.assert_array_equal(density.logpdf(rows), density.logpdf(rows[["celsius", "wind"]]))
    with pytest.raises(dl.DataError, match="“fahrenheit” can be worked out from “celsius”"):
        dl.compare(frame[["celsius", "fahrenheit"]])


def test_five_rows_of_eight_columns():
    board = dl.compare(noise(5, 8))
    assert {"normal_diagonal", "normal_shrunk", "pca"} <= set(board.table.index)
    assert "more rows than columns" in board.skipped["normal"]
    assert set(board.table.index) | set(board.skipped) == {*SEVERAL_COLUMNS, "ensemble"}
    assert np.isfinite(board.table.score).all()


def test_more_columns_than_rows():
    board, unseen = dl.compare(noise(20, 30)), noise(500, 30, seed=1)
    assert set(board.skipped) == {"normal", "autoencoder"}
    assert board.best.logpdf(unseen).mean() > 30 * (-stats.norm.entropy() - 0.2)


def test_rounded_columns_earn_nothing_from_their_repeats():
    x = np.random.default_rng(0).binomial([6, 1], 0.5, (400, 2))
    truth = stats.binom([6, 1], 0.5).logpmf(x).sum(axis=1).mean()
    table = dl.compare(x).table
    assert (table.score < truth + 2 * table.score_se).all()


def test_one_stray_row_spoils_neither_the_board_nor_the_bulk():
    x = noise(300, 3)
    x[0, 0] = 1e12
    board = dl.compare(x)
    assert np.isfinite(board.table.score).all() and not board.skipped
    assert board.best.logpdf(noise(2000, 3, seed=1)).mean() > -3 * stats.norm.entropy() - 0.15


def test_exact_repeats_break_no_model():
    x = np.repeat(noise(12, 3), 8, axis=0)
    x[1:, 2] = 0
    board = dl.compare(x, resolution=0)
    assert np.isfinite(board.table.score).all() and not board.skipped


def test_counts_are_repeated_rows():
    x, counts = noise(60, 2), np.random.default_rng(1).integers(1, 4, 60)
    counted, repeated = dl.fit(x, "mixture", weights=counts), dl.fit(x.repeat(counts, 0), "mixture")
    np.testing.assert_allclose(counted.logpdf(x), repeated.logpdf(x))


def test_survey_weights_give_no_model_an_edge_over_the_truth():
    x, weights = noise(400, 2), np.random.default_rng(1).integers(20, 200, 400)
    table = dl.compare(x, survey_weights=weights).table
    truth = np.average(stats.norm.logpdf(x).sum(axis=1), weights=weights)
    assert truth - 0.05 < table.score.max() < truth + 0.02


def test_the_ensemble_of_a_skewed_table_beats_every_plain_model():
    z = noise(500, 3) @ [[1, 0.8, 0], [0, 0.6, 0.5], [0, 0, 0.8]]
    table = dl.compare(np.exp(z) * [1e-6, 1, 1e9]).table
    assert table.method.drop("ensemble").iloc[0] == "Copula"
    assert table.close_to_best["ensemble"] or table.gap["ensemble"] < 0.05
    assert not table.close_to_best[["normal", "mixture", "kde", "independent"]].any()


def test_a_row_that_strays_in_every_column_makes_no_twins():
    x = noise(200, 3)
    x[0] = 1e12
    assert observe(x).dimensions == 3


def test_huge_counts_cannot_be_memorised():
    cells = np.array([[0, 0], [0, 1], [1, 0], [1, 1]])
    data = observe(cells, weights=[4e6, 1e6, 1e6, 4e6])
    entrants = {"kde": SEVERAL_COLUMNS["kde"]}
    score = rank(data, Split(), entrants=entrants).table.score["kde"]
    assert -0.2 < score + stats.entropy([4, 1, 1, 4]) < 0.01


@pytest.mark.parametrize(
    ("key", "options", "reason"),
    [
        ("kde", {"bandwidth": 1e-9}, "a millionth"),
        ("kde", {"resolution": -1}, "resolution must lie"),
        ("pca", {"components": 3}, "fewer components"),
        ("autoencoder", {"code": 3}, "code smaller"),
        ("mixture", {"components": 30}, "at least 90 rows"),
        ("copula", {"components": 2}, "no setting"),
    ],
)
def test_settings_that_cannot_work_are_explained(key, options, reason):
    with pytest.raises(dl.DataError, match=reason):
        dl.fit(noise(50, 3), key, **options)
