import runpy
import zlib
from urllib.parse import quote

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import densitylib as dl
from tests import driving
from tests.driving import go_to, settle, upload
from tests.sharing.s3 import BUCKET, s3_environment

RNG = np.random.default_rng(0)
TABLE = pd.DataFrame(
    {
        "dose": RNG.gamma(3, 2, 150).round(2),
        "private_pay": RNG.normal(50, 5, 150).round(1),
        "private_ward": ["private north", "private south", "private east"] * 50,
    }
)
CSV = TABLE.to_csv(index=False).encode()
BASE_PATH = "/density-lab"  # it ends like the address of a page


def visit(browser, url):
    page = driving.new_visitor(browser)
    page.goto(url)
    settle(page)
    return page


def choose(page, label, option):
    page.get_by_role("combobox", name=label).last.click()
    page.get_by_role("option", name=option, exact=True).click()
    settle(page)


def open_dialog(page, button):
    page.get_by_role("button", name=button).first.click()
    dialog = page.get_by_role("dialog")
    expect(dialog).to_be_visible()
    settle(page)
    return dialog


def create_link(dialog):
    dialog.get_by_role("button", name="Create link").click()
    expect(dialog.locator("pre code").first).to_be_visible()
    settle(dialog.page)
    return dialog.locator("pre code").all_inner_texts()


def numbers(page):
    """The name, x and y of every trace, once all of the page's charts are drawn."""
    return page.wait_for_function(
        """() => {
            const charts = [...document.querySelectorAll('[data-testid=stPlotlyChart]')]
                .map(box => box.querySelector('.js-plotly-plot')?._fullData);
            return charts.length && charts.every(Boolean)
                && charts.flat().map(trace => [trace.name, String(trace.x), String(trace.y)]);
        }"""
    ).json_value()


def test_a_link_outlives_the_server_and_carries_only_what_is_shared(browser, tmp_path):
    hosting = {
        "port": driving.free_port(),
        "base_path": BASE_PATH,
        "STREAMLIT_SERVER_BASE_URL_PATH": BASE_PATH,
        "DENSITYLIB_STORE": str(tmp_path),
    }
    with driving.server(**hosting) as address:
        page = visit(browser, address)
        upload(page, "private.csv", CSV)
        page.get_by_role("button", name="Filter rows").click()
        choose(page, "Filter by", "private_ward")
        page.get_by_text("Filter by").click()  # closes the list
        choose(page, "ward", "private south")
        page.mouse.click(1000, 20)  # closes the list
        page.mouse.click(1000, 20)  # and the popover
        go_to(page, "Groups")  # gives an unshared column a role
        go_to(page, "Leaderboard")
        page.get_by_text("Show every model").click()
        settle(page)
        on_leaderboard = numbers(page)
        go_to(page, "KDE")
        choose(page, "Chosen by", "Manual")
        page.get_by_role("tab", name="CDF").click()
        settle(page)
        on_kde = numbers(page)
        assert "south" not in page.url

        dialog = open_dialog(page, "Share")
        expect(dialog).to_contain_text("50 rows of dose. Anyone who has the link can read them")
        expect(dialog).to_contain_text("Only this computer")
        assert not list(tmp_path.iterdir())
        link, deletion = create_link(dialog)
        assert link.startswith(f"{address}/kde?link=")
        page.context.close()

    (file,) = tmp_path.iterdir()
    stored = file.read_bytes()
    assert b"private" not in zlib.decompress(stored)

    with driving.server(**hosting):
        guest = visit(browser, link)
        assert numbers(guest) == on_kde
        go_to(guest, "Leaderboard")
        assert numbers(guest) == on_leaderboard
        go_to(guest, "Data")
        assert "private" not in guest.content() + guest.url
        assert create_link(open_dialog(guest, "Share"))[0].startswith(f"{address}")
        guest.reload()
        settle(guest)
        expect(guest.get_by_text("dose in a shared table")).to_be_visible()

        guest.goto(deletion)
        settle(guest)
        assert file.read_bytes() == stored
        guest.get_by_role("button", name="Delete the link").click()
        expect(guest.get_by_text("are deleted")).to_be_visible()
        assert not file.exists()
        guest.goto(link)
        expect(guest.get_by_text("expired or was deleted")).to_be_visible()
        guest.context.close()


def test_two_servers_share_a_bucket(browser):
    with s3_environment() as environment:
        environment["DENSITYLIB_STORE"] = f"s3://{BUCKET}/links"
        with driving.server(**environment) as first, driving.server(**environment) as second:
            page = visit(browser, f"{first}/groups?version=1&sample=")
            upload(page, "mine.csv", CSV)
            seen = numbers(page)
            dialog = open_dialog(page, "Share")
            expect(dialog).to_contain_text("150 rows of dose, private_ward.")
            guest = visit(browser, create_link(dialog)[0].replace(first, second))
            assert numbers(guest) == seen
            page.context.close()
            guest.context.close()


@pytest.fixture(scope="module")
def storeless():
    with driving.server(DENSITYLIB_STORE="") as address:
        yield address


def test_without_a_store_the_data_travels_in_the_link(page, storeless):
    page.goto(f"{storeless}/histogram?version=1&sample=&column=private_pay")
    expect(page.get_by_text("Choose the file again")).to_be_visible()
    upload(page, "mine.csv", CSV)
    expect(page.get_by_text("private_pay in mine.csv")).to_be_visible()
    seen, dialog = numbers(page), open_dialog(page, "Share")
    (link,) = create_link(dialog)
    expect(dialog).to_contain_text("cannot be deleted")
    page.goto(link)
    settle(page)
    assert numbers(page) == seen


def download(dialog, tab, folder):
    dialog.get_by_role("tab", name=tab).click()
    settle(dialog.page)
    with dialog.page.expect_download() as started:
        dialog.get_by_role("button", name="Download").click()
    started.value.save_as(path := folder / started.value.suggested_filename)
    return path


def test_a_samples_exports_give_the_numbers_on_the_screen(page, storeless, tmp_path):
    page.goto(f"{storeless}/answers?sample=fifteen&view=" + quote('{"model":"normal"}'))
    settle(page)
    curve = next(values for name, *values in numbers(page) if name == "Normal")
    x, y = (np.array(values.split(","), float) for values in curve)
    page.goto(open_dialog(page, "Share").locator("pre code").inner_text())
    settle(page)
    assert ["Normal", *curve] in numbers(page)

    dialog = open_dialog(page, "Export")
    report, script, saved = (download(dialog, t, tmp_path) for t in ("Report", "Python", "JSON"))
    for model in (runpy.run_path(script)["model"], dl.Density.from_json(saved.read_text())):
        np.testing.assert_allclose(model.pdf(x), y, rtol=1e-3)

    page.context.set_offline(True)
    page.goto(report.as_uri())
    expect(page.locator(".js-plotly-plot .scatterlayer")).to_have_count(5)
