"""What may be public: files, their root labels, and the site's settings."""

import hashlib
from dataclasses import dataclass
from functools import cached_property

DEFAULT_MERMAID_URL = "https://cdn.jsdelivr.net/npm/mermaid@11.12.0/dist/mermaid.min.js"


@dataclass(frozen=True)
class SiteSettings:
    """An empty value is unset."""

    name: str = ""
    url: str = ""
    language: str = ""
    repo_url: str = ""
    mermaid_url: str = ""


@dataclass(frozen=True)
class PublicFile:
    path: str
    content: bytes
    roots: tuple[str, ...]
    updated: str | None = None

    @cached_property
    def sha256(self) -> str:
        return hashlib.sha256(self.content).hexdigest()

    @cached_property
    def text(self) -> str:
        return self.content.decode("utf-8")


@dataclass(frozen=True)
class Slice:
    site: SiteSettings
    files: dict[str, PublicFile]
