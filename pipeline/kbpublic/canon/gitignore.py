"""What `.gitignore` files match, the same on every machine."""

from collections.abc import Callable, Iterable, Mapping

from kbpublic.base.files import temporary_folder, write_files
from kbpublic.base.git import Repo
from kbpublic.base.paths import fold, nfc

GITIGNORE = ".gitignore"

# Folded, a `!` line could bring back what git keeps out, so either form is enough to withhold.
_FORMS: dict[str, Callable[[str], str]] = {"exact/": nfc, "folded/": fold}


def is_gitignore(name: str) -> bool:
    return name.rpartition("/")[2] == GITIGNORE


def ignored_by(files: Mapping[str, bytes], names: Iterable[str]) -> set[str]:
    """The names that these files match, in any case and Unicode form. All start at one folder."""
    if not files:
        return set()
    asked = [(top + form(name), name) for name in names for top, form in _FORMS.items()]
    copies: dict[str, bytes] = {}
    for name, content in files.items():
        for top, form in _FORMS.items():
            lines = form(content.decode("utf-8", "surrogateescape")) + "\n"
            copy = top + form(name)
            copies[copy] = copies.get(copy, b"") + lines.encode("utf-8", "surrogateescape")
    with temporary_folder() as folder, Repo.around(folder) as repo:
        write_files(folder, copies.items())
        found = set(repo.ignored_by_files_alone(spelled for spelled, _ in asked))
    return {name for spelled, name in asked if spelled in found}
