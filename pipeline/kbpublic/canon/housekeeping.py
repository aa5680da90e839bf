"""Files that are about a canon rather than in it, told by their path alone."""

import posixpath

from kbpublic.base.paths import fold, for_each_path, parents
from kbpublic.base.regex import regex

_BACKUP = regex(
    r"(?:~\d*~?|\.(?:bak\d*|backup|bkp?|orig|rej|old|save|sw[a-p]|te?mp))$|^#.*#$|^~\$"
    r"|\.(?:bak|backup|orig)\.\w+$|^(?:thumbs\.db|desktop\.ini)$"
)
_BACKUP_FOLDER = regex(r"(?:~|\.(?:bak\d*|backup|orig|old))$")
_CONTROL = regex(r"^public-kb\.|\.(?:ignore|include|push|import|export|fingerprints)$")


@for_each_path
def housekeeping_kind(path: str) -> str | None:
    name = fold(posixpath.basename(path))
    if "/." in path:
        return "a dot file, or in a dot folder"
    if _BACKUP.search(name):
        return "an editor's backup or a system file"
    if any(_BACKUP_FOLDER.search(fold(folder)) for folder in parents(path)):
        return "in a backup of a folder"
    return "a control file" if _CONTROL.search(name) else None
