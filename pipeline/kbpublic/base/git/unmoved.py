"""A repository as it stands during one review, which asks git nothing twice."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from kbpublic.base.git.repo import Commit, Delta, Item, Repo, top_of
from kbpublic.base.pure import recalled

Row = TypeVar("Row")


class Unmoved(Repo):
    """For reading alone. A later review recalls its history if no ref has moved since."""

    def __init__(self, repo: Repo) -> None:
        super().__init__(repo.folder, repo._env)
        self._parsed: dict[tuple[str, ...], str] = {}

    def at(self, folder: Path) -> "Unmoved":
        """The same repository, from another of its folders."""
        return self if folder == self.folder else Unmoved(Repo(folder))

    def tree(self, commit: str) -> Iterator[Item]:
        return self._rows(super().tree, commit)

    def ancestry(self, tips: Sequence[str]) -> Iterator[Commit]:
        return self._rows(super().ancestry, tuple(tips))

    def _deltas(self, command: tuple[str, ...], *args: str) -> Iterator[Delta]:
        ask = super()._deltas
        return self._rows(ask, command, *args) if command[0] == "log" else ask(command, *args)

    def _rows(self, ask: Callable[..., Iterator[Row]], *args: object) -> Iterator[Row]:
        if self.is_shallow():  # A fetch can deepen it, and move no ref.
            return ask(*args)
        key = (self._state, ask.__name__, args)
        return iter(recalled("git's history", key, lambda: list(ask(*args))))

    @cached_property
    def _state(self) -> tuple[object, ...]:
        return self.folder, top_of(self.folder), self._text("show-ref", "--head", ok=(0, 1))

    def _text(self, *args: str, stdin: bytes = b"", ok: tuple[int, ...] = (0,)) -> str:
        if args[0] != "rev-parse":
            return super()._text(*args, stdin=stdin, ok=ok)
        if args not in self._parsed:
            self._parsed[args] = super()._text(*args, ok=ok)
        return self._parsed[args]
