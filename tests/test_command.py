import json
import subprocess
import sys

import pytest
from playwright.sync_api import expect

import densitylib as dl
from densitylib.cli import main
from densitylib.home import DASHBOARD
from tests import driving

PENGUINS = str(DASHBOARD / "sample_data" / "penguins.csv")


def test_compare_prints_the_leaderboard_of_a_measurement(capsys):
    main(["compare", PENGUINS])
    printed = capsys.readouterr().out
    assert printed.startswith("bill_length_mm: 342 rows used, 2 left out")
    assert "Not ranked: poisson" in printed


@pytest.mark.parametrize("columns", [["body_mass_g"], ["body_mass_g", "bill_depth_mm"]])
def test_json_has_the_librarys_numbers(capsys, columns):
    main(["compare", PENGUINS, "--json", *(f"--column={name}" for name in columns)])
    scores = {row["key"]: row["score"] for row in json.loads(capsys.readouterr().out)["table"]}
    assert scores == pytest.approx(
        dl.compare(dl.read_table(PENGUINS)[columns]).table.score.to_dict()
    )


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["nowhere.csv"], "nowhere.csv"),
        ([PENGUINS, "--column", "mass"], "no column “mass”"),
        ([PENGUINS, "--column", "species"], "plain numbers"),
        ([PENGUINS, "--decimal", "x"], "decimal"),
    ],
)
def test_bad_input_exits_with_its_cause(arguments, cause):
    with pytest.raises(SystemExit, match=cause):
        main(["compare", *arguments])


def test_an_installed_wheel_serves_the_dashboard_from_any_folder(tmp_path):
    install = ["install", "--quiet", "--no-deps", "--target", tmp_path, DASHBOARD]
    subprocess.run([sys.executable, "-m", "pip", *install], check=True)
    packaged = tmp_path / "densitylib" / "dashboard"
    assert {page.name for page in (packaged / "pages").glob("*.py")} == {
        page.name for page in (DASHBOARD / "pages").glob("*.py")
    }
    (packaged / "sample_data" / "penguins.csv").write_text(
        "packaged\n" + "\n".join(map(str, range(40)))
    )
    with driving.chromium() as browser, driving.server(PYTHONPATH=str(tmp_path)) as address:
        page = driving.new_visitor(browser)
        page.goto(f"{address}/kde")
        expect(page.get_by_text("packaged in Penguins")).to_be_visible()
        expect(page.get_by_text("How it works")).to_be_visible()
        expect(page.locator("html")).to_have_css("font-size", "15px")
