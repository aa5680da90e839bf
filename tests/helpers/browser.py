"""A real browser, and a static server on loopback that acts like GitHub Pages under a sub-path."""

import shutil
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from playwright.sync_api import sync_playwright

from support import require

SUB_PATH = "/kb-public/"
DESKTOP = {"width": 1440, "height": 900}
PHONE = {"width": 390, "height": 844}

_NAMES = ("chromium", "chromium-browser", "google-chrome", "chrome", "msedge")
_NO_NETWORK = [
    "--disable-background-networking",
    "--disable-component-update",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


class _PagesHandler(SimpleHTTPRequestHandler):
    def translate_path(self, path):
        if not path.startswith(SUB_PATH):
            return str(Path(self.directory, ".outside"))
        return super().translate_path("/" + path.removeprefix(SUB_PATH))

    def send_error(self, code, message=None, explain=None):
        page = Path(self.directory, "404.html").read_bytes()
        self.send_response(code)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(page)

    def log_message(self, *args):
        pass


@contextmanager
def serve(folder):
    """Yields the URL of the site's home page."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_PagesHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}{SUB_PATH}"
        finally:
            server.shutdown()


@contextmanager
def chromium():
    program = next(filter(None, map(shutil.which, _NAMES)), None)
    require(program, "Chromium is not on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=program,
            args=_NO_NETWORK,
            # Real browsers have this cache, and Playwright turns it off.
            ignore_default_args=["--disable-back-forward-cache"],
        )
        try:
            yield browser
        finally:
            browser.close()


class Tab:
    """A page that records script errors, and stops and records requests to other hosts."""

    def __init__(self, browser, viewport=DESKTOP, **options):
        self.context = browser.new_context(viewport=viewport, **options)
        self.errors, self.foreign_requests = [], []
        self.context.route(lambda url: not url.startswith("http://127.0.0.1:"), self._stop)
        self.page = self.context.new_page()
        self.page.set_default_timeout(15_000)
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))

    def back(self):
        """Goes back. A page that comes from the back/forward cache fires no `load` to wait for."""
        self.page.go_back(wait_until="commit")

    def _stop(self, route):
        self.foreign_requests.append(route.request.url)
        route.abort()
