"""`publish = "opt-in"`: a page ships only if it asks to."""

import hashlib
import re
from collections.abc import Sequence

from kbpublic.base.errors import UnreadableError
from kbpublic.base.paths import KNOWLEDGE
from kbpublic.base.regex import regex
from kbpublic.cut.candidate import Candidate, Decision, withhold
from kbpublic.cut.flags import has_permission
from kbpublic.cut.signs.places import Sign

# Ours, Obsidian Publish's and Quartz's; Digital Garden's; Enveloppe's; Jekyll's; Logseq's.
_KEYS = ("publish", "публиковать", "dg-publish", "share", "published", "public")
_MAY_ASK = regex(rf"^\W*(?:{'|'.join(_KEYS)})\W*[:=]", re.IGNORECASE | re.MULTILINE)


def not_opted_in(file: Candidate) -> Decision | None:
    policy = file.policy
    is_subject = file.is_page and file.path.startswith(KNOWLEDGE) and not policy.opens(file.path)
    if policy.is_opt_in and is_subject and not _asks(file):
        return withhold("opt-in", "its front matter does not say `publish: true`")
    return None


def doubt_hash(file: Candidate, signs: Sequence[Sign]) -> str:
    """Names the doubt, so that accepting it holds until a sign changes or another comes."""
    lines = file.writing.split("\n")
    said = [lines[sign.line - 1].strip() if sign.line else sign.what for sign in signs]
    return hashlib.sha256("\n".join(said).encode("utf-8", "replace")).hexdigest()[:16]


def _asks(file: Candidate) -> bool:
    """A page that cannot be read goes on to the rules that block it only if it seems to ask."""
    try:
        has_own_contour = file.writing != file.text[: file.marker]
        return has_own_contour or has_permission(file.writing, _KEYS)
    except UnreadableError:
        root = file.policy.root
        text = root.readable_text(file.path, root.source.read(file.entry))
        return bool(_MAY_ASK.search(text or ""))


def has_the_flag(text: str) -> bool:
    """Whether its writer chooses pages one by one, for this publisher or another."""
    try:
        return bool(_MAY_ASK.search(text)) and has_permission(text, _KEYS)
    except UnreadableError:
        return False
