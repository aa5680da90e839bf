"""The folders under `knowledge/`, or a second folder of pages, that are private by default."""

from collections.abc import Collection

from kbpublic.base.languages import folder_language
from kbpublic.base.paths import KNOWLEDGE, SITE_FOLDER, fold, for_each_path

ORGANISATION_ZONES = ("organization/", "organisation/", "work/organization/", "work/organisation/")
HARD_ZONES = ("personal/", "work/local/", *ORGANISATION_ZONES)
SOFT_ZONES = ("work/", "archive/", "temp/")
_OPEN_FILE = "knowledge/temp/readme.md"


@for_each_path
def zone_of(path: str, zones: tuple[str, ...] = HARD_ZONES + SOFT_ZONES) -> str | None:
    folded = fold(path)
    if folded.startswith(SITE_FOLDER):
        folded = KNOWLEDGE + folded.removeprefix(SITE_FOLDER)
    if folded == _OPEN_FILE:
        return None
    inside = f"{folded}/".removeprefix(KNOWLEDGE)
    if inside == f"{folded}/" or not inside.startswith(zones):
        return None
    return next(filter(inside.startswith, zones))


def top_of(path: str) -> str:
    return SITE_FOLDER if path.startswith(SITE_FOLDER) else KNOWLEDGE


def past_language(path: str, declared: Collection[str], guessing: bool = False) -> str:
    """The path without a declared language's folder at its top, since zones start there too."""
    return _past_language(path, tuple(declared), guessing) if declared or guessing else path


@for_each_path
def _past_language(path: str, declared: tuple[str, ...], guessing: bool) -> str:
    top = top_of(path)
    folder, _, rest = path.removeprefix(top).partition("/")
    language = rest and folder_language(folder, declared)
    return top + rest if language and (guessing or language in declared) else path
