"""Reads a line as a key and a value, however it is punctuated, and says if that means private."""

import re

from kbpublic.base.regex import regex
from kbpublic.cut.signs.words import FIELDS, PRIVATE_TAGS, TAG_KEYS, Field
from kbpublic.cut.spelling import is_near, letters

_PAIR = regex(r"([^:=]*+)[:=](.*)")
# Where an editor, or JSON, has put several fields on one line.
_SEVERAL = regex(r"""\s*+(?:--|\+\+|[{]|(?:#+ |<!-- ?)?["']?[a-z][\w-]*+["']?:)""")
_NEXT_FIELD = regex(r"""[\s,{](?=["']?[\w-]++["']?:)""")
_REMARK = regex(r"(?<=\w)\W*?\s[#(—].*|\s(?:until|till|for now|пока|до)\b.*")
_EXAMPLE = regex(r"`[^`]++`\W*+\w|\w\W*?`[^`:=]++[:=][^`]*+`")
# As in `is_private`, `meta.draft` and `TODO publish: false`.
_PREFIX = regex(r"\W*+(?:is(?=[A-Z])|[a-z]++[_.-]|[A-Z]{2,}+\W)")
_HASHTAGS = regex(r"^(?:\s*+#[\w/-]++)++|(?<!\S)(?:#[\w/-]++[\s,]*+)++\W*+$")
_TAG_BREAK = regex(r"[,;#/]|\s-\s")
_DATE = regex(r"\d{4}|\d[./-]\d|\b[1-9]\d?\b|[{<%]")
# In prose these are a number or a preposition, as in "Draft 1".
_ONLY_IN_FRONT_MATTER = frozenset({"0", "1", "y", "n", "on"})
_UNSET = ("", "null")
_ENDINGS = tuple(sorted({value for field in FIELDS for value in field.refusing}))


def refusing_key(line: str, in_front_matter: bool) -> str | None:
    """The key that the line seems to mean, if its value does not let the page be public."""
    if _EXAMPLE.search(line):
        return None
    for part in _NEXT_FIELD.split(line) if _SEVERAL.match(line) else (line,):
        bare = _REMARK.sub("", part)
        key = _with_refusal(part, in_front_matter) or _with_refusal(bare, in_front_matter)
        if key := key or (_without_permission(bare) if in_front_matter else None):
            return key
    return None


def has_private_tag(line: str, under: str) -> bool:
    """`under` is the line that opens the list of which this one is an item, or the line itself."""
    pair = _PAIR.match(under)
    if pair and any(_is_key(letters(pair[1]), key) for key in TAG_KEYS):
        listed = pair[2] if line is under else line
    else:
        listed = " ".join(_HASHTAGS.findall(line))
    if not listed:
        return False
    # Only a bare value is a list with spaces: "[Private Equity]" is one tag.
    is_spaced = not re.search(r"[,\[]|^\s*-\s", listed) or "#" in listed
    tags = [*_TAG_BREAK.split(listed), *(listed.split() if is_spaced else [])]
    return any(is_near(letters(tag), private) for tag in tags for private in PRIVATE_TAGS)


def _with_refusal(part: str, in_front_matter: bool) -> str | None:
    typed = letters(part)
    if not typed.endswith(_ENDINGS):
        return None
    prefix = _PREFIX.match(part)
    forms = (typed, letters(part[prefix.end() :]) if prefix else "")
    endings = [value for value in _ENDINGS if typed.endswith(value)]
    for field in (each for each in FIELDS if not each.everyday):
        for value in endings:
            if value not in field.refusing or (
                value in _ONLY_IN_FRONT_MATTER and not in_front_matter
            ):
                continue
            stems = [form.removesuffix(value) for form in forms if form.endswith(value)]
            if key := next((k for s in stems for k in sorted(field.keys) if _is_key(s, k)), None):
                return key
    return None


def _without_permission(part: str) -> str | None:
    pair = _PAIR.match(part)
    key, value = (letters(pair[1]), pair[2]) if pair else ("", "")
    # Jekyll's `published` is a flag. Elsewhere it holds a date.
    if letters(value) in _UNSET or (key == "published" and _DATE.search(value)):
        return None
    return key if any(_forbids(field, key, letters(value)) for field in FIELDS) else None


def _forbids(field: Field, key: str, value: str) -> bool:
    if key not in field.keys:
        return False
    if field.allowing:
        return value not in field.allowing
    return any(len(refusing) > 3 and is_near(value, refusing) for refusing in field.refusing)


def _is_key(typed: str, key: str) -> bool:
    return typed == key or (len(key) > 3 and is_near(typed, key))
