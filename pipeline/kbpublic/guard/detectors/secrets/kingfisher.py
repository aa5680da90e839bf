"""Kingfisher's rules for the keys of known services. Its online validation is never called."""

import contextlib
import threading
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

from kbpublic.base.cache import cache_folder
from kbpublic.base.errors import KbError
from kbpublic.guard.detectors.hit import Hit
from kbpublic.guard.detectors.secrets.shapes import URL_LOGIN
from kbpublic.guard.detectors.secrets.values import is_url_placeholder

if TYPE_CHECKING:
    from kingfisher_sdk import Scanner

_loading = threading.Lock()


def warm_up() -> None:
    """Start loading the rules, which takes about a second, while the caller does other work."""

    def load() -> None:
        with contextlib.suppress(KbError):  # The first scan tries again and reports it.
            _scanner()

    # Not a daemon: an interpreter that exits under a thread in native code can crash, and a
    # first compilation that is cut short never reaches the cache.
    threading.Thread(target=load, name="secret-rules").start()


def _scanner() -> "Scanner":
    with _loading:
        return _load_scanner()


@cache
def _load_scanner() -> "Scanner":
    try:
        from kingfisher_sdk import DetectionPolicy, Rules, Scanner

        folder = cache_folder("secret-rules")
        rules = Rules(cache=folder is not None, cache_dir=folder)
    except (ImportError, RuntimeError, ValueError) as problem:
        raise KbError(
            f"The secret scanner did not load ({problem}). Reinstall kingfisher-secret-scanner."
        ) from None
    return Scanner(rules, policy=DetectionPolicy(inline_ignores=False, markup_context=False))


def known_keys(text: str) -> Iterator[Hit]:
    # With NULs in it, the text could be taken for UTF-16.
    data = text.replace("\0", " ").encode("utf-8", "replace")
    found = [finding for finding in _scanner().scan(data) if finding.visible]
    at_byte = at_char = 0
    for finding in sorted(found, key=lambda finding: finding.location["start_offset"]):
        first, last = finding.location["start_offset"], finding.location["end_offset"]
        at_char += len(data[at_byte:first].decode("utf-8", "ignore"))
        at_byte = first
        matched = data[first:last].decode("utf-8", "ignore")
        secret = finding.secret
        start, end = at_char, at_char + len(matched)
        if secret in matched:
            start += matched.index(secret)
            end = start + len(secret)
        login = URL_LOGIN.search(secret[:600])
        in_url = login["value"] if login else secret if text[end : end + 1] == "@" else None
        if in_url is None or not is_url_placeholder(in_url):
            yield Hit(start, end, secret, f"a secret ({finding.rule_id.split('.', 1)[-1]})")
