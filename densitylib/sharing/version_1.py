"""Studies of format version 1, which held one column's choices and counted groups by position."""

import zlib
from contextlib import suppress
from typing import Any, Literal, Self

import pandas as pd
from pydantic import Field, model_validator

from densitylib.analysis.groups.levels import USUAL_GROUPS, Levels, level_names
from densitylib.core.errors import DataError
from densitylib.estimators.parametric.density import FAMILIES
from densitylib.sharing.study import BAYESIAN, ColumnChoices, Key, Names, Study, View
from densitylib.tables.columns import column_named
from densitylib.tables.fields import Text
from densitylib.tables.filters import MOST_FILTERS, Filter, filtered
from densitylib.tables.reading import ReadOptions
from densitylib.tables.roles import ColumnRoles, Weighting, observations

# Where each control of the one `view` went. The others stay in the study's `view`.
COLUMN_CONTROLS = (
    *("log_axis", "sharp", "model", "overlay", "family", "surface_pair", "mixture_method"),
    *("bayes_model", "bayes_parameter", "rows_seen", "above_value", "below_value"),
    *("between_low", "between_high", "outside_low", "outside_high"),
)
LAB_CONTROLS = (
    *("experiment", "lab_seed", "contest_data", "rows_source", "rows_shown", "rows_repeats"),
    *("overfit_source", "overfit_method", "overfit_rows", "overfit_step", "matching_source"),
    *("matching_rows", "lesson", "theta", "prior_sd", "sample_rows", "tolerance"),
    *("limit_source", "limit_rows"),
)
COLUMN_PICKERS = (
    "joint_x",
    "joint_y",
    "joint_target",
    "joint_given",
    "joint_grid",
    "joint_related",
)
_BY_POSITION = ("given:", "typed:", "groups:", "baseline", "plane_")


class StudyV1(Weighting, ColumnChoices):
    version: Literal[1] = 1
    sample: Key | None = "penguins"
    reading: ReadOptions = ReadOptions()
    filters: tuple[Filter, ...] = Field(default=(), max_length=MOST_FILTERS)
    column: Text | None = None
    columns: Names = ()
    label: Text | None = None
    seed: int = 0
    parts: int = 5
    last_rows: bool = False

    @model_validator(mode="after")
    def _is_valid_today(self) -> Self:
        self.without_table()
        return self

    def without_table(self) -> Study:
        """The choices that need no table to be understood."""
        shared = Study.model_fields.keys() & StudyV1.model_fields.keys() - {"version", "view"}
        fields = {name: getattr(self, name) for name in shared} | {"columns": self.columns or None}
        lab = {key: value for key, value in self.view.items() if key in LAB_CONTROLS}
        if self.seed and lab.get("experiment", "Five methods") == "Five methods":
            lab["lab_seed"] = self.seed
        return Study.model_validate(fields | {"lab": lab})

    def migrated(self, frame: pd.DataFrame) -> Study:
        study = self.without_table().with_defaults(frame)
        view = {key: value for key, value in self.view.items() if key not in LAB_CONTROLS}
        picked = {key: _tuple(view.pop(key)) for key in COLUMN_PICKERS if key in view}
        if view.get("several") and "overlay" in view:
            view["joint_overlay"] = view.pop("overlay")
        if study.column is not None:
            own = {key: view.pop(key) for key in COLUMN_CONTROLS if key in view}
            study = study.with_choices(study.column, **self._column_choices(own))
        for name in frame.columns:
            for control in ("given", "typed"):
                if (key := _view_key(control, name)) in view:
                    own = study.about(name).view | {control: view[key]}
                    study = study.with_choices(name, view=own)
        with suppress(DataError):  # the page will name the cause
            study, axes = _with_groups(study, view, frame)
            picked |= axes
        return study.changed(
            view={key: value for key, value in view.items() if not key.startswith(_BY_POSITION)},
            picked_columns={
                key: [name for name in names if name in frame.columns]
                for key, names in picked.items()
            },
        )

    def _column_choices(self, view: View) -> dict[str, Any]:
        row_keys = {f"{row.key}#{at}": row.row_key for at, row in enumerate(self.by_hand, 1)}
        if "model" in view:
            view["model"] = row_keys.get(str(view["model"]), view["model"])
        if "overlay" in view:
            view["overlay"] = tuple(row_keys.get(key, key) for key in _tuple(view["overlay"]))
        settings, family = dict(self.settings), str(view.get("bayes_model"))
        if family in FAMILIES and family in settings:  # the two pages shared their pins
            settings[BAYESIAN + family] = settings[family]
        roles = {name: getattr(self, name) for name in ColumnRoles.model_fields}
        if None in (self.censoring, self.censor_column):  # half a choice had no effect
            roles |= dict.fromkeys(("censoring", "censor_column", "censor_level"))
        return roles | {"settings": settings, "by_hand": self.by_hand, "view": view}


def _view_key(control: str, column: str) -> str:
    return f"{control}:{zlib.crc32(column.encode()):x}"


def _tuple(value: Any) -> tuple[Any, ...]:
    return value if isinstance(value, tuple) else (value,)


def _with_groups(study: Study, view: View, frame: pd.DataFrame) -> tuple[Study, dict[str, Any]]:
    """With names for the positions of groups; and the names of the plane's axes."""
    if not any(key.startswith(_BY_POSITION) for key in view):
        return study, {}
    label, rows = study.label, filtered(frame, study.filters)
    axes: dict[str, Any] = {}
    for name in rows.columns:
        if codes := _tuple(view.get(_view_key("groups", name), ())):
            names = dict(enumerate(level_names(rows[name])))
            study = study.with_choices(name, groups=[names[at] for at in codes if at in names])
    if label and "baseline" in view:
        data = observations(rows, study.roles(study.column), study.seed)
        levels, picked = (
            Levels.from_label(data, column_named(rows, label)),
            study.about(label).groups,
        )
        alone = levels.codes_of(picked) or levels.largest(USUAL_GROUPS)
        baseline = dict(enumerate(levels.groups(alone))).get(view["baseline"])  # type: ignore[arg-type]
        if baseline and baseline.levels == 1:
            study = study.with_choices(label, baseline=baseline.name)
        elif baseline or view["baseline"] == -1:
            compared = {"compared": "others" if baseline else "own"}
            study = study.with_choices(label, view=study.about(label).view | compared)
    if "plane_x" in view or "plane_y" in view:
        data = observations(rows, study.joint_roles(study.columns or ()), study.seed)
        usable: dict[Any, str] = dict(enumerate(name for name in data.names if name != label))
        axes = {key: (usable.get(view[key]),) for key in ("plane_x", "plane_y") if key in view}
    return study, axes
