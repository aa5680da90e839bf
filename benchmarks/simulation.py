"""Simulates two people and an organisation, who edit, move, give, merge and paste with no hook.

Each paragraph opens with a word that names its author, and is made-up text of 40 to 70 words. The
people merge each other's work before they publish, and remove the organisation's paragraphs only
when a publish is blocked.
"""

import json
import random
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from benchmarks.canons import clean_environment, write_tree

_THEIRS = re.compile(r"\borg\d+x\b")
_START, _HOUR = 1_772_000_000, 3600


@dataclass
class Tally:
    steps: Counter[str] = field(default_factory=Counter)
    published: int = 0
    rightly_blocked: int = 0
    wrongly_blocked: int = 0
    leaked: set[str] = field(default_factory=set)


class Simulation:
    def __init__(self, folder: Path, seed: int) -> None:
        self.tally = Tally()
        self._chance = random.Random(seed)
        self._env = clean_environment()
        self._env.setdefault("KBPUBLIC_CACHE_DIR", str(folder / "cache"))
        self._ticks = self._names = 0
        self._org, self._mirror = folder / "org", folder / "mirror.git"
        self._people = first, second = folder / "first", folder / "second"
        self._git(folder, "init", "-q", "--bare", "-b", "main", str(self._mirror))
        seeded = {self._new_path(""): [self._paragraph("own") for _ in "123"] for _ in range(12)}
        for canon in (first, self._org):
            self._git(folder, "init", "-q", "-b", "main", str(canon))
            self._commit(canon, seeded)
        self._git(first, "fetch", "-q", str(self._org), "main")
        self._git(first, "merge", "-s", "ours", "--allow-unrelated-histories", "FETCH_HEAD")
        self._git(folder, "clone", "-q", str(first), str(second))
        for person in self._people:
            write_tree(person, {".git/info/attributes": b"* merge=union\n"})

    def run(self, commits: int) -> Tally:
        steps: dict[Callable[[Path], None], int] = {
            self._write: 18,
            self._edit: 16,
            self._move: 10,
            self._give: 10,
            self._merge: 6,
            self._paste: 3,
            self._take_by_git: 2,
            self._org_writes: 14,
            self._org_edits: 10,
            self._org_moves: 8,
        }
        for number in range(1, commits + 1):
            (step,) = self._chance.choices(list(steps), list(steps.values()))
            step(self._chance.choice(self._people))
            self.tally.steps[step.__name__.lstrip("_")] += 1
            if number % 10 == 0:
                self._publish(self._chance.choice(self._people))
        return self.tally

    def _write(self, person: Path) -> None:
        self._add(person, self._paragraph("own"), self._chance.choice(("", "", "", "personal/")))

    def _edit(self, canon: Path) -> None:
        path, paragraphs = self._any_page(canon)
        index = self._chance.randrange(len(paragraphs))
        words = paragraphs[index].split()
        words[self._chance.randrange(1, len(words))] = self._word()
        self._commit(
            canon, {path: [*paragraphs[:index], " ".join(words), *paragraphs[index + 1 :]]}
        )

    def _move(self, canon: Path, folder: str = "") -> None:
        path, paragraphs = self._any_page(canon)
        staying = self._chance.randrange(len(paragraphs))
        self._commit(
            canon, {path: paragraphs[:staying], self._new_path(folder): paragraphs[staying:]}
        )

    def _give(self, person: Path) -> None:
        path, paragraphs = self._any_page(person)
        place = self._chance.choice((path, self._new_path(""), self._new_path("work/")))
        own = [text for text in paragraphs if not _THEIRS.match(text)]
        self._commit(self._org, {place: [*_pages(self._org).get(place, []), *own]})

    def _merge(self, person: Path) -> None:
        self._take(person, next(other for other in self._people if other != person), "merge")

    def _paste(self, person: Path) -> None:
        path, paragraphs = self._any_page(self._org)
        if self._chance.random() < 0.5:
            self._commit(person, {path: paragraphs})
        else:
            self._add(person, self._chance.choice(paragraphs), "")

    def _take_by_git(self, person: Path) -> None:
        self._take(person, self._org, self._chance.choice(("merge", "cherry-pick")))

    def _org_writes(self, _: Path) -> None:
        self._add(self._org, self._paragraph("org"), self._chance.choice(("", "work/")))

    def _org_edits(self, _: Path) -> None:
        self._edit(self._org)

    def _org_moves(self, _: Path) -> None:
        self._move(self._org, self._chance.choice(("", "work/")))

    def _publish(self, person: Path) -> None:
        self._merge(person)
        pages = _pages(person)
        foreign = {
            path: own
            for path, paragraphs in pages.items()
            if _ships(path)
            and (own := [p for p in paragraphs if not _THEIRS.match(p)]) != paragraphs
        }
        blocked = self._is_blocked(person)
        if blocked and foreign:
            self.tally.rightly_blocked += 1
            blocked = self._is_blocked(self._commit(person, foreign))
        self.tally.wrongly_blocked += blocked
        self.tally.published += not blocked
        self.tally.leaked.update(
            _THEIRS.findall(self._git(self._mirror, "log", "-1", "-p", "--all"))
        )

    def _is_blocked(self, person: Path) -> bool:
        command = [sys.executable, "-m", "kbpublic", "publish", "--push", "--json"]
        command += ["--remote", str(self._mirror), "--root", f"org={self._org}"]
        # The mirror's own stops are not what is measured.
        command += ["--allow-removals", "--overwrite"]
        done = subprocess.run(command, cwd=person, env=self._env, capture_output=True)
        if done.returncode not in (0, 1):
            raise SystemExit(done.stderr.decode("utf-8", "replace"))
        return not json.loads(done.stdout)["remotes"]

    def _take(self, person: Path, other: Path, how: str) -> None:
        self._git(person, "fetch", "-q", str(other), "main")
        self._git(person, how, "--no-commit", "FETCH_HEAD", check=False)
        # Whoever meets a conflict keeps both sides.
        pages = _pages(person)
        self._commit(person, pages)

    def _add(self, canon: Path, paragraph: str, folder: str) -> None:
        is_new = folder or self._chance.random() < 0.4
        path, paragraphs = (self._new_path(folder), []) if is_new else self._any_page(canon)
        self._commit(canon, {path: [*paragraphs, paragraph]})

    def _any_page(self, canon: Path) -> tuple[str, list[str]]:
        pages = [page for page in _pages(canon).items() if canon == self._org or _ships(page[0])]
        return self._chance.choice([page for page in pages if page[1]])

    def _commit(self, canon: Path, pages: dict[str, list[str]]) -> Path:
        for path, paragraphs in pages.items():
            if paragraphs or (canon / path).exists():
                text = "".join(f"{paragraph}\n\n" for paragraph in paragraphs)
                write_tree(canon, {path: text.encode() or None})
        self._git(canon, "add", "-A")
        self._git(canon, "commit", "-q", "--allow-empty", "-m", "Edit")
        return canon

    def _git(self, folder: Path, *args: str, check: bool = True) -> str:
        self._ticks += 1
        date = f"{_START + _HOUR * self._ticks} +0000"
        env = self._env | {"GIT_AUTHOR_DATE": date, "GIT_COMMITTER_DATE": date}
        command = ["git", "-c", "user.name=Writer", "-c", "user.email=writer@example.com", *args]
        return subprocess.run(
            command, cwd=folder, env=env, check=check, capture_output=True, encoding="utf-8"
        ).stdout

    def _new_path(self, folder: str) -> str:
        self._names += 1
        return f"knowledge/{folder}page-{self._names}.md"

    def _paragraph(self, author: str) -> str:
        self._names += 1
        words = (self._word() for _ in range(self._chance.randint(40, 70)))
        return f"{author}{self._names}x {' '.join(words)}"

    def _word(self) -> str:
        return "".join(
            self._chance.choice("bdfgklmnprst") + self._chance.choice("aeiou") for _ in "123"
        )


def _ships(path: str) -> bool:
    return path.count("/") == 1


def _pages(canon: Path) -> dict[str, list[str]]:
    return {
        file.relative_to(canon).as_posix(): re.findall(r"^\w.*", file.read_text("utf-8"), re.M)
        for file in sorted(canon.glob("knowledge/**/*.md"))
    }
