"""A study as the query of a page's address."""

import json
from collections.abc import Mapping

from densitylib.core.errors import DataError
from densitylib.sharing.study import Study
from densitylib.tables.samples import SAMPLES

PLAIN = ("sample", "column", "label", "weights", "censor_column")  # written without JSON's quotes
FROM_THE_DATA = {"filters", "censor_level"}
DAMAGED = "This link is damaged. It may have been cut short: copy all of it, or ask for it again."
NEWER = (
    "This link was made by a newer release of Density Lab. Whoever hosts this one can update it."
)


def to_query(study: Study) -> dict[str, str]:
    """What differs from version 1's defaults. Fields that quote an upload's cells stay out."""
    private = FROM_THE_DATA if study.sample is None else set()
    fields = study.model_dump(mode="json", exclude_defaults=True, exclude=private)
    fields = {"version": study.version} | fields | {"sample": study.sample or ""}
    return {
        name: value if name in PLAIN else json.dumps(value, separators=(",", ":"))
        for name, value in fields.items()
    }


def from_query(query: Mapping[str, str]) -> Study:
    """Parameters that others add, such as a mailer's tracking code, are ignored."""
    version = query.get("version", "1")
    if version.isdecimal() and version.lstrip("0") not in ("", "1"):
        raise DataError(NEWER)
    known = {name: text for name, text in query.items() if name in Study.model_fields}
    try:
        fields = {name: text if name in PLAIN else json.loads(text) for name, text in known.items()}
        if "version" not in known and known.get("sample") in SAMPLES:  # typed by hand
            fields = {**SAMPLES[known["sample"]].roles} | fields
        return Study.model_validate(
            fields | ({"sample": None} if known.get("sample") == "" else {})
        )
    except (ValueError, OverflowError, RecursionError) as error:
        raise DataError(DAMAGED) from error
