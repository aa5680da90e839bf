"""Plans an import, and writes all of it or nothing."""

import difflib
import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Literal

from kbpublic.base import limits
from kbpublic.base.errors import KbError, UnreadableError
from kbpublic.base.files import write_atomically
from kbpublic.base.git import Repo
from kbpublic.base.paths import KNOWLEDGE, fold, is_markdown, on_disk, parents, suffix
from kbpublic.canon.housekeeping import housekeeping_kind
from kbpublic.canon.imports import IMPORTS_FILE, Import, imports_text, read_imports
from kbpublic.canon.resolver import Canons, Root
from kbpublic.canon.source import Entry
from kbpublic.cut.candidate import Candidate
from kbpublic.cut.import_sources import alone, current, same_content
from kbpublic.cut.imported import pieces
from kbpublic.cut.policy import read_policies
from kbpublic.cut.queries import private_text
from kbpublic.exchange.import_selection import attachments, selected
from kbpublic.exchange.merging import Lines, merge
from kbpublic.slice.manifest import is_slice_path

Action = Literal["new", "updated", "merged", "recorded", "unchanged", "conflict"]


@dataclass(frozen=True)
class Step:
    """What happens to one file. `content` is None where the primary's file stays as it is."""

    action: Action
    record: Import
    previous: Import | None
    content: bytes | None = None
    problem: str | None = None
    conflicts: Sequence[Lines] = ()

    @property
    def diff(self) -> str:
        """The source's text against the last review of it."""
        old = self.previous.text if self.previous else ""
        before, after = (
            text.removesuffix("\n").split("\n") if text else [] for text in (old, self.record.text)
        )
        return "\n".join(list(difflib.unified_diff(before, after, lineterm=""))[2:])

    def names(self, canons: Canons) -> tuple[str, str]:
        """Its path and its source's, as the two canons have them on disk."""
        record = self.record
        return canons.primary.name_of(record.path), canons.name_of(record.root, record.source)

    def described(self, canons: Canons) -> dict[str, object]:
        record, (path, source) = self.record, self.names(canons)
        return {
            "action": self.action,
            "path": path,
            "root": record.root,
            "source": source,
            "commit": record.commit or None,
            "withheld": record.withheld or None,
            "binary": bool(record.sha256),
            "diff": self.diff,
            "problem": self.problem,
            "conflicts": [{"line": first, "end_line": last} for first, last in self.conflicts],
        }


@dataclass
class Plan:
    primary: Root
    known: list[Import]
    notes: list[str]
    steps: list[Step] = field(default_factory=list)

    @property
    def blocked(self) -> bool:
        return any(step.action == "conflict" for step in self.steps)

    @property
    def changes(self) -> list[Step]:
        return [step for step in self.steps if step.action != "unchanged"]

    def write(self) -> None:
        """The record goes first: a killed run must not leave a withheld page without it."""
        undo: list[tuple[Path, bytes | None]] = []
        try:
            for file, content in self.files():
                undo.append((file, file.read_bytes() if file.exists() else None))
                write_atomically(file, content)
        except BaseException:
            for file, old in reversed(undo):
                if old is None:
                    file.unlink(missing_ok=True)
                elif file.read_bytes() != old:
                    write_atomically(file, old)
            raise

    def files(self) -> list[tuple[Path, bytes]]:
        replaced = {_key(step.record) for step in self.steps}
        records = [each for each in self.known if _key(each) not in replaced]
        record = imports_text([*records, *(step.record for step in self.steps)]).encode()
        if len(record) > limits.ATTACHMENT_BYTES:
            raise KbError(
                f"{IMPORTS_FILE} would be too large to read. Import fewer or smaller files."
            )
        contents = [(s.record.path, s.content) for s in self.steps if s.content is not None]
        return [(self._place(path), data) for path, data in ((IMPORTS_FILE, record), *contents)]

    def _place(self, path: str) -> Path:
        top, entry = self.primary.path.resolve(), self.primary.source.find(path)
        name = entry.name if entry else self.primary.source.layout.name(path)
        file = on_disk(top, name)
        folders = (on_disk(top, folder) for folder in parents(name))
        if not is_slice_path(path):
            raise KbError(
                f"{name} is not a name that every system can hold. Rename it at its source."
            )
        if file.resolve() != file or (entry and entry.kind != "file"):
            raise KbError(
                f"{name} is a symlink or lies behind one, and import writes through none."
            )
        if (entry is None and file.exists()) or any(f.exists() and not f.is_dir() for f in folders):
            raise KbError(
                f"Cannot write {name}: a file or a folder is in its way. Move that aside."
            )
        return file


def plan_import(canons: Canons, typed: Sequence[str]) -> Plan:
    known = read_imports(canons.primary)
    wanted, notes = selected(canons, typed, known)
    plan, planner = Plan(canons.primary, known, notes), _Planner(canons, known)
    for name, paths in wanted.items():
        source = alone(canons, canons.named(name, "The import"))
        for record, data in _sources(source, paths | attachments(source, paths)):
            plan.steps.append(planner.step(record, data))
    plan.notes += (
        f"{step.names(canons)[0]} is no longer withheld by `{step.record.root}`, so it may ship "
        "with any edits of yours. Read it before you publish."
        for step in plan.steps
        if step.previous and step.previous.withheld and not step.record.withheld
    )
    if not plan.blocked:
        plan.files()  # A dry run refuses what `write` would.
    return plan


def _sources(source: Canons, paths: set[str]) -> Iterator[tuple[Import, bytes]]:
    root = source.primary
    repo = Repo.holding(root.path)
    commit = (repo and repo.commit_id("HEAD")) or ""
    prefix = repo.places().prefix if repo else ""
    changed = repo.uncommitted(".") if repo and commit else ()
    uncommitted = {root.source.layout.path(name.removeprefix(prefix)) for name in changed}
    for path, found in sorted(current(source, paths).items()):
        if isinstance(found, UnreadableError):
            raise KbError(f"Cannot import {root.id}:{root.name_of(path)}: {found}.")
        entry = root.source.find(path)
        assert entry
        data = found.text.encode() if is_markdown(path) else root.source.read(entry)
        yield replace(found, commit=commit, uncommitted=path in uncommitted), data


class _Planner:
    def __init__(self, canons: Canons, known: list[Import]) -> None:
        self._canons = canons
        self._primary = primary = canons.primary
        self._known = {_key(each): each for each in known}
        # Which source each of the primary's paths belongs to.
        self._taken = {fold(e.path): _key(e) for e in known if primary.source.find(e.path)}

    def step(self, new: Import, data: bytes) -> Step:
        old = self._known.get(_key(new))
        entry = self._own_copy(old) if old else None
        if entry is None:
            entry = self._primary.source.find(new.path)
        new = replace(new, path=entry.path if entry else new.path, earlier=_earlier(old, new))
        holder = self._taken.setdefault(fold(new.path), _key(new))
        if entry is None and holder == _key(new):
            return Step("new", new, old, data)
        own = self._read(entry) if entry else None
        if entry and own == _content(new):
            return self._kept(new, old)
        if entry is None or own is None or old is None or holder != _key(new):
            problem = (
                "Another file has this path, and it was not imported from there. Rename or remove "
                "it, import, and then bring back your edits."
            )
            return Step("conflict", new, old, problem=problem)
        if same_content(old, new):
            return self._kept(new, old)
        if own == _content(old) and not is_markdown(new.path):
            return Step("updated", new, old, data)
        if old.sha256 or new.sha256:
            problem = "Both sides changed it, and it cannot be merged. Remove yours to take theirs."
            return Step("conflict", new, old, problem=problem)
        text, conflicts = merge(own, old.text, new.text)
        if conflicts:
            lines = ", ".join(str(a) if a == b else f"{a}-{b}" for a, b in conflicts)
            problem = (
                f"Both sides changed your lines {lines}. Make them as the source has them, import "
                "again, and then bring back your edit."
            )
            return Step("conflict", new, old, problem=problem, conflicts=conflicts)
        if text == own:
            return self._kept(new, old)
        if exposed := self._exposed(entry, own, old.text, text):
            problem = (
                "The source no longer has the mark or marker that keeps your lines "
                f"{', '.join(map(str, exposed))} private. Take them out, import again, and then "
                "bring them back below a marker of your own."
            )
            return Step("conflict", new, old, problem=problem, conflicts=[(n, n) for n in exposed])
        ends = "\r\n" if b"\r\n" in self._primary.source.read(entry) else "\n"
        action: Action = "updated" if text == new.text else "merged"
        return Step(action, new, old, text.replace("\n", ends).encode())

    def _exposed(self, entry: Entry, own: str, base: str, merged: str) -> list[int]:
        """The numbers of the owner's own lines that are private now, and not after the merge."""
        if not is_markdown(entry.path):
            return []
        policy = read_policies(self._canons)[0]
        before, after = (
            set(private_text(Candidate(policy, entry, text)).split("\n")) for text in (own, merged)
        )
        exposed = before - after - set(base.split("\n"))
        lines = enumerate(own.split("\n"), 1)
        return [number for number, line in lines if line.strip() and line in exposed]

    def _kept(self, new: Import, old: Import | None) -> Step:
        """A later commit of the same text is no reason to rewrite the record."""
        if (
            old
            and not old.uncommitted
            and old == replace(new, commit=old.commit, uncommitted=False)
        ):
            return Step("unchanged", old, old)
        return Step("unchanged" if old == new else "recorded", new, old)

    def _read(self, entry: Entry) -> str:
        """A file's text, or the digest of one that has none."""
        try:
            data = self._primary.source.read(entry)
            if is_markdown(entry.path):
                return str(self._primary.content(entry))
        except UnreadableError as problem:
            raise KbError(f"Cannot import over {entry.name}: {problem}.") from None
        text = self._primary.readable_text(entry.path, data)
        return hashlib.sha256(data).hexdigest() if text is None else text

    def _own_copy(self, old: Import) -> Entry | None:
        """Where the owner has renamed it, the file that is most like the reviewed text."""
        if entry := self._primary.source.find(old.path):
            return entry
        reviewed, best, most = pieces(_content(old)), None, 0.5
        for entry in self._free:
            if suffix(entry.path) == suffix(old.path) and fold(entry.path) not in self._taken:
                try:
                    own = pieces(self._read(entry))
                except KbError:
                    continue
                likeness = 2 * len(own & reviewed) / max(1, len(own) + len(reviewed))
                if likeness > most:
                    best, most = entry, likeness
        return best

    @cached_property
    def _free(self) -> list[Entry]:
        entries = (e for e in self._primary.source.entries if e.path.startswith(KNOWLEDGE))
        return [entry for entry in entries if not housekeeping_kind(entry.path)]


def _key(each: Import) -> tuple[str, str]:
    return each.root, each.source


def _content(each: Import) -> str:
    return each.sha256 or each.text


def _earlier(old: Import | None, new: Import) -> str:
    """The owner may still have private lines that the source has dropped."""
    if old is None:
        return ""
    known = {"", *old.public_text.split("\n"), *new.text.split("\n")}
    lines = (*old.earlier.split("\n"), *old.text.split("\n"))
    cleared = pieces(old.public_text)
    return "".join(
        f"{line}\n" for line in dict.fromkeys(lines) if line not in known and pieces(line) - cleared
    )
