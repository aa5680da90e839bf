"""Follows the files that an ignore line covered, after they were moved."""

import posixpath
from collections.abc import Iterator

from kbpublic.base.paths import KNOWLEDGE, fold, parents, suffix
from kbpublic.canon.history import History, successors
from kbpublic.canon.source import Source
from kbpublic.cut.patterns import Pattern, PatternList

# A name that stands in more places, as README.md does, says nothing about where a file went.
_MOST_NAMESAKES = 3


def renamed_from(line: Pattern, file: PatternList, history: History) -> set[str] | None:
    """Today's paths of what a line covered before it came to match nothing.

    None if the history holds nothing that it covered. A page that left a covered folder for one
    that existed was moved out, and is not followed.
    """
    steps = history.steps
    last = next(
        (n for n in reversed(range(len(steps))) if any(map(line.covers, steps[n].removed))), None
    )
    if last is None:
        return None
    paths = {path for path in steps[last].removed if line.covers(path) and file.excluding(path)}
    folders: set[str] = set()
    for at in range(last, len(steps)):
        for old in sorted(paths & steps[at].removed.keys()):
            paths.remove(old)
            held = (folder for folder in _folders(old) if folder in folders)
            folder = _covered_folder(line, old) if at == last else next(held, None)
            for added_at, new in successors(steps, at, old):
                if folder:
                    target = _destination(old.removeprefix(folder), new)
                    if not (target in folders or history.had_folder(target, added_at)):
                        folders.add(target)
                    elif at == last and target not in folders:
                        continue
                paths.add(new)
        paths.update(new for new in steps[at].added if not folders.isdisjoint(_folders(new)))
    return paths


def namesakes(line: Pattern, source: Source, is_history_whole: bool) -> set[str]:
    """The files, or those of the folders, that are called as a line's last part.

    A whole history that does not know the line misses only a move made before a first commit.
    """
    if is_history_whole and "/" not in line.typed.replace("\\", "/").strip("/"):
        return set()
    places: dict[str, set[str]] = {}
    for path in (entry.path for entry in source.entries if entry.path.startswith(KNOWLEDGE)):
        for place in (*parents(path), path)[1:]:
            if fold(posixpath.basename(place)) in (line.names or ()):
                places.setdefault(place, set()).add(path)
    most = 1 if is_history_whole else _MOST_NAMESAKES
    return set().union(*places.values()) if len(places) <= most else set()


def moved_out(file: PatternList, history: History) -> Iterator[tuple[Pattern, str]]:
    """Each path that a file lately came to from under a line, with that line."""
    steps = history.recent_steps
    for at, step in enumerate(steps):
        for old in step.removed:
            if (line := file.excluding(old)) and not line.repeats_zone:
                yield from ((line, new) for _, new in successors(steps, at, old))


def _folders(path: str) -> list[str]:
    return [f"{folder}/" for folder in parents(path)]


def _covered_folder(line: Pattern, path: str) -> str | None:
    """The outermost folder above a path in which the line covers a file of any name."""
    any_name = f"\x02{suffix(path)}"
    return next((folder for folder in _folders(path)[1:] if line.covers(folder + any_name)), None)


def _destination(inside: str, new: str) -> str:
    """The folder that took the place of the one in which a file lay at `inside`."""
    kept = posixpath.dirname(inside)
    folder = posixpath.dirname(new)
    return f"{folder.removesuffix(f'/{kept}')}/"
