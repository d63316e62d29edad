import json
import re
import subprocess
import sys

import pytest
from playwright.sync_api import expect

import densitylib as dl
from densitylib.cli import main
from densitylib.home import DASHBOARD
from densitylib.tables.samples import SAMPLES
from tests import driving

PENGUINS = str(DASHBOARD / "sample_data" / "penguins.csv")


def test_compare_prints_the_leaderboard_of_a_measurement(capsys):
    main(["compare", PENGUINS])
    printed = capsys.readouterr().out
    assert printed.startswith("bill_length_mm: 342 rows used, 2 left out")
    assert "Not ranked: poisson" in printed


def test_compare_gives_the_verdict_and_warns_of_a_repeated_table(capsys, tmp_path):
    SAMPLES["penguins"].load().iloc[[*range(344)] * 2].to_csv(
        file := tmp_path / "a.csv", index=False
    )
    main(arguments := ["compare", str(file), "--column=flipper_length_mm"])
    printed = capsys.readouterr().out
    assert "pasted in 2 times" in printed
    assert "Shape: two humps" in printed
    main([*arguments, "--json"])
    assert all(said in printed for said in json.loads(capsys.readouterr().out)["verdict"].values())


@pytest.mark.parametrize("columns", [["body_mass_g"], ["body_mass_g", "bill_depth_mm"]])
def test_json_has_the_librarys_numbers(capsys, columns):
    main(["compare", PENGUINS, "--json", *(f"--column={name}" for name in columns)])
    scores = {row["key"]: row["score"] for row in json.loads(capsys.readouterr().out)["table"]}
    assert scores == pytest.approx(
        dl.compare(dl.read_table(PENGUINS)[columns]).table.score.to_dict()
    )


def test_censored_answers_and_the_saved_model_are_the_librarys(capsys, tmp_path):
    frame = SAMPLES["lifetimes"].load()
    frame.to_csv(file := tmp_path / "lives.csv", index=False)
    asked = ["--percentile=10", "--above=1000", "--model=weibull", f"--save={tmp_path / 'm.json'}"]
    main(["compare", str(file), "--right-censored=status=running", "--json", *asked])
    answers = json.loads(capsys.readouterr().out)["answers"]
    ends = frame.hours, frame.hours.where(frame.status == "failed")
    board = dl.compare(dl.Observations.from_bounds(*ends))
    for answer, statistic in zip(
        answers, (lambda d: d.ppf(0.1), lambda d: d.sf(1000)), strict=True
    ):
        printed = answer["value"], answer["low"], answer["high"]
        assert printed == pytest.approx(board.estimate(statistic, "weibull"))
    saved = dl.Density.from_json((tmp_path / "m.json").read_text())
    assert saved.params == pytest.approx(board.models["weibull"].params)
    main(["compare", str(file), "--right-censored=status=running", *asked])
    assert re.search(r"10th percentile: [\d.]+ \([\d.]+ to [\d.]+\)", capsys.readouterr().out)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["nowhere.csv"], "nowhere.csv"),
        ([PENGUINS, "--column", "mass"], "no column “mass”"),
        ([PENGUINS, "--column", "species"], "plain numbers"),
        ([PENGUINS, "--decimal", "x"], "decimal"),
        ([PENGUINS, "--right-censored", "sex"], "status=running"),
        ([PENGUINS, "--left-censored", "sex=Male"], "female, male"),
        ([PENGUINS, "--percentile", "100"], "between 0 and 100"),
        ([PENGUINS, "--model", "poisson"], "needs counts"),
        ([PENGUINS, "--save", PENGUINS], "overwrite"),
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
