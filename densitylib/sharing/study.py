"""A person's choices. They are the page state, the cache key and the content of a link."""

import zlib
from typing import Annotated, Any, Literal, Self

import pandas as pd
from pydantic import Field, model_validator

from densitylib.core.errors import DataError
from densitylib.core.estimator import Estimator, Model
from densitylib.core.splits import Split
from densitylib.estimators.registry import lookup
from densitylib.tables.columns import measurements
from densitylib.tables.reading import ReadOptions
from densitylib.tables.roles import Frozen, Roles, Text
from densitylib.tables.samples import SAMPLES

MOST_BY_HAND = 10
Key = Annotated[str, Field(max_length=60)]
Scalar = bool | int | float | Text
Settings = Annotated[dict[Key, Scalar], Field(max_length=12)]
ViewValue = Scalar | Annotated[tuple[Scalar, ...], Field(max_length=200)]


class HandSet(Frozen):
    """A leaderboard row whose settings a person chose."""

    key: Key
    settings: Settings


class Study(Roles):
    version: Literal[1] = 1
    sample: Key | None = "penguins"  # None for a person's own table
    reading: ReadOptions = ReadOptions()

    seed: int = Field(default=0, ge=0, lt=2**32)
    parts: int = Field(default=5, ge=3, le=10)
    last_rows: bool = False

    settings: dict[Key, Settings] = Field(
        default={}, max_length=100
    )  # model key -> what was changed
    by_hand: tuple[HandSet, ...] = Field(default=(), max_length=MOST_BY_HAND)
    # The other controls. Each checks its own value against its options before using it.
    view: dict[Key, ViewValue] = Field(default={}, max_length=200)

    @model_validator(mode="after")
    def _names_exist(self) -> Self:
        if self.sample is not None and self.sample not in SAMPLES:
            raise DataError("There is no such sample.")
        for key in self.settings:
            self.estimator(key)
        self.hand_set_models()
        return self

    @property
    def split(self) -> Split:
        return Split(self.seed, self.parts, self.last_rows)

    def changed(self, **changes: Any) -> Self:
        return self.model_validate(dict(self) | changes)

    def estimator(self, key: str) -> Estimator:
        return lookup(key, 1).estimator.configured(**self.settings.get(key, {}))

    def hand_set_models(self) -> dict[str, Model]:
        models = {}
        for number, row in enumerate(self.by_hand, 1):
            model = lookup(row.key, 1)
            label = f"{model.label}, by hand {number}"
            models[f"{row.key}#{number}"] = Model(label, model.estimator.configured(**row.settings))
        return models

    def on_column(self, column: str) -> Self:
        """Another column, without the choices that were made in the old one's units."""
        dropped = "censoring censor_column censor_level resolution bounds point_masses truncation"
        view = {name: value for name, value in self.view.items() if isinstance(value, str)}
        cleared = dict.fromkeys(dropped.split())
        return self.changed(column=column, settings={}, by_hand=(), view=view, **cleared)

    def with_defaults(self, frame: pd.DataFrame) -> Self:
        """With a column chosen. Pages that need `columns` or a `label` choose their own."""
        if self.column in frame.columns:
            return self
        return self.changed(column=next(iter(measurements(frame)), None))


def view_key(control: str, column: str) -> str:
    """The key in `view` of a control about one column. A link without that column drops it."""
    return f"{control}:{zlib.crc32(column.encode()):x}"


def sample_study(key: str) -> Study:
    return Study(sample=key, **SAMPLES[key].roles)
