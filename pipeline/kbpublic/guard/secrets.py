"""Keys, tokens and passwords: Kingfisher's rules, and ours for what people write in notes."""

import base64
import contextlib
import re
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING
from urllib.parse import unquote

from kbpublic.cache import cache_folder
from kbpublic.errors import KbError
from kbpublic.guard.hit import Hit

if TYPE_CHECKING:
    from kingfisher_sdk import Scanner

_loading = threading.Lock()


def find_secrets(text: str) -> list[Hit]:
    """One hit for each secret, in reading order."""
    if not text.strip():
        return []
    ours = list(_our_hits(text))
    hits: list[Hit] = []
    # The sort is stable: where both find a secret, Kingfisher's more exact name wins.
    for hit in sorted([*_kingfisher_hits(text), *ours], key=lambda hit: hit.start):
        if not hits or hit.start >= hits[-1].end:
            hits.append(hit)
    return hits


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


def _kingfisher_hits(text: str) -> Iterator[Hit]:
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
        login = _URL_LOGIN.search(secret[:600])
        in_url = login["value"] if login else secret if text[end : end + 1] == "@" else None
        if in_url is None or not _is_url_placeholder(in_url):
            yield Hit(start, end, secret, f"a secret ({finding.rule_id.split('.', 1)[-1]})")


def _words(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


# Judging a value

_PLACEHOLDER = re.compile(
    r"""^(?:<.*>|<[^\W\d][^>]*|\[(?:.*\].*|[^\W\d]+)|\{.*|\(.*|%\w+%|%\(?\w*\)?s|__\w+__|@\w+@)$
    |^\$(?:[{(]|env:|(?-i:[A-Z_][A-Z_\d]*|[a-z_][a-zA-Z_]*|\d)$)
    |\{\{|\$\{|\*{3}|x{4}|х{4}|•|…|\.{3}|^(.)\1*$|^[\W_]*$|^&lt;
    |(?<![a-z])your|example|placeholder|redacted|change[-_ ]?(?:me|it|this)|replace[-_ ]?(?:me|with)
    |dummy|[-_ ]here$|^(?:ваш|твой|свой)|^(?:https?|op|vault|file|env|secret|ref\+\w+):|^ENC\[
    |^!(?:secret|vault|env|ref)$|^/(?:tmp|srv|home|app)$
    |^[~.]{0,2}/[\w.-]+/|^[a-z]:[\\/]|\.(?:md|txt|json|toml|ya?ml|env|kdbx|pem|key)$""",
    re.IGNORECASE | re.VERBOSE,
)
_CODE = re.compile(
    r"""^(?:await\s)?[A-Za-z_][\w.:]*(?:\((?:$|.*[)(]$|[\w.]*$)|\[["'\w]*\]?$|\[["']|<[A-Za-z])(?!\w*\d\w*\)\w)
    |^[A-Za-z_]+(?:(?:\??\.|::|->)[A-Za-z_]+)+[!?]?$""",
    re.VERBOSE,
)
_NAMES_A_SECRET = re.compile(r"pass(?:w|phrase|$|_)|pwd|secret|token|key|парол", re.IGNORECASE)
_TERM = re.compile(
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
_PROSE_ENDING = re.compile(
    r"(?:[a-z]{3}(?:ed|ing|ly|tion|[ai]ble|less|ive)|[а-яё]{2}(?:ся|ть|[ийь]те|[еиую]т|[ыио]й|[ая]я|ен|но))$"
)


def _is_placeholder(value: str) -> bool:
    return bool(_PLACEHOLDER.search(value))


def _is_name(value: str) -> bool:
    """As in `password = db_password`: a variable or the label again, not a value."""
    return bool(re.fullmatch(r"(?:[^\W\d]|[ /-])+", value) and _NAMES_A_SECRET.search(value))


def _is_prose(value: str) -> bool:
    words = re.split(r"[ ,|]+", value.lower())
    return any(word in _PROSE or _PROSE_ENDING.search(word) for word in words if len(word) < 20)


def _kind(char: str) -> int:
    return 0 if char.isdigit() else 1 if char.isupper() else 2 if char.islower() else 3


def _is_random(value: str) -> bool:
    """Generated keys change between digits, capitals and small letters far more than names do."""
    if len(value) < 12 or _is_placeholder(value) or len(set(value)) < 7:
        return False
    if re.fullmatch(r"[\da-fA-F-]{20,}", value):
        return True
    kinds = [_kind(char) for char in value]
    changes = sum(a != b and 3 not in (a, b) and (a, b) != (1, 2) for a, b in pairwise(kinds))
    return changes >= (max(3, len(value) / 7) if 0 in kinds else max(4, len(value) / 4.5))


def _is_password(value: str, *, quoted: bool, alone: bool) -> bool:
    """A value with digits or signs counts anywhere. A plain word must be quoted or stand alone."""
    if len(value) < 4 or _is_placeholder(value) or _TERM.fullmatch(value):
        return False
    if _is_random(value) and value.isalnum():
        return True
    is_typed_out = quoted and re.fullmatch(r"(?:[A-Z][a-z]{1,20}){3,9}", value)
    if (_is_name(value) and not is_typed_out) or _CODE.search(value) or "](" in value:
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


def _is_url_placeholder(password: str) -> bool:
    value = unquote(password)
    return _is_placeholder(value) or _is_name(value) or value.lower() in ("pw", "p", "bar")


def _is_basic_login(value: str) -> bool:
    try:
        _, colon, password = base64.b64decode(value).decode().partition(":")
    except ValueError:
        return False
    return bool(colon) and not _is_url_placeholder(password)


# Secrets known by their shape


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


_URL_LOGIN = re.compile(r"://[^\s:/?#\"'`]{0,100}:(?P<value>[^\s/\"'`]{1,200})@(?=[\w\[$<{])")
_AWS_KEY_ID = re.compile(r"(?<![A-Za-z\d])(?P<value>A[KS]IA[A-Z\d]{16})(?![A-Za-z\d])")
_SHAPES = (
    _Shape(
        "a Telegram bot token",
        ":aa",
        re.compile(r"(?<!\d)(?P<value>\d{6,12}:AA[\w-]{30,40})(?![\w-])"),
        _is_filled_in,
        lead=12,
    ),
    _Shape("an AWS access key id", "akia", _AWS_KEY_ID, _is_filled_in),
    _Shape("an AWS access key id", "asia", _AWS_KEY_ID, _is_filled_in),
    _Shape("a password in a URL", "://", _URL_LOGIN, lambda value: not _is_url_placeholder(value)),
    _Shape(
        "a token in a URL",
        "://",
        re.compile(r"://(?P<value>[\w-]{20,200}):?@\w"),
        _is_random,
    ),
    _Shape(
        "a bearer token",
        "bearer ",
        re.compile(r"(?i:bearer) {1,4}[`\"']?(?P<value>[\w.~+/-]{12,4000}(?<!\.)=*)", re.ASCII),
        _is_random,
    ),
    _Shape(
        "a password in an Authorization header",
        "authorization",
        re.compile(r"(?i:authorization\W{1,6}basic) (?P<value>[A-Za-z\d+/]{8,400}={0,2})"),
        _is_basic_login,
    ),
    _Shape(
        "a private key",
        "private key",
        re.compile(
            r"""PRIVATE\ KEY(?:\ BLOCK)?-----
            (?:(?:[\s>"'+]|\\[nr]){1,40}+[\w-]{1,20}:\ [^\n\\]{0,80}){0,4}(?:[\s>"'+]|\\[nr]){0,80}+
            (?P<value>[A-Za-z\d+/]{20,}+(?:(?:[\s>]|\\[nr]){1,20}+[A-Za-z\d+/]{20,}+)*+=*)""",
            re.VERBOSE,
        ),
        _is_filled_in,
    ),
)

# Secrets known by their label

_PASSWORD_LABELS = ("pass", "pwd", "парол")
_KEY_LABELS = ("key", "token", "secret", "ключ", "токен", "секрет")
_PASSWORD_LABEL = re.compile(
    r"pass(?:word|wd|phrase|code)|(?<![a-z])pass|(?<!\$)(?<!old)pwd|парол[ьяие]м?", re.IGNORECASE
)
_KEY_LABEL = re.compile(
    r"""(?:(?<=api|app)|(?<=api[ _.-]|app[_.-])|(?<=auth[_-])|(?<=access|secret|master|client)
    |(?<=(?:access|secret|master|client)[ _.-])|(?<=private|account|license|signing)
    |(?<=(?:private|account|license|signing)[ _.-])|(?<=encryption[ _.-])|(?-i:(?<=[A-Z]_)))key
    |token|secret|(?<![а-я])ключ|токен|секрет""",
    re.IGNORECASE | re.VERBOSE,
)
_LABEL_END = re.compile(
    r"""(?P<suffix>(?:[_-][a-z\d]{1,12}){1,2}|\d{1,2})?+(?![^\W_])[*_`"'\]\\]{0,4}
    (?P<gap>(?:[ ](?:[\w@./«»"-]{1,30}|\([^()\n]{1,30}\))){1,6}?[*_`"']{0,3})??
    [ \t\xa0]{0,40}(?P<sign>:=|=>|[:=|](?![=:])|[—–]|(?<=[ ])(?:-|is:?)(?=[ ])|>(?=[^\s<]{4,99}</)
      |(?<=[ ])(?=`[^`\s]{4,99}`)|(?:(?<=пароль[ ])|(?<=--password[ ]))(?=[a-z]{1,40}\d))
    (?:(?:\*\*|__|\*|</\w{1,6}>)(?=\s))?[ \t\xa0]{0,40}
    (?:(?:str|string)[ ]=[ ]|\n[ ]{0,8}(?=`[^`]|[^\s:=]{0,40}\d[^\s:=]{0,40}(?:\n|$)))?""",
    re.IGNORECASE | re.VERBOSE,
)
_VALUE = re.compile(
    r"""(?:\*\*(?=[^*\s]{1,200}\*\*)|<(?:code|b|strong)>)?
    (?:\\?(?P<quote>["'`])(?P<quoted>[^\n]{0,200}?)\\?(?P=quote)|[«“](?P<curly>[^\n»”]{1,200})[»”]
      |(?P<bare>(?:(?!</|<br|\*\*(?:[\s.,]|$)|&\w{1,30}=|;(?:\s|[\w ]{1,30}=|$))
        [^\s"'`|]){1,500}+))""",
    re.VERBOSE,
)
# Labels repeated with no break between them. Reading a value after each one would be slow.
_ENDLESS_WORD = re.compile(r"""[^\s"'`|&;,]{500}""")
_ENDS_THE_VALUE = re.compile(r"[ \t*]{0,20}(?:$|[;`\"'&]|</|(?<= )#)", re.MULTILINE)
_ABOUT_A_SECRET = re.compile(
    r"(?<![a-z])(?:file|path|dir|url|uri|hash|len|length|min|max|policy|id|name|type|env|var|field"
    r"|label|hint|prompt|reset|expir|ttl|timeout|age|rule|regex|pattern|count|rate|rotat|manager"
    r"|algo|change|format|strength|auth|store|storage|version|command|endpoint)"
    r"(?:s|e|es|y|ed|ing|ion|ation|entication|rithm)?(?![a-z])",
    re.IGNORECASE,
)
_WHOSE = re.compile(r" (?:от|для|к|на|for|of|to|\()", re.IGNORECASE)
_TABLE_RULE = re.compile(r" *\|? *:?-+:? *\|[ |:-]*")
_PASSWORD_HEADING = re.compile(r"[ *`]*(?:[\w-]+ )?(?:password|пароль)[ *`]*", re.IGNORECASE)


def _our_hits(text: str) -> Iterator[Hit]:
    lowered = text.replace("İ", "i").lower()  # The one letter whose lower case is longer.
    for shape in _SHAPES:
        for at in _places(lowered, shape.keyword):
            starts = range(max(at - shape.lead, 0), at + 1)
            match = next(filter(None, (shape.pattern.match(text, start) for start in starts)), None)
            if match and shape.is_real(match["value"]):
                yield Hit(*match.span("value"), match["value"], shape.what)
    may_head_a_column = False
    for keyword in (*_PASSWORD_LABELS, *_KEY_LABELS):
        is_password = keyword in _PASSWORD_LABELS
        read_to = 0
        for at in _places(lowered, keyword):
            if at < read_to:
                continue
            label = (_PASSWORD_LABEL if is_password else _KEY_LABEL).match(text, at)
            if label and (end := _LABEL_END.match(text, label.end())):
                may_head_a_column |= is_password and end["sign"] == "|"
                if hit := _labelled(text, label[0].lower(), end, is_password):
                    read_to = hit.end
                    yield hit
                elif _ENDLESS_WORD.match(text, end.end()):
                    read_to = end.end() + 200
    if may_head_a_column:
        yield from _password_columns(text)


def _places(lowered: str, keyword: str) -> Iterator[int]:
    at = lowered.find(keyword)
    while at >= 0:
        yield at
        at = lowered.find(keyword, at + len(keyword))


def _labelled(text: str, label: str, end: re.Match[str], is_password: bool) -> Hit | None:
    gap, sign = end["gap"] or "", end["sign"]
    if _ABOUT_A_SECRET.search((end["suffix"] or "") + ("" if _WHOSE.match(gap) else gap)):
        return None
    found = _value_at(text, end.end())
    if found is None:
        return None
    start, value, quoted, after = found
    if not is_password:
        is_key = re.fullmatch(r"[!-~]+", value) and not _CODE.search(value) and _is_random(value)
        if is_key and "](" not in value and (not gap or not label.isascii() or _WHOSE.match(gap)):
            return Hit(start, start + len(value), value, "a key or token")
        return None
    if gap and not _WHOSE.match(gap) and label != "пароль":
        return None
    # After a dash or in a table cell, a plain word is most often prose.
    explicit = sign in (":", "=", ":=", "=>", ">")
    if label == "pass" and not text.endswith("_PASS", 0, end.start()):  # As in "second pass: 2048".
        if gap or not explicit or not re.search(r"[^\W\d]{3}.*\d", value):
            return None
        explicit = False
    alone = explicit and bool(_ENDS_THE_VALUE.match(text, after))
    if (explicit or " " not in value) and _is_password(value, quoted=quoted, alone=alone):
        return Hit(start, start + len(value), value, "a password")
    return None


def _value_at(text: str, at: int) -> tuple[int, str, bool, int] | None:
    """Where the value starts, the value, whether it is quoted, and where its markup ends."""
    match = _VALUE.match(text, at)
    if match is None:
        return None
    group = next(name for name in ("quoted", "curly", "bare") if match[name] is not None)
    value = match[group]
    if group == "bare" and not value.endswith("..."):
        value = value.rstrip(".,:;" if "(" in value or "{" in value else ".,:;)}")
    return match.start(group), value, group != "bare", match.end()


def _password_columns(text: str) -> Iterator[Hit]:
    columns: set[int] = set()
    above, offset = "", 0
    for line in text.split("\n"):
        if "|" not in line:
            columns = set()
        elif _TABLE_RULE.fullmatch(line[:2000]):
            cells = enumerate(above.split("|"))
            columns = {number for number, cell in cells if _PASSWORD_HEADING.fullmatch(cell[:80])}
        elif columns:
            at = offset
            for number, cell in enumerate(line.split("|")):
                found = number in columns and _value_at(cell, len(cell) - len(cell.lstrip()))
                if found and _is_password(found[1], quoted=found[2], alone=False):
                    yield Hit(at + found[0], at + found[0] + len(found[1]), found[1], "a password")
                at += len(cell) + 1
        above, offset = line, offset + len(line) + 1
