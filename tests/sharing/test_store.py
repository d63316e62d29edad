import json
import os
import secrets
import subprocess
import sys
import time

import pandas as pd
import pytest

from densitylib.core.errors import DataError
from densitylib.sharing import links
from densitylib.sharing.snapshot import Snapshot
from densitylib.sharing.store import SMALLEST_FILE, Store
from densitylib.sharing.study import Study
from tests.sharing.s3 import BUCKET, s3_environment

ROOM_FOR_ONE = SMALLEST_FILE / 2**20  # megabytes
WRITER = """
import json, secrets, sys
from densitylib.core.errors import DataError
from densitylib.sharing.store import Store

store, kept = Store(sys.argv[1], float(sys.argv[2])), []
print(flush=True)
input()
for key in (secrets.token_hex(16) for _ in range(12)):
    try:
        store.put(key, key.encode() * 100)
        kept.append(key)
    except DataError as error:
        assert "full" in str(error)
print(json.dumps(kept))
"""


@pytest.fixture(scope="module")
def bucket():
    with s3_environment() as environment, pytest.MonkeyPatch.context() as patch:
        for name, value in environment.items():
            patch.setenv(name, value)
        yield f"s3://{BUCKET}"


@pytest.fixture(params=["folder", "s3"])
def address(request, tmp_path):
    root = tmp_path if request.param == "folder" else request.getfixturevalue("bucket")
    return f"{root}/{secrets.token_hex(4)}/links"


def snapshot(expires=None):
    return Snapshot(pd.DataFrame({"x": [1.5, 2.5, 4.0]}), Study(sample=None, column="x"), expires)


def test_a_link_opens_until_its_secret_deletes_it(address):
    link = links.create(snapshot(), Store(address))
    other = Store(address)
    assert links.load(link.opens, other).frame.equals(snapshot().frame)
    other.delete(links.key_of(link.opens["link"]))  # all that a recipient could try
    assert other.holds(link.opens["link"])
    other.delete(links.key_of(link.deletes["delete"]))
    assert not other.holds(link.opens["link"])
    with pytest.raises(DataError, match="deleted"):
        links.load(link.opens, other)


def test_a_link_expires_and_its_data_goes(address, monkeypatch):
    store, now = Store(address, 2 * ROOM_FOR_ONE), int(time.time())
    opened, forgotten = (links.create(snapshot(now + 100), store).opens for _ in range(2))
    assert links.load(opened, store).expires == now + 100
    monkeypatch.setattr(time, "time", lambda: now + 101)
    with pytest.raises(DataError, match="expired"):
        links.load(opened, store)
    links.create(snapshot(), store)
    assert not store.holds(forgotten["link"])
    assert len(store.files.ls(address)) == 1


def test_a_full_store_refuses_new_links_and_keeps_the_old(address):
    store = Store(address, ROOM_FOR_ONE)
    link = links.create(snapshot(), store)
    with pytest.raises(DataError, match=r"full.*DENSITYLIB_STORE_MEGABYTES"):
        links.create(snapshot(), store)
    assert len(links.load(link.opens, store).frame) == 3


def test_two_processes_fill_one_store_without_loss_or_excess(address):
    command = [sys.executable, "-c", WRITER, address, str(16 * ROOM_FOR_ONE)]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    writers = [subprocess.Popen(command, **pipes) for _ in range(2)]
    for writer in writers:
        writer.stdout.readline()
    for writer in writers:
        print(file=writer.stdin, flush=True)
    keys = [key for writer in writers for key in json.loads(writer.communicate()[0])]
    store = Store(address)
    assert 15 <= len(keys) <= 16
    assert len(store.files.ls(address)) == len(keys)
    assert all(store.get(key) == key.encode() * 100 for key in keys)


def test_a_failed_write_leaves_nothing_and_issues_no_link(tmp_path, monkeypatch):
    def disk_full(_):
        raise OSError(f"No space left in {tmp_path}")

    monkeypatch.setattr(os, "fsync", disk_full)
    with pytest.raises(DataError, match="out of space") as refusal:
        links.create(snapshot(), Store(str(tmp_path)))
    assert str(tmp_path) not in str(refusal.value)
    assert not list(tmp_path.iterdir())


def test_a_missing_bucket_issues_no_link(bucket):
    with pytest.raises(DataError, match="DENSITYLIB_STORE"):
        links.create(snapshot(), Store(f"{bucket}-absent/links"))


@pytest.mark.parametrize("key", ["", "../outside", "*", "a" * 31, "a" * 32 + "\n"])
def test_a_link_cannot_name_a_path(tmp_path, key):
    (tmp_path / "outside.snapshot").write_bytes(snapshot().to_bytes())
    with pytest.raises(DataError, match="damaged"):
        links.load({"link": key}, Store(str(tmp_path / "links")))


def test_a_store_that_would_forget_is_refused():
    with pytest.raises(DataError, match="folder or an s3"):
        Store("memory://links")
