"""`knowledge/public-kb.imports`: what was imported from other canons, as it was reviewed."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, fields

import tomli_w

from kbpublic.base.errors import ControlFileError
from kbpublic.canon.resolver import Root
from kbpublic.canon.toml import Table

IMPORTS_FILE = "knowledge/public-kb.imports"
# The paths that `import` takes when it is given none.
IMPORT_LIST = "knowledge/work/local/group-kb.import"
VERSION = 1

_HEADER = f"# Texts reviewed with `kbpublic import`. Commit this file.\nversion = {VERSION}\n"
_ALWAYS_WRITTEN = ("path", "root", "source", "withheld", "text")


@dataclass(frozen=True, kw_only=True)
class Import:
    """The file `source` of the root `root`, which the primary keeps at `path`."""

    path: str
    root: str
    source: str
    commit: str = ""
    # Whether the source differed from that commit.
    uncommitted: bool = False
    # The rule by which its root withholds it, if one does.
    withheld: str = ""
    # Whether its root withholds it from the public alone, and would give it to its group.
    for_group: bool = False
    # Of a file that cannot be merged. Its `text` is then what can be read of it.
    sha256: str = ""
    text: str = ""
    # The text above its marker and without its comments, where that is not all of it.
    visible: str | None = None
    # The private lines of earlier imports that the source has dropped since.
    earlier: str = ""

    @property
    def public_text(self) -> str:
        return "" if self.withheld else self.text if self.visible is None else self.visible

    @property
    def has_private_part(self) -> bool:
        return bool(self.withheld or self.earlier or self.visible is not None)


def read_imports(root: Root) -> list[Import]:
    """A damaged file stops the job: to go on without it would publish what it withholds."""
    text = root.control_text(IMPORTS_FILE)
    if text is None:
        return []
    try:
        table = Table.parse(text, f"{IMPORTS_FILE} in {root.source.label}")
    except ControlFileError as problem:
        raise ControlFileError(f"{problem} Or restore the file from git.") from None
    if "version" not in table.values:
        raise table.wrong("version", "is missing; restore the file from git")
    table.require_version(VERSION)
    table.refuse_unknown(("version", "import"))
    return [_import(row) for row in table.tables("import")]


def imports_text(imports: Iterable[Import]) -> str:
    """Sorted, and with texts line by line, so that git can diff and merge it."""
    parts = [_HEADER]
    for each in sorted(imports, key=lambda each: (each.root, each.source)):
        row = {
            key: value
            for key, value in asdict(each).items()
            if value or key in _ALWAYS_WRITTEN or (key == "visible" and value is not None)
        }
        parts.append("[[import]]\n" + tomli_w.dumps(row, multiline_strings=True))
    return "\n".join(parts)


def _import(row: Table) -> Import:
    kinds = {field.name: bool if field.type is bool else str for field in fields(Import)}
    row.refuse_unknown(kinds)
    for key in (*_ALWAYS_WRITTEN, *row.values):
        if not isinstance(row.values.get(key), kinds[key]):
            raise row.wrong(key, "is missing or damaged; restore the file from git")
    return Import(**row.values)
