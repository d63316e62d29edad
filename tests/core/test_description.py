import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import densitylib as dl
from densitylib.core.observe import observe
from tests.data import rng


@settings(derandomize=True, deadline=None)
@given(
    step=st.sampled_from([0.001, 0.1, 0.25, 0.5, 1, 2.54, 5, 10, 1 / 3]),
    steps_per_sd=st.floats(1, 40),
    offset=st.integers(-1000, 1000),
    rows=st.integers(60, 3000),
    seed=st.integers(0, 99),
)
def test_the_recorded_step_is_found(step, steps_per_sd, offset, rows, seed):
    x = rng(seed).normal(offset, steps_per_sd, rows).round() * step
    column = observe(x).spec
    assert column.resolution == pytest.approx(step)
    assert column.point_masses == ()


def test_exact_values_have_no_resolution():
    assert observe(rng().normal(size=500)).spec.resolution == 0


def test_float32_noise_is_ignored():
    assert observe(rng().normal(20, 3, 500).round(1).astype("f4")).spec.resolution == 0.1


def test_a_few_converted_values_leave_the_step():
    inches, centimetres = rng(1).normal(68, 4, 800).round(), rng(2).normal(172, 9, 200).round()
    assert observe(np.append(inches, centimetres / 2.54)).spec.resolution == 1


@pytest.mark.parametrize("rate", [0.05, 0.2, 0.5, 1, 3, 40, 3000])
def test_poisson_draws_are_counts_with_no_point_mass(rate):
    column = observe(rng().poisson(rate, 2000)).spec
    assert (column.counts, column.point_masses) == (True, ())


@pytest.mark.parametrize("seed", range(20))
def test_counts_that_fall_steeply_are_not_taken_for_steps_of_two(seed):
    assert observe(rng(seed).negative_binomial(2, 0.6, 900)).spec.counts


def test_a_small_pile_at_a_cap_is_usually_found_and_none_is_invented():
    def found(mean, cap, seed):
        scores = rng(seed).normal(mean, 15, 400).round().clip(max=cap)
        return bool(observe(scores).spec.point_masses)

    assert sum(found(78, 100, seed) for seed in range(50)) >= 45
    assert sum(found(78, 999, seed) for seed in range(50)) == 0


def test_huge_floats_are_not_counts():
    assert observe(rng().gamma(2, 1e30, 300)).spec.resolution == 0


def test_pay_grades_coarsen_the_resolution():
    grades = rng(1).lognormal(11, 0.3, 60).round(2)
    assert 500 <= observe(rng(2).choice(grades, 5000)).spec.resolution <= 5000


def test_nearly_equal_values_are_one_value():
    x = np.array([0.3] * 40 + [0.1 + 0.2] * 40 + [0, 1])
    board = dl.compare(x)
    assert observe(x).spec.resolution == pytest.approx(0.1)
    assert board.table.score.max() < np.log(10)


@pytest.mark.parametrize(
    ("x", "bounds", "masses"),
    [
        (rng().normal(size=300), (-np.inf, np.inf), ()),
        (rng().exponential(20, 300), (0, np.inf), ()),
        (rng().beta(2, 3, 300), (0, np.inf), ()),
        (rng().beta(3, 1, 300), (0, 1), ()),
        (rng().uniform(0, 100, 300), (0, 100), ()),
        (np.append(rng().uniform(20, 70, 300), 99.7), (0, np.inf), ()),
        (rng().uniform(20, 70, 300), (0, np.inf), ()),
        (rng().normal(92, 12, 500).round().clip(max=100), (0, 100), (100,)),
        (rng().normal(30, 12, 500).clip(max=45.5), (-np.inf, 45.5), (45.5,)),
        (np.append(np.zeros(850), rng().integers(1, 51, 150)), (0, np.inf), (0,)),
        (np.append(np.zeros(60), rng().normal(size=500)), (-np.inf, np.inf), (0,)),
    ],
)
def test_bounds_and_point_masses(x, bounds, masses):
    column = observe(x).spec
    assert (column.bounds, column.point_masses) == (bounds, masses)


def test_an_empty_cell_is_counted_and_left_out():
    data = observe(pd.Series([*rng().normal(size=120), None], dtype="Float64"))
    assert (len(data), int((~data.kept).sum())) == (120, 1)


@pytest.mark.parametrize(
    ("x", "options", "cause"),
    [
        ([], {}, "no numbers"),
        ([np.nan] * 5, {}, "no numbers"),
        ([3.0] * 20, {}, "This column has one value"),
        ([1, 2], {}, "at least 3"),
        ([1, 2, 3, np.inf], {}, "infinite"),
        (["a", "b", "c"], {}, "plain numbers"),
        (pd.Series(pd.date_range("2020", periods=9)), {}, "plain numbers"),
        ([1, 2, 3, 4], {"weights": [1, 2]}, "2 weights for 4 rows"),
        ([1, 2, 3, 4], {"weights": [1, 2, 0.5, 1]}, "survey weights"),
        ([1, 2, 3, 4], {"weights": [1, 2, -1, 1]}, "negative"),
        ([1, 2, 3, 4], {"bounds": (2, 9)}, "outside the bounds"),
        ([1, 2, 3, 4], {"resolution": -1}, "resolution"),
    ],
)
def test_bad_input_names_its_cause(x, options, cause):
    with pytest.raises(dl.DataError, match=cause):
        dl.compare(x, **options)


@pytest.mark.parametrize("convert", [pd.DataFrame, pl.from_pandas, pa.table])
def test_a_column_keeps_its_name_and_its_gaps(convert):
    table = convert(pd.DataFrame({"visits": pd.array([3, None, 1, 4, 1, 5], "Int64")}))
    for data in (observe(table), observe(table["visits"])):
        assert (data.names, data.spec.name) == (("visits",), "visits")
        assert data.positions.tolist() == [0, 2, 3, 4, 5]
    assert observe(pl.Series([1.0, 2.5, 4.0])).names == ()


def test_each_column_has_its_spec_and_keeps_its_recorded_values():
    x = rng().normal(size=(300, 3))
    frame = pd.DataFrame({"a": x[:, 0].round(1), "site": 7, "b": x[:, 1], "c": x[:, 2].round()})
    data = observe(frame)
    assert [(s.name, s.recorded_step) for s in data.specs] == [("a", 0.1), ("b", 0), ("c", 1)]
    assert data.set_aside == ((1, "site", "is constant"),)
    for rows in (data, data.subsample(50), observe(data, resolution=0)):
        np.testing.assert_array_equal(rows.low, frame[["a", "b", "c"]].iloc[rows.positions])
        widths = np.array([spec.resolution for spec in rows.specs])
        np.testing.assert_allclose(np.abs(rows.values - rows.low).max(axis=0), widths / 2, 0.2)


@pytest.mark.parametrize("largest_count", [4, 100_000])
@pytest.mark.parametrize("shape", [(80,), (80, 2)])
def test_positions_and_inputs_follow_their_rows(shape, largest_count):
    x, counts = rng().normal(size=shape), rng().integers(0, largest_count, 80).astype(float)
    x[::7] = np.nan
    given = replace(dl.Observations.from_values(x), inputs=pd.DataFrame({"row": range(80)}))
    data = observe(given, weights=counts).expand_counts()
    for rows in (data, data.subsample(30).take(np.arange(30) % 2 == 0).take(np.array([4, 4, 1]))):
        np.testing.assert_array_equal(rows.low, x[rows.positions])
        np.testing.assert_array_equal(rows.inputs["row"], rows.positions)


def test_merged_rows_have_no_positions():
    with pytest.raises(ValueError, match="no positions"):
        _ = observe([3, 1, 1, 2]).ordered.positions


def test_equal_arrays_count_as_the_same():
    x = rng().gamma(3, size=200)
    copied = dl.Observations(x, x.copy(), np.ones(200), dl.Observations.from_values(x).specs)
    assert dl.fit(copied, "histogram").to_json() == dl.fit(x, "histogram").to_json()
    assert dl.Observations.from_values(x, np.broadcast_to(2.0, 200)).n_eff == 400


def test_a_pickle_holds_the_values_once_and_a_repr_none():
    data = observe(pd.Series(rng().normal(size=10_000), name="error"))
    data.compress(200)
    saved = pickle.dumps(data)
    assert len(saved) < 1.3 * data.values.nbytes
    assert dl.fit(pickle.loads(saved), "kde").to_json() == dl.fit(data, "kde").to_json()
    assert repr(data) == "<Observations: 10,000 rows of 'error'>"


def test_two_failures_do_not_make_their_gap_the_step():
    hours = np.array([534.1, 1214.0, 141.1, 798.5])
    lives = dl.Observations.from_bounds(hours, hours * [1, np.inf, np.inf, 1])
    assert observe(lives).spec.resolution == pytest.approx(0.1)


def test_close_values_far_from_zero_are_not_noise_around_one_value():
    x = (300_000 + rng().pareto(1.2, 200) / 200).round(3)
    assert observe(x).spec.recorded_step == 0.001
