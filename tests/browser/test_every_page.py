import pandas as pd
import pytest
from playwright.sync_api import expect

from densitylib.ui.shell.page import PAGES
from tests import driving
from tests.data import COLUMNS, rng, two_humps

CHART = ".js-plotly-plot"
MARKUP = "=![a](/fetched.png) <img src=/fetched.png> **b** $x^2$ %{y} :red[c] `d` www.e.invalid"
KINDS = {
    "small": two_humps(15),
    "large": two_humps(100_000).round(3),
    "counts": COLUMNS["counts"],
    "zero-heavy": COLUMNS["zero-heavy"],
}


def visit_every_page(page, dashboard, values, name):
    """Yields on each page. Afterwards nothing has failed, and nothing foreign was asked for."""
    faults = []
    page.on("console", lambda note: note.type == "error" and faults.append(note.text))
    page.on("pageerror", lambda error: faults.append(error.message))
    own = (dashboard, "data:", "blob:")
    page.on(
        "request",
        lambda r: (
            (r.url.startswith(own) and not r.url.endswith("/fetched.png")) or faults.append(r.url)
        ),
    )
    columns = {
        name: values,
        f"{name} 2": values + rng(1).normal(0, values.std(), len(values)),
        f"{name} 3": rng(2).choice([name, "b"], len(values)),
    }
    page.goto(dashboard)
    driving.settle(page)
    driving.upload(
        page, f"{name.replace('/', '')}.csv", pd.DataFrame(columns).to_csv(index=False).encode()
    )
    expect(page.get_by_text(f"Rows used {len(values):,}")).to_be_visible()
    for title, _ in reversed(PAGES.values()):
        driving.go_to(page, title)
        expect(page.locator(CHART).first).to_be_visible()
        assert page.get_by_test_id("stAlertContentError").count() == 0, title
        yield title
    assert faults == []


@pytest.mark.parametrize("kind", KINDS)
def test_every_page_takes_the_column(page, dashboard, kind):
    assert len(list(visit_every_page(page, dashboard, KINDS[kind], "x"))) == 11


def test_text_from_a_file_stays_text(page, dashboard):
    for title in visit_every_page(page, dashboard, two_humps(120), MARKUP):
        main = page.get_by_test_id("stMain")
        assert main.locator("img[src*=fetched], a[href^=http]").count() == 0, title
        assert main.locator(".katex:visible").count() == 0, title
        if title != "Lab":
            expect(main.get_by_test_id("stText").first).to_contain_text(MARKUP)
            assert MARKUP in " ".join(main.locator(".infolayer text").all_text_contents()), title

    driving.upload(page, "flat.csv", f'"{MARKUP}"\n1\n2\ninf\n'.encode())
    driving.upload(page, "**a** <b>.csv", b"\x00\x01" * 99)
    expect(page.get_by_test_id("stAlertContentError").first).to_contain_text(
        "**a** <b>.csv was not"
    )
