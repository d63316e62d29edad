"""Snapshots as files in a folder or a bucket. They never change, so processes need no lock."""

import logging
import os
import re
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

import fsspec
from botocore.exceptions import BotoCoreError, ClientError
from botocore.parsers import ResponseParserError

from densitylib.core.errors import DataError

SETTING, SIZE_SETTING = "DENSITYLIB_STORE", "DENSITYLIB_STORE_MEGABYTES"
DEFAULT_MEGABYTES = 2000
SMALLEST_FILE = 16_384  # what a file counts as, which bounds their number too
WRITING_TIME = 3600  # seconds, after which an unfinished file is taken to be abandoned
KEY = re.compile("[0-9a-f]{32}")
_FILE = re.compile(rf"(?P<key>{KEY.pattern})\.(snapshot|until-(?P<until>[0-9]+))")
_LOG = logging.getLogger(__name__)


class Store:
    """`KEY.snapshot` is a snapshot. After the time in `KEY.until-TIME`, both are removed."""

    def __init__(self, address: str, megabytes: float = DEFAULT_MEGABYTES) -> None:
        self.in_bucket = address.startswith("s3://")
        if "://" in address and not self.in_bucket:
            raise misconfigured(f"{SETTING} must be a folder or an s3:// address.")
        # Other processes write too, so a remembered listing would be wrong.
        self.files = fsspec.filesystem("s3" if self.in_bucket else "file", use_listings_cache=False)
        self.root = address.rstrip("/") if self.in_bucket else _folder(address)
        self.capacity = megabytes * 2**20

    def put(self, key: str, content: bytes, expires: int | None = None) -> None:
        path = self._path(key)
        with _reported():
            if not self.in_bucket:
                Path(self.root).mkdir(mode=0o700, parents=True, exist_ok=True)
            self._require_room(max(len(content), SMALLEST_FILE))
            if expires is not None:
                self.files.pipe_file(self._path(key, f"until-{expires}"), b"")
            self._write_whole(key, content)
            try:
                self._require_room(0)  # another process may have taken it meanwhile
            except DataError:
                self._remove(path)
                raise

    def get(self, key: str) -> bytes | None:
        with _reported():
            with suppress(FileNotFoundError):
                return self.files.cat_file(self._path(key))
            self._require_root()
        return None

    def holds(self, key: str) -> bool:
        with _reported():
            if self._about(self._path(key)):
                return True
            self._require_root()
        return False

    def delete(self, key: str) -> None:
        """Remove a snapshot and any older version of it, or raise `DataError`."""
        with _reported():
            self._require_root()
            self._remove(self._path(key))

    def _require_root(self) -> None:
        """A missing bucket or folder would otherwise pass for a missing snapshot."""
        if self.in_bucket:
            bucket, prefix, _ = self.files.split_path(f"{self.root}/")
            self.files.call_s3("list_objects_v2", Bucket=bucket, Prefix=prefix, MaxKeys=1)
        else:
            os.scandir(self.root).close()

    def _about(self, path: str) -> dict[str, Any]:
        with suppress(FileNotFoundError):
            return self.files.info(path)
        return {}

    def _path(self, key: str, ending: str = "snapshot") -> str:
        if not KEY.fullmatch(key):
            raise DataError("This link is damaged: its id is not complete.")
        return f"{self.root}/{key}.{ending}"

    def _write_whole(self, key: str, content: bytes) -> None:
        if self.in_bucket:
            self.files.pipe_file(self._path(key), content)  # an object appears whole or not at all
            return
        # Under this name, a draft that a crash leaves behind is swept away.
        draft = Path(self._path(secrets.token_hex(16), f"until-{int(time.time()) + WRITING_TIME}"))
        try:
            with draft.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(self._path(key))
        finally:
            draft.unlink(missing_ok=True)

    def _remove(self, path: str) -> None:
        if not self.in_bucket:
            Path(path).unlink(missing_ok=True)
            return
        # A versioned bucket only hides a deleted object. Its versions are removed first, so that
        # a refusal leaves it in sight, to be deleted again.
        bucket, name, _ = self.files.split_path(path)
        delete = partial(self.files.call_s3, "delete_object", Bucket=bucket, Key=name)
        if self._about(path).get("VersionId") or delete().get("DeleteMarker"):
            for version in self._versions(bucket, name):
                delete(VersionId=version)
            if self._versions(bucket, name):
                raise OSError(f"Versions of {path} remain.")

    def _versions(self, bucket: str, name: str) -> list[str]:
        found = self.files.call_s3("list_object_versions", Bucket=bucket, Prefix=name)
        entries = found.get("Versions", []) + found.get("DeleteMarkers", [])
        return [entry["VersionId"] for entry in entries if entry["Key"] == name]

    def _require_room(self, needed: int) -> None:
        if self._sweep() + needed > self.capacity:
            raise DataError(
                "The store of links is full, so no link was made. Existing links still work. "
                f"Whoever hosts the app can raise {SIZE_SETTING}."
            )

    def _listing(self) -> list[dict[str, Any]]:
        with suppress(FileNotFoundError):  # in a bucket, a folder starts with its first file
            return self.files.ls(str(self.root), detail=True)
        return []

    def _sweep(self) -> int:
        """Remove what has expired, and give the size of the snapshots that remain."""
        sizes, expired = {}, []
        for about in self._listing():
            if name := _FILE.fullmatch(about["name"].rpartition("/")[2]):
                if name["until"] is None:
                    sizes[name["key"]] = max(about["size"], SMALLEST_FILE)
                elif int(name["until"]) <= time.time():
                    expired.append((name["key"], about["name"]))
        for key, marker in expired:
            self._remove(self._path(key))
            self._remove(marker)
            sizes.pop(key, None)
        return sum(sizes.values())


def misconfigured(message: str) -> DataError:
    """An error to raise, which the host's log gets too."""
    _LOG.error("The store of links failed: %s", message)
    return DataError(message)


def _folder(address: str) -> Path:
    try:
        return Path(address).expanduser().absolute()
    except RuntimeError as error:
        raise misconfigured(f"{SETTING} is in a home folder that does not exist.") from error


@contextmanager
def _reported() -> Iterator[None]:
    """The cause goes to the host's log only, since it names paths and accounts."""
    try:
        yield
    except DataError:
        raise
    # botocore raises a plain ValueError for a malformed endpoint.
    except (OSError, ValueError, BotoCoreError, ClientError, ResponseParserError) as error:
        _LOG.error("The store of links failed: %s: %s", type(error).__name__, error)
        raise DataError(
            "The store of links is out of reach, out of space, or refused the request. Try again "
            f"later, or ask whoever hosts the app to check {SETTING}."
        ) from error
