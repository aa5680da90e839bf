"""Withholds a translation, as a doubt, when its original is not public."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence

from kbpublic.base.languages import in_language, originals, version_of
from kbpublic.base.paths import fold
from kbpublic.canon.source import Source
from kbpublic.cut.candidate import Candidate, Decision
from kbpublic.cut.rules import in_doubt
from kbpublic.cut.signs.places import Sign

_INTERFACE_LANGUAGES = ("en", "ru")
_NO_LANGUAGE = "\x02"


class Translations:
    def __init__(self, files: Iterable[Candidate], languages: Sequence[str]) -> None:
        """`languages` are those that the site declares, its own first."""
        self._languages = languages
        # By the path without a language, then by the language. An original has none.
        self._versions: dict[str, dict[str, list[Candidate]]] = defaultdict(dict)
        pages = {file: version_of(file.public_path, languages) for file in files if file.is_page}
        self.translated = {file: version for file, version in pages.items() if version}
        with_versions = {version.original for version in self.translated.values()}
        for file, version in pages.items() if with_versions else ():
            language, original = version or ("", fold(file.public_path))
            if original in with_versions:
                self._versions[original].setdefault(language, []).append(file)
        self._out_of_git = self._versions_out_of_git()

    def doubt(self, file: Candidate, ships: Callable[[Candidate], bool]) -> Decision | None:
        version = version_of(file.public_path, self._languages)
        if version is None:
            return None
        versions, absent = self._versions[version.original], self._out_of_git.get(file, {})
        for language in originals(version.language, [*versions, *absent], self._languages):
            if language in absent:
                path, what, mend = absent[language], "git ignores", "mend .gitignore"
            elif (shipping := next(filter(ships, versions[language]), None)) is None:
                path, what, mend = versions[language][0].path, "is withheld", "publish that page"
            elif shipping.marker is not None and file.marker is None:
                what, mend = "has a public-cut marker that this page lacks", "add the marker"
                path = shipping.path
            else:
                continue
            return in_doubt(file, [Sign(f"it seems to translate {path}, which {what}")], mend)
        return None

    def _versions_out_of_git(self) -> dict[Candidate, dict[str, str]]:
        """For each translation, the absent versions that `.gitignore` would keep from a clone."""
        in_use = {language for versions in self._versions.values() for language in versions}
        languages = sorted({"", *in_use, *self._languages, *_INTERFACE_LANGUAGES})
        asked: dict[Source, dict[Candidate, dict[str, str]]] = defaultdict(dict)
        for versions in (each for each in self._versions.values() if "" not in each):
            absent = [each for each in (*languages, _NO_LANGUAGE) if each not in versions]
            for file in (file for files in versions.values() for file in files):
                asked[file.policy.root.source][file] = {
                    each: in_language(file.path, self._languages, each) for each in absent
                }
        found: dict[Candidate, dict[str, str]] = {}
        for source, files in asked.items():
            ignored = source.gitignored({p for paths in files.values() for p in paths.values()})
            found |= {file: _singled_out(paths, ignored) for file, paths in files.items()}
        return found


def _singled_out(paths: dict[str, str], ignored: Collection[str]) -> dict[str, str]:
    """Where git ignores everything and a `!` line lets this version in, that hints at no page."""
    if paths[_NO_LANGUAGE] in ignored:
        return {}
    return {language: path for language, path in paths.items() if path in ignored}
