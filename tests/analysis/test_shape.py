"""The shape in words and the verdict, on samples from known densities."""

from contextlib import suppress

import numpy as np
import pandas as pd
import pytest

import densitylib as dl
from densitylib.analysis.humps import find_humps
from densitylib.analysis.shape import describe_shape
from densitylib.analysis.verdict import verdict
from densitylib.core.observe import observe
from tests.data import rng
from tests.ordinary.columns import column


def heaped(random, x, step):
    return np.where(random.random(len(x)) < 0.5, np.round(x / step) * step, np.round(x))


def donations(random, size):
    x, usual = random.lognormal(3.5, 1, size), np.array([5, 10, 20, 25, 50, 100, 250, 500])
    nearest = usual[np.abs(np.log(x[:, None] / usual)).argmin(axis=1)]
    return np.where(random.random(size) < 0.8, nearest, np.ceil(x))


def stopped(times, end):
    return dl.Observations.from_bounds(np.minimum(times, end), np.where(times < end, times, np.inf))


ONE_HUMP = {
    "normal": lambda random, size: random.normal(size=size),
    "uniform": lambda random, size: random.random(size),
    "cauchy": lambda random, size: random.standard_cauchy(size),
    "counts": lambda random, size: random.poisson(6, size),
    "long-tailed counts": lambda random, size: random.zipf(1.8, size),
    "inches in cm": lambda random, size: (random.normal(67, 4, size).round() * 2.54).round(),
    "ages": lambda random, size: heaped(random, random.normal(45, 13, size), 5),
    "blood pressure": lambda random, size: heaped(random, random.normal(130, 15, size), 10),
    "donations": donations,
    "repeated": lambda random, size: np.tile(random.normal(size=size), 5),
}


@pytest.mark.parametrize("kind", ONE_HUMP)
def test_a_false_hump_is_rare(kind):
    sizes = [30, 100, 300, 1000, 10_000] * 12
    samples = (ONE_HUMP[kind](rng(seed), size) for seed, size in enumerate(sizes))
    assert np.mean([len(find_humps(observe(x))) > 1 for x in samples]) <= 0.05


@pytest.mark.parametrize("seed", range(5))
def test_humps_are_found_where_they_are(seed):
    random = rng(seed)
    x = random.normal(size=600) + 5 * random.integers(3, size=600)
    assert find_humps(observe(x)) == pytest.approx([0, 5, 10], abs=0.6)
    assert find_humps(observe(x.round() + 10)) == pytest.approx([10, 15, 20], abs=0.6)
    latencies = random.lognormal(np.where(random.random(2000) < 0.8, 3, 6), 0.5)
    assert np.log(find_humps(observe(latencies))) == pytest.approx([3, 6], abs=0.3)


@pytest.mark.parametrize(
    ("x", "words"),
    [
        (rng().normal(size=500), "one hump, about symmetric"),
        (rng().standard_t(3, 2000), "one hump, with heavy tails"),
        (rng().gamma(3, size=500), "skewed to the right"),
        (-rng().lognormal(0, 1, 2000), "skewed to the left, with a long tail"),
        (rng().random(500), "broad and about flat"),
        (rng().normal(np.tile([190, 215], 10_000), 5), "two humps, near 190 and 215"),
        (
            np.append(np.zeros(300), rng().gamma(3, size=700)),
            "30% zeros; otherwise skewed to the right",
        ),
        (
            np.append(np.full(200, 100), rng().normal(50, 9, 800)),
            "20% at 100; otherwise one hump, about symmetric",
        ),
        (stopped(rng().permutation(np.arange(100.0)) + rng().random(100), 60), "40% censored"),
        (
            np.repeat([1, 2, 3, 4, 5], [10, 15, 20, 30, 25]),
            "only 5 different values, most often 4 (30%)",
        ),
        (rng().normal(size=15), "no clear skew or second hump"),
        ([1.5, 2.5, 4.0], "too few rows to tell"),
    ],
)
def test_the_shape_in_words(x, words):
    assert describe_shape(observe(x)) == words


def test_several_columns_are_described_by_their_strongest_correlation():
    frame = pd.DataFrame(rng().normal(size=(500, 3)), columns=["a", "b", "c"])
    assert "no two columns" in describe_shape(observe(frame))
    frame["c"] -= frame.a
    size = -frame.corr("spearman").a.c
    assert f"“c” falls with “a” (rank correlation −{size:.2g}" in describe_shape(observe(frame))


@pytest.mark.parametrize("seed", range(3))
def test_normal_rows_get_a_family_as_simple_as_the_normal(seed):
    board = dl.compare(rng(seed).normal(size=200))
    simplest = board.table.loc[board.simplest_close]
    assert board.table.close_to_best[["normal", "ensemble"]].all()
    assert (simplest.method, simplest.parameters) == ("Parametric", 2)
    assert verdict(board).simplest == f"The simplest model that is as good is “{simplest.model}”."


@pytest.mark.parametrize(
    ("data", "rows"),
    [
        ([101.0, 102.5, 104.2], "only 3 rows,"),
        (stopped(np.append([1.5, 2.2, 3.1, 4.7], [9] * 100), 6), "4 rows that are not censored"),
        (np.append(np.zeros(400), rng().gamma(3, size=12)), "12 rows that are not on a point mass"),
    ],
)
def test_few_rows_put_nothing_clearly_behind(data, rows):
    said = " ".join(verdict(dl.compare(data)))
    assert rows in said
    assert "little can be told" in said
    assert "behind" not in said


def test_no_model_is_called_as_good_while_a_better_one_is_behind():
    board = dl.compare(pd.read_csv("sample_data/penguins.csv").bill_length_mm)
    assert (
        board.table.close_to_best.loc[: board.simplest_close]
        .drop("ensemble", errors="ignore")
        .all()
    )


def test_every_ordinary_column_has_a_shape():
    for seed in range(400):
        with suppress(dl.DataError):
            words = describe_shape(column(seed).data)
            assert words
            assert "none" not in words


def test_a_second_hump_that_only_the_model_shows_is_named_as_possible():
    bills = observe(dl.read_table("sample_data/penguins.csv")["bill_length_mm"])
    assert "humps" not in describe_shape(bills)
    assert describe_shape(bills, dl.compare(bills).best).startswith("perhaps two humps, near 3")
