"""Adding files to a user's folder without replacing anything in it."""

import os
from pathlib import Path

from kbpublic.base.paths import fold


class Folder:
    """Names match in any case, as they will when the repository is cloned on Windows."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def locate(self, name: str) -> Path:
        """The place of `name` as the disk spells it, or the link or file that is in its way."""
        place = self.path
        for part in name.split("/"):
            if place != self.path and os.path.lexists(place) and not _is_plain_folder(place):
                break
            taken = sorted(place.iterdir()) if place.is_dir() else []
            alike = [other for other in taken if fold(other.name) == fold(part)]
            place = alike[0] if alike and place / part not in alike else place / part
        return place

    def find(self, name: str) -> Path | None:
        place = self.locate(name)
        return place if self.reaches(name) and os.path.lexists(place) else None

    def reaches(self, name: str) -> bool:
        return self.relative(self.locate(name)).count("/") == name.count("/")

    def relative(self, place: Path) -> str:
        return place.relative_to(self.path).as_posix()

    def create(self, name: str, content: bytes, executable: bool = False) -> Path:
        file = self.locate(name)
        file.parent.mkdir(parents=True, exist_ok=True)
        stream = file.open("xb")
        try:
            with stream:
                stream.write(content)
            if executable:
                file.chmod(0o755)
        except BaseException:
            file.unlink()  # The next run would keep half a file.
            raise
        return file


def _is_plain_folder(place: Path) -> bool:
    """Neither a symlink nor a Windows junction."""
    return place.is_dir() and Path(os.path.realpath(place)) == place.parent.resolve() / place.name
