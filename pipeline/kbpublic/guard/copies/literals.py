"""Finds what words leave out or break up: addresses, lines of code, and names."""

import re
import zlib
from array import array
from collections.abc import Iterable, Iterator
from functools import lru_cache

from kbpublic.base.regex import regex

_PUBLIC = "com|net|org|io|dev|cloud|tech|ru|su|by|kz|ua|eu|de|uk|cn|jp"
# In small letters or capitals. `System.IO` and `Billing.Internal` are no hosts.
_HOST = (
    r"(?![\w.-]{0,100}?[A-Z][a-z])(?ai:(?:[a-z0-9][a-z0-9-]*+\.){1,8}"
    r"(?:internal|intranet|intra|int|corp|local|lan|loc|svc|private|example|test"
    rf"|{_PUBLIC}))(?![\w-]|\.\w)"
)
_IP = r"\d{1,3}(?:\.\d{1,3}){3}(?!\w|\.\d)"
_ADDRESS = regex(rf"(?<![\w.-])(?:[A-Za-z]++://[^\s)>\]\"'`|*]++|{_HOST}|{_IP})", re.A)
_DOTTED = regex(r"\.(?<=\w\.)\w|://", re.A)
_CODE = regex(r"[={}]|;$|\w\(|\s--?[a-z]|^[a-z][\w.-]*+:? \S*/")
_MARKUP = ("|", "#", "<", "- ", "* ", "[", "!")
_CODE_LINE = range(20, 200)

_SPELLED = regex(r"[A-Za-z0-9][A-Za-z0-9_.-]{4,100}|[А-Я][А-Я]{1,9}-\d{2,7}")
_MACHINE = r"[a-z]{2,}(?:-[a-z]{2,})*-?\d+(?:-[a-z0-9]+)+|[a-z]{2,}(?:-[a-z]{2,})+-?\d+"
_TECHNICAL = regex(
    rf"{_HOST}|(?!127\.|0\.){_IP}"
    r"|[A-ZА-Я]{2,10}-\d{2,7}"  # A ticket
    r"|[A-Za-z][A-Za-z0-9]*(?:_[A-Za-z0-9]+)+"  # snake_case
    r"|(?=.{9})[A-Za-z][a-z0-9]+(?:[A-Z][a-z0-9]+)+"  # CamelCase
    rf"|{_MACHINE}|{_MACHINE.replace('a-z', 'A-Z')}"  # db-prod-01
)
# A registered domain, or its part for the public; and a standard, such as SHA-256.
_KNOWN_TO_ALL = regex(
    rf"(?i:(?:(?:www|docs?|learn|developers?|support|help|blog|[a-z]{{2}})\.)?[^.]+\.(?:{_PUBLIC}))"
    r"|(?:ISO|IEC|IEEE|RFC|UTF|SHA|AES|RSA|CWE|PEP|ECMA|COVID|ГОСТ)-\d[\w-]*"
)
_CAPITALISED = r"[A-ZА-ЯЁ](?:[a-zа-яё]{3,}|[A-ZА-ЯЁ]{3,})\b"
_INTRODUCED = regex(
    r"(?:roject|ode[ -]?name|rogram|peration|nitiative|роект|рограмм|пераци|нициатив|одов\w+ [ин])"
    rf"\w*(?: is)?[ :—]+[«\"“*`]*({_CAPITALISED})"
)


def numbered(texts: Iterable[str]) -> "array[int]":
    return array("q", map(number_of, texts))


def number_of(text: str) -> int:
    """Negative, and so never the number of a word pair."""
    data = text.lower().encode("utf-8", "replace")
    return ~(zlib.crc32(data) << 8 | len(data) % 256)


def literals_of(text: str) -> Iterator[tuple[int, str]]:
    """Each line of code, and each address on any other line, with the index of its line."""
    for index, line in enumerate(text.split("\n")):
        line = line.strip()
        addresses = _ADDRESS.findall(line) if _DOTTED.search(line) else ()
        if addresses:
            yield from ((index, address.rstrip(".,;:/")) for address in addresses)
        elif _is_code(line):
            yield index, "".join(line.split())


def _is_code(line: str) -> bool:
    is_plain = len(line) in _CODE_LINE and line.isascii() and not line.startswith(_MARKUP)
    return is_plain and _CODE.search(line) is not None


def names_of(text: str) -> set[str]:
    """Hosts, ticket ids, identifiers, and the code names that it introduces: `Project Falcon`."""
    return set(_INTRODUCED.findall(text)).union(*map(_technical, set(_SPELLED.findall(text))))


def possible_names(text: str) -> set[str]:
    """Also every capitalised word, since a code name is introduced only once."""
    return names_of(text).union(re.findall(_CAPITALISED, text))


@lru_cache(maxsize=100_000)
def _technical(word: str) -> tuple[str, ...]:
    word = word.rstrip(".-")
    parts = [word] if _TECHNICAL.fullmatch(word) else filter(_TECHNICAL.fullmatch, word.split("."))
    return tuple(part for part in parts if not _KNOWN_TO_ALL.fullmatch(part))
