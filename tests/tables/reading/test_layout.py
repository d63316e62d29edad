"""Separators, headers, notes and ragged rows."""

import numpy as np
import pytest

import densitylib as dl
from densitylib.tables.reading import AmbiguousFile, ReadOptions, read

TABLE = {"name": ["a", "b", "c"], "size": [1.5, 2.5, 7.0]}
ROWS = "a,1.5\nb,2.5\nc,7\n"


def columns(text, **options):
    return dl.read_table(text.encode(), **options).to_dict("list")


@pytest.mark.parametrize(
    "text",
    [
        "name;size\ra;1,5\rb;2,5\rc;7",
        "sep=:\nname:size\na:1.5\nb:2.5\nc:7\n",
        "  name   size\n  a      1.5 \n  b \t 2.5\n  c      7\n",
        "# name size\na 1.5\nb 2.5\nc 7\n",
        'name, size\n"a", "1.5"\n"b", "2.5"\n"c", "7"\n',
        "| name | size |\n|---|---|\n| a | 1.5 |\n| b | 2.5 |\n| c | 7 |\n",
        "name,size\na,1.5,\nb,2.5,\nc,7,\n",
        ",,\n,name,size\n,a,1.5\n,,\n,b,2.5\n\n,c,7\n,,\n",
        "Sizes, by name\n\nname;size\na;1,5\nb;2,5\nc;7\nSource: us, 2020\n",
        "Author,Kim\nSamples,3\n\nname,size\n" + ROWS,
        "Author:,Kim\nSamples:,3\nname,size\n" + ROWS,
        "# one, two\n# three\nname,size\n" + ROWS,
        "# a long preamble, line after line\n" * 3000 + "name,size\n" + ROWS,
        "name,size\n,mm\n" + ROWS,
        "name,size\n,-\n" + ROWS,
        "name,size\na,1.5\n# checked, 3\nb,2.5\nname,size\nc,7\n",
        "name,size\n" + ROWS + "\nMeasured in May,\n",
        "name,size\n" + ROWS + "\nSource: a census, 2020\n",
        "```csv\nname,size\n" + ROWS + "```\n",
    ],
    ids=lambda text: text[:40],
)
def test_forms_of_one_table(text):
    assert columns(text) == TABLE


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1.2, 3.4, 5", [1.2, 3.4, 5]),
        ("1 2 3", [1, 2, 3]),
        ("1,2,3\n", [1, 2, 3]),
        ("1,5; 2,5; 3", [1.5, 2.5, 3]),
        ("1,5 2,5 3", [1.5, 2.5, 3]),
        ("[1, 2, 3]", [1, 2, 3]),
        ("7", [7]),
        ("1\n\n2\n4\n", [1, 2, 4]),
        ("size\n1,5\n2,5\n", [1.5, 2.5]),
        ("1,5\n2\n3,25\n", [1.5, 2, 3.25]),
        ("body mass\n5 kg\n6 kg\n", [5, 6]),
        ("price\n1 234,5\n2 000,0\n", [1234.5, 2000]),
        ("price\n$1,234.50\n$2,000.00\n", [1234.5, 2000]),
    ],
)
def test_one_column(text, expected):
    assert list(columns(text).values()) == [expected]


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        ("a,1\nb,2\n", ["column 1", "column 2"], 2),
        ("a,?,1\nb,5,2\nc,6,4\n", ["column 1", "column 2", "column 3"], 3),
        ("a,?\nb,5\nc,6\n", ["column 1", "column 2"], 3),
        ("x,x,,x (2)\n1,2,3,4\n", ["x", "x (3)", "column 3", "x (2)"], 1),
        ("land,2020,2021\na,1,5\nb,7,3\n", ["land", "2020", "2021"], 2),
        (",0\n0,1.5\n1,2.5\n", ["column 1", "0"], 2),
        ("0\n1.5\n2.5\n", ["column 1"], 3),
        (",Body,\nname,mass,size\na,1,2\n", ["name", "mass", "size"], 1),
        ('"x" "y"\n"1" 0.5 2\n"2" 1.5 3\n', ["column 1", "x", "y"], 2),
        ("My measurements\nweight\n1\n2\n", ["weight"], 2),
        ("weight\nkg\n1\n2\n", ["weight"], 2),
        ("Title\ncity,land\nOslo,Norway\n", ["city", "land"], 1),
        ("<b>x</b>,=y\n1,2\n", ["<b>x</b>", "=y"], 1),
    ],
)
def test_names(text, names, rows):
    frame = dl.read_table(text.encode())
    assert (list(frame), len(frame)) == (names, rows)


def test_header_row_counts_lines_of_the_file():
    text = '"Two\nlines"\n\n10,20\n1,2\n3,4\n'
    assert columns(text, header_row=4) == {"10": [1, 3], "20": [2, 4]}
    assert columns(text, header_row=0, separator=",")["column 1"] == [10, 1, 3]


def test_ragged_rows_are_reported_with_their_lines():
    reading = read(b'x,y,note\n1,2,"two\nlines"\n\n3,4,a,b\n5,6\n7,8,c\n9,oops,d\n')
    np.testing.assert_array_equal(reading.frame["y"], [2, 6, 8, np.nan])
    assert reading.left_out[["line", "column", "text"]].to_numpy().tolist() == [
        [5, "", "3,4,a,b"],
        [6, "", "5,6"],
        [8, "y", "oops"],
    ]


def test_a_second_table_is_not_appended():
    reading = read(b"x,y\n1,2\n3,4\n5,7\n\nlow,high\n100,200\n")
    assert reading.frame["x"].tolist() == [1, 3, 5]
    assert reading.left_out["line"].tolist() == [6, 7]


@pytest.mark.parametrize("rest", ["c,3\nd,4\n", 'c,3\n"d",4\n'])
def test_a_stray_quote_does_not_swallow_rows(rest):
    with pytest.raises(dl.DataError, match="line 3"):
        dl.read_table(f'name,size\na,1\n"b,2\n{rest}'.encode())


@pytest.mark.parametrize(
    ("text", "option"),
    [
        ("1,5\n2,5\n", "separator"),
        ("name,size\na,1,5\nb,2,5\n", "header_row"),
        ("name;size\na;2.156\nb;3.250\n", "decimal"),
        ("size\n2,156\n3,250\n", "decimal"),
        ("size\n2.156\n850\n", "decimal"),
        ("name\tsize\n" + "a\t1,250\n" * 20 + "b\t2,5\n", "decimal"),
    ],
)
def test_every_answer_to_a_question_reads_the_file(text, option):
    with pytest.raises(AmbiguousFile, match=option) as asked:
        read(text.encode())
    assert asked.value.option == option
    first, second = (
        read(text.encode(), ReadOptions(**{option: choice})).frame for choice in asked.value.choices
    )
    assert not first.equals(second)


def test_a_first_row_with_a_stray_word_is_no_row_of_units():
    assert columns("name,score\nKim,absent\nBo,3\nCy,5\n")["name"] == ["Kim", "Bo", "Cy"]


def test_prose_yields_no_numbers():
    frame = dl.read_table(b"Hello there\nThis letter has 3 lines in all\nBye\n")
    assert frame.select_dtypes("number").empty
