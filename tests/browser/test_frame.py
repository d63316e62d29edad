"""Links from an app that a page of the same origin shows in a frame."""

import select
import socket
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests import driving

CSV = "dose\n" + "".join(f"{(i * 37) % 101 / 7:.2f}\n" for i in range(80))


@contextmanager
def portal(app, mount):
    """A site that passes `mount` on to the address `app`, and frames it on every other page."""
    target = urlsplit(app)

    class Handler(BaseHTTPRequestHandler):
        rbufsize = 0  # the body stays in the socket, to be passed on

        def do_GET(self):
            if self.path.startswith(f"{mount}/"):
                with suppress(ConnectionError):
                    self.pass_on()
                return
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(f'<iframe src="{mount}/" width=1340 height=740></iframe>'.encode())

        do_PUT = do_DELETE = do_GET

        def pass_on(self):
            if "Upgrade" not in self.headers:
                del self.headers["Connection"]
                self.headers["Connection"] = "close"  # only a first request's path is rewritten
            lines = [f"{self.command} {target.path}{self.path.removeprefix(mount)} HTTP/1.1"]
            lines += [f"{name}: {value}" for name, value in self.headers.items()]
            with socket.create_connection((target.hostname, target.port)) as upstream:
                upstream.sendall("\r\n".join([*lines, "", ""]).encode())
                other = {upstream: self.connection, self.connection: upstream}
                while data := (end := select.select(list(other), [], [])[0][0]).recv(2**16):
                    other[end].sendall(data)

        def log_message(self, *_):
            pass

    class Server(ThreadingHTTPServer):
        request_queue_size = 128  # the app loads many scripts at once

    with Server(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


@pytest.mark.parametrize(
    ("base_path", "mount", "outer"),
    [("/density-lab", "/density-lab", "/tools/kde"), ("", "/apps/lab", "/")],
    ids=["base path", "path that the proxy strips"],
)
def test_links_from_a_frame_open_the_app(page, base_path, mount, outer):
    hosting = {"base_path": base_path, "STREAMLIT_SERVER_BASE_URL_PATH": base_path}
    with driving.server(**hosting) as app, portal(app, mount) as site:
        page.goto(site + outer)
        frame = page.locator("iframe").element_handle().content_frame()
        dialog = frame.get_by_role("dialog")
        driving.settle(frame)
        frame.get_by_role("button", name="Share").first.click()
        expect(dialog.locator("pre code")).to_contain_text(f"{site}{mount}/?")
        page.keyboard.press("Escape")

        file = {"name": "mine.csv", "mimeType": "text/csv", "buffer": CSV.encode()}
        frame.locator("input[type=file]").first.set_input_files(file)
        expect(frame.get_by_text("dose in mine.csv")).to_be_visible()
        driving.link_to(frame, "Histogram").click()
        frame.wait_for_url("**/histogram?*")
        driving.settle(frame)
        frame.get_by_role("button", name="Share").first.click()
        driving.settle(frame)
        dialog.get_by_role("button", name="Create link").click()
        expect(dialog.locator("pre code")).to_have_count(2)
        driving.settle(frame)
        link, deletion = dialog.locator("pre code").all_inner_texts()
        assert link.startswith(f"{site}{mount}/histogram?link=")

        page.goto(link)
        expect(page).to_have_title("Histogram · Density Lab")
        expect(page.get_by_text("dose in a shared table")).to_be_visible()
        page.goto(deletion)
        expect(page.locator("pre code")).to_have_text(link)
