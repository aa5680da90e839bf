"""Files that were meant to be the ignore file, and have the wrong name or place."""

import difflib
import re
from collections.abc import Iterator

from kbpublic.base.paths import KNOWLEDGE, fold, for_each_path, is_markdown
from kbpublic.base.regex import regex
from kbpublic.canon.source import Source
from kbpublic.cut.zones import zone_of

_OWNERS = ("publickb", "kbpublic", "public", "publish", "kb")
_MEANT = [owner + verb for owner in _OWNERS for verb in ("ignore", "exclude")]
_MEANT += ["ignorepublickb", "ignorekbpublic"]
_LIKENESS = 0.88
# What an editor or a file manager adds to a name.
_ADDED = regex(r"(?:\.(?:txt|text|md|rtf|list|cfg|conf|ini|toml|ya?ml|json)| copy| \(?\d\)?)+$")


def stray_ignore_files(source: Source, proper: str) -> Iterator[str]:
    """Outside the zones, and outside the dot folders in which tools keep old versions."""
    inside = (entry.path for entry in source.entries if entry.path.startswith(KNOWLEDGE))
    for path in (*source.paths_near_top(), *inside):
        folder, _, name = fold(path).rpartition("/")
        is_stray = _is_meant(name) and fold(path) != proper
        if is_stray and not zone_of(path) and "/." not in folder:
            yield path


def misplaced_namesakes(source: Source, proper: str) -> Iterator[str]:
    """Files with the name of an audience's ignore file, also in the zones that it is about."""
    meant = proper.rpartition("/")[2]
    inside = (entry.path for entry in source.entries if entry.path.startswith(KNOWLEDGE))
    for path in (*source.paths_near_top(), *inside):
        folder, _, name = fold(path).rpartition("/")
        is_namesake = _ADDED.sub("", name).lstrip(".").replace("_", "-") == meant
        is_sample = "/." in folder or folder.startswith(f"{KNOWLEDGE}templates")
        if is_namesake and fold(path) != proper and not is_sample:
            yield path


@for_each_path
def _is_meant(name: str) -> bool:
    stem = _ADDED.sub("", name)
    # A page may be about the ignore file. A further suffix makes a backup, a sample or a picture.
    is_page = is_markdown(name) and not stem.endswith(".ignore")
    if is_page or re.search(r"ignore(?:\.\w+|[~#])$", stem):
        return False
    return bool(difflib.get_close_matches(re.sub(r"[\W_]", "", stem), _MEANT, 1, _LIKENESS))
