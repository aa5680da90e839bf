"""The repository being committed to, and the canon's folder in it."""

from pathlib import Path

from kbpublic.base.errors import KbError
from kbpublic.base.git import Repo, hook_environment, top_of
from kbpublic.base.paths import HOT_FILE, KNOWLEDGE, on_disk


def locate_repository(named: Path | None, by_flag: bool) -> tuple[Repo, Path]:
    """`named` is the resolver's primary. The repository that comes back runs at its top."""
    hook = hook_environment()
    here = Path.cwd().resolve()
    start = named if named and not hook and (by_flag or not top_of(here)) else here
    top = Path(hook.get("GIT_WORK_TREE", here)).resolve() if "GIT_DIR" in hook else top_of(start)
    if top is None:
        raise KbError(f"{start} is not in a git repository. Run this in your canon's clone.")
    repo = Repo(top, hook)
    if named and named.is_relative_to(top) and top_of(named) in (top, None):
        if not named.is_dir():
            raise KbError(f"The canon {named} is missing. Correct the path.")
        if _is_canon(named):
            return repo, named
    for folder in (here, *here.parents):
        if folder.is_relative_to(top) and (folder / KNOWLEDGE).is_dir():
            return repo, folder
    for folder in (top / ".cascade-ide", top):
        if (folder / HOT_FILE).is_file():
            return repo, folder
    return repo, _tracked_canon(repo)


def _is_canon(folder: Path) -> bool:
    return (folder / KNOWLEDGE).is_dir() or (folder / HOT_FILE).is_file()


def _tracked_canon(repo: Repo) -> Path:
    """Hooks run at the top. With the wrong folder for a canon, nothing would seem to ship."""
    names = [item.name for item in repo.index()]
    places = ((name, f"/{name}".lower().find(f"/{KNOWLEDGE}")) for name in names)
    folders = sorted({name[:at] for name, at in places if at >= 0})
    if len(folders) > 1 and folders[0]:
        raise KbError(
            f"{repo.folder} holds several canons ({', '.join(folders[:3])}). Name one with "
            "--canon DIR."
        )
    return on_disk(repo.folder, folders[0]) if folders else repo.folder
