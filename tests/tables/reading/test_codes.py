"""Typed codes for a missing value."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import densitylib as dl
from densitylib.tables.reading import join_codes, split_codes


@pytest.mark.parametrize(
    ("text", "codes"),
    [
        *((f"-999{between}9999", ("-999", "9999")) for between in (", ", " ", ";", ",", " , ")),
        ("-99,9", ("-99,9",)),
        ("-999,25 99,99", ("-999,25", "99,99")),
        ("-99,9, -88,8", ("-99,9", "-88,8")),
        ("98,99", ("98", "99")),
        ("7,8,9", ("7", "8", "9")),
        ("-9,-8", ("-9", "-8")),
        ("not measured; n/a", ("not measured", "n/a")),
        ("not measured,no data", ("not measured", "no data")),
        ("missing value -999 absent", ("missing value", "-999", "absent")),
        ("NA ? -1", ("NA", "?", "-1")),
        ('"code 99", "1,234"', ("code 99", "1,234")),
        ("-1, -1,", ("-1",)),
        (" ; ", ()),
    ],
)
def test_codes_are_split_as_they_are_meant(text, codes):
    assert split_codes(text) == codes
    assert split_codes(join_codes(codes)) == codes


@settings(max_examples=500, derandomize=True, deadline=None, database=None)
@given(st.lists(st.text('-9,; ."aN\n', min_size=1, max_size=6), max_size=4, unique=True))
def test_any_codes_read_back(codes):
    assert split_codes(join_codes(codes)) == tuple(codes)


def test_typed_codes_are_missing_in_the_table():
    data = b"a;x\nk;1,5\nl;-99,9\nm;9999\nn;not measured\no;2,5\n"
    frame = dl.read_table(data, missing=split_codes("-99,9, 9999, not measured"))
    assert frame["x"].dropna().tolist() == [1.5, 2.5]
