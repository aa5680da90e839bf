"""What may be public: files, their root labels, and the site's settings."""

import hashlib
import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from urllib.parse import urlsplit

from kbpublic.base.pure import in_memory, recalled
from kbpublic.markdown.dialects import DEFAULT_DIALECT
from kbpublic.slice.design import Design

PUBLIC, GROUP = "public", "group"
_TEXTS = "slices' texts"
DEFAULT_MERMAID_URL = "https://cdn.jsdelivr.net/npm/mermaid@11.12.0/dist/mermaid.min.js"


@dataclass(frozen=True)
class SiteSettings:
    """An empty value is unset."""

    name: str = ""
    url: str = ""
    language: str = ""
    repo_url: str = ""
    mermaid_url: str = ""

    def checked(self) -> tuple["SiteSettings", dict[str, str]]:
        """Returns the valid settings, and for each key that it unset, what the value must be."""
        site = replace(self, language=re.split("[-_]", self.language.lower())[0])
        problems = {
            key: "must be an http(s) address without a user name or password"
            for key in ("url", "repo_url", "mermaid_url")
            if (value := getattr(site, key)) and not _is_address(value, key == "mermaid_url")
        }
        if site.language not in ("", "en", "ru"):
            problems["language"] = 'must be "en" or "ru"'
        return replace(site, **dict.fromkeys(problems, "")), problems


def _is_address(text: str, allow_path: bool) -> bool:
    try:
        scheme, host, path, *_ = urlsplit(text)
    except ValueError:
        return False
    is_web = scheme in ("http", "https") and host != "" and "@" not in host
    is_path = allow_path and not scheme and not host and path.startswith("/")
    return (is_web or is_path) and not re.search(r"""[\s"'<>]""", text)


@dataclass(frozen=True)
class PublicFile:
    path: str
    content: bytes
    roots: tuple[str, ...]
    updated: str | None = None
    dialect: str = DEFAULT_DIALECT
    # The paths at which the page was public before it was renamed.
    formerly: tuple[str, ...] = ()

    @cached_property
    def sha256(self) -> str:
        return hashlib.sha256(self.content).hexdigest()

    @cached_property
    def text(self) -> str:
        return recalled(_TEXTS, self.content, self.content.decode)


@in_memory
def encoded(text: str) -> bytes:
    """A page's content. Its `text` is then this very object, which nothing hashes again."""
    recalled(_TEXTS, content := text.encode(), lambda: text)
    return content


@dataclass(frozen=True)
class Slice:
    """With `at_top`, the site serves `knowledge/` at its top."""

    site: SiteSettings
    files: dict[str, PublicFile]
    audience: str = PUBLIC
    at_top: bool = False
    design: Design = field(default_factory=Design)

    def keeping_old_names(self, wanted: Callable[[str], bool]) -> "Slice":
        renamed = {
            path: replace(file, formerly=tuple(filter(wanted, file.formerly)))
            for path, file in self.files.items()
            if file.formerly
        }
        return replace(self, files=self.files | renamed)
