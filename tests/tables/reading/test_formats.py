"""Encodings, containers, limits and files that are no tables."""

import datetime
import gzip
import io
from decimal import Decimal

import numpy as np
import openpyxl
import pandas as pd
import pytest

import densitylib as dl
from densitylib.tables.reading import ReadOptions, limits, read

TEXT = "café,price\né,£1.50\nü,£2.25\n"


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_encodings(encoding):
    frame = dl.read_table(TEXT.encode(encoding))
    assert frame.to_dict("list") == {"café": ["é", "ü"], "price": [1.5, 2.25]}


def test_a_chosen_encoding():
    assert list(dl.read_table("вес\n1\n".encode("cp1251"), encoding="cp1251")) == ["вес"]


def test_paths_open_files_and_gzip_are_told_by_content(tmp_path):
    path = tmp_path / "misnamed.xlsx"
    path.write_bytes(gzip.compress(TEXT.encode()))
    with path.open("rb") as file:
        for source in (path, str(path), file):
            assert dl.read_table(source)["price"].tolist() == [1.5, 2.25]


def test_workbook():
    day = datetime.date(2020, 1, 31)
    rows = [
        [],
        ["Title"],
        ["day", "x", "y"],
        [day, 2.156, "1,5"],
        [day, 3, "2,5"],
        ["Total", 5.156],
    ]
    data = workbook(About=[["Notes"]], Data=rows, More=[["z"], [1], [2]])
    reading = read(data)
    assert reading.frame.to_dict("list") == {
        "day": ["2020-01-31"] * 2,
        "x": [2.156, 3],
        "y": [1.5, 2.5],
    }
    assert reading.sheets == ("About", "Data", "More")
    assert (reading.detected.sheet, reading.detected.header_row) == ("Data", 3)
    assert reading.left_out["line"].tolist() == [2, 6]
    assert dl.read_table(data, sheet="More")["z"].tolist() == [1, 2]
    with pytest.raises(dl.DataError, match="About, Data, More"):
        read(data, ReadOptions(sheet="Other"))


def test_parquet_round_trips_censored_columns():
    frame = dl.read_table(b"name,x,n\na,<0.5,1\nb,2,2\nc,,3\nd,>9,4\n")
    pd.testing.assert_frame_equal(dl.read_table(frame.to_parquet()), frame)


def test_parquet_numbers_are_widened():
    frame = pd.DataFrame(
        {
            "small": np.array([1, 2], "uint8"),
            "gaps": pd.array([1, None], "Int32"),
            "money": [Decimal("1.5"), Decimal("-999")],
        }
    )
    result = dl.read_table(frame.to_parquet(), missing=["-999"])
    assert result.dtypes.tolist() == ["int64", "float64", "float64"]
    np.testing.assert_array_equal(result, [[1, 1, 1.5], [2, np.nan, np.nan]])


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"x,y\n", "no rows"),
        (np.random.default_rng(0).bytes(5000), "not a table"),
        (b"%PDF-1.7\n1 0 obj\n", "not a table"),
        (b"<!DOCTYPE html>\n<p>1</p>\n", "not a table"),
        (b'[{"x": 1},\n{"x": 2}]', "not a table"),
        (gzip.compress(TEXT.encode())[:-12], "cannot be read"),
        (workbook(Data=[[1]])[:500], "not a readable Excel"),
        (pd.DataFrame({"x": [1]}).to_parquet()[:-20], "damaged"),
        ("no such file.csv", "cannot be read"),
    ],
    ids=range(10),
)
def test_refusals_name_the_cause(data, cause):
    with pytest.raises(dl.DataError, match=cause):
        read(data)


@pytest.mark.parametrize(
    "options",
    [{"separator": "ab"}, {"encoding": "hex"}, {"header_row": 99}, {"decimal": ";"}, {"sep": ","}],
)
def test_bad_options_are_named(options):
    with pytest.raises(dl.DataError, match=next(iter(options))):
        dl.read_table(TEXT.encode(), **options)


@pytest.mark.parametrize(
    ("variable", "data"),
    [
        ("MEGABYTES", b"1\n" * 2**20),
        ("MEGABYTES", gzip.compress(b"1\n" * 2**20)),
        ("MEGABYTES", b"x," * 999 + b"x\n" + b"1," * 999 + b"1" + b"\n" * 2000),
        ("MEGABYTES", workbook(Data=[[1]] + [[]] * 2000 + [{1000: 1}])),
        ("ROWS", b"x\n1\n2\n"),
        ("ROWS", pd.DataFrame({"x": [1, 2]}).to_parquet()),
        ("COLUMNS", b"x,y\n1,2\n"),
    ],
    ids=range(7),
)
def test_limits(monkeypatch, variable, data):
    monkeypatch.setenv(f"DENSITYLIB_MAX_{variable}", "1")
    with pytest.raises(dl.DataError, match=f"DENSITYLIB_MAX_{variable} raises"):
        read(data)


def test_a_malformed_limit_is_named(monkeypatch):
    monkeypatch.setenv("DENSITYLIB_MAX_ROWS", "many")
    with pytest.raises(dl.DataError, match="DENSITYLIB_MAX_ROWS"):
        limits()


def test_symbols_in_utf_8_are_not_taken_for_western_letters():
    assert dl.read_table("x\n−1\n−2\n".encode())["x"].tolist() == [-1, -2]
