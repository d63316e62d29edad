"""Cells: numbers in their many spellings, and things that only look like them."""

import numpy as np
import pandas as pd
import pytest

from densitylib.tables.reading import ReadOptions, read

NAN = np.nan


def read_cells(cells, **options):
    text = "id\tx\n" + "".join(f"r{i}\t{cell}\n" for i, cell in enumerate(cells))
    return read(text.encode(), ReadOptions(**options))


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1,234.5", "1,000", "2"], [1234.5, 1000, 2]),
        (["1.234,5", "1.000", "2"], [1234.5, 1000, 2]),
        (["1 234,5", "1\u202f000", ",5"], [1234.5, 1000, 0.5]),
        (["1'234.5", "12,34,567"], [1234.5, 1234567]),
        (["2.156", "3.250"], [2.156, 3.25]),
        (["−1.5", "(2.5)", "–3", "+4", "1e−2"], [-1.5, -2.5, -3, 4, 0.01]),
        (["$1,200", "-$5", "$-6", "($7)", "$(8)"], [1200, -5, -6, -7, -8]),
        (["1,5 €", "2 €"], [1.5, 2]),
        (["12%", "7.5 %"], [12, 7.5]),
        (["1 day", "2 days", "0"], [1, 2, 0]),
        (["5 kg", "6 kg", "300 g"], [5, 6, NAN]),
        (["5", "6", "7k"], [5, 6, NAN]),
        (["5", "6", "10²"], [5, 6, NAN]),
        (["5", "6", "(7"], [5, 6, NAN]),
        (["１２．５", "3.5*"], [12.5, 3.5]),
        (["1", "NA", "?", "-", "***", "#DIV/0!", ""], [1] + [NAN] * 6),
        (["1", "inf", "-Infinity", "∞"], [1, np.inf, -np.inf, np.inf]),
        (["1", "absent", "2", "absent", "7"], [1, NAN, 2, NAN, 7]),
    ],
)
def test_numbers(cells, expected):
    np.testing.assert_array_equal(read_cells(cells).frame["x"].to_numpy(), expected, strict=False)


@pytest.mark.parametrize(
    "cells",
    [
        ["2020-01-31", "2021-02-01"],
        ["31.01.2020", "01.02.2021"],
        ["20200131", "20210201"],
        ["3 Jan", "4 Jan"],
        ["12:30", "13:45"],
        ["02134", "90210"],
        ["1-105", "18-429"],
        ["12B", "14B"],
        ["+4915112345678", "+4915112345679"],
        ["12345678901234567891", "12345678901234567892"],
        ["TRUE", "FALSE"],
        ["NA", "DE"],
        ["5 kg", "300 g", "2 lb", "4 oz"],
    ],
)
def test_dates_and_codes_stay_text(cells):
    assert read_cells(cells).frame["x"].tolist() == cells


def test_whole_numbers_are_integers_unless_written_with_decimals():
    assert read_cells(["1", "2"]).frame["x"].dtype == "int64"
    assert read_cells(["1.0", "2.0"]).frame["x"].dtype == "float64"


def test_other_columns_settle_the_decimal_mark():
    reading = read(b"a;b\n1,5;2.156\n2,5;3.250\n")
    assert reading.frame["b"].tolist() == [2156, 3250]
    assert reading.detected.decimal == ","


def test_censored_cells_become_intervals():
    column = read_cells(["≤ 0,5", "2,5", ">100", "NA"]).frame["x"]
    assert column.dtype == pd.IntervalDtype("float64", closed="both")
    np.testing.assert_array_equal(column.array.left, [-np.inf, 2.5, 100, NAN])
    np.testing.assert_array_equal(column.array.right, [0.5, 2.5, np.inf, NAN])


def test_declared_codes_match_as_text_and_as_numbers():
    reading = read_cells(["1,5", "-999,0", "-999", "lost"], missing=("-999", "lost"))
    np.testing.assert_array_equal(reading.frame["x"], [1.5, NAN, NAN, NAN])
    assert reading.left_out["reason"].tolist() == ["marked as missing"] * 3


def test_late_cells_are_treated_like_early_ones():
    reading = read_cells(["1"] * 30_000 + ["oops", "2,5", "1"])
    np.testing.assert_array_equal(reading.frame["x"][-3:], [NAN, 2.5, 1])
    assert reading.left_out.to_numpy().tolist() == [
        [30_002, "x", "oops", "not a number like the others"]
    ]


def test_the_report_is_capped_and_keeps_the_gravest_entries():
    reading = read_cells(["1", "NA"] * 1500 + ["oops", "2"])
    assert (len(reading.left_out), reading.left_out_count) == (1000, 1501)
    assert reading.left_out["text"].iloc[-1] == "oops"
