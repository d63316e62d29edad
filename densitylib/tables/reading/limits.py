"""How large a table may be. Whoever hosts the app sets the limits in the environment."""

import os
from dataclasses import dataclass, fields

from densitylib.core.errors import DataError


class LimitExceeded(DataError):
    """The table is larger than the host allows, whatever the options."""


@dataclass(frozen=True)
class Limits:
    megabytes: int = 500
    rows: int = 20_000_000
    columns: int = 5_000

    @property
    def bytes(self) -> int:
        return self.megabytes * 2**20

    def check_size(self, size: int) -> None:
        if size > self.bytes:
            raise _exceeded(f"The file holds more than {self.megabytes:,} MB", "megabytes")

    def check_shape(self, rows: int, columns: int) -> None:
        if rows > self.rows:
            raise _exceeded(f"The table has more than {self.rows:,} rows", "rows")
        if columns > self.columns:
            raise _exceeded(f"The table has more than {self.columns:,} columns", "columns")
        # Empty cells cost memory even where the file spends no byte on them.
        if rows * columns > self.bytes:
            raise _exceeded(f"The table has more than {self.bytes:,} cells", "megabytes")


def limits() -> Limits:
    """The limits in force."""
    settings = {}
    for field in fields(Limits):
        if text := os.environ.get(_variable(field.name)):
            if not text.isdecimal() or int(text) == 0:
                raise DataError(f"{_variable(field.name)} must be a positive whole number.")
            settings[field.name] = int(text)
    return Limits(**settings)


def _variable(limit: str) -> str:
    return f"DENSITYLIB_MAX_{limit.upper()}"


def _exceeded(fact: str, limit: str) -> LimitExceeded:
    return LimitExceeded(f"{fact}, which is the limit. {_variable(limit)} raises it.")
