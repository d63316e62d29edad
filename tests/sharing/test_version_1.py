"""What version 1 wrote must keep its meaning. Change the code, and never these fixtures."""

import hashlib
import json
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
from densitylib.sharing.study import view_key
from densitylib.tables.samples import SAMPLES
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
    index=[0, 2, 7],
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


def test_what_an_address_leaves_out_keeps_its_default():
    assert_holds(from_query({"version": "1"}).model_dump(mode="json"), PINNED["defaults"])


def test_models_keep_their_keys_and_default_settings():
    for key, pinned in PINNED["models"].items():
        estimator = lookup(key, 1).estimator
        assert_holds(
            {name: getattr(estimator, name, None) for name in estimator.settings()}, pinned
        )


def test_an_address_gives_its_study():
    assert_holds(from_query(query("address")).model_dump(mode="json"), PINNED["address_study"])


def test_a_control_about_a_column_keeps_its_key():
    assert view_key("given", "123456789") == "given:cbf43926"  # CRC-32's check value


@pytest.mark.parametrize("key", sorted(SAMPLES | PINNED["samples"]))
def test_a_sample_keeps_its_rows(key):
    assert digest(SAMPLES[key].load()) == PINNED["samples"].get(key)


@pytest.mark.parametrize("link", ["stored", "inline"])
def test_a_link_gives_its_table_and_study(link):
    snapshot = links.load(query(link), Store(str(FOLDER)))
    pd.testing.assert_frame_equal(snapshot.frame, SHARED, check_exact=True)
    assert_holds(snapshot.study.model_dump(mode="json"), PINNED["snapshot_study"])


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
