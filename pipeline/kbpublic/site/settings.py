"""Checks the slice's site settings, and fills in defaults for those left empty."""

import string
from collections.abc import Sequence
from dataclasses import replace

from kbpublic.base.findings import Finding, warning
from kbpublic.base.languages import version_of
from kbpublic.base.paths import is_markdown
from kbpublic.base.pure import in_memory
from kbpublic.slice.model import DEFAULT_MERMAID_URL, PublicFile, SiteSettings, Slice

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
        language=site.language or _own_language(public),
        mermaid_url=site.mermaid_url or DEFAULT_MERMAID_URL,
    )
    return site, findings


def _own_language(public: Slice) -> str:
    """Translations have no say in it."""
    return dominant_language([public.files[path] for path in _originals(tuple(public.files))])


@in_memory
def _originals(paths: tuple[str, ...]) -> list[str]:
    pages = [path for path in paths if is_markdown(path)]
    return [path for path in pages if not version_of(path)] or pages


def dominant_language(pages: Sequence[PublicFile]) -> str:
    return "ru" if sum(_cyrillic_lead(file.content) for file in pages) > 0 else "en"


@in_memory
def _cyrillic_lead(content: bytes) -> int:
    # Paths, code and terms are Latin in a Russian page too, so Latin letters count for half.
    return 2 * _count(content, _CYRILLIC_LEAD_BYTES) - _count(content, _LATIN_LETTERS)


def _count(content: bytes, wanted: bytes) -> int:
    return len(content) - len(content.translate(None, wanted))
