"""Each row knows where it is in the file."""

import io

import numpy as np
import openpyxl
import pandas as pd
import pytest

from densitylib.tables.reading import LimitExceeded, read, regular


def write_table(rng):
    """A file with things among its rows, the lines of those rows, and the number of empty ones."""
    preambles = [[], ["Yearly report", ""], ["", ""], ["# made by a logger"]]
    lines = [*preambles[rng.integers(4)], rng.choice(["name,x,y", '"full\nname",x,y'])]
    extras = [[], [""], ["", ",,"], ["", "# checked", "a,1.5,2.5,3.5"]][rng.integers(4)]
    names = [["a b"], ["a b", '"two\nlines"', '"a\n\nb"', '"ends\n"']][rng.integers(2)]
    values = rng.normal(5, 1, (rng.integers(30, 150), 2)).round(2)
    starts, empty_rows = [], 0
    for i, (x, y) in enumerate(values):
        if extras and i > 3 and rng.random() < 0.05:
            lines.append(rng.choice(extras))
            empty_rows += not lines[-1].strip(",")
        starts.append(sum(line.count("\n") + 1 for line in lines) + 1)
        lines.append(f"{rng.choice(names)},{x},{y}")
    total = "Total,{:.2f},{:.2f}".format(*values.sum(axis=0))
    lines += [[], ["", ""], [total], ["", "Source: a survey"]][rng.integers(4)]
    text = "\n".join(lines) + "\n" * rng.integers(2)
    return text.replace("\n", rng.choice(["\n", "\r\n", "\r"])).encode(), starts, empty_rows


@pytest.mark.parametrize("min_bytes", [regular.MIN_BYTES, 0], ids=["careful", "fast"])
def test_rows_have_the_lines_that_an_editor_shows(monkeypatch, min_bytes):
    monkeypatch.setattr(regular, "MIN_BYTES", min_bytes)
    for seed in range(200):
        data, starts, empty_rows = write_table(np.random.default_rng(seed))
        reading = read(data)
        assert (reading.lines.name, reading.lines.tolist()) == ("line", starts), seed
        assert reading.empty_rows == empty_rows, seed
        pd.testing.assert_index_equal(reading.frame.index, pd.RangeIndex(len(starts)), exact=True)


def test_unbroken_lines_are_a_range():
    lines = read(b"x,y\n1,2\n3,5\n4,4\n\n").lines
    pd.testing.assert_index_equal(lines, pd.RangeIndex(2, 5, name="line"), exact=True)


def test_empty_lines_in_one_column_are_counted():
    reading = read(b'x\n\n1.5\n""\n2.5\n \n3.5\n\n\n')
    assert reading.frame["x"].tolist() == [1.5, 2.5, 3.5]
    assert (reading.lines.tolist(), reading.empty_rows) == ([3, 5, 7], 3)


def test_a_sheet_keeps_its_row_numbers():
    book, file = openpyxl.Workbook(), io.BytesIO()
    for cell, value in {"B3": "mass\nin kg", "B4": 1.5, "B6": 2.5, "B7": 4.5}.items():
        book.active[cell] = value
    book.save(file)
    reading = read(file.getvalue())
    assert (reading.lines.name, reading.lines.tolist()) == ("line", [4, 6, 7])
    assert reading.empty_rows == 1


@pytest.mark.parametrize(
    "data",
    [b"\n1.5, 2.5, 4.5\n", pd.DataFrame({"x": [1.5, 2.5, 4.5]}, index=[7, 3, 9]).to_parquet()],
    ids=["list", "parquet"],
)
def test_rows_without_lines_have_positions(data):
    pd.testing.assert_index_equal(read(data).lines, pd.RangeIndex(1, 4, name="row"))


def test_a_table_past_a_limit_has_its_own_error(monkeypatch):
    monkeypatch.setenv("DENSITYLIB_MAX_ROWS", "2")
    with pytest.raises(LimitExceeded, match="more than 2 rows"):
        read(b"x\n1\n2\n4\n")
