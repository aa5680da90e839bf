"""Secrets known by their shape, which Kingfisher misses."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from kbpublic.base.regex import regex
from kbpublic.guard.detectors.hit import Hit
from kbpublic.guard.detectors.secrets.keywords import lower_in_place, places
from kbpublic.guard.detectors.secrets.values import is_basic_login, is_random, is_url_placeholder


@dataclass(frozen=True)
class _Shape:
    """`pattern` is tried `lead` characters before each `keyword`, so no scan is a slow one."""

    what: str
    keyword: str
    pattern: re.Pattern[str]
    is_real: Callable[[str], bool]
    lead: int = 0


def _is_filled_in(value: str) -> bool:
    return not re.search(r"(?i)example|x{6}|your", value) and len(set(value)) > 7


URL_LOGIN = regex(r"://[^\s:/?#\"'`]{0,100}:(?P<value>[^\s/\"'`]{1,200})@(?=[\w\[$<{])")
_AWS_KEY_ID = regex(r"(?<![A-Za-z\d])(?P<value>A[KS]IA[A-Z\d]{16})(?![A-Za-z\d])")
_SHAPES = (
    _Shape(
        "a Telegram bot token",
        ":aa",
        regex(r"(?<!\d)(?P<value>\d{6,12}:AA[\w-]{30,40})(?![\w-])"),
        _is_filled_in,
        lead=12,
    ),
    _Shape("an AWS access key id", "akia", _AWS_KEY_ID, _is_filled_in),
    _Shape("an AWS access key id", "asia", _AWS_KEY_ID, _is_filled_in),
    _Shape("a password in a URL", "://", URL_LOGIN, lambda value: not is_url_placeholder(value)),
    _Shape(
        "a token in a URL",
        "://",
        regex(r"://(?P<value>[\w-]{20,200}):?@\w"),
        is_random,
    ),
    _Shape(
        "a bearer token",
        "bearer ",
        regex(r"(?i:bearer) {1,4}[`\"']?(?P<value>[\w.~+/-]{12,4000}(?<!\.)=*)", re.ASCII),
        is_random,
    ),
    _Shape(
        "a password in an Authorization header",
        "authorization",
        regex(r"(?i:authorization\W{1,6}basic) (?P<value>[A-Za-z\d+/]{8,400}={0,2})"),
        is_basic_login,
    ),
    _Shape(
        "a private key",
        "private key",
        regex(
            r"""PRIVATE\ KEY(?:\ BLOCK)?-----
            (?:(?:[\s>"'+]|\\[nr]){1,40}+[\w-]{1,20}:\ [^\n\\]{0,80}){0,4}(?:[\s>"'+]|\\[nr]){0,80}+
            (?P<value>[A-Za-z\d+/]{20,}+(?:(?:[\s>]|\\[nr]){1,20}+[A-Za-z\d+/]{20,}+)*+=*)""",
            re.VERBOSE,
        ),
        _is_filled_in,
    ),
)


def shaped_secrets(text: str) -> Iterator[Hit]:
    lowered = lower_in_place(text)
    for shape in _SHAPES:
        for at in places(lowered, shape.keyword):
            starts = range(max(at - shape.lead, 0), at + 1)
            match = next(filter(None, (shape.pattern.match(text, start) for start in starts)), None)
            if match and shape.is_real(match["value"]):
                yield Hit(*match.span("value"), match["value"], shape.what)
