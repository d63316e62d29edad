"""The server's memory with ten visitors at once, and over a hundred uploads in turn."""

import time
from typing import Any

import psutil
from playwright.sync_api import expect

from benchmarks.common import as_csv, heading, latencies, row
from tests import driving

ROWS = 100_000


def megabytes(port: int) -> int:
    server = next(child for child in psutil.Process().children() if str(port) in child.cmdline())
    return server.memory_info().rss // 2**20


def send(page: Any, number: int) -> None:
    """Each file has its own name and number of rows, which the page must then report."""
    content = as_csv(latencies(ROWS + number), f"ms_{number}")
    file = {"name": f"{number}.csv", "mimeType": "text/csv", "buffer": content}
    page.locator("input[type=file]").first.set_input_files(file)


def check(page: Any, number: int) -> None:
    expect(page.get_by_text(f"Rows used {ROWS + number:,}")).to_be_visible()
    expect(page.locator(".xtitle")).to_have_text([f"ms_{number}"])


def main() -> None:
    heading("After", "Seconds", "Server memory, MB")
    port = driving.free_port()
    with driving.chromium() as browser, driving.server(port) as address:
        pages = [driving.new_visitor(browser) for _ in range(10)]
        for page in pages:
            page.goto(address)
            driving.settle(page)
        start = time.perf_counter()
        for step in (send, check):
            for number, page in enumerate(pages):
                step(page, number)
        row("10 visitors upload at once", f"{time.perf_counter() - start:.1f}", megabytes(port))
        start = time.perf_counter()
        for number in range(10, 110):
            send(pages[number % 10], number)
            check(pages[number % 10], number)
            if (done := number - 9) % 25 == 0:
                row(
                    f"{done} more uploads in turn",
                    f"{time.perf_counter() - start:.1f}",
                    megabytes(port),
                )
