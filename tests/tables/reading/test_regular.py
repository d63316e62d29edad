"""The fast path against its twin, the careful reader."""

import numpy as np
import pandas as pd
import pytest

from densitylib.tables.reading import ReadOptions, read, regular

VALUES = np.random.default_rng(0).normal(5, 1, 200).round(2)
TEXT = "name,x,zip\n" + "".join(f"a b,{x},{20_000 + i}\n" for i, x in enumerate(VALUES))


def assert_same(fast, careful):
    pd.testing.assert_frame_equal(fast.frame, careful.frame, check_exact=True)
    pd.testing.assert_frame_equal(fast.left_out, careful.left_out)
    pd.testing.assert_index_equal(fast.lines, careful.lines, exact=True)
    assert fast.detected == careful.detected
    assert fast.empty_rows == careful.empty_rows


@pytest.mark.parametrize(
    "text",
    [
        TEXT,
        TEXT.replace("\n", "\r\n"),
        TEXT.replace(",", ";").replace(".", ","),
        TEXT.partition("\n")[2],
        "\ufeffA title\n\n" + TEXT,
        TEXT + "\n é ,,20001\nNA,inf,20002",
        TEXT + "\n\n",
        TEXT.replace("\n", "\n\n"),
        TEXT.replace("\n", "\r"),
        TEXT.replace("name,x,zip", '"full\nname",x,zip'),
        "x\n\n" + "\n".join("" if i % 50 == 7 else str(x) for i, x in enumerate(VALUES)),
    ],
    ids=range(11),
)
def test_regular_files_take_the_fast_path(monkeypatch, tmp_path, text):
    careful = read(text.encode())
    monkeypatch.setattr(regular, "MIN_BYTES", 0)
    path = tmp_path / "table.csv"
    path.write_bytes(text.encode())
    assert_same(regular.read_regular(path, ReadOptions()), careful)
    careful.frame.iloc[0, -1] = (fast := read(path).frame).iloc[0, -1] = 0
    assert fast.equals(careful.frame)


@pytest.mark.parametrize(
    "ending",
    [
        "b,oops,20001",
        "b,nan,20001",
        "b,<0.5,20001",
        "b,1.5,02134",
        "b,1.5,20001.5",
        "b,1.5,12345678901234567",
        "b,1.5",
        "b,1.5,20001,4",
        ",,",
        "# b,1.5,20001",
        '"two\nlines",1.5,20001',
        '"b\n",1.5,20001\nc,1.5,20001',
        f"Jumla,{VALUES.sum():.2f},4019900",
        "Total,999.5,9000000",
    ],
)
def test_a_late_surprise_is_read_as_the_careful_reader_reads_it(monkeypatch, ending):
    data = f"{TEXT}{ending}\n".encode()
    careful = read(data)
    monkeypatch.setattr(regular, "MIN_BYTES", 0)
    assert_same(read(data), careful)
