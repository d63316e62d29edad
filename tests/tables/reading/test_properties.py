"""Random tables in random forms read back the same, and nothing crashes the reader."""

import csv
import gzip
import io

import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

import densitylib as dl
from densitylib.tables.reading import read

SEEDED = settings(max_examples=150, derandomize=True, deadline=None, database=None)

LOCALES = [(".", ""), (".", ","), (".", "'"), (",", ""), (",", "."), (",", "\u00a0")]
DRESSES = ["{}", "${}", "{} €", "{}%", "{} kg"]
NEGATIVES = ["-{}", "–{}", "({})"]
PREAMBLES = [[], [["Yearly report"], []], [["# made by a logger, v2"]], [["Rows:", "12"], []]]
PIECES = [
    *'0123456789,,;\t|"\n\n\r .-#<(e%\0\x1f\ufeff',
    "NA",
    "x",
    "Total",
    "1,234",
    "1e999",
    "\n\n",
]


@st.composite
def written_tables(draw):
    def pick(choices):
        return draw(st.sampled_from(choices))

    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    shape = draw(st.integers(4, 30)), draw(st.integers(1, 4))
    values = rng.normal(1, 1, shape) * 10.0 ** rng.integers(0, 7, shape[1])
    values = np.where(rng.random(shape) < 0.1, np.nan, values.round(2))
    values[:2] = np.nan_to_num(values[:2], nan=1.25)
    (mark, group), negative, marker = pick(LOCALES), pick(NEGATIVES), pick(["", "NA", "?", "#N/A"])
    dresses = [pick(DRESSES) for _ in range(shape[1])]

    def spell(value, dress):
        digits = f"{abs(value):,.2f}".translate({ord("."): mark, ord(","): group})
        text = dress.format(digits)
        return marker if np.isnan(value) else negative.format(text) if value < 0 else text

    rows = [[f"café {chr(97 + i % 26)}", *map(spell, row, dresses)] for i, row in enumerate(values)]
    if draw(st.booleans()):
        rows.insert(2, [])
    if draw(st.booleans()) and (np.isfinite(values).sum(axis=0) > 1).all():
        rows.append(["Total", *map(spell, np.nansum(values, axis=0), dresses)])
    if draw(st.booleans()):
        units = [["", *["mm"] * shape[1]]] * draw(st.integers(0, 1))
        rows = [*pick(PREAMBLES), ["name", *(f"v{j}" for j in range(shape[1]))], *units, *rows]
    rows += pick([[], [[], ["Source: a survey, 2020"]]])
    text = io.StringIO()
    csv.writer(text, delimiter=pick(",;\t|"), lineterminator=pick(["\n", "\r\n", "\r"])).writerows(
        rows
    )
    data = text.getvalue().encode(pick(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))
    return gzip.compress(data) if draw(st.booleans()) else data, values


@SEEDED
@given(written_tables())
def test_a_table_reads_back_in_any_form(table):
    data, values = table
    reading = read(data)
    np.testing.assert_array_equal(reading.frame.select_dtypes("number"), values)
    pd.testing.assert_frame_equal(read(data, reading.detected).frame, reading.frame)


@settings(SEEDED, max_examples=500)
@given(
    st.binary(max_size=200)
    | st.lists(st.sampled_from(PIECES), min_size=5, max_size=60).map(lambda p: "".join(p).encode())
)
def test_any_bytes_give_a_table_or_a_data_error(data):
    try:
        frame = read(data).frame
    except dl.DataError as error:
        assert str(error)
    else:
        assert not frame.empty
        assert frame.columns.is_unique and all(frame.columns)
        assert isinstance(frame.index, pd.RangeIndex)
