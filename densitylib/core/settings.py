"""An estimator's settings. One declaration draws the widget and validates a link."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from numbers import Real
from typing import Any

from densitylib.core.arrays import Interval
from densitylib.core.errors import DataError

Value = bool | int | float | str
ANY_NUMBER: Interval = (-1e100, 1e100)
POSITIVE: Interval = (1e-100, 1e100)


@dataclass(frozen=True)
class Setting:
    """A number in `range`, one of `choices` (value -> label), or, with neither, a switch."""

    label: str
    help: str
    range: Interval | None = None
    choices: Mapping[str, str] = field(default_factory=dict)
    whole: bool = False

    def checked(self, value: object) -> Value:
        if isinstance(value, bool):
            if self.range is None and not self.choices:
                return value
        elif isinstance(value, str):
            if value in self.choices:
                return value
        elif isinstance(value, Real) and self.range:
            number = float(value)
            if self.range[0] <= number <= self.range[1] and (number.is_integer() or not self.whole):
                return int(number) if self.whole else number
        raise DataError(f"{self.label} must be {self._allowed()}, not {value!r:.40}.")

    def _allowed(self) -> str:
        options = [repr(choice) for choice in self.choices]
        if self.range:
            named = {ANY_NUMBER: "a number", POSITIVE: "a positive number"}
            span = f"a {'whole ' * self.whole}number from {self.range[0]:g} to {self.range[1]:g}"
            options.insert(0, named.get(self.range, span))
        return " or ".join(options) or "True or False"


def setting(default: Value | None, label: str, help: str, **kind: Any) -> Any:
    """A dataclass field that people may set. A default of None is chosen from the data."""
    return field(default=default, metadata={"setting": Setting(label, help, **kind)})
