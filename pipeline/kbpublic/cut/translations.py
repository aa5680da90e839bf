"""Withholds a translation, as a doubt, when its original is not public."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from kbpublic.base.languages import version_of
from kbpublic.base.paths import fold
from kbpublic.cut.candidate import Candidate, Decision
from kbpublic.cut.rules import in_doubt
from kbpublic.cut.signs.places import Sign
from kbpublic.cut.zones import HARD_ZONES, zone_of


class Translations:
    def __init__(self, files: Iterable[Candidate], languages: Sequence[str]) -> None:
        """`languages` are those that the site declares, its own first."""
        self._languages = languages
        # By the path without a language, then by the language. An original has none.
        self._versions: dict[str, dict[str, list[Candidate]]] = defaultdict(dict)
        for file in files:
            if file.is_page:
                version = version_of(file.public_path, languages)
                language, original = version or ("", fold(file.public_path))
                self._versions[original].setdefault(language, []).append(file)

    def doubt(self, file: Candidate, ships: Callable[[Candidate], bool]) -> Decision | None:
        for same_path in self._originals(file):
            shipping = next(filter(ships, same_path), None)
            if shipping is None:
                what, mend = "is withheld", "publish that page"
            elif shipping.marker is not None and file.marker is None:
                what, mend = "has a public-cut marker that this page lacks", "add the marker"
            else:
                continue
            said = f"it seems to translate {(shipping or same_path[0]).path}, which {what}"
            return in_doubt(file, [Sign(said)], mend)
        version = version_of(file.public_path, self._languages)
        is_declared = version and version.language in self._languages
        if version and is_declared and (zone := zone_of(version.original, HARD_ZONES)):
            return in_doubt(file, [Sign(f"it lies in {zone} of a language's folder")], "move it")
        return None

    def _originals(self, file: Candidate) -> list[list[Candidate]]:
        """The page without a language, else that in the site's own, else any other version."""
        version = version_of(file.public_path, self._languages)
        if version is None:
            return []
        versions = self._versions[version.original]
        first = next((each for each in ("", *self._languages[:1]) if each in versions), None)
        sources = versions if first is None else (first,)
        return [versions[language] for language in sources if language != version.language]
