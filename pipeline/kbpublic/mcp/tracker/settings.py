"""Which tracker and repository a server reads, from its flags and its environment."""

import json
import os
import re
from dataclasses import dataclass
from typing import Literal
from urllib.parse import urlsplit

from kbpublic.base.errors import KbError

Kind = Literal["github", "gitea"]

# GitHub ends a request after ten seconds, and an issue takes two or more.
DEFAULT_TIMEOUT = 30.0
TOKEN_VARIABLES: dict[Kind, tuple[str, ...]] = {
    "github": ("GITHUB_TOKEN", "GH_TOKEN"),
    "gitea": ("GITEA_TOKEN",),
}

_GITEA_URL = "GITEA_BASE_URL"
_REPOSITORY_MAP = "PROJECT_CONTEXT_REPO_MAP"
_GITHUB_API = "https://api.github.com"
_GITHUB_HOSTS = ("github.com", "www.github.com", "api.github.com")
_REPOSITORY = re.compile(r"(?!\.+/)[\w.-]+/(?!\.+$)[\w.-]+", re.ASCII)


@dataclass(frozen=True)
class Flags:
    kind: Kind | None = None
    url: str | None = None
    repository: str | None = None
    timeout: float = DEFAULT_TIMEOUT

    @property
    def name_a_tracker(self) -> bool:
        return (self.kind, self.url, self.repository) != (None, None, None)


@dataclass(frozen=True)
class Settings:
    """Holds no token: that is read for a call that policy has allowed."""

    kind: Kind
    api: str
    repository: str
    timeout: float


def tracker_settings(flags: Flags, project: str) -> Settings | None:
    """None if nothing names a tracker. A Gitea address alone may be there for another program."""
    gitea_url = os.environ.get(_GITEA_URL, "").strip()
    if not (flags.name_a_tracker or gitea_url):
        return None
    repository = flags.repository if flags.repository is not None else _mapped_repository(project)
    if repository is None:
        if not flags.name_a_tracker:
            return None
        raise KbError("The tracker has no repository. Add --tracker-repo OWNER/NAME.")
    repository = repository.strip().strip("/").removesuffix(".git")
    if not _REPOSITORY.fullmatch(repository):
        raise KbError("Give the tracker's repository as OWNER/NAME, as in example/notes.")

    url = flags.url
    if url is None:
        url = _GITHUB_API if flags.kind == "github" else gitea_url
        if not url:
            raise KbError(
                f"The tracker has no address. Add --tracker github, or for Gitea set {_GITEA_URL}."
            )
    url, host = _checked(url)
    if host in _GITHUB_HOSTS and flags.kind != "gitea":
        return Settings("github", _GITHUB_API, repository, flags.timeout)
    if flags.kind == "github":
        return Settings("github", url, repository, flags.timeout)
    # A guess here would decide whose token goes to that address.
    if flags.kind is None and flags.url is not None:
        raise KbError("Say what --tracker-url is: add --tracker gitea or --tracker github.")
    return Settings("gitea", f"{url.removesuffix('/api/v1')}/api/v1", repository, flags.timeout)


def _checked(url: str) -> tuple[str, str]:
    """The address and its host. An error never repeats it, since it may hold a password."""
    url = url.strip().rstrip("/")
    try:
        parts = urlsplit(url)
        is_web = parts.scheme in ("http", "https") and parts.port != 0
    except ValueError:
        is_web = False
    if not is_web or not parts.hostname or re.search(r"[\s@?#]", url):
        raise KbError(
            "Give the tracker's address as https://HOST[:PORT][/PATH], with no user, password or "
            "query. The token goes in GITEA_TOKEN or GITHUB_TOKEN."
        )
    return url, parts.hostname


def _mapped_repository(project: str) -> str | None:
    try:
        mapped = json.loads(os.environ.get(_REPOSITORY_MAP, "").strip() or "{}")
    except ValueError:
        mapped = None
    if not isinstance(mapped, dict) or not all(isinstance(name, str) for name in mapped.values()):
        raise KbError(f'{_REPOSITORY_MAP} must be JSON such as {{"{project}": "OWNER/NAME"}}.')
    repositories: dict[str, str] = {key.casefold(): name for key, name in mapped.items()}
    unit, customer = (os.environ.get(f"COWORK_MCP_{name}", "") for name in ("ORG_UNIT", "CUSTOMER"))
    keys = (f"{unit}/{customer}/{project}".casefold(), project.casefold())
    return next((repositories[key] for key in keys if key in repositories), None)
