"""Opens a throwaway repository for one mirror."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from kbpublic.base.files import temporary_folder
from kbpublic.base.git.transfer import Settings, Transfer, plain_environment
from kbpublic.publish.remotes import Remote


class Scratch(Transfer):
    def __init__(self, folder: Path, remote: Remote, access: Settings) -> None:
        self.remote = remote
        super().__init__(folder, remote.url, access)

    def _failure(self, command: str, reason: str) -> str:
        lines = self.remote.redact(reason).splitlines()
        words = " ".join(line for line in lines if not line.startswith("hint:")).split()
        return f"`git {command}` failed: {' '.join(words) or 'it was ended'}"


@contextmanager
def scratch_for(remote: Remote, access: Settings = ()) -> Iterator[Scratch]:
    with (
        plain_environment(),
        temporary_folder() as folder,
        closing(Scratch(folder, remote, access)) as git,
    ):
        yield git
