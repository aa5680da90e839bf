"""A canon's private folder for the resume state and the log, which no commit or slice can hold."""

import hashlib
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from filelock import FileLock, Timeout

from kbpublic.base.errors import KbError
from kbpublic.base.files import write_atomically
from kbpublic.base.git import Repo
from kbpublic.publishing.continuity.events import Event, append_to_log, read_log
from kbpublic.publishing.continuity.state import State, read_state
from kbpublic.slice.manifest import dump_manifest, parse_manifest
from kbpublic.slice.model import Slice


class Store:
    """Only `record`, `remember` and `publishing` write."""

    def __init__(self, canon: Path) -> None:
        self.folder = _folder_for(canon)
        self._state = self.folder / "state.json"
        self._log = self.folder / "log.jsonl"
        self._publish_lock = self.folder / "publish.lock"

    def events(self) -> list[Event]:
        return read_log(self._log)

    def state(self) -> State:
        """The log is written first, so it also covers a kill between the two files."""
        state = read_state(self._state) or State()
        seen = state.number
        for event in self.events():
            if event.number > seen:
                state.apply(event)
        return state

    def record(self, *drafts: Event) -> None:
        """Gives the events their numbers, and one time."""
        self._create()
        with FileLock(self.folder / "state.lock"):
            state = self.state()
            now = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")
            events = [replace(e, number=n, at=now) for n, e in enumerate(drafts, state.number + 1)]
            append_to_log(self._log, events)
            if read_state(self._state) is None:
                self._state.replace(self.folder / f"state.damaged-{state.number}.json")
            for event in events:
                state.apply(event)
            write_atomically(self._state, state.dump())

    def remember(self, mirror: str, public: Slice) -> None:
        """A copy of the mirror's manifest, so that `status` needs no network."""
        self._create()
        write_atomically(self._manifest(mirror), dump_manifest(public))

    def remembered(self, mirror: str) -> dict[str, str]:
        """Each path's hash. The next publish replaces a copy that is lost."""
        with suppress(OSError, KbError):
            manifest = parse_manifest(self._manifest(mirror).read_bytes(), "")
            return {path: entry.sha256 for path, entry in manifest.files.items()}
        return {}

    @contextmanager
    def publishing(self, on_wait: Callable[[], None]) -> Iterator[None]:
        """Publishes take turns. The system frees the lock of one that is killed."""
        self._create()
        lock = FileLock(self._publish_lock)
        try:
            lock.acquire(timeout=0.2)
        except Timeout:
            on_wait()
            lock.acquire()
        try:
            yield
        finally:
            lock.release()

    def is_publishing(self) -> bool:
        """Tries the lock without FileLock, which would write to its file."""
        try:
            with self._publish_lock.open("rb") as stream:
                if sys.platform == "win32":
                    import msvcrt

                    msvcrt.locking(stream.fileno(), msvcrt.LK_NBLCK, 1)
                    msvcrt.locking(stream.fileno(), msvcrt.LK_UNLCK, 1)
                else:
                    import fcntl

                    fcntl.flock(stream, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except OSError as problem:
            return isinstance(problem, BlockingIOError | PermissionError)
        return False

    def _manifest(self, mirror: str) -> Path:
        return self.folder / "mirrors" / f"{stored_name(mirror)}.json"

    def _create(self) -> None:
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not (self.folder / ".gitignore").exists():
            write_atomically(self.folder / ".gitignore", b"*\n")


def draft(
    event: str, text: str = "", mirror: str = "", remote: str = "", commit: str = ""
) -> Event:
    return Event(0, "", event, text, mirror, remote, commit)


def _folder_for(canon: Path) -> Path:
    """In git's own folder, which `git clean` spares. One made before `git init` stays in use."""
    beside = canon / ".kbpublic"
    repo = None if beside.is_dir() else Repo.holding(canon)
    if repo is None:
        return beside
    _, _, common, prefix = repo.places()
    return common / (f"kbpublic-{stored_name(prefix)}" if prefix else "kbpublic")


def stored_name(*key: str) -> str:
    """Names a mirror or a folder in stored state, so its values must never change."""
    return hashlib.sha256(ascii(key).encode()).hexdigest()[:32]
