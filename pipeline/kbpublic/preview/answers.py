"""What the preview answers: the site as a static host serves it, and a way to reload."""

import mimetypes
from dataclasses import dataclass
from http import HTTPStatus
from urllib.parse import quote, unquote

from kbpublic.base.paths import MARKDOWN_SUFFIXES, suffix
from kbpublic.preview.stage import BuiltSite

# No file of a site starts with a dot.
_VERSION_PATH = ".kbpublic/version"
_NO_SITE = "none"
_HTML = "text/html"
# A new instance holds Python's own table alone. The Windows registry may call a script plain text,
# and a browser runs no module of that type.
_TYPES = mimetypes.MimeTypes().types_map[True] | {
    **dict.fromkeys((".js", ".mjs"), "text/javascript"),
    **dict.fromkeys(MARKDOWN_SUFFIXES, "text/markdown"),
    ".webp": "image/webp",
}
_RELOAD = """<script>
(async () => {
  for (;;) {
    await new Promise(resume => setTimeout(resume, 500));
    const answer = await fetch("/%s").catch(() => null);
    if (answer?.ok && await answer.text() !== "%s") return location.reload();
  }
})();
</script>"""
_NOTICE = b"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<title>No preview</title>
<meta name="color-scheme" content="light dark">
<body style="font: 16px/1.6 system-ui, sans-serif; max-width: 32rem; margin: 16vh auto">
<h1>No preview</h1>
<p>The build is blocked or has failed, so nothing would be published.
The terminal says why. This page reloads when that is fixed.</p>
</body>
</html>
"""


@dataclass(frozen=True)
class Answer:
    status: HTTPStatus
    body: bytes = b""
    content_type: str = "text/plain"
    location: str | None = None


def answer(site: BuiltSite | None, target: str) -> Answer:
    address, mark, query = target.partition("?")
    path = unquote(address).removeprefix("/")
    if path == _VERSION_PATH:
        return Answer(HTTPStatus.OK, (site.version if site else _NO_SITE).encode())
    if site is None:
        return _page(HTTPStatus.SERVICE_UNAVAILABLE, _NOTICE, _NO_SITE)
    if (name := _file_name(path)) in site.files:
        return _file(HTTPStatus.OK, site, name)
    unprefixed = path.removeprefix(site.sub_path)
    for moved in (f"{path}/", unprefixed, f"{unprefixed}/"):
        if _file_name(moved) in site.files:
            return Answer(HTTPStatus.FOUND, location=f"/{quote(moved)}{mark}{query}")
    return _file(HTTPStatus.NOT_FOUND, site, "404.html")


def _file_name(path: str) -> str:
    return f"{path}index.html" if not path or path.endswith("/") else path


def _file(status: HTTPStatus, site: BuiltSite, name: str) -> Answer:
    body = site.files[name].read_bytes()
    content_type = _TYPES.get(suffix(name), "application/octet-stream")
    if content_type == _HTML:
        return _page(status, body, site.version)
    return Answer(status, body, content_type)


def _page(status: HTTPStatus, html: bytes, version: str) -> Answer:
    before, end, after = html.rpartition(b"</body>") if b"</body>" in html else (html, b"", b"")
    script = (_RELOAD % (_VERSION_PATH, version)).encode()
    return Answer(status, before + script + end + after, _HTML)
