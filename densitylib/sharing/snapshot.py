"""What a link to an upload carries: some columns of some rows, and the study."""

import re
import zlib
from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
import pandas as pd
import pydantic_core
from pydantic import Field

from densitylib.core.errors import DataError
from densitylib.sharing import packing
from densitylib.sharing.address import DAMAGED, NEWER
from densitylib.sharing.study import Study, view_key
from densitylib.tables.reading import ReadOptions, limits
from densitylib.tables.roles import Frozen, filtered

FORMAT, VERSION = "densitylib-snapshot", 1
MOST_MEGABYTES = 200  # unpacked
MOST_BYTES = MOST_MEGABYTES * 2**20
ROW_STEPS = packing.Layout(name="", type="int64")  # differences of row numbers compress to nothing
_NEVER_A_COLUMN = re.compile("(model|view|overlay|family)$")  # controls that hold our own words


class _Header(Frozen):
    format: Literal["densitylib-snapshot"]
    version: Literal[1]
    expires: int | None
    study: Study
    rows: int = Field(ge=1)
    columns: tuple[packing.Layout, ...] = Field(min_length=1)


@dataclass(frozen=True, eq=False)
class Snapshot:
    frame: pd.DataFrame
    study: Study
    expires: int | None = None  # seconds since 1970

    @classmethod
    def take(
        cls, frame: pd.DataFrame, study: Study, columns: Collection[str], expires: int | None = None
    ) -> Self:
        """The rows that pass the filters, and a study with no trace of the other columns."""
        wanted = {*columns, *essential_columns(study)}
        shared = [name for name in frame.columns if name in wanted]
        if not shared:
            raise DataError("No column is in use, so there is nothing to share.")
        rows = filtered(frame, study.filters)[shared]
        return cls(rows, _confined(study, set(shared), set(frame.columns) - wanted), expires)

    def to_bytes(self) -> bytes:
        _check_size(self.frame.size)  # a cell takes a byte at least, so this spares the packing
        packed = [packing.pack(column) for _, column in self.frame.items()]
        _check_size(sum(packing.memory(*pair) for pair in packed))
        header = _Header(
            format="densitylib-snapshot",
            version=1,
            expires=self.expires,
            study=self.study,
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
            return cls(*_read(packed))
        except DataError:
            raise
        except (ValueError, LookupError, TypeError, OverflowError, zlib.error) as error:
            raise DataError(DAMAGED) from error


def essential_columns(study: Study) -> list[str]:
    """Those that the study's numbers depend on, whatever the page."""
    names = [study.column, study.weights, study.censoring and study.censor_column]
    return list(dict.fromkeys(filter(None, names)))


def _confined(study: Study, shared: set[str], others: set[str]) -> Study:
    marks = tuple(view_key("", name) for name in others)
    view = {}
    for key, value in study.view.items():
        unshared = set() if _NEVER_A_COLUMN.search(key) else others
        if isinstance(value, tuple):
            value = tuple(item for item in value if item not in unshared)
        if not key.endswith(marks) and value not in unshared:
            view[key] = value
    flagged = study.censor_column in shared
    columns = [name for name in study.columns if name in shared]
    return study.changed(
        sample=None,
        filters=(),
        reading=ReadOptions(),
        view=view,
        columns=columns if len(columns) > 1 else (),
        label=study.label if study.label in shared else None,
        censor_column=study.censor_column if flagged else None,
        censor_level=study.censor_level if flagged and study.censoring != "interval" else None,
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
    header = _Header.model_validate(fields)
    names = {layout.name for layout in header.columns}
    if not stream.eof or header.study.sample or len(names) < len(header.columns):
        raise DataError(DAMAGED)
    limits().check_shape(header.rows, len(names))
    body = memoryview(content)[end + 1 :]
    steps, *arrays = packing.arrays((ROW_STEPS, *header.columns), header.rows, body)
    pairs = list(zip(header.columns, arrays, strict=True))
    _check_size(sum(packing.memory(*pair) for pair in pairs))
    columns = {layout.name: packing.unpack(layout, cells) for layout, cells in pairs}
    return pd.DataFrame(columns, index=steps.cumsum()), header.study, header.expires
