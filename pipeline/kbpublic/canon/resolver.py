"""Which canons a command reads. Every command gets its roots here."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from kbpublic.base.decoding import decode_file
from kbpublic.base.errors import KbError
from kbpublic.base.paths import HOT_FILE, KNOWLEDGE, expand_home, is_markdown, on_disk
from kbpublic.base.pure import recalled
from kbpublic.base.reading import readable_text
from kbpublic.canon.config import Config, read_config, root_id
from kbpublic.canon.layout import LAYOUT_FILE, holds_a_canon, names_a_layout
from kbpublic.canon.sealed import Sealed, has_signature
from kbpublic.canon.settings import SETTINGS_FILE, Settings, read_dialect, read_settings
from kbpublic.canon.source import Entry, Source
from kbpublic.canon.worktree import WorkTree
from kbpublic.slice.model import PUBLIC

DEFAULT_PRIMARY_ID = "personal"
PUBLIC_ID = "public"
REMEMBERED = "remembered"
COMMITTED_TO = "this repository"
CHANGE_REMEMBERED = (
    "To change what is remembered, run `kbpublic roots --remember` with --root or --config, or "
    "`kbpublic roots --forget`."
)
# The ids that people give the organisation's canon.
ORGANISATION_IDS = ("group", "org")


@dataclass(frozen=True)
class Request:
    """What the command line said. `remembered` is what the clone adds to it."""

    canon: str | None = None
    config: str | None = None
    roots: tuple[str, ...] = ()
    publish_roots: tuple[str, ...] = ()
    remembered: tuple[tuple[str, Path], ...] = ()


@dataclass(frozen=True)
class Primary:
    """A primary that is not the chain's: the repository being committed to."""

    path: Path
    origin: str
    source: Source
    clone_of: Path | None = None


@dataclass(frozen=True)
class Root:
    id: str
    path: Path
    is_primary: bool
    published: bool
    origin: str
    source: Source
    encoding: str | None = None
    compared_only: bool = False

    @property
    def role(self) -> str:
        return "primary" if self.is_primary else "read-only"

    @property
    def is_sealed(self) -> bool:
        """Whether it is a fingerprint file, and no folder."""
        return isinstance(self.source, Sealed)

    @property
    def whence(self) -> str:
        return "remembered by this clone" if self.origin == REMEMBERED else f"from {self.origin}"

    @cached_property
    def dialect(self) -> str:
        return read_dialect(self.source)

    @property
    def pages_folder(self) -> Path:
        return self.file_of(KNOWLEDGE)

    @property
    def page_folders(self) -> dict[str, Path]:
        """By name: that folder, and the second one that mkdocs.yml may name."""
        names = [self.name_of(KNOWLEDGE), *filter(None, [self.source.layout.beside])]
        return {name: on_disk(self.path, name) for name in names}

    def name_of(self, path: str) -> str:
        """A path as the root's owner knows it."""
        return self.source.layout.name(path)

    def file_of(self, path: str) -> Path:
        return on_disk(self.path, self.name_of(path))

    def content(self, entry: Entry) -> str | bytes:
        """A text file as text, any other as it is. Damaged text is an error."""
        if is_markdown(entry.path) and entry.kind == "file":
            key = (self.source.stamps_hold_in, entry.name, entry.stamp, self.encoding)
            return recalled("pages' texts", key, lambda: self._decoded(entry))
        return self._decoded(entry)

    def _decoded(self, entry: Entry) -> str | bytes:
        return decode_file(entry.path, self.source.read(entry), self.encoding)

    def readable_text(self, path: str, data: bytes) -> str | None:
        """For comparing and searching, where badly saved text is better read than skipped."""
        return readable_text(path, data, self.encoding)

    def control_text(self, path: str) -> str | None:
        return self.source.control_text(path, self.encoding)


@dataclass(frozen=True)
class Canons:
    """The primary comes first, then the read-only roots in the order they were named."""

    roots: tuple[Root, ...]
    settings: Settings
    config: Config
    audience: str = PUBLIC
    # The organisation that the slice is for. Its own text may go back to it.
    addressee: str | None = None
    # Of a change to the organisation's repository: the members' canons that are mounted.
    personal: tuple["Canons", ...] = ()

    @property
    def primary(self) -> Root:
        return self.roots[0]

    @property
    def read_only(self) -> tuple[Root, ...]:
        return self.roots[1:]

    @property
    def published(self) -> tuple[Root, ...]:
        return tuple(root for root in self.roots if root.published)

    @property
    def organisations(self) -> tuple[Root, ...]:
        """The roots whose text is guarded."""
        others = (PUBLIC_ID, self.addressee, *(own.primary.id for own in self.personal))
        return tuple(root for root in self.read_only if root.id not in others)

    @property
    def mirror(self) -> Root | None:
        """A clone of the public mirror, if one is mounted."""
        return next((root for root in self.read_only if root.id == PUBLIC_ID), None)

    def with_source(self, source: Source) -> "Canons":
        """With the primary's files as another source holds them. The settings stay."""
        return replace(self, roots=(replace(self.primary, source=source), *self.read_only))

    def with_settings(self, settings: Settings, also_published: Iterable[str] = ()) -> "Canons":
        """With the roots published and read as these settings say."""
        published = {self.primary.id, *settings.publish_roots, *map(str.casefold, also_published)}
        published -= {root.id for root in self.read_only if root.compared_only}
        roots = tuple(
            replace(root, published=root.id in published, encoding=settings.legacy_encoding)
            for root in self.roots
        )
        return replace(self, roots=roots, settings=settings)

    def for_audience(self, audience: str, addressee: str | None = None) -> "Canons":
        """By default, a group is the only organisation, or the one that is called so."""
        ids = [root.id for root in self.organisations] if audience != PUBLIC else []
        likely = ids if len(ids) == 1 else [name for name in ORGANISATION_IDS if name in ids]
        return replace(self, audience=audience, addressee=addressee or next(iter(likely), None))

    def get(self, name: str) -> Root | None:
        return next((root for root in self.roots if root.id == name.casefold()), None)

    def name_of(self, root: str | None, path: str) -> str:
        return (self.get(root or "") or self.primary).name_of(path)

    def named(self, name: str, by: str) -> Root:
        root = self.get(name)
        if root is None:
            raise KbError(
                f"{by} names the root `{name}`, which is not mounted (mounted: "
                f"{', '.join(root.id for root in self.roots)}). Mount it with --root {name}=DIR, "
                "or under [[knowledge.read_only]] in the config."
            )
        return root

    def to_publish(self, name: str, by: str) -> Root:
        root = self.named(name, by)
        if root.compared_only:
            raise KbError(
                f"{by} names the root `{name}`, which is not mounted: a remembered root is only "
                f"compared with. To publish it, pass --root {name}=DIR or --config FILE."
            )
        return root


def resolve(request: Request, primary: Primary | None = None) -> Canons:
    """The roots, each of them present and not empty."""
    return verified(locate(request, primary))


def verified(canons: Canons) -> Canons:
    for root in canons.read_only:
        if problem := root_problem(root):
            raise KbError(problem)
    for name in canons.settings.require_roots:
        canons.named(name, f"`require_roots` in {canons.primary.name_of(SETTINGS_FILE)}")
    return canons


def locate(request: Request, given: Primary | None = None) -> Canons:
    """The roots as they are named. Only the primary is known to be there."""
    config, mounts = read_only_mounts(request)
    path, origin = (given.path, given.origin) if given else primary_folder(request)
    known = config.named | {name: folder for name, (folder, _) in mounts.items()}
    itself = {path, given.clone_of} if given else {path}
    ids = [name for name, folder in known.items() if folder in itself]
    primary_id = config.primary_id if config.primary_id in ids else next(iter(ids), None)
    if primary_id is None and DEFAULT_PRIMARY_ID in mounts and origin == COMMITTED_TO:
        # Whoever mounts the personal canon beside a commit is in the organisation's clone.
        primary_id = next((name for name in ORGANISATION_IDS if name not in mounts), None)
    source = given.source if given else WorkTree(path)
    primary = Root(primary_id or DEFAULT_PRIMARY_ID, path, True, True, origin, source)
    if not given and (problem := root_problem(primary)):
        raise KbError(problem)

    settings = read_settings(primary.source)
    read_only = [
        Root(
            name, folder, False, False, named_by, (Sealed if folder.is_file() else WorkTree)(folder)
        )
        for name, (folder, named_by) in mounts.items()
        if folder not in itself
    ]
    canons = Canons((primary, *read_only), settings, config)
    canons = canons.with_settings(settings, request.publish_roots)
    _refuse_confusable_roots(canons)
    for name in request.publish_roots:
        canons.named(name, "--publish-root")
    return canons


def read_only_mounts(request: Request) -> tuple[Config, dict[str, tuple[Path, str]]]:
    """For each id, its folder and what named it."""
    config, config_origin = _config(request)
    mounts = {name: (folder, config_origin) for name, folder in config.read_only.items()}
    mounts |= {name: (folder, REMEMBERED) for name, folder in request.remembered}
    for mount in request.roots:
        name, folder = split_mount(mount)
        given = (_folder(folder), "--root")
        if name in mounts and mounts[name][1] == "--root" and mounts[name] != given:
            raise KbError(f"--root gives `{name}` two folders. Give each its own id.")
        mounts[name] = given
    return config, mounts


def split_mount(mount: str) -> tuple[str, str]:
    """The id, and the folder as it was typed."""
    name, _, folder = mount.partition("=")
    if not folder:
        raise KbError(f"--root takes ID=DIR, as in --root group=../team-kb; got {mount!r}.")
    return root_id(name, "--root"), folder


def root_problem(root: Root) -> str | None:
    problem = _problem(root)
    return f"{problem} {CHANGE_REMEMBERED}" if problem and root.origin == REMEMBERED else problem


def _problem(root: Root) -> str | None:
    place = f"The root `{root.id}` ({root.path}, {root.whence})"
    if root.is_sealed:
        if not has_signature(root.path):
            return f"{place} is neither a folder nor a whole file from `kbpublic fingerprints`."
        if root.published or root.id == PUBLIC_ID:
            return f"{place} is a fingerprint file, which has no text to publish. Mount a clone."
        return None
    if not root.path.is_dir():
        return f"{place} is missing. Clone it there, or correct the path."
    for entry in root.source.entries:
        if entry.path == HOT_FILE and root.is_primary:
            return None
        is_control = entry.path == SETTINGS_FILE and not root.source.layout.is_usual
        if entry.path.startswith(KNOWLEDGE) and "/." not in entry.path and not is_control:
            return None
    if not root.source.layout.is_usual:
        return f"{place} has no files in {root.pages_folder}. Correct `content` in {LAYOUT_FILE}."
    if root.path.name.lower() == "knowledge":
        return f"{place} is a knowledge/ folder. Name the folder above it."
    return (
        f"{place} is empty: it has no files under knowledge/. Check it out, or correct the path. "
        "For pages in another folder, run `kbpublic init` there."
    )


def config_file(request: Request) -> tuple[Path, str] | None:
    """The file, and what named it."""
    if request.config is not None:
        return _named(request.config, "--config"), "--config"
    if named := os.environ.get("AGENT_NOTES_CONFIG"):
        return _folder(named), "AGENT_NOTES_CONFIG"
    return None


def _config(request: Request) -> tuple[Config, str]:
    named = config_file(request)
    return (read_config(named[0]), named[1]) if named else (Config(), "")


def primary_folder(request: Request) -> tuple[Path, str]:
    if request.canon is not None:
        return _named(request.canon, "--canon"), "--canon"
    config, config_origin = _config(request)
    if config_origin:
        if config.primary_path is None:
            raise KbError(
                f'The config from {config_origin} names no primary. Add primary = "…" under '
                "[knowledge], or pass --canon DIR."
            )
        return config.primary_path, config_origin
    if named := os.environ.get("AGENT_NOTES_CANON_PATH"):
        return _folder(named), "AGENT_NOTES_CANON_PATH"
    if named := os.environ.get("AGENT_NOTES_FILE"):
        if not _folder(named).is_file():
            raise KbError(
                f"AGENT_NOTES_FILE names {named}, which is not a file. Correct or unset it."
            )
        return _folder(str(Path(named).parent)), "AGENT_NOTES_FILE"
    here = Path.cwd().resolve()
    if (here / ".cascade-ide" / HOT_FILE).is_file():
        return here / ".cascade-ide", ".cascade-ide"
    if holds_a_canon(here):
        return here, "working folder"
    for above in filter(names_a_layout, here.parents):
        raise KbError(f"{here} lies inside a canon. Run this in {above}, or pass --canon DIR.")
    raise KbError(
        f"No canon is named, and {here} has no knowledge/ folder. Pass --canon DIR or "
        "--config FILE, or set AGENT_NOTES_CONFIG. To publish this folder, run `kbpublic init`."
    )


def _named(value: str, flag: str) -> Path:
    if not value.strip():
        raise KbError(f"{flag} is empty. Give it a path, or leave it out.")
    return _folder(value)


def _folder(value: str) -> Path:
    return Path(expand_home(value)).resolve()


def _refuse_confusable_roots(canons: Canons) -> None:
    for root in canons.read_only:
        if root.id == canons.primary.id:
            raise KbError(
                f"The id `{root.id}` names both the primary and {root.path}. Give the read-only "
                "root another id."
            )
    for inner in canons.roots:
        for outer in canons.roots:
            is_folder = inner.path != outer.path and not inner.is_sealed
            for name, folder in outer.page_folders.items() if is_folder else ():
                if inner.path.is_relative_to(folder):
                    raise KbError(
                        f"The root `{inner.id}` lies under {name or 'the top'} of `{outer.id}`, "
                        "and would be read as a part of it. Move it out."
                    )
