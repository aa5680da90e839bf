"""Checks the slice's site settings, and fills in defaults for those left empty."""

import string
from dataclasses import replace

from kbpublic.base.findings import Finding, warning
from kbpublic.base.paths import is_markdown
from kbpublic.slice.model import DEFAULT_MERMAID_URL, SiteSettings, Slice

_SETTINGS_FILE = "knowledge/public-kb.toml"
_LATIN_LETTERS = string.ascii_letters.encode()
_CYRILLIC_LEAD_BYTES = b"\xd0\xd1"


def complete_settings(public: Slice) -> tuple[SiteSettings, list[Finding]]:
    site, problems = public.site.checked()
    findings = [
        warning("site-setting", None, _SETTINGS_FILE, f"[site] {key} is ignored: it {fix}")
        for key, fix in problems.items()
    ]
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
