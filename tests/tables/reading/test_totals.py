"""A closing row is dropped when it summarises the data, and only then."""

import pytest

from densitylib.tables.reading import read

ROWS = "name,x,y\na,1,10\nb,2,30\nc,5,20\n"


@pytest.mark.parametrize(
    ("text", "dropped"),
    [
        (ROWS + "Total,8,60\n", 1),
        (ROWS + "Total,9,\n", 1),
        (ROWS + "Jumla,8,60\n", 1),
        (ROWS + ",8,\n", 1),
        (ROWS + "\nSumme,8,60\nMittelwert,2.67,20\n", 2),
        ("year,x\n2001,4\n2002,6\n2003,3\nYhteenlaskettu,13\n", 1),
        ("x\n11\n12\n17\n13\n15\n19\n87\n", 1),
        ("x\n1\n2\n3\n", 0),
        ("x\n1\n2\n3\n6\n", 0),
        ("x\n" + "0\n" * 30 + "1\n1\n1\n3\n", 0),
        ("x\n1\n1\n2\n4\n8\n16\n32\n64\n", 0),
        ("x,y\n1,2\n2,4\n3,6\n6,12\n", 0),
        (ROWS + "d,8,25\n", 0),
        (ROWS + "Total,3,25\n", 0),
        (ROWS + "Average,4,90\n", 0),
        ("kind,x\npart,1\nTotal,1\npart,2\nTotal,4\n", 0),
    ],
)
def test_closing_rows(text, dropped):
    reading = read(text.encode())
    assert len(reading.frame) == len(text.split()) - 1 - dropped
    assert reading.left_out["reason"].tolist() == ["row of totals"] * dropped
