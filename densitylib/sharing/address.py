"""A study as the query of a page's address."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from typing import Any

import pandas as pd
from pydantic import TypeAdapter

from densitylib.core.errors import DataError
from densitylib.sharing.study import Study, sample_study
from densitylib.sharing.version_1 import StudyV1
from densitylib.tables.columns import as_text
from densitylib.tables.samples import SAMPLES

Query = Mapping[str, str]
_QUERIES = TypeAdapter(dict[str, dict[str, str]])
FILE = "file"  # the parameter that identifies an upload
PLAIN = ("sample", "column", "label", "weights", "censor_column")  # written without JSON's quotes
DAMAGED = "This link is damaged. It may have been cut short: copy all of it, or ask for it again."
NEWER = (
    "This link was made by a newer release of Density Lab. Whoever hosts this one can update it."
)


def digest(text: str, secret: bytes) -> str:
    """Stands for text from a file. Testing a guess needs `secret`, which comes from the file."""
    return hashlib.blake2b(text.encode(), key=secret, digest_size=6).hexdigest()


def to_query(study: Study, secret: bytes = b"") -> dict[str, str]:
    """What differs from the defaults. With a `secret`, text from the file is written as digests."""
    if secret:
        study = study.renamed(lambda n: digest(n, secret), lambda _, level: digest(level, secret))
        if sheet := study.reading.sheet:
            reading = study.reading.model_copy(update={"sheet": digest(sheet, secret)})
            study = study.changed(reading=reading)
    fields = study.model_dump(mode="json", exclude_defaults=True)
    fields = {"version": study.version} | fields | {"sample": study.sample or ""}
    return {
        name: value if name in PLAIN else json.dumps(value, separators=(",", ":"))
        for name, value in fields.items()
    }


def outline(query: Query) -> Study:
    """The study as far as it can be read without its table."""
    written = _parse(query)
    return written.without_table() if isinstance(written, StudyV1) else written


def from_query(query: Query, frame: pd.DataFrame, secret: bytes = b"") -> Study:
    """The study about `frame`. Parameters that others add, such as tracking codes, are ignored."""
    written = _parse(query)
    with _undamaged():
        if isinstance(written, StudyV1):
            return written.migrated(frame)
        return (_revealed(written, frame, secret) if secret else written).with_defaults(frame)


def with_lab(query: Query, lab: Mapping[str, Any]) -> dict[str, str]:
    """The same address with other settings for the Lab, which needs no table."""
    study = outline(query)
    return dict(query) | (
        {} if lab == study.lab else {"lab": json.dumps(lab, separators=(",", ":"))}
    )


def nested(query: Query, name: str) -> dict[str, dict[str, str]]:
    """The queries that the parameter `name` holds, by key."""
    with _undamaged():
        return _QUERIES.validate_json(query.get(name, "{}"))


def _parse(query: Query) -> Study | StudyV1:
    version = query.get("version", "1")
    if version.isdecimal() and version.lstrip("0") not in ("", "1", "2"):
        raise DataError(NEWER)
    model = Study if version == "2" else StudyV1
    known = {name: text for name, text in query.items() if name in model.model_fields}
    with _undamaged():
        fields = {name: text if name in PLAIN else json.loads(text) for name, text in known.items()}
        if "version" not in known and known.get("sample") in SAMPLES:  # typed by hand
            fields = _sample_fields(known["sample"]) | fields
        if model is StudyV1 and "lab" in query:
            fields["view"] = fields.get("view", {}) | json.loads(query["lab"])
        return model.model_validate(
            fields | ({"sample": None} if known.get("sample") == "" else {})
        )


def _sample_fields(key: str) -> dict[str, Any]:
    study = sample_study(key)
    fields = study.model_dump(exclude_defaults=True, exclude={"by_column"})
    return fields | study.about(study.column).model_dump(exclude_defaults=True)


def _revealed(study: Study, frame: pd.DataFrame, secret: bytes) -> Study:
    columns = {digest(name, secret): name for name in frame.columns}

    @cache
    def levels(column: str) -> dict[str, str]:
        found = as_text(frame[columns[column]].drop_duplicates()).dropna()
        return {digest(level, secret): level for level in found}

    # A level that is in no row stays as it is written, or its filter would keep every row.
    return study.renamed(columns.get, lambda column, level: levels(column).get(level, level))


@contextmanager
def _undamaged() -> Iterator[None]:
    try:
        yield
    except (ValueError, TypeError, OverflowError, RecursionError) as error:
        raise DataError(DAMAGED) from error
