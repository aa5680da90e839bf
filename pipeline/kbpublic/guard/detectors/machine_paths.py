"""Paths that tell how somebody's machine is laid out."""

import re
import unicodedata
from collections.abc import Iterable
from urllib.parse import unquote

from kbpublic.base.cache import name_for
from kbpublic.base.regex import regex
from kbpublic.guard.detectors.hit import Hit

_SLASH = r"(?:[\\/]|%2f|%5c){1,8}+"
_COLON = r"(?::|%3a)"
_PATH_CHAR = r"[^\s\"'`<>|*?()\[\]{},;«»“”]"

# The first slash of a path: after a drive, or with no name before it. It opens with a character
# class, which the engine skips to quickly.
_FIRST_SLASH = regex(
    r"""[/\\%](?:(?<!%)|(?=2[fF]|5[cC]))(?:
      (?<=[A-Za-z]:.)(?<![^\W_]...)(?P<drive>)
     |(?<=[A-Za-z]%3[aA].)(?P<encoded_drive>)
     |(?<![\w./\\~)\]}%#…+].)(?=[\w/\\%])
     |(?<=\s_.)|(?<=\\[nt]/)|(?<=://file/))""",
    re.VERBOSE,
)
_FILE_URL = regex(rf"file{_COLON}$", re.IGNORECASE)
_LOCALHOST = regex(rf"{_SLASH}localhost", re.IGNORECASE)
_IN_WEB_URL = regex(r"(?:https?://[^\s\"'`<>()|]*|\b(?:GET|POST|PUT|PATCH|DELETE) +)$")
_MOUNT = rf"(?:{_SLASH}(?:mnt|cygdrive))?{_SLASH}"
_WSL = rf"{_SLASH}wsl(?:\$|\.localhost){_SLASH}[\w.-]{{1,40}}"
_HOME = regex(
    rf"""(?:(?:[a-z]{_COLON}|{_MOUNT}[a-z]){_SLASH}(?:users|пользователи|documents\ and\ settings)
      |(?:{_WSL}|/var|/usr|/export)?{_SLASH}(?-i:home|Users))
    {_SLASH}(?P<name>(?:(?!%2f|%5c)[\w.%$@~-]){{1,200}}(?<!\.))""",
    re.IGNORECASE | re.VERBOSE,
)
_OTHER = regex(
    rf"[a-z]{_COLON}(?!//){_SLASH}[\w$.%]|\\{{2,4}}[\w.$-]{{2,80}}\\{{1,2}}[\w$]{{2}}",
    re.IGNORECASE,
)
# A space belongs to a path when a backslash soon follows, as in `Program Files\`.
_REST = regex(rf"(?:{_PATH_CHAR}|\(\w{{1,9}}\)|(?: [\w().-]{{1,30}}){{1,2}}\\(?=[\w\\…]))*+")
_CLOSERS = {"`": "`", '"': '"', "'": "'", "«": "»", "<": ">"}
_PLACEHOLDER = regex(
    r"…|\.\.\.|/path/to(?:/|$)|/путь/к/|^(?:[a-z]:)?/(?:path|путь|your|some|example|foo|server|host)"
    r"(?:[/_-]|$)|[%$<{]|^[a-z]:/(?:users|windows|program files|programdata)(?: \(x86\))?(?:/|$)"
)
_NOBODY = regex(
    r"""(?:(?:my|your|the|some|current|other|test|app|dev|example|local|win|windows)[._-]?)?
      (?:user|name|login|account)(?:[._-]?name|s|\d{1,2})?
    |(?:your|ваш|имя)(?:[._-].*)?|пользователь|логин|юзер|me|you|someone|somebody|example|foo|bar
    |x+|[^\W\d]|\d+|test|demo|sample|dev|developer|john[._-]?doe|jane[._-]?doe|public|общие|default
    |all|shared|guest|admin|administrator|администратор|root|runner|runneradmin|runner~1|ubuntu
    |debian|ec2-user|vagrant|node|app|vscode|codespace|circleci|travis|jenkins|gitlab-runner|git
    |jovyan|linuxbrew|docker|deploy|www|www-data|pi|index|readme|page|about|dashboard|settings
    |profile|[.$%].*|.*\.(?:md|html?|php|aspx?|png|jpe?g|svg|json|[jt]sx?|css)|""",
    re.VERBOSE,
)
_GENERIC = regex(r"(?:[a-z]:)?(?:/(?:home|users|tmp|temp|mnt|var|usr|opt|srv|etc))?")


class MachinePaths:
    """`known` are the folders of the roots and of the scope map."""

    def __init__(self, known: Iterable[str]) -> None:
        patterns = sorted({_spellings(path) for path in known} - {""}, key=lambda p: (-len(p), p))
        self.key = name_for(patterns)
        whole_segment = r"(?![^\W_]|[_.-]+[^\W_]|%(?!2f|5c|2[02]))"
        self._known = re.compile(f"(?:{'|'.join(patterns) or '(?!)'}){whole_segment}", re.I)

    def find(self, text: str) -> list[Hit]:
        hits: list[Hit] = []
        done = 0
        for slash in _FIRST_SLASH.finditer(text):
            start = slash.start() - {"drive": 2, "encoded_drive": 4}.get(slash.lastgroup or "", 0)
            if start >= done and (hit := self._path_at(text, start, bool(slash.lastgroup))):
                done = hit.end
                if hit.what:
                    hits.append(hit)
        return hits

    def _path_at(self, text: str, start: int, has_drive: bool) -> Hit | None:
        """A placeholder comes back with an empty `what`, so that it is read only once."""
        before = text[max(start - 7, 0) : start]
        if _FILE_URL.search(before):
            start = host.end() if (host := _LOCALHOST.match(text, start)) else start
        elif (
            before.endswith(":")
            and text.startswith("//", start)
            and not text.startswith("///", start)
        ):
            return None
        known, home = self._known.match(text, start), _HOME.match(text, start)
        if home and _NOBODY.fullmatch(unquote(home["name"]).lower().rstrip("._")):
            home = None
        match = known or home or _OTHER.match(text, start)
        if match is None:
            return None
        if not has_drive and _IN_WEB_URL.search(text, max(start - 300, 0), start):
            return None
        if known and not home and before.endswith("](") and known[0].rfind("/") == 0:
            return None  # A link from the top of the site, as in `[x](/work/page.md)`.
        end = _path_end(text, start, match.end())
        passage = text[start:end]
        if known:
            return Hit(
                start, end, passage, "the path of a configured folder", core=_plain(known[0])
            )
        if home:
            return Hit(start, end, passage, "a home folder with a user name", core=_plain(home[0]))
        what = "a drive path" if has_drive else "a network path"
        if _PLACEHOLDER.search(_plain(passage + text[end : end + 3].partition(" ")[0])):
            return Hit(start, end, passage, "")
        return Hit(start, end, passage, what, doubtful=True)


def _path_end(text: str, start: int, matched: int) -> int:
    rest = _REST.match(text, matched)
    end = rest.end() if rest else matched
    closer = _CLOSERS.get(text[start - 1 : start])
    if closer and text[end : end + 1] == " ":
        quoted, closed, _ = text[end : end + 200].partition(closer)
        if closed and not re.search(r"[\n:]| [-/\\]", quoted):
            return end + len(quoted)
    return max(matched, start + len(text[start:end].rstrip(".:!_")))


def _plain(path: str) -> str:
    return re.sub(r"[\\/]+", "/", unicodedata.normalize("NFC", unquote(path))).lower()


def _spellings(path: str) -> str:
    """A pattern for every way to write the path. Empty for one that would mean nothing."""
    path = re.sub(r"^(?:file://|\\\\\?\\)", "", path.strip())
    plain = re.sub(r"^(?:/mnt|/cygdrive)?/([a-z]):?(?=/|$)", r"\1:", _plain(path)).rstrip("/")
    if not re.match(r"(?:[a-z]:)?/", plain) or _GENERIC.fullmatch(plain) or "/path/to/" in plain:
        return ""
    drive, *segments = plain.split("/")
    top = rf"(?:{drive[0]}{_COLON}|{_MOUNT}{drive[0]})" if drive else f"(?:{_WSL})?"
    return top + "".join(_SLASH + "".join(map(_char_spellings, name)) for name in segments)


def _char_spellings(char: str) -> str:
    forms = {char, char.upper(), unicodedata.normalize("NFD", char)}
    if char.isascii() and char.isalnum():
        return char
    encoded = {
        "".join(f"%{byte:02x}" for byte in form.encode("utf-8", "replace")) for form in forms
    }
    typed = {char, unicodedata.normalize("NFD", char), *([r"\ "] if char == " " else [])}
    return f"(?:{'|'.join(map(re.escape, sorted(typed | encoded)))})"
