"""What a rule of the guard is, and the text that it is given."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from kbpublic.base.findings import Finding, Severity
from kbpublic.cut.model import Cut
from kbpublic.guard.checked import CheckedFile
from kbpublic.guard.context import Context
from kbpublic.guard.copies.fingerprints import Fingerprint

Texts = Callable[[], Iterable[Fingerprint]]


@dataclass(frozen=True)
class Scope:
    """The `files` that a run judges: all that ship in a build, and the new versions in a change."""

    context: Context
    cut: Cut
    files: Sequence[CheckedFile]
    # The primary's paths, whether they ship or not.
    paths: Sequence[str] = ()
    # Whether the manifest's own text is to be judged too.
    with_manifest: bool = False
    # Of a change alone: the versions that it replaces, and all the text that was there before.
    replaced: Sequence[CheckedFile] = ()
    earlier: Texts | None = None


Finder = Callable[["Rule", Scope], Iterable[Finding]]


@dataclass(frozen=True)
class Rule:
    name: str
    in_old_text: Severity
    in_new_text: Severity
    in_public: Finder
    in_repository: Finder | None = None
    acceptable: bool = True

    def severity(self, scope: Scope) -> Severity:
        return self.in_new_text if scope.earlier else self.in_old_text
