import json
import zlib

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import densitylib as dl
from densitylib.sharing import links, snapshot
from densitylib.sharing.address import from_query, to_query
from densitylib.sharing.snapshot import Snapshot
from densitylib.tables.columns import as_text
from densitylib.tables.filters import Filter, filtered
from densitylib.tables.reading import ReadOptions
from densitylib.tables.roles import observations

RNG = np.random.default_rng(0)
TABLE = pd.DataFrame(
    {
        "dose": RNG.gamma(3, 2, 120).round(2),
        "secret_age": RNG.integers(20, 80, 120),
        "secret_pay": RNG.normal(size=120),
        "secret_ward": ["secret north", "secret south"] * 60,
        "status": ["done", "done", "running"] * 40,
    }
)
RUNNING = {"censoring": "right", "censor_column": "status", "censor_level": "running"}
IN_USE = ["dose", "status"]
SECRET = b"from the file"
STUDY = dl.Study(
    sample=None,
    column="dose",
    columns=("dose", "secret_age", "secret_pay"),
    label="secret_ward",
    filters=(Filter(column="secret_ward", levels=("secret south",)),),
    reading=ReadOptions(sheet="secret sheet", missing=("secret code",)),
    by_column={
        "dose": RUNNING | {"view": {"log_axis": True}},
        "secret_age": {"view": {"given": 47.25}},
        "secret_ward": {"groups": ("secret south",), "baseline": "secret south"},
    },
    picked_columns={"joint_x": ("secret_age",), "joint_given": ("dose", "secret_pay")},
)
PACKED = Snapshot.take(TABLE, STUDY, [*IN_USE, "secret_ward"]).to_bytes()


def sent(frame, study, columns=IN_USE):
    return Snapshot.from_bytes(Snapshot.take(frame, study, columns).to_bytes())


def edited(**changes):
    head, body = zlib.decompress(PACKED).split(b"\n", 1)
    return zlib.compress(json.dumps(json.loads(head) | changes).encode() + b"\n" + body)


def test_nothing_of_an_unshared_column_is_stored():
    taken = Snapshot.take(TABLE, STUDY, IN_USE)
    assert b"secret" not in zlib.decompress(taken.to_bytes())
    assert list(taken.frame) == ["dose", "status"]
    assert taken.study.by_column == {"dose": STUDY.about("dose")}
    assert taken.study.picked_columns["joint_given"] == ("dose",)


def test_a_picked_group_that_is_filtered_out_is_not_stored():
    study = STUDY.with_choices("secret_ward", groups=("secret north",), baseline="secret north")
    assert b"north" not in zlib.decompress(Snapshot.take(TABLE, study, TABLE.columns).to_bytes())


def test_a_table_with_no_column_in_use_is_not_shared():
    with pytest.raises(dl.DataError, match="nothing to share"):
        Snapshot.take(TABLE, dl.Study(sample=None), [])


def test_added_columns_keep_their_roles():
    study = sent(TABLE, STUDY, TABLE.columns).study
    assert study == STUDY.changed(filters=(), reading=ReadOptions())


def test_a_flag_that_is_taken_out_stays_behind_with_its_value():
    received = sent(TABLE, STUDY, ["dose"])
    assert list(received.frame) == ["dose"]
    assert received.study.roles("dose").model_dump(exclude_none=True) == {
        "column": "dose",
        "columns": (),
    }


def test_a_column_that_is_named_like_a_model_does_not_change_the_model():
    study = dl.Study(sample=None, column="dose", view={"joint_model": "gamma"})
    assert sent(TABLE.assign(gamma=1), study).study == study


def test_the_recipient_gets_the_senders_numbers():
    received = sent(TABLE, STUDY)
    mine = dl.compare(observations(filtered(TABLE, STUDY.filters), STUDY.roles("dose")))
    theirs = dl.compare(observations(received.frame, received.study.roles("dose")))
    pd.testing.assert_frame_equal(mine.table, theirs.table, check_exact=True)


def test_every_type_of_column_and_the_row_numbers_survive():
    frame = pd.DataFrame(
        {
            "x": [0.1 + 0.2, np.nan, -np.inf, 1e-310],
            "n": [2**62 + 1, -1, 0, 7],
            "censored": pd.arrays.IntervalArray.from_arrays(
                [-np.inf, np.nan, 2, 3], [0.5, np.nan, 2, np.inf], closed="both"
            ),
            "text\n": pd.array(["ü\n", None, "01", "1"], dtype="str"),
            "empty": pd.array([None] * 4, dtype="str"),
            "flag": [True, False, True, True],
            "day": pd.to_datetime(["2024-01-31", None, "1999-12-01", "2024-01-31"]),
            "grade": pd.Categorical(["low", "high", None, "low"], ["low", "high"]),
        },
        index=pd.Index([3, 4, 90, 1000], name="line"),
    )
    received = sent(frame, dl.Study(sample=None, column="x"), frame.columns).frame
    pd.testing.assert_frame_equal(received, frame, check_exact=True)


def test_other_labels_keep_their_text_and_lose_the_levels_filtered_out():
    zoned = pd.date_range("2024-01-01", periods=120, tz="UTC")
    frame = TABLE.astype({"secret_ward": "category"}).assign(zoned=zoned)
    received = sent(frame, STUDY, ["dose", "secret_ward", "zoned"]).frame
    assert list(received.secret_ward.cat.categories) == ["secret south"]
    assert as_text(received.zoned).equals(as_text(frame.zoned[1::2]))


def test_an_uploads_address_holds_every_choice_and_none_of_the_files_text():
    study = STUDY.changed(reading=ReadOptions())
    query = to_query(study, SECRET)
    assert not any(word in str(query) for word in ("secret", "dose", "status", "running"))
    assert from_query(query, TABLE, SECRET) == study
    assert "secret" not in str(to_query(STUDY.changed(reading=ReadOptions(sheet="secret")), SECRET))
    assert to_query(study, b"another file")["column"] != query["column"]


def test_a_recipients_address_keeps_their_changes_and_their_filter():
    received = sent(TABLE, STUDY)
    explored = received.study.changed(seed=5, filters=[Filter(column="status", levels=["done"])])
    assert links.study_in(to_query(explored, received.secret), received) == explored
    assert links.study_in({"utm_source": "mail"}, received) == received.study


def test_without_a_store_small_data_travels_in_the_link():
    link = links.create(Snapshot.take(TABLE, STUDY, IN_USE), None)
    assert link.deletes is None
    assert links.load(link.opens, None).frame.dose.equals(TABLE.dose[1::2])
    large = Snapshot(pd.DataFrame({"dose": RNG.normal(size=1000)}), dl.Study(sample=None))
    with pytest.raises(dl.DataError, match="DENSITYLIB_STORE"):
        links.create(large, None)


@pytest.mark.parametrize(
    ("packed", "cause"),
    [
        (b"", "damaged"),
        (PACKED[:-1], "damaged"),
        (zlib.compress(b"[]\n"), "damaged"),
        (edited(version=3, novelty=1), "newer"),
        (edited(rows=59), "damaged"),
        (edited(rows=10**15), "limit"),
        (edited(columns=[{"name": "x", "type": "object"}]), "damaged"),
        (edited(study={"sample": None, "parts": 10**6}), "damaged"),
        (edited(study={"sample": "wages"}), "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_snapshot_names_its_cause(packed, cause):
    with pytest.raises(dl.DataError, match=cause):
        Snapshot.from_bytes(packed)


@pytest.mark.parametrize("cell", [0.0, "long text " * 50])
def test_the_size_limit_counts_unpacked_bytes_both_ways(cell, monkeypatch):
    repetitive = Snapshot(pd.DataFrame({"x": [cell] * 1000}), dl.Study(sample=None))
    packed = repetitive.to_bytes()
    monkeypatch.setattr(snapshot, "MOST_BYTES", 14_000)
    for attempt in (repetitive.to_bytes, lambda: Snapshot.from_bytes(packed)):
        with pytest.raises(dl.DataError, match="MB at most"):
            attempt()


@settings(max_examples=300, deadline=None, derandomize=True, database=None)
@given(st.integers(0, len(zlib.decompress(PACKED)) - 1), st.integers(0, 255))
def test_any_changed_byte_gives_a_table_or_a_clear_error(at, byte):
    content = bytearray(zlib.decompress(PACKED))
    content[at] = byte
    try:
        assert len(Snapshot.from_bytes(zlib.compress(content)).frame) == 60
    except dl.DataError as error:
        assert "link" in str(error)


@pytest.mark.parametrize(
    "query",
    [
        {"sample": "../app.py"},
        {"parts": "1000000"},
        {"seed": "9" * 5000},
        {"view": "[" * 100_000},
        {"settings": '{"histogram":{"bins":1000000000}}'},
        {"settings": '{"kde":{"bandwidth":1' + "0" * 400 + "}}"},
        {"resolution": "NaN"},
        {"version": "2", "by_column": '{"dose":{"settings":{"histogram":{"bins":1000000000}}}}'},
        {"version": "2", "filters": '[{"column":"status","date_format":"%"}]'},
    ],
)
def test_an_address_cannot_ask_for_unbounded_work(query):
    with pytest.raises(dl.DataError, match="damaged"):
        from_query(query, TABLE)
