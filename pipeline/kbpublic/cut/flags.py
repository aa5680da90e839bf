"""Front matter that withholds a page. A value that does not clearly allow publishing withholds."""

import re

from kbpublic.markdown.front_matter import read_front_matter

_YES = frozenset({"true", "yes", "y", "on", "1", "да"})
_NO = frozenset({"false", "no", "n", "off", "0", "нет"})
_UNSET = frozenset({"", "~", "null"})
_PUBLIC_CONTOURS = frozenset({"o", "a", "other", "others", "all", "public", "open", "kb-public"})
_ALLOWING = {
    "contour": _PUBLIC_CONTOURS,
    "draft": _NO,
    "private": _NO,
    "publish": _YES,
    "public": _YES,
    "черновик": _NO,
    "публиковать": _YES,
}
_TOML_BLOCK = re.compile(r"\s*\+\+\+[ \t]*\n(.*?)^\+\+\+", re.DOTALL | re.MULTILINE)
_TOML_PAIR = re.compile(r"""^[ \t]*(\w+)[ \t]*=[ \t]*["']?([^"'#\n]*)""", re.MULTILINE)


def withholding_flag(text: str) -> tuple[str, int] | None:
    """The key that withholds the page, and its line."""
    toml = _TOML_BLOCK.match(text)
    pairs = _TOML_PAIR.findall(toml[1]) if toml else read_front_matter(text).meta.items()
    for name, value in pairs:
        key = name.strip().lower()
        if _withholds(key, value):
            place = re.search(rf"""^[^\w\n]*{key}["']?\s*[:=]""", text, re.I | re.M)
            return key, text.count("\n", 0, place.start()) + 1 if place else 1
    return None


def _withholds(key: str, value: object) -> bool:
    words = [str(item).strip().lower() for item in (value if isinstance(value, list) else [value])]
    if key == "published":  # Jekyll's spelling. Elsewhere it holds a date.
        return any(word in _NO for word in words)
    return key in _ALLOWING and any(word not in _ALLOWING[key] | _UNSET for word in words)
