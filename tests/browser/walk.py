"""The controls that the random walk uses, and a plain model of what they should show.

To add a page to the walk, list its controls in `CONTROLS`.
"""

import copy
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from tests.data import rng

TABLE, COLUMN, LABEL, LAB = "table", "column", "label", "lab"
ONE_COLUMN_PAGES = (
    "Data",
    "Leaderboard",
    "Answers",
    "Parametric",
    "Bayesian",
    "Histogram",
    "KDE",
    "Mixture",
)
JOINT = "Multivariate and PCA"
READ, ROLES, FILTER = "Change how it is read", "Weights and censoring", "Filter rows"
RIGHT = "A flag marks rows that are at least their value"


def upload(seed):
    """Two of these have the same column names, so a choice that strays to the other one works."""
    random, rows = rng(seed), 150 + 30 * seed
    return pd.DataFrame(
        {
            "hours": random.normal(500, 80, rows).round(1),
            "mass": random.normal(70, 9, rows).round(1),
            "width": random.normal(40, 4, rows).round(1),
            "units": random.integers(1, 4, rows),
            "site": np.resize(["east", "north", "south", "west"], rows),
            "status": random.choice(["done", "open"], rows, p=[0.8, 0.2]),
        }
    )


UPLOADS = {"first.csv": upload(1), "second.csv": upload(2)}
SAMPLE = "Penguins"
OWN_NAMES = {
    "measurements": ["hours", "mass", "width"],
    "weights": "units",
    "label": "site",
    "levels": ["east", "north", "south", "west"],
    "flag": "status",
    "mark": "open",
}
NAMES = dict.fromkeys(UPLOADS, OWN_NAMES) | {
    SAMPLE: {
        "measurements": ["bill_length_mm", "bill_depth_mm", "flipper_length_mm", "body_mass_g"],
        "weights": "year",
        "label": "species",
        "levels": ["Adelie", "Chinstrap", "Gentoo"],
        "flag": "sex",
        "mark": "male",
    }
}


@dataclass(frozen=True, eq=False)
class Control:
    label: str
    kind: str  # toggle, text, number, select, radio, list or tab
    pages: tuple
    owner: str
    path: tuple  # to its value in the owner's part of the study
    options: object  # what is shown -> what is stored; or a function of the table's names
    default: object = ""  # what is shown at first; None if that is up to the data
    panel: str | None = None
    needs: str | None = None  # the label of a control that must be set before this one is there
    clears: tuple = ()

    def choices(self, table):
        found = self.options(NAMES[table]) if callable(self.options) else self.options
        return found if isinstance(found, dict) else {own: own for own in found}


def typed(*numbers):
    return {"": None} | {str(number): number for number in numbers}


SWITCH, DATA = (True, False), ("Data",)
CONTROLS = [
    Control(
        "Column",
        "select",
        (*ONE_COLUMN_PAGES, "Groups", JOINT, "Lab"),
        TABLE,
        ("column",),
        lambda names: names["measurements"][:3],
        None,
    ),
    Control("Log axis", "toggle", ONE_COLUMN_PAGES, COLUMN, ("view", "log_axis"), SWITCH, False),
    Control("Resolution", "text", DATA, COLUMN, ("resolution",), typed(0.5, 2), panel=READ),
    Control("Lower cut-off", "text", DATA, COLUMN, ("truncation", 0), typed(5), panel=READ),
    Control(
        "Weight column",
        "select",
        DATA,
        TABLE,
        ("weights",),
        lambda names: {"Every row counts once": None, names["weights"]: names["weights"]},
        "Every row counts once",
        ROLES,
        clears=("It holds",),
    ),
    Control(
        "It holds",
        "radio",
        DATA,
        TABLE,
        ("weight_kind",),
        {"Survey weights": "survey"},
        "",
        ROLES,
        "Weight column",
    ),
    Control(
        "Censoring",
        "select",
        DATA,
        COLUMN,
        ("censoring",),
        {"None": None, RIGHT: "right"},
        "None",
        ROLES,
        clears=("Flag column", "Its value on a censored row"),
    ),
    Control(
        "Flag column",
        "select",
        DATA,
        COLUMN,
        ("censor_column",),
        lambda names: [names["flag"]],
        "",
        ROLES,
        "Censoring",
    ),
    Control(
        "Its value on a censored row",
        "select",
        DATA,
        COLUMN,
        ("censor_level",),
        lambda names: [names["mark"]],
        "",
        ROLES,
        "Flag column",
    ),
    Control(
        "Filter by",
        "list",
        DATA,
        TABLE,
        ("filters", "*", "column"),
        lambda names: [names["label"]],
        (),
        FILTER,
        clears=("{label}",),
    ),
    Control(
        "{label}",
        "list",
        DATA,
        TABLE,
        ("filters", 0, "levels"),
        lambda names: names["levels"],
        (),
        FILTER,
        "Filter by",
    ),
    Control(
        "Show every model", "toggle", ("Leaderboard",), TABLE, ("view", "all_models"), SWITCH, False
    ),
    Control(
        "Rows held out",
        "select",
        ("Leaderboard",),
        TABLE,
        ("parts",),
        {"A fifth": 5, "A third": 3},
        "A fifth",
        "Split",
    ),
    Control(
        "Test on the last rows",
        "toggle",
        ("Leaderboard",),
        TABLE,
        ("last_rows",),
        SWITCH,
        False,
        "Split",
    ),
    Control(
        "Percentile",
        "number",
        ("Answers",),
        TABLE,
        ("view", "percentile"),
        {"75": 75, "12.5": 12.5},
        None,
    ),
    Control(
        "Model",
        "select",
        ("Answers", "Groups"),
        COLUMN,
        ("view", "model"),
        {"Normal": "normal", "Lognormal": "lognormal"},
        "Ensemble (recommended)",
    ),
    Control(
        "Levels shown alone",
        "list",
        ("Groups",),
        LABEL,
        ("groups",),
        lambda names: names["levels"][1:],
        (),
        "Choose groups",
    ),
    Control(
        "parametric",
        "tab",
        ("Parametric",),
        TABLE,
        ("view", "parametric_view"),
        ("CDF", "Density"),
        "Density",
    ),
    Control(
        "bayesian", "tab", ("Bayesian",), TABLE, ("view", "bayesian_view"), ("CDF", "Q-Q"), None
    ),
    Control(
        "Bins",
        "select",
        ("Histogram",),
        COLUMN,
        ("settings", "histogram", "binning"),
        {"Equal width": None, "Equal count": "equal_count"},
        "Equal width",
    ),
    Control(
        "Chosen by",
        "select",
        ("KDE",),
        COLUMN,
        ("settings", "kde", "bandwidth"),
        {"Validation": None, "Sheather-Jones": "sheather_jones"},
        "Validation",
    ),
    Control(
        "Fitted by",
        "select",
        ("Mixture",),
        COLUMN,
        ("view", "mixture_method"),
        {"EM": "mixture", "Variational Bayes": "mixture_variational"},
        "EM",
    ),
    Control(
        "Columns",
        "list",
        (JOINT,),
        TABLE,
        ("columns",),
        lambda names: names["measurements"],
        None,
        "Columns",
    ),
    Control(
        "lab",
        "tab",
        ("Lab",),
        LAB,
        ("experiment",),
        ("Estimators", "Central limit"),
        "Five methods",
    ),
    Control("Seed", "number", ("Lab",), LAB, ("lab_seed",), {"3": 3, "4": 4}, "0"),
]
BY_LABEL = {control.label: control for control in CONTROLS}
# The first word of an item under the heading -> the controls that it stands for.
ITEMS = {
    "Filter": ("{label}", "Filter by"),
    "Survey": ("It holds", "Weight column"),
    "Weights": ("Weight column",),
    "Split": ("Rows held out", "Test on the last rows"),
    "Censoring": ("Censoring", "Flag column", "Its value on a censored row"),
    "Cut-offs": ("Lower cut-off",),
    "Resolution": ("Resolution",),
}


@dataclass
class RegistryEntry:
    """What the person chose, as (table, column, control) -> what the control shows."""

    page: str = "Data"
    table: str = SAMPLE
    chosen: dict = field(default_factory=dict)
    history: list = field(default_factory=list)

    @property
    def column(self):
        return self.chosen.get((self.table, None, "Column"), NAMES[self.table]["measurements"][0])

    def key(self, control, column=None):
        owner = {COLUMN: column or self.column, LABEL: NAMES[self.table]["label"]}
        return None if control.owner == LAB else self.table, owner.get(control.owner), control.label

    def shown(self, label, column=None):
        if label == "Column":
            return self.column
        return self.chosen.get(self.key(BY_LABEL[label], column), BY_LABEL[label].default)

    def is_set(self, label, column=None):
        return self.shown(label, column) != BY_LABEL[label].default

    def set(self, control, shown):
        self.remember()
        self.forget(*control.clears)
        self.chosen[self.key(control)] = shown

    def forget(self, *labels, column=None):
        for label in labels:
            self.chosen.pop(self.key(BY_LABEL[label], column), None)

    def remember(self):
        self.history.append(copy.deepcopy((self.page, self.table, self.chosen)))

    def back(self):
        """An address holds one table's choices and the Lab's. The other tables keep theirs."""
        self.page, self.table, before = self.history.pop()
        mine = (None, self.table)
        self.chosen = {key: shown for key, shown in self.chosen.items() if key[0] not in mine}
        self.chosen |= {key: shown for key, shown in before.items() if key[0] in mine}

    def reload(self):
        self.chosen = {k: v for k, v in self.chosen.items() if k[0] in (None, self.table)}

    def joint_columns(self):
        if (chosen := self.shown("Columns")) is not None:
            return list(chosen)
        names = NAMES[self.table]["measurements"]
        plain = [name for name in names if not self.is_special(name)]
        return plain if len(plain) > 1 else None  # then it is up to the table

    def is_special(self, column):
        return self.is_set("Censoring", column) or self.is_set("Lower cut-off", column)

    def items(self, columns):
        """(first word, column) of each item under the heading."""
        weights = "Survey" if self.is_set("It holds") else "Weights"
        own = {
            "Filter": self.is_set("{label}"),
            weights: self.is_set("Weight column"),
            "Split": any(map(self.is_set, ITEMS["Split"])),
        }
        return [(word, None) for word in own if own[word]] + [
            (word, column)
            for column in columns
            for word in ("Censoring", "Cut-offs", "Resolution")
            if self.is_set(ITEMS[word][0], column)
        ]

    def next_question(self):
        """The control that a half-made choice is waiting for."""
        waiting = (c for c in CONTROLS if c.needs and c.kind != "list" and self.is_set(c.needs))
        return next((control for control in waiting if not self.is_set(control.label)), None)

    def levels(self):
        return self.shown("{label}") or NAMES[self.table]["levels"]
