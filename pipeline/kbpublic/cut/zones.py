"""The folders under `knowledge/`, or a second folder of pages, that are private by default."""

from kbpublic.base.paths import KNOWLEDGE, SITE_FOLDER, fold

ORGANISATION_ZONES = ("organization/", "organisation/", "work/organization/", "work/organisation/")
HARD_ZONES = ("personal/", "work/local/", *ORGANISATION_ZONES)
SOFT_ZONES = ("work/", "archive/", "temp/")
_OPEN_FILE = "knowledge/temp/readme.md"


def zone_of(path: str, zones: tuple[str, ...] = HARD_ZONES + SOFT_ZONES) -> str | None:
    folded = fold(path)
    if folded.startswith(SITE_FOLDER):
        folded = KNOWLEDGE + folded.removeprefix(SITE_FOLDER)
    if folded == _OPEN_FILE:
        return None
    return next((zone for zone in zones if f"{folded}/".startswith(KNOWLEDGE + zone)), None)
