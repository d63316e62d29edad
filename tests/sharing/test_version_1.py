"""What version 1 wrote must keep its meaning. Change the code, and never these fixtures."""

import hashlib
import json
import zlib
from pathlib import Path
from urllib.parse import parse_qsl

import numpy as np
import pandas as pd
import pytest

import densitylib as dl
from densitylib.estimators.registry import lookup
from densitylib.sharing import links
from densitylib.sharing.address import from_query
from densitylib.sharing.store import Store
from densitylib.sharing.study import BAYESIAN, HandSet
from densitylib.tables.samples import SAMPLES
from densitylib.ui.shell.table import sample_table
from tests.sharing import saved_models

FOLDER = Path(__file__).parent / "version_1"
PINNED = json.loads((FOLDER / "links.json").read_text())
SHARED = pd.DataFrame(
    {
        "hours": [12.5, np.nan, 800.0],
        "units": [1, 4, 2],
        "lead": pd.arrays.IntervalArray.from_arrays([-np.inf, 2, 3], [0.5, 2, np.inf], "both"),
        "status": pd.array(["failed", None, "running"], dtype="str"),
        "grade": pd.Categorical(["b", "a", "b"]),
        "passed": [True, False, True],
        "day": np.array(["2024-01-31", "NaT", "2024-03-01"], "datetime64[us]"),
    },
    index=pd.Index([1, 3, 8], name="row"),  # stored as 0, 2 and 7, and shown from 1
)


def query(name):
    return dict(parse_qsl(PINNED[name], keep_blank_values=True))


def digest(frame):
    return hashlib.sha256(
        frame.to_csv(float_format="%.12g", lineterminator="\n").encode()
    ).hexdigest()


def assert_holds(actual, pinned):
    """Later releases may add fields."""
    assert {name: actual[name] for name in pinned} == pinned


def opened(query=None, **fields):
    query = query or {"version": "1"} | {
        k: v if isinstance(v, str) else json.dumps(v) for k, v in fields.items()
    }
    return from_query(query, sample_table("penguins").frame)


def flat(study):
    """The study as version 1 laid it out."""
    fields, own = study.model_dump(mode="json"), study.about(study.column).model_dump(mode="json")
    filters = [{k: rule[k] for k in ("column", "levels", "limits")} for rule in fields["filters"]]
    merged = {"view": fields["view"] | own["view"], "columns": fields["columns"] or []}
    return fields | own | merged | {"filters": filters}


def test_what_an_address_leaves_out_keeps_its_default():
    assert_holds(flat(opened()), PINNED["defaults"] | {"column": "bill_length_mm", "version": 2})


def test_models_keep_their_keys_and_default_settings():
    for key, pinned in PINNED["models"].items():
        estimator = lookup(key, 1).estimator
        assert_holds(
            {name: getattr(estimator, name, None) for name in estimator.settings()}, pinned
        )


def test_an_address_gives_its_study():
    assert_holds(flat(opened(query("address"))), PINNED["address_study"])


def key_about(control, column):
    return f"{control}:{zlib.crc32(column.encode()):x}"


def test_a_value_typed_for_a_column_stays_with_it():
    view = {
        key_about("given", "body_mass_g"): 4100.0,
        "joint_given": ["body_mass_g"],
        "joint_x": "year",
    }
    study = opened(view=view)
    assert study.about("body_mass_g").view == {"given": 4100.0}
    assert study.picked_columns == {"joint_given": ("body_mass_g",), "joint_x": ("year",)}
    assert study.view == {}


@pytest.mark.parametrize(
    ("islands", "names"),
    [([], ("Chinstrap",)), (["Biscoe"], ("Gentoo",))],  # positions were counted after the filters
)
def test_groups_picked_by_position_get_their_names(islands, names):
    filters = [{"column": "island", "levels": islands}]
    study = opened(label="species", filters=filters, view={key_about("groups", "species"): [1]})
    assert study.about("species").groups == names


@pytest.mark.parametrize(
    ("position", "baseline", "view"),
    [(-1, None, {"compared": "own"}), (0, "Gentoo", {}), (1, None, {"compared": "others"})],
)
def test_the_baseline_keeps_its_group(position, baseline, view):
    picked = {key_about("groups", "species"): [2], "baseline": position}
    choices = opened(label="species", view=picked).about("species")
    assert (choices.baseline, choices.view) == (baseline, view)


def test_the_planes_axes_get_their_names():
    columns = ["bill_depth_mm", "year", "body_mass_g", "bill_length_mm"]
    study = opened(label="year", columns=columns, view={"plane_x": 1, "plane_y": 2})
    assert study.picked_columns == {"plane_x": ("body_mass_g",), "plane_y": ("bill_length_mm",)}


def test_rows_set_by_hand_stay_chosen_and_ticked():
    rows = [{"key": "kde", "settings": {"bandwidth": width}} for width in (1.0, 2.0)]
    study = opened(by_hand=rows, view={"model": "kde#2", "overlay": ["kde#1", "gamma"]})
    first, second = (HandSet(**row).row_key for row in rows)
    assert study.about(study.column).view == {"model": second, "overlay": (first, "gamma")}


def test_a_pin_still_reaches_the_bayesian_model_that_showed_it():
    study = opened(settings={"gamma": {"shape": 60.0}}, view={"bayes_model": "gamma"})
    assert study.about(study.column).settings[BAYESIAN + "gamma"] == {"shape": 60.0}


def test_the_labs_settings_leave_the_view():
    study = opened(view={"experiment": "Central limit", "lab_seed": 4.0, "kde_view": "CDF"})
    assert (study.lab, study.view) == (
        {"experiment": "Central limit", "lab_seed": 4},
        {"kde_view": "CDF"},
    )


def test_a_recipients_own_address_keeps_the_censoring():
    snapshot = links.load(query("inline"), None)
    address = {"version": "1", "sample": "", "column": "hours", "seed": "9"}
    study = links.study_in(address | {"censoring": '"right"', "censor_column": "status"}, snapshot)
    assert (study.seed, study.about("hours").censor_level) == (9, "running")


@pytest.mark.parametrize("key", sorted(SAMPLES | PINNED["samples"]))
def test_a_sample_keeps_its_rows(key):
    assert digest(SAMPLES[key].load()) == PINNED["samples"].get(key)


@pytest.mark.parametrize("link", ["stored", "inline"])
def test_a_link_gives_its_table_and_study(link):
    snapshot = links.load(query(link), Store(str(FOLDER)))
    pd.testing.assert_frame_equal(snapshot.frame, SHARED, check_exact=True)
    assert_holds(flat(snapshot.study), PINNED["snapshot_study"])


def test_a_deleting_address_still_finds_its_snapshot():
    assert links.key_of(query("deletion")["delete"]) == query("stored")["link"]


@pytest.mark.parametrize("entry", saved_models.saved(), ids=lambda e: e["saved"]["model"]["kind"])
def test_a_saved_model_gives_its_numbers(entry):
    density = dl.Density.from_json(json.dumps(entry["saved"]))
    for method in entry.keys() - {"x", "saved"}:
        np.testing.assert_allclose(getattr(density, method)(entry["x"]), entry[method], rtol=1e-6)


def test_every_kind_of_density_and_every_family_has_a_saved_model():
    assert not saved_models.missing(), "run: python -m tests.sharing.saved_models"


def test_a_newer_model_is_refused_by_name():
    newer = saved_models.saved()[0]["saved"] | {"version": 2}
    with pytest.raises(dl.DataError, match="newer"):
        dl.Density.from_json(json.dumps(newer))
