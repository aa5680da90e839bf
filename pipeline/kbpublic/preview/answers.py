"""What the preview answers: the site as a static host serves it, and a way to reload."""

import html
import mimetypes
import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field
from http import HTTPStatus
from urllib.parse import quote, unquote, urlsplit

from kbpublic.base.findings import Finding
from kbpublic.base.paths import MARKDOWN_SUFFIXES, suffix
from kbpublic.session import ApprovedSlice

# No file of a site starts with a dot. With a version as its query, it waits for another one.
VERSION_PATH = "/.kbpublic/version"
NO_SITE = "none"
_HTML = "text/html"
# A new instance holds Python's own table alone. The Windows registry may call a script plain text,
# and a browser runs no module of that type.
_TYPES = mimetypes.MimeTypes().types_map[True] | {
    **dict.fromkeys((".js", ".mjs"), "text/javascript"),
    **dict.fromkeys(MARKDOWN_SUFFIXES, "text/markdown"),
    ".webp": "image/webp",
}
# A page listens only while it is seen: neither a hidden tab nor a page in the back/forward cache
# may keep one of the browser's few connections. It also pauses when the reader leaves, or a reload
# would cancel his click. The pause ends, since a download leaves the page where it is.
_RELOAD = """<script data-preview>
(() => {
  const version = "%s";
  let listening;
  async function listen() {
    listening?.abort();
    const { signal } = (listening = new AbortController());
    while (!document.hidden && !signal.aborted) {
      try {
        const answer = await fetch(`%s?${version}`, { signal });
        if (answer.ok && (await answer.text()) !== version) return location.reload();
      } catch {}
      await new Promise(resume => setTimeout(resume, 500));
    }
  }
  addEventListener("beforeunload", () => {
    listening?.abort();
    setTimeout(listen, 3000);
  });
  addEventListener("pagehide", () => listening?.abort());
  addEventListener("pageshow", ({ persisted }) => persisted && listen());
  document.addEventListener("visibilitychange", listen);
  listen();
})();
</script>"""
_NOTICE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<title>No preview</title>
<meta name="color-scheme" content="light dark">
<body style="font: 16px/1.6 system-ui, sans-serif; max-width: 32rem; margin: 16vh auto">
<h1>No preview</h1>
<p>%s This page reloads when that is fixed.</p>
</body>
</html>
"""
_BLOCKED = (
    "The build is blocked or has failed, so nothing would be published. The terminal says why."
)


@dataclass(frozen=True)
class BuiltSite:
    """A request is looked up in `files`, and never becomes a path itself."""

    public: ApprovedSlice
    files: Mapping[str, bytes]
    findings: list[Finding]
    version: str = field(default_factory=lambda: secrets.token_hex(8))

    @property
    def sub_path(self) -> str:
        """Where the published site will lie on its host: `kb-public/`, or nothing."""
        return f"{unquote(urlsplit(self.public.site.url).path).rstrip('/')}/".lstrip("/")


@dataclass(frozen=True)
class Answer:
    status: HTTPStatus
    body: bytes = b""
    content_type: str = "text/plain"
    location: str | None = None


def answer(site: BuiltSite | None, target: str) -> Answer:
    address, mark, query = target.partition("?")
    path = unquote(address).removeprefix("/")
    if site is None:
        return _page(HTTPStatus.SERVICE_UNAVAILABLE, (_NOTICE % _BLOCKED).encode(), NO_SITE)
    if (name := _file_name(path)) in site.files:
        return _file(HTTPStatus.OK, site, name)
    unprefixed = path.removeprefix(site.sub_path)
    for moved in (f"{path}/", unprefixed, f"{unprefixed}/"):
        if _file_name(moved) in site.files:
            return Answer(HTTPStatus.FOUND, location=f"/{quote(moved)}{mark}{query}")
    return _file(HTTPStatus.NOT_FOUND, site, "404.html")


def failure(problem: Exception, version: str) -> Answer:
    """For a file that cannot be rendered. The renderer has seen nothing but the slice."""
    notice = (_NOTICE % html.escape(str(problem))).encode("utf-8", "backslashreplace")
    return _page(HTTPStatus.INTERNAL_SERVER_ERROR, notice, version)


def _file_name(path: str) -> str:
    return f"{path}index.html" if not path or path.endswith("/") else path


def _file(status: HTTPStatus, site: BuiltSite, name: str) -> Answer:
    body = site.files[name]
    content_type = _TYPES.get(suffix(name), "application/octet-stream")
    if content_type == _HTML:
        return _page(status, body, site.version)
    return Answer(status, body, content_type)


def _page(status: HTTPStatus, page: bytes, version: str) -> Answer:
    before, end, after = page.rpartition(b"</body>") if b"</body>" in page else (page, b"", b"")
    script = (_RELOAD % (version, VERSION_PATH)).encode()
    return Answer(status, before + script + end + after, _HTML)
