"""The reviewed texts of the primary's imports, as the copy rules compare them."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache

from kbpublic.base.paths import fold
from kbpublic.canon.imports import Import, read_imports
from kbpublic.canon.resolver import Canons
from kbpublic.guard.checked import CheckedFile
from kbpublic.guard.copies.fingerprints import Fingerprint, Token, fingerprint
from kbpublic.guard.copies.matching import Copy, Exempt
from kbpublic.guard.copies.organisation import Organisation
from kbpublic.guard.copies.words import SHINGLE


class Reviewed:
    def __init__(self, canons: Canons) -> None:
        self._canons = canons
        self.imports = read_imports(canons.primary)
        self._paths = {fold(path) for each in self.imports for path in (each.path, each.source)}
        self._fingerprint = cache(fingerprint)

    def has(self, path: str) -> bool:
        return fold(path) in self._paths

    def covering(self, root: str) -> list[Import]:
        """The imports whose `text` may repeat this root's, anywhere in the primary.

        One from a root that is not mounted counts for all: another machine may call it otherwise.
        """
        return [e for e in self.imports if e.root == root or not self._canons.get(e.root)]

    def whole(self, each: Import) -> Fingerprint:
        found = self._fingerprint(each.text)
        return replace(found, digest=each.sha256[:32]) if each.sha256 else found

    def public(self, each: Import) -> Fingerprint:
        text = each.public_text
        return (
            self.whole(each) if not each.withheld and text == each.text else self._fingerprint(text)
        )

    def later_text(
        self,
        org: Organisation,
        files: Mapping[CheckedFile, Exempt],
        others: Callable[[], Iterable[Fingerprint]],
    ) -> Iterator[Copy]:
        """What an imported file has of its source beyond the review, however short that is."""
        for each in self.covering(org.id):
            source, reviewed = org.files.get(each.source), set(self.whole(each).shingles)
            later = set(source.shingles) - reviewed if source else set()
            for file, exempt in files.items() if later else ():
                shingles = file.fingerprint.shingles
                new = later.intersection(shingles) - exempt.shingles
                if new and (
                    fold(file.path) == fold(each.path)
                    or 2 * len(reviewed.intersection(shingles)) > len(reviewed)
                ):
                    new = new.difference(*(other.shingles for other in others()))
                    yield from passage(file, each.source, set(new))


def passage(file: CheckedFile, source: str, tokens: set[Token]) -> Iterator[Copy]:
    """The stretch of a file from the first of these tokens to the last, if it has any."""
    at = [n for n, shingle in enumerate(file.fingerprint.shingles) if shingle in tokens]
    if at:
        words = {word for start in at for word in range(start, start + SHINGLE)}
        yield Copy(file, source, at[0], at[-1] + SHINGLE, len(words))


def public_tokens(org: Organisation, tokens: set[Token]) -> set[Token]:
    """Those that the organisation's own rules would publish, in any file."""
    holders = [path for path, found in org.files.items() if not tokens.isdisjoint(found.tokens)]
    return {
        token for found in org.public_texts(holders).values() for token in tokens & found.tokens
    }
