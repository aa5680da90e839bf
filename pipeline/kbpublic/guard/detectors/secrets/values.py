"""Whether a value is a real secret, or a placeholder, code or prose."""

import base64
import re
from itertools import pairwise
from urllib.parse import unquote

from kbpublic.base.regex import regex


def _words(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


_PLACEHOLDER = regex(
    r"""^(?:<.*>|<[^\W\d][^>]*|\[(?:.*\].*|[^\W\d]+)|\{.*|\(.*|%\w+%|%\(?\w*\)?s|__\w+__|@\w+@)$
    |^\$(?:[{(]|env:|(?-i:[A-Z_][A-Z_\d]*|[a-z_][a-zA-Z_]*|\d)$)
    |\{\{|\$\{|\*{3}|x{4}|х{4}|•|…|\.{3}|^(.)\1*$|^[\W_]*$|^&lt;
    |(?<![a-z])your|example|placeholder|redacted|change[-_ ]?(?:me|it|this)|replace[-_ ]?(?:me|with)
    |dummy|[-_ ]here$|^(?:ваш|твой|свой)|^(?:https?|op|vault|file|env|secret|ref\+\w+):|^ENC\[
    |^!(?:secret|vault|env|ref)$|^/(?:tmp|srv|home|app)$
    |^[~.]{0,2}/[\w.-]+/|^[a-z]:[\\/]|\.(?:md|txt|json|toml|ya?ml|env|kdbx|pem|key)$""",
    re.IGNORECASE | re.VERBOSE,
)
_CODE = regex(
    r"""^(?:await\s)?[A-Za-z_][\w.:]*(?:\((?:$|.*[)(]$|[\w.]*$)|\[["'\w]*\]?$|\[["']|<[A-Za-z])(?!\w*\d\w*\)\w)
    |^[A-Za-z_]+(?:(?:\??\.|::|->)[A-Za-z_]+)+[!?]?$""",
    re.VERBOSE,
)
_NAMES_A_SECRET = regex(r"pass(?:w|phrase|$|_)|pwd|secret|token|key|парол", re.IGNORECASE)
_TERM = regex(
    r"(?:argon2\w{0,2}|pbkdf2|(?:sha|aes|rsa|md|utf|base|oauth|wpa|pkcs|rfc|adr|v)-?[\d.]+"
    r"|1password|keepass\w*|lastpass|[2m]fa|fido2|k8s|\d{1,3}(?:[-–+]\d{0,3})?|\d{4}-\d\d-\d\d"
    r"|\d{1,3}-[a-zа-я]{3,}|(?:min|max)\w*[=:-]?\d+(?:-[a-z]+)?)",
    re.IGNORECASE,
)
_PROSE = _words(
    """a an the is are be not no yes none null nil true false undefined empty blank unset unknown
    any same see ask in on of from to via with for and or as at it this that must should will can
    enter type use set reset new old string str text int bool boolean bytes char varchar object
    value input field hidden optional default secure strong weak random manual auto todo tbd n/a
    wrong invalid incorrect valid missing mandatory prompt env vault keychain keyring bitwarden
    above below later never always private sensitive confidential given known forgotten unchanged
    foo bar baz hash bcrypt scrypt plain plaintext login user username name email write-only
    one-time off ok lost long short here there elsewhere nothing
    в во на у из от для не нет да и или по с как см тот же то это есть любой пусто пуст строка
    текст задан скрыт нужен обязателен неизвестен известен указан изменён изменен сброшен утерян
    забыт введите тут здесь там ниже выше позже отдельно лично устно логин хеш хэш сейф"""
)
_PROSE_ENDING = regex(
    r"(?:[a-z]{3}(?:ed|ing|ly|tion|[ai]ble|less|ive)|[а-яё]{2}(?:ся|ть|[ийь]те|[еиую]т|[ыио]й|[ая]я|ен|но))$"
)


def _is_placeholder(value: str) -> bool:
    return bool(_PLACEHOLDER.search(value))


def is_code(value: str) -> bool:
    return bool(_CODE.search(value))


def _is_name(value: str) -> bool:
    """As in `password = db_password`: a variable or the label again, not a value."""
    return bool(re.fullmatch(r"(?:[^\W\d]|[ /-])+", value) and _NAMES_A_SECRET.search(value))


def _is_prose(value: str) -> bool:
    words = re.split(r"[ ,|]+", value.lower())
    return any(word in _PROSE or _PROSE_ENDING.search(word) for word in words if len(word) < 20)


def _kind(char: str) -> int:
    return 0 if char.isdigit() else 1 if char.isupper() else 2 if char.islower() else 3


def is_random(value: str) -> bool:
    """Generated keys change between digits, capitals and small letters far more than names do."""
    if len(value) < 12 or _is_placeholder(value) or len(set(value)) < 7:
        return False
    if re.fullmatch(r"[\da-fA-F-]{20,}", value):
        return True
    kinds = [_kind(char) for char in value]
    changes = sum(a != b and 3 not in (a, b) and (a, b) != (1, 2) for a, b in pairwise(kinds))
    return changes >= (max(3, len(value) / 7) if 0 in kinds else max(4, len(value) / 4.5))


def is_password(value: str, *, quoted: bool, alone: bool) -> bool:
    """A value with digits or signs counts anywhere. A plain word must be quoted or stand alone."""
    if len(value) < 4 or _is_placeholder(value) or _TERM.fullmatch(value):
        return False
    if is_random(value) and value.isalnum():
        return True
    is_typed_out = quoted and re.fullmatch(r"(?:[A-Z][a-z]{1,20}){3,9}", value)
    if (_is_name(value) and not is_typed_out) or is_code(value) or "](" in value:
        return False
    if " " in value:
        is_message = value.endswith((":", "?")) or not (value.isascii() or value[-1].isdigit())
        return not is_message and not _is_prose(value)
    if re.search(r"\d|.[!@#$%^&*+=?].|^[!@#$%^&]", value):
        return True
    is_variable = re.fullmatch(r"[A-Z]+(?:_[A-Z]+)+", value) or (
        not quoted
        and re.fullmatch(r"[a-z]*(?:_[a-z]+|[A-Z][a-z]+)+(?<=[a-z]{2})", value[:40])
        and not value[0].isupper()
    )
    return (quoted or alone) and not is_variable and not _is_prose(value.rstrip("!"))


def is_url_placeholder(password: str) -> bool:
    value = unquote(password)
    return _is_placeholder(value) or _is_name(value) or value.lower() in ("pw", "p", "bar")


def is_basic_login(value: str) -> bool:
    try:
        _, colon, password = base64.b64decode(value).decode().partition(":")
    except ValueError:
        return False
    return bool(colon) and not is_url_placeholder(password)
