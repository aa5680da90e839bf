"""Compares our files with one organisation's. The hook, a build and `publish` all judge here."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from itertools import chain

from kbpublic.guard.checked import CheckedFile
from kbpublic.guard.context import Context, Texts
from kbpublic.guard.copies.common import common_texts
from kbpublic.guard.copies.fingerprints import Fingerprint, Token, fingerprint
from kbpublic.guard.copies.matching import BOILERPLATE_FILES, Copy, Exempt, find_copies
from kbpublic.guard.copies.organisation import Organisation
from kbpublic.guard.copies.origin import History, Origins


class Comparison:
    """`files` has what is exempt in each file, and `others` gives text that is exempt in all."""

    def __init__(
        self, context: Context, org: Organisation, files: dict[CheckedFile, Exempt], others: Texts
    ) -> None:
        self.files, self._org = files, org
        self._reviewed = context.reviewed
        imports = map(context.reviewed.whole, context.reviewed.covering(org.id))
        self._others = cache(
            lambda: (*context.already_public(), *common_texts(org), *imports, *others())
        )
        self._origins = Origins()
        for path, found in org.files.items() if files else ():
            context.note_unread(org.id, path, found.problem)

    def ask(self, history: History) -> None:
        """Keeps only the files that match, and exempts what the owner had first in them."""
        self.files = {copy.file: self.files[copy.file] for copy in self._matches()}
        if not self.files:
            return
        ours = {token for file in self.files for token in _exact(file.fingerprint)}
        theirs = (_exact(found) for found in self._org.files.values())
        shared = set[Token]().union(*map(ours.intersection, theirs))
        self._settle(history, shared)
        # Every page has some of a file's word pairs, so only those that still tell are looked up.
        if evidence := {token for copy in self._matches() for token in copy.evidence}:
            self._settle(history, {*evidence})

    def _settle(self, history: History, tokens: set[Token]) -> None:
        told = history.origins(tokens)
        self._origins.ours |= told.ours
        self._origins.theirs |= told.theirs
        self._origins.tied |= told.tied
        for file, exempt in self.files.items():
            exempt.update(file.fingerprint.tokens & self._origins.ours)
            if self._origins.ours or self._origins.theirs:
                exempt.update(_made_by_the_cut(file))

    def presume_ours(self, file: CheckedFile, tokens: set[Token]) -> None:
        """Exempts these, unless history says that the organisation had them first."""
        self.files[file].update(tokens - self._origins.theirs)

    def copies(self) -> Iterator[Copy]:
        for copy in self._matches():
            yield replace(copy, boilerplate=copy.boilerplate and not self._is_private(copy))

    def _matches(self) -> list[Copy]:
        if not self.files:
            return []
        found = find_copies(
            self.files, self._org.files, self._org.is_old_version, self._others, closely=True
        )
        rest = {f: own for f, own in self.files.items() if all(c.file is not f for c in found)}
        return [*found, *self._reviewed.later_text(self._org, rest, self._others)]

    def _is_private(self, copy: Copy) -> bool:
        """Text that only the organisation's private files repeat is no less its own for that."""
        run = set(copy.evidence or copy.file.fingerprint.shingles[copy.start : copy.end])
        shared = {
            path: held
            for path, found in self._org.files.items()
            if (held := run.intersection(chain(*found.numbers)))
        }
        matched = set[int]().union(*shared.values())
        if not _is_most(matched, self._origins.theirs | self._origins.tied):
            return False
        public = self._org.public_texts(
            [p for p, held in shared.items() if _is_most(matched, held)]
        )
        return sum(_is_most(matched, text.tokens) for text in public.values()) < BOILERPLATE_FILES


def _exact(found: Fingerprint) -> Iterator[Token]:
    return chain(found.shingles, filter(None, [found.digest]))


def _is_most(run: set[int], tokens: Iterable[Token]) -> bool:
    return 2 * len(run.intersection(tokens)) > len(run)


def _made_by_the_cut(file: CheckedFile) -> set[Token]:
    """A seeded canon has the slice's wording, as around a dropped link. No commit of ours has."""
    source = file.candidate.text if file.candidate else ""
    if not source or source == file.text:
        return set()
    return file.fingerprint.tokens - fingerprint(source).tokens
