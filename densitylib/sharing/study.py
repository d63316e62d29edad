"""A person's choices about one table. They are the page state and the content of a link."""

import zlib
from collections.abc import Callable, Collection, Iterable
from typing import Annotated, Any, Literal, Self

import pandas as pd
from pydantic import Field, model_validator

from densitylib.core.data.multivariate import MOST_COLUMNS
from densitylib.core.errors import DataError
from densitylib.core.estimator import Estimator, RegistryEntry
from densitylib.core.splits import Split
from densitylib.estimators.naming import model_label
from densitylib.estimators.registry import lookup
from densitylib.tables.columns import measurements, numeric_columns
from densitylib.tables.fields import Frozen, Text
from densitylib.tables.filters import MOST_FILTERS, Filter
from densitylib.tables.reading import ReadOptions
from densitylib.tables.roles import ColumnRoles, Roles, Weighting
from densitylib.tables.samples import SAMPLES

MOST_BY_HAND = 10
BAYESIAN = "bayesian:"  # before a family's key, names the pins of the Bayesian page
Key = Annotated[str, Field(max_length=60)]
Scalar = bool | int | float | Text
Settings = Annotated[dict[Key, Scalar], Field(max_length=12)]
Names = Annotated[tuple[Text, ...], Field(max_length=MOST_COLUMNS)]
# Control -> value, never text from a file. Each control checks its value before using it.
View = Annotated[
    dict[Key, Scalar | Annotated[tuple[Scalar, ...], Field(max_length=200)]], Field(max_length=200)
]


class HandSet(Frozen):
    """A leaderboard row whose settings a person chose."""

    key: Key
    settings: Settings

    @property
    def row_key(self) -> str:
        """It follows the settings, so it cannot come to mean another row."""
        return f"{self.key}#{zlib.crc32(repr(sorted(self.settings.items())).encode()):x}"

    @property
    def model(self) -> RegistryEntry:
        estimator = lookup(self.key, 1).estimator.configured(**self.settings)
        return RegistryEntry(model_label(estimator, ", by hand"), estimator)


class ColumnChoices(ColumnRoles):
    """What was chosen about one column."""

    settings: dict[Key, Settings] = Field(default={}, max_length=100)  # by model key
    by_hand: tuple[HandSet, ...] = Field(default=(), max_length=MOST_BY_HAND)
    view: View = Field(default={})
    # As a label: the levels that are shown alone, and the one that the others are compared with.
    groups: Names = ()
    baseline: Text | None = None

    @model_validator(mode="after")
    def _models_exist(self) -> Self:
        for key in self.settings:
            self.estimator(key)
        self.hand_set_models()
        return self

    def estimator(self, key: str) -> Estimator:
        default = lookup(key.removeprefix(BAYESIAN), 1).estimator
        return default.configured(**self.settings.get(key, {}))

    def hand_set_models(self) -> dict[str, RegistryEntry]:
        return {row.row_key: row.model for row in self.by_hand}


UNCHOSEN = ColumnChoices()


class Study(Weighting):
    """What a person chose about one table. Its fields are the parameters of a link.

    Columns and levels go by name, so a choice outlasts any change to the others.

    Examples
    --------
    >>> study = dl.Study(column="body_mass_g").with_choices("body_mass_g", resolution=25)
    >>> study.about("body_mass_g").resolution, study.about("year").resolution
    (25.0, None)
    """

    version: Literal[2] = 2
    sample: Key | None = "penguins"  # None for a person's own table
    reading: ReadOptions = ReadOptions()
    filters: tuple[Filter, ...] = Field(default=(), max_length=MOST_FILTERS)

    column: Text | None = None
    columns: Names | None = None  # for models of several; with None, the page picks some
    label: Text | None = None  # names the groups

    seed: int = Field(default=0, ge=0, lt=2**32)
    parts: int = Field(default=5, ge=3, le=10)
    last_rows: bool = False

    by_column: dict[Text, ColumnChoices] = Field(default={}, max_length=5000)
    # By control, such as an axis.
    picked_columns: dict[Key, Names] = Field(default={}, max_length=50)
    view: View = Field(default={})
    lab: View = Field(default={})  # goes along to any other table

    @model_validator(mode="after")
    def _sample_exists(self) -> Self:
        if self.sample is not None and self.sample not in SAMPLES:
            raise DataError("There is no such sample.")
        return self

    @property
    def split(self) -> Split:
        return Split(self.seed, self.parts, self.last_rows)

    def about(self, column: str | None) -> ColumnChoices:
        return self.by_column.get(str(column), UNCHOSEN)

    def with_choices(self, column: str, /, **changes: Any) -> Self:
        every = self.by_column | {column: self.about(column).changed(**changes)}
        return self.changed(by_column={name: own for name, own in every.items() if own != UNCHOSEN})

    def with_defaults(self, frame: pd.DataFrame) -> Self:
        """With a column to show."""
        if self.column in numeric_columns(frame):
            return self
        return self.changed(column=next(iter(measurements(frame)), None))

    def roles(self, column: str | None) -> Roles:
        """The weight column is not weighted by itself."""
        own = {name: getattr(self.about(column), name) for name in ColumnRoles.model_fields}
        weights = None if column == self.weights else self.weights
        return Roles(column=column, weights=weights, weight_kind=self.weight_kind, **own)

    def joint_roles(self, columns: Iterable[str]) -> Roles:
        return Roles(columns=tuple(columns), weights=self.weights, weight_kind=self.weight_kind)

    def restricted_to(self, columns: Collection[str]) -> Self:
        """Without the choices that name any other column."""
        return self.renamed(lambda name: name if name in columns else None, lambda _, level: level)

    def renamed(
        self, column: Callable[[str], str | None], level: Callable[[str, str], str | None]
    ) -> Self:
        """With all text from the file replaced. A choice whose text becomes None is dropped.

        `level` takes the column's old name and one of its levels.
        """

        def one(name: str | None) -> str | None:
            return None if name is None else column(name)

        def several(names: Iterable[str]) -> tuple[str, ...]:
            return tuple(new for name in names if (new := column(name)) is not None)

        def levels(name: str, *old: str | None) -> tuple[str, ...]:
            found = (level(name, own) for own in old if own is not None)
            return tuple(new for new in found if new is not None)

        def choices(name: str, old: ColumnChoices) -> ColumnChoices:
            flag = one(old.censor_column)
            marks = (
                levels(old.censor_column, old.censor_level) if flag and old.censor_column else ()
            )
            lost = (old.censor_column and not flag) or (old.censor_level and not marks)
            return old.changed(
                censoring=None if lost else old.censoring,
                censor_column=None if lost else flag,
                censor_level=next(iter(marks), None),
                groups=levels(name, *old.groups),
                baseline=next(iter(levels(name, old.baseline)), None),
            )

        return self.changed(
            column=one(self.column),
            columns=None if self.columns is None else several(self.columns),
            label=one(self.label),
            weights=one(self.weights),
            weight_kind=one(self.weights) and self.weight_kind,
            filters=[
                rule.changed(column=new, levels=levels(rule.column, *rule.levels))
                for rule in self.filters
                if (new := column(rule.column))
            ],
            by_column={
                new: choices(name, own)
                for name, own in self.by_column.items()
                if (new := column(name))
            },
            picked_columns={key: several(names) for key, names in self.picked_columns.items()},
        )


def sample_study(key: str) -> Study:
    return Study(sample=key, **SAMPLES[key].choices)
