"""The site's search box in Chromium, with the bytes that it downloads."""

import gzip
import mimetypes
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote, urlsplit

from playwright.sync_api import Browser, Page, Route, sync_playwright

# Every request is answered from the folder, so nothing listens here.
_HOME = "http://127.0.0.1/kb-public/"
_ANSWERED = "query => document.querySelector('#kb-results')?.dataset.query === query"


@dataclass(frozen=True)
class Found:
    """`urls` are relative to the home page. `download`: gzipped bytes, until the results show."""

    urls: list[str]
    download: int


class SearchBox:
    def __init__(self, page: Page, site: Path) -> None:
        self._page = page
        self._site = site
        self._sizes: list[int] = []
        page.route("**/*", self._answer)

    def search(self, query: str) -> Found:
        """As a first-time visitor: Playwright turns the cache off for a page with a route."""
        page = self._page
        page.goto(_HOME)
        self._sizes.clear()
        page.fill(".kb-search input", query)
        page.wait_for_function(_ANSWERED, arg=query)
        links = page.eval_on_selector_all(".kb-result", "links => links.map(a => a.href)")
        urls = [link.removeprefix(_HOME).partition("#")[0] for link in links]
        return Found(urls, sum(self._sizes))

    def _answer(self, route: Route) -> None:
        path = unquote(urlsplit(route.request.url).path).removeprefix(urlsplit(_HOME).path)
        file = self._site / (path or "index.html")
        if not route.request.url.startswith(_HOME) or not file.is_file():
            route.abort()
            return
        body = file.read_bytes()
        self._sizes.append(len(gzip.compress(body, 6)))
        route.fulfill(body=body, content_type=mimetypes.guess_type(file)[0])


@contextmanager
def chromium() -> Iterator[Browser]:
    program = next(filter(None, map(shutil.which, ("chromium", "chrome", "google-chrome"))), None)
    if program is None:
        raise SystemExit("Skipped: Chromium is not on PATH.")
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update"]
        with playwright.chromium.launch(executable_path=program, args=quiet) as browser:
            yield browser
