"""The slice's site settings, checked, with defaults for those left empty."""

import re
import string
from dataclasses import replace

from kbpublic.base.findings import Finding, warning
from kbpublic.base.paths import is_markdown
from kbpublic.slice.model import DEFAULT_MERMAID_URL, SiteSettings, Slice

_WEB_URL = r"https?://[^\s/?#\[\]<>\"]+(?:/[^\s<>\"]*)?"
_FORMS = {
    "url": (_WEB_URL, "an address that starts with https://"),
    "repo_url": (_WEB_URL, "an address that starts with https://"),
    "mermaid_url": (rf"{_WEB_URL}|[^\s:]+", "an https:// address or a path on the site's host"),
    "language": (r"[a-z]{2,3}(?:-[a-z0-9]{2,8})*", "a language code such as ru or en"),
}
_LATIN_LETTERS = string.ascii_letters.encode()
_CYRILLIC_LEAD_BYTES = b"\xd0\xd1"


def complete_settings(public: Slice) -> tuple[SiteSettings, list[Finding]]:
    site, findings = public.site, []
    for key, (form, wanted) in _FORMS.items():
        value = getattr(site, key)
        if value and not re.fullmatch(form, value, re.IGNORECASE):
            message = f"[site] {key} is ignored: it must be {wanted}"
            findings.append(warning("site-setting", None, "knowledge/public-kb.toml", message))
            site = replace(site, **{key: ""})
    site = replace(
        site,
        url=site.url and site.url.rstrip("/") + "/",
        language=site.language or _dominant_language(public),
        mermaid_url=site.mermaid_url or DEFAULT_MERMAID_URL,
    )
    return site, findings


def _dominant_language(public: Slice) -> str:
    cyrillic = latin = 0
    for path, file in public.files.items():
        if is_markdown(path):
            cyrillic += _count(file.content, _CYRILLIC_LEAD_BYTES)
            latin += _count(file.content, _LATIN_LETTERS)
    # Paths, code and terms are Latin in a Russian page too, so Latin letters count for half.
    return "ru" if 2 * cyrillic > latin else "en"


def _count(content: bytes, wanted: bytes) -> int:
    return len(content) - len(content.translate(None, wanted))
