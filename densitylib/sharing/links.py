"""Make, open and delete links to snapshots."""

import base64
import hashlib
import secrets
import time
from collections.abc import Mapping
from typing import NamedTuple

from densitylib.core.errors import DataError
from densitylib.sharing.address import DAMAGED, from_query
from densitylib.sharing.snapshot import Snapshot
from densitylib.sharing.store import KEY, SETTING, Store
from densitylib.sharing.study import Study

STORED, INLINE, DELETE = "link", "data", "delete"  # the names of query parameters
LONGEST_INLINE = 7800  # characters; with the rest of the address, what proxies commonly allow
GONE = "This link has expired or was deleted. Ask its sender for a new one."


class Link(NamedTuple):
    """The queries that open a snapshot and, if it is in a store, that delete it."""

    opens: dict[str, str]
    deletes: dict[str, str] | None = None


def create(snapshot: Snapshot, store: Store | None) -> Link:
    packed = snapshot.to_bytes()
    if store is not None:
        secret = secrets.token_hex(16)
        store.put(key_of(secret), packed, snapshot.expires)
        return Link({STORED: key_of(secret)}, {DELETE: secret})
    if len(packed) * 4 / 3 > LONGEST_INLINE:
        raise DataError(
            "This is too much data to travel inside a link, and this host has nowhere to keep it. "
            f"Share fewer columns or rows, or ask whoever hosts the app to set {SETTING}."
        )
    return Link({INLINE: base64.urlsafe_b64encode(packed).decode().rstrip("=")})


def key_of(secret: str) -> str:
    """The secret gives the snapshot's key, but not the reverse, and so it is stored nowhere."""
    if not KEY.fullmatch(secret):
        raise DataError(DAMAGED)
    return hashlib.sha256(secret.encode()).hexdigest()[:32]


def origin(query: Mapping[str, str]) -> dict[str, str]:
    """The part of a query that leads to a snapshot."""
    return {name: query[name] for name in (STORED, INLINE) if name in query}


def load(query: Mapping[str, str], store: Store | None) -> Snapshot:
    if STORED not in query:
        return Snapshot.from_bytes(_decoded(query[INLINE]))
    store = required(store)
    if (packed := store.get(query[STORED])) is None:
        raise DataError(GONE)
    snapshot = Snapshot.from_bytes(packed)
    if snapshot.expires is not None and snapshot.expires <= time.time():
        store.delete(query[STORED])
        raise DataError(GONE)
    return snapshot


def study_in(query: Mapping[str, str], snapshot: Snapshot) -> Study:
    """The study that was sent, or what its recipient has since made of it."""
    if "version" not in query:
        return snapshot.study.with_defaults(snapshot.frame)
    study = from_query(query, snapshot.frame, snapshot.secret)
    if query["version"] == "1":  # its addresses left out the value that marks a censored row
        for name, sent in snapshot.study.by_column.items():
            for own in study.by_column.keys() & {name, study.column}:
                if sent.censoring and study.about(own).censor_column == sent.censor_column:
                    study = study.with_choices(own, censor_level=sent.censor_level)
    return study


def required(store: Store | None) -> Store:
    if store is None:
        raise DataError(f"This link's data is in a store, but {SETTING} is not set on this host.")
    return store


def _decoded(text: str) -> bytes:
    try:
        if len(text) <= LONGEST_INLINE:
            return base64.urlsafe_b64decode(text + "==")
    except ValueError as error:
        raise DataError(DAMAGED) from error
    raise DataError(DAMAGED)
