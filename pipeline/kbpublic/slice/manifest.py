"""`kb-public.json`: the list of a slice's files, and the only way into a slice."""

import hashlib
import json
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path

from kbpublic.base.decoding import decode
from kbpublic.base.errors import KbError, UnreadableError
from kbpublic.base.paths import HOT_FILE, KNOWLEDGE, fold
from kbpublic.base.regex import regex
from kbpublic.markdown.dialects import DEFAULT_DIALECT, DIALECTS
from kbpublic.slice.design import Design, from_json, site_path, to_json
from kbpublic.slice.model import PUBLIC, SiteSettings, Slice

MANIFEST = "kb-public.json"
FORMAT = 1
# No release takes this for a public slice, since each refuses a format that it does not know.
GROUP_FORMAT = "group-1"
TOP_FILES = (HOT_FILE, "README.md", "LICENSE")

_REMAKE = "Restore it, or make the slice again with `kbpublic cut`."
_OF_A_GROUP = "marks a group slice, which must not become public."
_UNSAFE_PATH = regex(r"(?:^|/)(?:\.|/|$)|[\\\x00-\x1f\ud800-\udfff]")


@dataclass(frozen=True)
class ManifestEntry:
    sha256: str
    roots: tuple[str, ...]
    updated: str | None
    dialect: str = DEFAULT_DIALECT
    formerly: tuple[str, ...] = ()

    def to_json(self) -> dict[str, object]:
        """Defaults go unsaid, so that a mirror's manifest does not change for them."""
        unsaid = (("dialect", DEFAULT_DIALECT), ("formerly", ()))
        return {k: v for k, v in vars(self).items() if (k, v) not in unsaid}

    def verified(self, content: bytes) -> bytes | None:
        """The bytes that were published, if git changed at most their line ends."""
        if hashlib.sha256(content).hexdigest() == self.sha256:
            return content
        content = content.replace(b"\r\n", b"\n")
        return content if hashlib.sha256(content).hexdigest() == self.sha256 else None


@dataclass(frozen=True)
class Manifest:
    """`retracted` has a `path_hash` for each file or address that `retract` took off."""

    site: SiteSettings
    files: dict[str, ManifestEntry]
    retracted: frozenset[str] = frozenset()
    audience: str = PUBLIC
    at_top: bool = False
    design: Design = field(default_factory=Design)

    @property
    def old_names(self) -> set[str]:
        return {old for entry in self.files.values() for old in entry.formerly}

    @property
    def languages(self) -> tuple[str, ...]:
        """Those that the site declares, its own first."""
        return tuple(self.design.language_names or filter(None, [self.site.language]))

    def dump(self) -> bytes:
        design = to_json(stored_design(self))
        document = {
            "format": FORMAT if self.audience == PUBLIC else GROUP_FORMAT,
            "site": {key: value for key, value in asdict(self.site).items() if value},
            **({"at_top": True} if self.at_top else {}),
            **({"design": design} if design else {}),
            "files": {path: entry.to_json() for path, entry in sorted(self.files.items())},
            **({"retracted": sorted(self.retracted)} if self.retracted else {}),
        }
        return (json.dumps(document, ensure_ascii=False, indent=1) + "\n").encode()


def stored_design(listed: Manifest | Slice) -> Design:
    """Whoever takes a file off the list takes its title out of the menu."""
    design = listed.design
    return design.limited_to(site_path(p, listed.at_top, design.has_top) for p in listed.files)


def path_hash(path: str) -> str:
    """Stands for a path, whose name may be the very thing that had to go."""
    return hashlib.sha256(fold(path).encode("utf-8", "surrogatepass")).hexdigest()


def is_slice_path(path: str) -> bool:
    """Whether a cut can give this path. No other is ever read, written or removed."""
    return (path in TOP_FILES or path.startswith(KNOWLEDGE)) and not _UNSAFE_PATH.search(path)


def manifest_of(public: Slice, retracted: frozenset[str] = frozenset()) -> Manifest:
    files = {
        p: ManifestEntry(f.sha256, f.roots, f.updated, f.dialect, f.formerly)
        for p, f in public.files.items()
    }
    return Manifest(public.site, files, retracted, public.audience, public.at_top, public.design)


def dump_manifest(public: Slice) -> bytes:
    return manifest_of(public).dump()


def parse_manifest(data: bytes, where: str, fix: str = _REMAKE) -> Manifest:
    try:
        document = json.loads(decode(data))
        if document["format"] == GROUP_FORMAT:
            raise KbError(f"{where} {_OF_A_GROUP} Make a public slice with `kbpublic cut`.")
        if document["format"] != FORMAT:
            raise KbError(
                f"{where} has format {document['format']!r}, and this kbpublic reads format "
                f"{FORMAT}. Upgrade kbpublic."
            )
        site = document.get("site", {})
        manifest = Manifest(
            SiteSettings(**{f.name: _text(site.get(f.name) or "") for f in fields(SiteSettings)}),
            {
                path: ManifestEntry(
                    _text(entry["sha256"]),
                    tuple(_text(root) for root in entry["roots"]),
                    _text(entry.get("updated") or "") or None,
                    _text(entry.get("dialect", DEFAULT_DIALECT)),
                    tuple(filter(is_slice_path, map(_text, entry.get("formerly", ())))),
                )
                for path, entry in document["files"].items()
            },
            frozenset(map(_text, document.get("retracted", ()))),
            at_top=document.get("at_top") is True,
            design=from_json(Design, document.get("design", {})),
        )
    except (UnreadableError, ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise KbError(f"{where} is not a valid manifest. {fix}") from None
    for path, entry in manifest.files.items():
        if entry.dialect not in DIALECTS:
            raise KbError(f"{where} names the dialect {entry.dialect!r}. Upgrade kbpublic.")
        if not is_slice_path(path):
            raise KbError(f"{where} lists {path!r}, which no slice can hold. {fix}")
    return manifest


def refuse_group_slice(folder: Path) -> None:
    """A group slice has the layout of a canon, and could be taken for one."""
    manifest = folder / MANIFEST
    if manifest.is_file() and f'"{GROUP_FORMAT}"'.encode() in manifest.read_bytes():
        raise KbError(
            f"{manifest} {_OF_A_GROUP} Publish from your own canon. If this folder has become the "
            "organisation's canon, and that is to be published, remove the file."
        )


def _text(value: object) -> str:
    if not isinstance(value, str):
        raise TypeError
    return value
