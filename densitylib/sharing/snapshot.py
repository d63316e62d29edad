"""What a link to an upload carries: some columns of some rows, and the study."""

import hashlib
import zlib
from collections.abc import Collection
from dataclasses import dataclass
from functools import cache
from typing import Literal, Self

import numpy as np
import pandas as pd
import pydantic_core
from pydantic import Field

from densitylib.core.errors import DataError
from densitylib.sharing import packing
from densitylib.sharing.address import DAMAGED, NEWER
from densitylib.sharing.study import Study
from densitylib.sharing.version_1 import StudyV1
from densitylib.tables.columns import as_text, numeric_columns
from densitylib.tables.fields import Frozen
from densitylib.tables.filters import filtered
from densitylib.tables.reading import ReadOptions, limits

FORMAT, VERSION = "densitylib-snapshot", 2
MOST_MEGABYTES = 200  # unpacked
MOST_BYTES = MOST_MEGABYTES * 2**20
ROW_STEPS = packing.Layout(name="", type="int64")  # differences of row numbers compress to nothing


class _Header(Frozen):
    format: Literal["densitylib-snapshot"]
    version: Literal[2]
    expires: int | None
    study: Study
    numbering: Literal["line", "row"] = "row"  # what the rows' numbers count
    rows: int = Field(ge=1)
    columns: tuple[packing.Layout, ...] = Field(min_length=1)


class _HeaderV1(_Header):
    version: Literal[1]  # type: ignore[assignment]
    study: StudyV1  # type: ignore[assignment]


@dataclass(frozen=True, eq=False)
class Snapshot:
    frame: pd.DataFrame
    study: Study
    expires: int | None = None  # seconds since 1970
    secret: bytes = b""  # a hash of the bytes that it was read from

    @classmethod
    def take(
        cls, frame: pd.DataFrame, study: Study, columns: Collection[str], expires: int | None = None
    ) -> Self:
        """These columns of the rows that pass the filters, and no trace of anything else."""
        shared = [name for name in frame.columns if name in columns]
        if not numeric_columns(frame[shared]):
            raise DataError("A link needs a column of numbers, or there is nothing to share.")
        rows = filtered(frame, study.filters)[shared]
        return cls(rows, _confined(study, rows), expires)

    def to_bytes(self) -> bytes:
        _check_size(self.frame.size)  # a cell takes a byte at least, so this spares the packing
        packed = [packing.pack(column) for _, column in self.frame.items()]
        _check_size(sum(packing.memory(*pair) for pair in packed))
        header = _Header(
            format="densitylib-snapshot",
            version=2,
            expires=self.expires,
            study=self.study,
            numbering=self.frame.index.name or "row",
            rows=len(self.frame),
            columns=tuple(layout for layout, _ in packed),
        )
        steps = np.diff(self.frame.index, prepend=0).astype(ROW_STEPS.cell).tobytes()
        head = header.model_dump_json(exclude_defaults=True).encode()
        content = b"".join([head, b"\n", steps, *(cells.tobytes() for _, cells in packed)])
        _check_size(len(content))
        return zlib.compress(content, 9 if len(content) < 2**18 else 1)

    @classmethod
    def from_bytes(cls, packed: bytes) -> Self:
        try:
            return cls(*_read(packed), hashlib.sha256(packed).digest())
        except DataError:
            raise
        except (ValueError, LookupError, TypeError, OverflowError, zlib.error) as error:
            raise DataError(DAMAGED) from error


def _confined(study: Study, rows: pd.DataFrame) -> Study:
    @cache
    def levels(column: str) -> set[str]:
        return set(as_text(rows[column].drop_duplicates()))

    return study.changed(sample=None, filters=(), reading=ReadOptions()).renamed(
        lambda name: name if name in rows.columns else None,
        lambda column, level: level if level in levels(column) else None,
    )


def _check_size(size: int) -> None:
    if size > MOST_BYTES:
        raise DataError(
            f"A link can carry {MOST_MEGABYTES} MB at most. Share fewer columns or rows."
        )


def _read(packed: bytes) -> tuple[pd.DataFrame, Study, int | None]:
    stream = zlib.decompressobj()
    content = stream.decompress(packed, MOST_BYTES + 1)
    _check_size(len(content))
    end = content.index(b"\n")
    fields = pydantic_core.from_json(content[:end])
    if fields["format"] == FORMAT and fields["version"] > VERSION:
        raise DataError(NEWER)
    header = (_HeaderV1 if fields["version"] == 1 else _Header).model_validate(fields)
    names = {layout.name for layout in header.columns}
    if not stream.eof or header.study.sample or len(names) < len(header.columns):
        raise DataError(DAMAGED)
    limits().check_shape(header.rows, len(names))
    body = memoryview(content)[end + 1 :]
    steps, *arrays = packing.arrays((ROW_STEPS, *header.columns), header.rows, body)
    pairs = list(zip(header.columns, arrays, strict=True))
    _check_size(sum(packing.memory(*pair) for pair in pairs))
    columns = {layout.name: packing.unpack(layout, cells) for layout, cells in pairs}
    frame = pd.DataFrame(columns, index=pd.Index(steps.cumsum(), name=header.numbering))
    if isinstance(header, _HeaderV1):  # it counted rows from 0
        return frame.set_axis(frame.index + 1), header.study.migrated(frame), header.expires
    return frame, header.study, header.expires
