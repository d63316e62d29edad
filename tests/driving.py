"""Start the dashboard and drive it, in a real browser or in Streamlit's own test harness."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright
from streamlit.testing.v1 import AppTest

from densitylib.home import DASHBOARD
from densitylib.sharing.address import to_query
from densitylib.sharing.study import ColumnChoices, sample_study
from densitylib.ui.shell.page import script
from densitylib.ui.shell.table import sample_table

BROWSERS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
PATIENCE = 120  # seconds
LAUNCHER = (sys.executable, "-c", "from densitylib.cli import main; main()")


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def server(port=None, command=LAUNCHER, base_path="", **environment):
    """A fresh dashboard, started from an empty folder. Gives its address."""
    port = port or free_port()
    address = f"http://127.0.0.1:{port}{base_path}"
    with tempfile.TemporaryDirectory() as folder:
        process = subprocess.Popen(
            [*command, "--port", str(port), "--no-browser"],
            cwd=folder,
            env=os.environ
            | {"DENSITYLIB_STORE": folder, "STREAMLIT_LOGGER_ENABLE_RICH": "false"}
            | environment,
        )
        try:
            wait_until_up(f"{address}/_stcore/health", process)
            yield address
        finally:
            process.kill()
            process.wait()


def wait_until_up(url, process):
    deadline = time.monotonic() + PATIENCE
    while process.poll() is None and time.monotonic() < deadline:
        try:
            urllib.request.urlopen(url, timeout=5).close()
            return
        except OSError:
            time.sleep(0.05)
    raise RuntimeError(f"nothing answered at {url}")


@contextmanager
def chromium():
    expect.set_options(timeout=PATIENCE * 1000)
    with sync_playwright() as playwright:
        installed = next(filter(None, map(shutil.which, BROWSERS)), None)
        yield playwright.chromium.launch(executable_path=installed)


def new_visitor(browser):
    page = browser.new_context(viewport={"width": 1366, "height": 768}).new_page()
    page.set_default_timeout(PATIENCE * 1000)
    return page


def settle(page):
    """Wait until the page has been idle for a moment, and check that it did not crash."""
    page.wait_for_function(
        """() => {
            const idle = document.querySelector('[data-test-script-state=notRunning] h1');
            window.idleSince = idle ? window.idleSince || Date.now() : 0;
            if (!idle || Date.now() - window.idleSince < 400) return false;
            window.idleSince = 0;
            return true;
        }"""
    )
    assert page.get_by_test_id("stException").count() == 0


def upload(page, name, content):
    file = {"name": name, "mimeType": "text/csv", "buffer": content}
    with page.expect_response(lambda response: "upload_file" in response.url):
        page.locator("input[type=file]").first.set_input_files(file)
    settle(page)


def link_to(page, title):
    links = page.get_by_test_id("stSidebar").get_by_role("link")
    return links.filter(has=page.get_by_text(title, exact=True))


def go_to(page, title):
    link_to(page, title).click()
    expect(page).to_have_title(f"{title} · Density Lab")
    settle(page)


def open_app(address, sample="penguins", content=None, **changes):
    """A page in the test harness: on a sample, or on an upload of `content`."""
    app = AppTest.from_file(str(DASHBOARD / "app.py"), default_timeout=PATIENCE)
    if content is not None:
        app.run().file_uploader[0].upload("mine.csv", content).run()
        return visit(app, address, **changes)
    study = sample_study(sample).with_defaults(sample_table(sample).frame)
    app.query_params.update(to_query(with_changes(study, **changes)))
    return visit(app, address)


def with_changes(study, view=None, **changes):
    """Choices about a column go to the study's column. Each control finds its value in `view`."""
    own = {name: changes.pop(name) for name in changes.keys() & ColumnChoices.model_fields}
    if view is not None:
        own, changes = own | {"view": view}, changes | {"view": view, "lab": view}
    study = study.changed(**changes)
    return study.with_choices(study.column, **own) if own else study


def visit(app, address, **changes):
    """Go to a page in the test harness, with some changes to the study."""
    if changes:
        app.session_state.session.choose(with_changes(study_of(app), **changes))
    app.switch_page(script(address)).run()
    assert not app.exception, app.exception[0].stack_trace
    return app


def study_of(app):
    return app.session_state.session.study


def control(app, label):
    """The one widget with this label."""
    kinds = ("selectbox", "multiselect", "text_input", "number_input", "date_input", "toggle")
    kinds += ("radio", "select_slider", "slider", "button")
    (found,) = (own for kind in kinds for own in getattr(app, kind) if own.label == label)
    return found


def words(app):
    shown = [*app.markdown, *app.caption, *app.info, *app.warning, *app.error, *app.text]
    return " ".join(item.value for item in shown)


def in_effect(app):
    """The buttons in the line under the heading, by their words."""
    found = [own for own in app.button if str(own.key).startswith("in_effect")]
    return {own.label.replace("\\", ""): own for own in found}


def has_chart(app):
    return len(app.get("plotly_chart")) > 0
