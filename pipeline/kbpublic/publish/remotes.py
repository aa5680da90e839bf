"""A mirror's address: checked before git sees it, and shown without its credentials."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote, urlsplit

from kbpublic.base.errors import KbError
from kbpublic.base.git import repository_key, without_credentials
from kbpublic.base.paths import expand_home, from_disk, on_disk

_SCHEMES = ("https", "http", "ssh", "git", "git+ssh", "ssh+git")
_SCHEME = re.compile(r"([A-Za-z][\w+.-]*)://")
_HELPER = re.compile(r"[\w+.-]*::")
_SSH_SHORTHAND = re.compile(r"[^/\\:]{2,}:")
_PORT = re.compile(r"(?:\[[^\]]*\]|[^:@]*)(?::\d*)?")
_NAMED = re.compile(r"([\w.-]+)(?:\s*=\s*|:\s+|\s+)(\S.*)")
_COMMENT = re.compile(r"(?:^|\s)#")
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\u2060"))
_QUOTES = ('""', "''", "<>", "``", "“”", "«»")
_BAD_BRANCH = re.compile(
    r"^[-+]|^(?:HEAD|@)$|[\x00-\x20\x7f~^:?*\[\\]|\.\.|@\{|(?:^|/)(?:[./]|$)|\.$|\.lock(?:/|$)"
)
_FORMS = "Give an https or ssh URL, or the path of a repository."
_SHORTEST_TOKEN = 12


@dataclass(frozen=True)
class Remote:
    """`url` is for git alone. Everything printed or stored uses `label`."""

    url: str = field(repr=False)
    label: str
    folder: Path | None = None
    name: str | None = None
    secrets: tuple[str, ...] = field(default=(), repr=False)

    @property
    def key(self) -> str:
        """The same for every spelling of the address."""
        return repository_key(self.url if self.folder else self.label, Path())

    @property
    def identity(self) -> str:
        """Stricter than `key`: two ports of one host, or `kb` and `kb.git`, can be two mirrors."""
        return self.label if self.folder else self.label.rstrip("/").removesuffix(".git")

    def redact(self, text: str) -> str:
        text = without_credentials(text.replace(self.url, self.label))
        for secret in self.secrets:
            text = text.replace(secret, "***")
        return text


def parse_remote(typed: str, start: Path, where: str, name: str | None = None) -> Remote:
    """A relative path starts at `start`. No error repeats the address, which may hold a token."""
    address = typed.strip()
    if address[:1] + address[-1:] in _QUOTES:
        address = address[1:-1].strip()
    if not address:
        raise KbError(f"{where} is empty. {_FORMS}")
    if address.startswith("-") or _HELPER.match(address) or re.search(r"[\x00-\x1f]", address):
        raise KbError(f"{where} is not a repository's address. {_FORMS}")
    scheme = _SCHEME.match(address)
    if scheme and scheme[1].lower() == "file":
        path = unquote(urlsplit("file:" + address[scheme.end() - 2 :].replace("[", "%5B")).path)
        return _local(re.sub(r"^/(?=[A-Za-z]:)", "", path), start, name)
    if scheme and scheme[1].lower() not in _SCHEMES:
        raise KbError(f"{where} uses `{scheme[0]}`, which kbpublic does not. {_FORMS}")
    if not scheme and not _SSH_SHORTHAND.match(address) and "://" not in address:
        return _local(address, start, name)
    if len(address.split()) > 1 or (not scheme and "://" in address):
        raise KbError(f"{where} holds more than an address. Give one URL, with no spaces in it.")
    prefix = scheme[0].lower() if scheme else ""
    return _network(prefix, address[len(prefix) :], where, name)


def parse_remote_list(text: str, start: Path, where: str) -> list[Remote]:
    """One URL a line, or a name and a URL."""
    remotes = []
    for number, line in enumerate(text.translate(_INVISIBLE).split("\n"), 1):
        line = _COMMENT.split(line, maxsplit=1)[0].strip()
        if not line:
            continue
        named = _NAMED.fullmatch(line)
        is_named = named and not line.startswith("-") and not os.path.isdir(on_disk(start, line))  # noqa: PTH112 (Path's can raise)
        name, address = named.groups() if named and is_named else (None, line)
        remotes.append(parse_remote(address, start, f"Line {number} of {where}", name))
    return remotes


def parse_branch(typed: str) -> str:
    branch = typed.removeprefix("refs/heads/")
    if _BAD_BRANCH.search(branch):
        raise KbError("--branch is not a valid branch name. Give one such as `main`.")
    return branch


def _local(path: str, start: Path, name: str | None) -> Remote:
    spelled = expand_home(path.replace("\\", "/"))
    folder = Path(os.path.realpath(on_disk(start, spelled)))
    return Remote(str(folder), from_disk(str(folder)), folder, name)


def _network(scheme: str, rest: str, where: str, name: str | None) -> Remote:
    authority = rest.partition("/")[0]
    # A password that was pasted unescaped can hold `/` and `@`.
    has_user = "@" in authority or not _PORT.fullmatch(authority)
    user, _, place = rest.rpartition("@") if has_user else ("", "", rest)
    place, _, query = place.partition("?")
    if not place or place.startswith(("-", "/")) or user.startswith("-"):
        raise KbError(f"{where} names no host. {_FORMS}")
    login, colon, password = user.partition(":")
    is_account = bool(user) and not colon and not scheme.startswith("http")
    hidden = [password, query, *([login] if len(login) >= _SHORTEST_TOKEN else [])]
    hidden = [query] if is_account else hidden
    # git reads the start of a password with a `/` as a port, and says so.
    hidden += [part for part in re.split("[/@]", password) if len(part) > 3]
    secrets = {form for secret in hidden if secret for form in (secret, unquote(secret))}
    label = f"{scheme}{user}@{place}" if is_account else scheme + place
    return Remote(scheme + rest, label, None, name, tuple(sorted(secrets, key=len, reverse=True)))
