import re

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import densitylib as dl
from tests import driving
from tests.data import rng, two_humps

CHART = ".js-plotly-plot"


def table(values, name="x"):
    columns = {name: values, "other": values + rng(1).normal(0, values.std(), len(values))}
    frame = pd.DataFrame(columns | {"kind": rng(2).choice(["a", "b"], len(values))})
    return frame.to_csv(index=False).encode()


def test_upload_a_file_and_read_the_leaderboard(page, dashboard):
    x = rng().gamma(3, 2, 400).round(2)
    page.goto(dashboard)
    expect(page.locator(CHART)).to_be_visible()
    driving.upload(page, "doses.csv", table(x, "dose"))
    expect(page.get_by_text("Rows used 400")).to_be_visible()
    driving.go_to(page, "Leaderboard")

    board = dl.compare(x)
    expected = board.table
    expect(page.get_by_text("dose in doses.csv")).to_be_visible()
    simplest = expected.model[board.simplest_close]
    expect(page.get_by_text(f"as good is “{simplest}”")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("button", name="CSV").first.click()
    downloaded = pd.read_csv(download.value.path(), index_col="key")
    np.testing.assert_allclose(downloaded.score, expected.score)


def test_controls_show_the_study_after_a_page_switch_or_a_second_upload(page, dashboard):
    skewed = rng().lognormal(0, 2, 300)
    content = pd.DataFrame({"id": range(300), "wait": skewed}).to_csv(index=False).encode()
    page.goto(dashboard)
    driving.settle(page)
    driving.upload(page, "first.csv", content)
    driving.go_to(page, "Histogram")
    expect(page.get_by_role("combobox", name="Column")).to_have_value("wait")
    expect(page.get_by_label("Log axis")).to_be_checked()
    driving.go_to(page, "Data")
    driving.upload(page, "second.csv", content)
    expect(page.get_by_role("combobox", name="Table or sample")).to_have_value("second.csv")


def test_an_upload_reaches_only_its_uploader(browser, page, dashboard):
    page.goto(dashboard)
    driving.settle(page)
    driving.upload(page, "private.csv", table(two_humps(90), "salary"))
    expect(page.get_by_text("salary in private.csv")).to_be_visible()
    other = driving.new_visitor(browser)
    other.goto(page.url)
    expect(other.get_by_text("Choose the file again")).to_be_visible()
    assert other.locator(CHART).count() == 0
    other.context.close()


@pytest.mark.parametrize(
    "address", ["leaderboard", "parametric", "bayesian", "histogram", "kde", "mixture"]
)
def test_a_page_opens_by_its_address_on_a_fresh_server(page, address):
    with driving.server() as dashboard:
        page.goto(f"{dashboard}/{address}")
        expect(page.locator(CHART).first).to_be_in_viewport(ratio=0.9)
        expect(page.get_by_text("bill_length_mm in Penguins")).to_be_visible()
        driving.settle(page)


def test_opening_and_closing_a_panel_leaves_the_censoring(page, dashboard):
    page.goto(f"{dashboard}/?sample=lifetimes")
    driving.settle(page)
    for target in ("Log axis", "Weights and censoring", "Weights and censoring", "Log axis"):
        page.get_by_text(target, exact=True).filter(visible=True).click()
        driving.settle(page)
    expect(page.get_by_text(re.compile(r"Rows used 600 \(\d+ censored\)"))).to_be_visible()
    page.get_by_role("button", name="Censoring of hours").click()
    expect(page.get_by_role("button", name="Treat as censored")).to_be_visible()
    page.go_back()
    expect(page.get_by_role("button", name="Censoring of hours")).to_be_visible()
