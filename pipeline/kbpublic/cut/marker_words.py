"""Whether some words say "the public part ends here"."""

import re
from functools import lru_cache

from kbpublic.base.regex import regex
from kbpublic.cut.signs.fields import refusing_key
from kbpublic.cut.signs.words import BANS, STAMPS
from kbpublic.cut.spelling import WORD, is_near, letters, spellings

NAMES = spellings(
    "public-cut, private-cut, publish-cut, publication-cut, publishing-cut, privacy-cut, "
    "public-cutoff, cut-public, cut-private, паблик-кат, публичный срез, згидшс-сге"
)
_BELOW = (
    "below, beneath, next, following, follows, rest, cut, start, starts, begin, "
    "begins, from here, from "
    "this, after this, after here, past this, past here, beyond this, under this, ниже, далее, "
    "дальше, отсюда, остальное, начало, после этой, после этого, с этого места, "
    "что после, следующий, следующее"
)
# Too short for a slip to be forgiven.
_BARE_NAMES = spellings("cut, cut here, kb-cut, отрезать здесь")
_ABOVE = "end, ends, stop, stops, above, up to here, until here, конец, выше, до сюда, до этого"
# A wording is read as a string of these letters, with x for any other word.
_KINDS = {
    "P": BANS
    | STAMPS
    | spellings(
        "private, personal, internal, secret, unpublished, non-public, not published, личное, "
        "личная, личные, личной, приватно, приватное, приватная, приватной, закрытая, закрытой, "
        "не публикуется, не публикуем, непубличное, непубличная"
    ),
    "B": spellings(_BELOW),
    "O": spellings("public, publish, publishing, published, публичная, публичной, публиковать"),
    "E": spellings(_ABOVE),
    "N": spellings("not, nothing, no, не, ничего"),
    "g": spellings(
        "the, this, of, is, are, be, here, line, point, part, section, text, content, notes, "
        "stuff, anything, everything, all, what, only, please, todo, note, всё, что, то, этой, "
        "строки, линии, черты, часть, части, текст, раздел, заметки, здесь, только, пожалуйста, "
        "yet, пока"
    ),
}
_KIND_OF = {word: kind for kind, words in _KINDS.items() for word in words}
_LONG_BANS = [ban for ban in BANS if len(ban) >= 10]
_LONGEST = max(map(len, _KIND_OF))
_WORDING = regex(
    r"""[g,]*P[g,]*B                        # do not publish below
      | [gx,]{0,3}B[gxB,.]{0,6}P(?!x)       # everything below is private
      | g*Ng*B[gx]{0,4}O(?!x)               # nothing below is public
      | [g,]*(?:E[g,]*O|O[g,]*E)(?!x)       # end of the public part""",
    re.VERBOSE,
)
_TOKEN = regex(rf"{WORD.pattern}|[.!?;]|[,:(]")
_MAX_TOKENS = 20
_WORDS_BEFORE_NAME = 4


@lru_cache(maxsize=1024)
def comment_ends_page(comment: str) -> bool:
    clauses = (letters(comment), letters(re.split(r"[:,;(]", comment)[0]))
    if clauses[0] in _BARE_NAMES or any(
        is_near(typed, name) for typed in clauses for name in NAMES
    ):
        return True
    words = [letters(word) for word in WORD.findall(comment)[: _WORDS_BEFORE_NAME + 2]]
    if "publiccut" in (*words, *map(str.__add__, words, words[1:])):
        return True
    return bool(_WORDING.match(_kinds(comment)))


def is_only_a_ban(comment: str) -> bool:
    return bool(re.fullmatch(r"[g,]*P[gP,.]*", _kinds(comment)))


def is_a_refusal(comment: str) -> bool:
    return is_only_a_ban(comment) or refusing_key(comment, False) in ("publish", "public")


@lru_cache(maxsize=1024)
def line_ends_page(line: str) -> bool:
    """Visible text must say nothing else, since prose can use the same words."""
    kinds = _kinds(line)
    return "x" not in kinds and "P" in kinds and bool(_WORDING.match(kinds))


def _kinds(text: str) -> str:
    tokens = _TOKEN.findall(text)[:_MAX_TOKENS]
    words = [letters(token) for token in tokens]
    kinds, index = "", 0
    while index < len(words):
        kind, after = "x" if words[index] else ".,"[tokens[index] in ",:("], index + 1
        typed = ""
        for last in range(index, len(words)):
            if not words[last] or len(typed := typed + words[last]) > _LONGEST:
                break
            if typed in _KIND_OF:
                kind, after = _KIND_OF[typed], last + 1
            elif kind != "P" and len(typed) > 8 and any(is_near(typed, ban) for ban in _LONG_BANS):
                kind, after = "P", last + 1
        kinds, index = kinds + kind, after
    return kinds
