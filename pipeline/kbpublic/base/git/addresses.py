"""Compares and prints the addresses of repositories."""

import os
import re
from pathlib import Path
from urllib.parse import unquote, urlsplit

from kbpublic.base.paths import expand_home
from kbpublic.base.regex import regex

_REMOTE_ADDRESS = regex(
    r"(?P<scheme>[\w+]+://)?(?:[^/@]+@)?(?P<host>[\w.-]{2,})(?(scheme)(?::\d+)?/|:)(?P<path>.+)"
)
_URL_CREDENTIALS = regex(r"(?<=://)[^/@\s]+@")


def without_credentials(text: str) -> str:
    return _URL_CREDENTIALS.sub("", text)


def repository_key(address: str, start: Path) -> str:
    """The same for every way to write one repository: https, ssh, `file:` or a path."""
    address = address.strip()
    if address.startswith("file://"):
        address = re.sub(r"^/(?=[A-Za-z]:)", "", unquote(urlsplit(address).path))
    elif remote := _REMOTE_ADDRESS.fullmatch(address):
        name = f"{remote['host']}/{remote['path'].strip('/')}"
        return name.lower().removesuffix(".git")
    folder = (start / expand_home(address)).resolve()
    return os.path.normcase(folder.parent if folder.name == ".git" else folder).removesuffix(".git")
