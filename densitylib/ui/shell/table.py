"""A table that a visitor works on, and the results computed from it."""

import hashlib
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import cache, lru_cache
from typing import Any, NamedTuple, Self, TypeVar

import pandas as pd

from densitylib.core.caching import cached_property
from densitylib.sharing import address
from densitylib.sharing.snapshot import Snapshot
from densitylib.tables.columns import require_measurement
from densitylib.tables.reading import Reading, ReadOptions, read
from densitylib.tables.samples import SAMPLES

T = TypeVar("T")
DATASETS_KEPT, RESULTS_KEPT = 3, 100


class Cache:
    """Keeps the results that were used last. It has no lock, so nobody waits for another's work."""

    def __init__(self, size: int = RESULTS_KEPT) -> None:
        self._entry: Callable[[Hashable], list[Any]] = lru_cache(size)(lambda _: [])

    def get_or_compute(self, key: Hashable, compute: Callable[[], T]) -> T:
        if not (entry := self._entry(key)):
            entry.append(compute())
        return entry[0]


@dataclass(frozen=True, eq=False)
class Upload:
    """A file's bytes, kept in memory so that it can be read again with other options."""

    name: str
    content: bytes

    @cached_property
    def secret(self) -> bytes:
        return hashlib.sha256(self.content).digest()

    @property
    def id(self) -> str:
        return address.digest(address.FILE, self.secret)


class Origin(NamedTuple):
    """The query of the link that a table came from, and what the link carried."""

    query: dict[str, str]
    snapshot: Snapshot


@dataclass(frozen=True, eq=False)
class Table:
    """A table owns the results computed from it, so they can reach nobody who does not hold it.

    The frame's index is each row's place in the file, from 1, and is named "line" or "row".
    """

    id: str
    name: str
    frame: pd.DataFrame
    upload: Upload | None = None
    options: ReadOptions = field(default_factory=ReadOptions)
    reading: Reading | None = None
    origin: Origin | None = None
    facts: Cache = field(default_factory=Cache)  # about the whole table
    datasets: Cache = field(default_factory=lambda: Cache(DATASETS_KEPT))  # a `Cache` for each

    @classmethod
    def read(cls, upload: Upload, options: ReadOptions) -> Self:
        reading = read(upload.content, options)
        frame = reading.frame.set_axis(reading.lines)
        return cls(upload.id, upload.name, frame, upload, options, reading)

    @classmethod
    def read_usable(cls, upload: Upload, options: ReadOptions) -> Self:
        table = cls.read(upload, options)
        require_measurement(table.frame)
        return table

    @classmethod
    def shared(cls, origin: Origin) -> Self:
        snapshot = origin.snapshot
        return cls(snapshot.secret.hex(), "a shared table", snapshot.frame, origin=origin)

    @property
    def secret(self) -> bytes:
        """Keys the digests in its address. A sample has none, since it is public."""
        source = self.upload or (self.origin and self.origin.snapshot)
        return source.secret if source else b""

    @property
    def sheet(self) -> str | None:
        return self.reading.detected.sheet if self.reading else None

    def fact(self, find: Callable[..., T], *columns: str) -> T:
        """`find(frame)`, or `find` of the named columns, computed once."""
        parts = (
            (lambda: [self.frame[name] for name in columns]) if columns else lambda: [self.frame]
        )
        return self.facts.get_or_compute((find, columns), lambda: find(*parts()))


@cache
def sample_table(key: str) -> Table:
    frame = SAMPLES[key].load()
    return Table(
        key, SAMPLES[key].label, frame.set_axis(pd.RangeIndex(1, len(frame) + 1, name="row"))
    )
