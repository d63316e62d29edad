import json
import os
import secrets
import subprocess
import sys
import time
from functools import partial

import boto3
import pandas as pd
import pytest
from s3fs import S3FileSystem

import densitylib as dl
from densitylib.sharing import links
from densitylib.sharing.snapshot import Snapshot
from densitylib.sharing.store import SMALLEST_FILE, Store
from tests.sharing.s3 import BUCKET, s3_environment

ROOM_FOR_ONE = SMALLEST_FILE / 2**20  # megabytes
WRITER = """
import json, secrets, sys
import densitylib as dl
from densitylib.sharing.store import Store

store, kept = Store(sys.argv[1], float(sys.argv[2])), []
print(flush=True)
input()
for key in (secrets.token_hex(16) for _ in range(12)):
    try:
        store.put(key, key.encode() * 100)
        kept.append(key)
    except dl.DataError as error:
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
    return Snapshot(
        pd.DataFrame({"x": [1.5, 2.5, 4.0]}), dl.Study(sample=None, column="x"), expires
    )


def test_a_link_opens_until_its_secret_deletes_it(address):
    link = links.create(snapshot(), Store(address))
    other = Store(address)
    assert links.load(link.opens, other).frame.equals(snapshot().frame)
    other.delete(links.key_of(link.opens["link"]))  # all that a recipient could try
    assert other.holds(link.opens["link"])
    other.delete(links.key_of(link.deletes["delete"]))
    assert not other.holds(link.opens["link"])
    with pytest.raises(dl.DataError, match="deleted"):
        links.load(link.opens, other)


def test_a_link_expires_and_its_data_goes(address, monkeypatch):
    store, now = Store(address, 2 * ROOM_FOR_ONE), int(time.time())
    opened, forgotten = (links.create(snapshot(now + 100), store).opens for _ in range(2))
    assert links.load(opened, store).expires == now + 100
    monkeypatch.setattr(time, "time", lambda: now + 101)
    with pytest.raises(dl.DataError, match="expired"):
        links.load(opened, store)
    links.create(snapshot(), store)
    assert not store.holds(forgotten["link"])
    assert len(store.files.ls(address)) == 1


def test_a_full_store_refuses_new_links_and_keeps_the_old(address):
    store = Store(address, ROOM_FOR_ONE)
    link = links.create(snapshot(), store)
    with pytest.raises(dl.DataError, match=r"full.*DENSITYLIB_STORE_MEGABYTES"):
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
    with pytest.raises(dl.DataError, match="out of space") as refusal:
        links.create(snapshot(), Store(str(tmp_path)))
    assert str(tmp_path) not in str(refusal.value)
    assert not list(tmp_path.iterdir())


def test_a_missing_bucket_issues_no_link(bucket):
    with pytest.raises(dl.DataError, match="DENSITYLIB_STORE"):
        links.create(snapshot(), Store(f"{bucket}-absent/links"))


def assert_store_error(address, caplog, writing=True):
    store, key = Store(address), "a" * 32
    actions = [lambda key: links.load({"link": key}, store), store.holds, store.delete]
    for action in actions + [lambda key: store.put(key, b"x")] * writing:
        caplog.clear()
        with pytest.raises(dl.DataError, match="check DENSITYLIB_STORE"):
            action(key)
        assert "The store of links failed" in caplog.text


@pytest.mark.parametrize("name", [f"{BUCKET}-absent", f"{BUCKET}-absent/links", "no good/x", ""])
def test_a_wrong_bucket_is_a_store_error(bucket, name, caplog):
    assert_store_error(f"s3://{name}", caplog)


@pytest.mark.parametrize(
    "settings",
    [
        {"AWS_ENDPOINT_URL_S3": "not a url"},
        {"AWS_ENDPOINT_URL_S3": "127.0.0.1:{port}"},
        {"AWS_ENDPOINT_URL_S3": "http://127.0.0.1:port"},
        {"AWS_ENDPOINT_URL_S3": "http://127.0.0.1:{port}/elsewhere"},
        {"AWS_DEFAULT_REGION": "no region"},
        {"AWS_PROFILE": "absent"},
        {"AWS_SECRET_ACCESS_KEY": ""},
        {"AWS_ACCESS_KEY_ID": "", "AWS_SECRET_ACCESS_KEY": ""},
    ],
    ids=str,
)
def test_a_wrong_setting_is_a_store_error(bucket, settings, monkeypatch, caplog):
    port = os.environ["AWS_ENDPOINT_URL"].rpartition(":")[2]
    for name, value in settings.items():
        monkeypatch.setenv(name, value.format(port=port))
    monkeypatch.setattr(S3FileSystem, "cachable", False)  # a cached client has the old settings
    assert_store_error(f"{bucket}/links", caplog)


def test_a_wrong_folder_is_a_store_error(tmp_path, caplog):
    assert_store_error(str(tmp_path / "absent"), caplog, writing=False)
    (tmp_path / "file").touch()
    assert_store_error(str(tmp_path / "file"), caplog)
    with pytest.raises(dl.DataError, match="home folder"):
        Store("~nobody-of-this-name/links")


@pytest.fixture
def versioned(bucket):
    """A client, and the name of a new bucket that keeps versions."""
    client, name = boto3.Session().client("s3"), secrets.token_hex(8)
    client.create_bucket(Bucket=name, ObjectLockEnabledForBucket=True)
    client.put_bucket_versioning(Bucket=name, VersioningConfiguration={"Status": "Enabled"})
    return client, name


def versions(client, name):
    found = client.list_object_versions(Bucket=name)
    return [entry["Key"] for entry in found.get("Versions", []) + found.get("DeleteMarkers", [])]


def test_deletion_and_expiry_leave_no_version(versioned, monkeypatch):
    client, name = versioned
    store, now = Store(f"s3://{name}/links"), int(time.time())
    deleted, expired, hidden, kept = (letter * 32 for letter in "abcd")
    for key, expires in [(deleted, None), (expired, now + 100), (hidden, now + 100)] * 2:
        store.put(key, b"rows", expires)
    client.delete_object(Bucket=name, Key=f"links/{hidden}.snapshot")
    store.delete(deleted)
    monkeypatch.setattr(time, "time", lambda: now + 101)
    store.put(kept, b"rows")
    assert versions(client, name) == [f"links/{kept}.snapshot"]


def test_a_snapshot_from_before_versioning_is_removed(bucket):
    client, name, key = boto3.Session().client("s3"), secrets.token_hex(8), "a" * 32
    client.create_bucket(Bucket=name)
    (store := Store(f"s3://{name}")).put(key, b"rows")
    client.put_bucket_versioning(Bucket=name, VersioningConfiguration={"Status": "Enabled"})
    store.delete(key)
    assert not versions(client, name)


def test_a_version_that_may_not_be_deleted_is_an_error(versioned, caplog):
    client, name = versioned
    store, key = Store(f"s3://{name}"), "a" * 32
    store.put(key, b"rows")
    hold = partial(client.put_object_legal_hold, Bucket=name, Key=f"{key}.snapshot")
    hold(LegalHold={"Status": "ON"})
    with pytest.raises(dl.DataError, match="refused"):
        store.delete(key)
    assert "The store of links failed" in caplog.text
    assert store.holds(key)
    hold(LegalHold={"Status": "OFF"})
    store.delete(key)
    assert not versions(client, name)


@pytest.mark.parametrize("key", ["", "../outside", "*", "a" * 31, "a" * 32 + "\n"])
def test_a_link_cannot_name_a_path(tmp_path, key):
    (tmp_path / "outside.snapshot").write_bytes(snapshot().to_bytes())
    with pytest.raises(dl.DataError, match="damaged"):
        links.load({"link": key}, Store(str(tmp_path / "links")))


def test_a_store_that_would_forget_is_refused():
    with pytest.raises(dl.DataError, match="folder or an s3"):
        Store("memory://links")
