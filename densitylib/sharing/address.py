"""A study as the query of a page's address."""

import json
from collections.abc import Mapping

from pydantic import ValidationError

from densitylib.core.errors import DataError
from densitylib.sharing.study import Study

PLAIN = ("sample", "column", "label", "weights", "censor_column")  # written without JSON's quotes


def to_query(study: Study) -> dict[str, str]:
    """What differs from version 1's defaults. Filters on an upload are data, and stay out."""
    private = {"filters"} if study.sample is None else set()
    fields = study.model_dump(mode="json", exclude_defaults=True, exclude=private)
    fields = {"version": study.version} | fields | {"sample": study.sample or ""}
    return {
        name: value if name in PLAIN else json.dumps(value, separators=(",", ":"))
        for name, value in fields.items()
    }


def from_query(query: Mapping[str, str]) -> Study:
    """Parameters that others add, such as a mailer's tracking code, are ignored."""
    known = {name: text for name, text in query.items() if name in Study.model_fields}
    try:
        fields = {name: text if name in PLAIN else json.loads(text) for name, text in known.items()}
        return Study.model_validate(
            fields | ({"sample": None} if known.get("sample") == "" else {})
        )
    except (json.JSONDecodeError, RecursionError, ValidationError) as error:
        raise DataError("This link is damaged: its settings cannot be read.") from error
