"""How long a person waits in Chromium, beside a bare Streamlit page."""

import compileall
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.common import as_csv, heading, latencies, row
from densitylib.home import DASHBOARD
from tests import driving

BARE = (
    sys.executable,
    "-c",
    "import sys; from streamlit.web.cli import main; main(['run', sys.argv[1], '--server.port',"
    " sys.argv[3], '--server.address=127.0.0.1', '--server.headless=true',"
    " '--browser.gatherUsageStats=false'])",
    str(Path(__file__).with_name("bare_page.py")),
)
CHART = ".js-plotly-plot .scatterlayer path"
# Resolves with the milliseconds from the next key or click until the chart shows other curves.
WATCH = """() => {
    const drawn = () => [...document.querySelectorAll('.js-plotly-plot .scatterlayer path')]
        .map(path => path.getAttribute('d')).join();
    const before = drawn();
    let start;
    for (const kind of ['keydown', 'click'])
        addEventListener(kind, () => start = performance.now(), {once: true, capture: true});
    window.waited = new Promise(done => {
        const look = () => drawn() && drawn() != before
            ? done(performance.now() - start) : requestAnimationFrame(look);
        look();
    });
}"""
REPEATS = 5


def wait_for(page: Any, act: Callable[[], object]) -> float:
    page.evaluate(WATCH)
    act()
    waited = page.evaluate("window.waited")
    driving.settle(page)
    return waited


def slide(page: Any, key: str = "ArrowLeft") -> float:
    page.get_by_role("slider").first.focus()
    return median(wait_for(page, lambda: page.keyboard.press(key)) for _ in range(REPEATS))


def select(page: Any) -> float:
    waits = []
    for choice in range(1, REPEATS + 1):
        page.get_by_test_id("stMain").get_by_role("combobox").first.click()
        waits.append(wait_for(page, page.get_by_role("option").nth(choice).click))
    return median(waits)


def come_back(page: Any, title: str) -> float:
    waits = []
    for _ in range(3):
        driving.go_to(page, "Histogram" if title == "KDE" else "KDE")
        waits.append(wait_for(page, driving.link_to(page, title).click))
    return median(waits)


def cold_start(browser: Any, command: tuple[str, ...]) -> float:
    page, start = driving.new_visitor(browser), time.perf_counter()
    with driving.server(command=command) as address:
        page.goto(address)
        page.wait_for_function("selector => document.querySelector(selector)", arg=CHART)
        waited = 1000 * (time.perf_counter() - start)
    page.context.close()
    return waited


def report(what: str, ours: float, bare: float) -> None:
    row(what, f"{ours:.0f}", f"{bare:.0f}", f"{ours / bare:.2f}")


def main() -> None:
    compileall.compile_dir(DASHBOARD / "densitylib", quiet=1)  # as an install does
    with driving.chromium() as browser:
        starts = [
            [cold_start(browser, command) for command in (driving.LAUNCHER, BARE)] for _ in range(3)
        ]
        with driving.server(command=BARE) as address:
            page = driving.new_visitor(browser)
            page.goto(address)
            driving.settle(page)
            bare_slide, bare_select = slide(page), select(page)
        heading("Wait", "Ours, ms", "Bare page, ms", "Ratio")
        report("First chart after a cold start", *map(median, zip(*starts, strict=True)))
        with driving.server() as address:
            for rows in (1000, 1_000_000):
                page = driving.new_visitor(browser)
                page.goto(address)
                driving.settle(page)
                driving.upload(page, "latency.csv", as_csv(latencies(rows)))
                for title in ("Parametric", "Bayesian", "Histogram", "KDE", "Mixture"):
                    driving.go_to(page, title)
                    if title == "Parametric":
                        report(
                            f"{title}, {rows:,} rows: choose a family", select(page), bare_select
                        )
                    else:
                        key = "ArrowRight" if title == "Mixture" else "ArrowLeft"
                        report(
                            f"{title}, {rows:,} rows: move the slider", slide(page, key), bare_slide
                        )
                    report(f"{title}, {rows:,} rows: come back", come_back(page, title), bare_slide)
                page.context.close()
