"""Front matter that withholds a page. A value that does not clearly allow publishing withholds."""

from kbpublic.markdown.front_matter import key_line, read_front_matter

YES = frozenset({"true", "yes", "y", "on", "1", "да"})
NO = frozenset({"false", "no", "n", "off", "0", "нет"})
_UNSET = frozenset({"", "~", "null"})
PUBLIC_CONTOURS = frozenset({"o", "a", "other", "others", "all", "public", "open", "kb-public"})
_ALLOWING = {
    "contour": PUBLIC_CONTOURS,
    "draft": NO,
    "private": NO,
    "publish": YES,
    "public": YES,
    "черновик": NO,
    "публиковать": YES,
}


KEYS = (*_ALLOWING, "published")


def has_permission(text: str, keys: tuple[str, ...] = ("publish", "публиковать")) -> bool:
    """Whether proper front matter says `publish: true`."""
    front = read_front_matter(text)
    value = next(filter(None, map(front.get, keys)), None)
    return str(value[0] if isinstance(value, list) and value else value).strip().lower() in YES


def withholding_flag(text: str) -> tuple[str, int] | None:
    """The key that withholds the page, and its line."""
    for name, value in read_front_matter(text).meta.items():
        if _withholds(key := name.strip().lower(), value):
            return key, key_line(text, key)
    return None


def _withholds(key: str, value: object) -> bool:
    words = [str(item).strip().lower() for item in (value if isinstance(value, list) else [value])]
    if key == "published":  # Jekyll's spelling. Elsewhere it holds a date.
        return any(word in NO for word in words)
    return key in _ALLOWING and any(word not in _ALLOWING[key] | _UNSET for word in words)
