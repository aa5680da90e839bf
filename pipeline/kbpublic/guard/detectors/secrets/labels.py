"""Secrets known by their label, as people write them in notes."""

import re
from collections.abc import Iterator

from kbpublic.base.regex import regex
from kbpublic.guard.detectors.hit import Hit
from kbpublic.guard.detectors.secrets.keywords import lower_in_place, places
from kbpublic.guard.detectors.secrets.values import is_code, is_password, is_random

_PASSWORD_LABELS = ("pass", "pwd", "парол")
_KEY_LABELS = ("key", "token", "secret", "ключ", "токен", "секрет")
_PASSWORD_LABEL = regex(
    r"pass(?:word|wd|phrase|code)|(?<![a-z])pass|(?<!\$)(?<!old)pwd|парол[ьяие]м?", re.IGNORECASE
)
_KEY_LABEL = regex(
    r"""(?:(?<=api|app)|(?<=api[ _.-]|app[_.-])|(?<=auth[_-])|(?<=access|secret|master|client)
    |(?<=(?:access|secret|master|client)[ _.-])|(?<=private|account|license|signing)
    |(?<=(?:private|account|license|signing)[ _.-])|(?<=encryption[ _.-])|(?-i:(?<=[A-Z]_)))key
    |token|secret|(?<![а-я])ключ|токен|секрет""",
    re.IGNORECASE | re.VERBOSE,
)
_LABEL_END = regex(
    r"""(?P<suffix>(?:[_-][a-z\d]{1,12}){1,2}|\d{1,2})?+(?![^\W_])[*_`"'\]\\]{0,4}
    (?P<gap>(?:[ ](?:[\w@./«»"-]{1,30}|\([^()\n]{1,30}\))){1,6}?[*_`"']{0,3})??
    [ \t\xa0]{0,40}(?P<sign>:=|=>|[:=|](?![=:])|[—–]|(?<=[ ])(?:-|is:?)(?=[ ])|>(?=[^\s<]{4,99}</)
      |(?<=[ ])(?=`[^`\s]{4,99}`)|(?:(?<=пароль[ ])|(?<=--password[ ]))(?=[a-z]{1,40}\d))
    (?:(?:\*\*|__|\*|</\w{1,6}>)(?=\s))?[ \t\xa0]{0,40}
    (?:(?:str|string)[ ]=[ ]|\n[ ]{0,8}(?=`[^`]|[^\s:=]{0,40}\d[^\s:=]{0,40}(?:\n|$)))?""",
    re.IGNORECASE | re.VERBOSE,
)
_VALUE = regex(
    r"""(?:\*\*(?=[^*\s]{1,200}\*\*)|<(?:code|b|strong)>)?
    (?:\\?(?P<quote>["'`])(?P<quoted>[^\n]{0,200}?)\\?(?P=quote)|[«“](?P<curly>[^\n»”]{1,200})[»”]
      |(?P<bare>(?:(?!</|<br|\*\*(?:[\s.,]|$)|&\w{1,30}=|;(?:\s|[\w ]{1,30}=|$))
        [^\s"'`|]){1,500}+))""",
    re.VERBOSE,
)
# Labels repeated with no break between them. Reading a value after each one would be slow.
_ENDLESS_WORD = regex(r"""[^\s"'`|&;,]{500}""")
_ENDS_THE_VALUE = regex(r"[ \t*]{0,20}(?:$|[;`\"'&]|</|(?<= )#)", re.MULTILINE)
_ABOUT_A_SECRET = regex(
    r"(?<![a-z])(?:file|path|dir|url|uri|hash|len|length|min|max|policy|id|name|type|env|var|field"
    r"|label|hint|prompt|reset|expir|ttl|timeout|age|rule|regex|pattern|count|rate|rotat|manager"
    r"|algo|change|format|strength|auth|store|storage|version|command|endpoint)"
    r"(?:s|e|es|y|ed|ing|ion|ation|entication|rithm)?(?![a-z])",
    re.IGNORECASE,
)
_WHOSE = regex(r" (?:от|для|к|на|for|of|to|\()", re.IGNORECASE)
_TABLE_RULE = regex(r" *\|? *:?-+:? *\|[ |:-]*")
_PASSWORD_HEADING = regex(r"[ *`]*(?:[\w-]+ )?(?:password|пароль)[ *`]*", re.IGNORECASE)


def labelled_secrets(text: str) -> Iterator[Hit]:
    lowered = lower_in_place(text)
    may_head_a_column = False
    for keyword in (*_PASSWORD_LABELS, *_KEY_LABELS):
        of_password = keyword in _PASSWORD_LABELS
        read_to = 0
        for at in places(lowered, keyword):
            if at < read_to:
                continue
            label = (_PASSWORD_LABEL if of_password else _KEY_LABEL).match(text, at)
            if label and (end := _LABEL_END.match(text, label.end())):
                may_head_a_column |= of_password and end["sign"] == "|"
                if hit := _labelled(text, label[0].lower(), end, of_password):
                    read_to = hit.end
                    yield hit
                elif _ENDLESS_WORD.match(text, end.end()):
                    read_to = end.end() + 200
    if may_head_a_column:
        yield from _password_columns(text)


def _labelled(text: str, label: str, end: re.Match[str], of_password: bool) -> Hit | None:
    gap, sign = end["gap"] or "", end["sign"]
    if _ABOUT_A_SECRET.search((end["suffix"] or "") + ("" if _WHOSE.match(gap) else gap)):
        return None
    found = _value_at(text, end.end())
    if found is None:
        return None
    start, value, quoted, after = found
    if not of_password:
        is_key = re.fullmatch(r"[!-~]+", value) and not is_code(value) and is_random(value)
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
    if (explicit or " " not in value) and is_password(value, quoted=quoted, alone=alone):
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
                if found and is_password(found[1], quoted=found[2], alone=False):
                    yield Hit(at + found[0], at + found[0] + len(found[1]), found[1], "a password")
                at += len(cell) + 1
        above, offset = line, offset + len(line) + 1
