"""`knowledge/public-kb.toml`: the publishing policy, versioned with the canon."""

import re
from dataclasses import dataclass, field, fields

from kbpublic.base.errors import ControlFileError, KbError, UnreadableError
from kbpublic.base.paths import KNOWLEDGE, SITE_FOLDER, fold
from kbpublic.base.reading import readable_text
from kbpublic.canon.layout import LAYOUT_FILE
from kbpublic.canon.project import Project, read_project
from kbpublic.canon.source import Source
from kbpublic.canon.toml import Table
from kbpublic.markdown.dialects import DEFAULT_DIALECT, DIALECTS
from kbpublic.slice.model import SiteSettings

SETTINGS_FILE = "knowledge/public-kb.toml"
VERSION = 1
ALL, OPT_IN = "all", "opt-in"


@dataclass(frozen=True)
class Settings:
    publish_roots: tuple[str, ...] = ()
    require_roots: tuple[str, ...] = ()
    reopen: tuple[str, ...] = ()
    ship: tuple[str, ...] = ("META/*.json",)
    hot_is_public: bool = False
    legacy_encoding: str | None = None
    deny_terms: tuple[str, ...] = ()
    site: SiteSettings = field(default_factory=SiteSettings)
    retelling: bool = False
    retelling_model: str = ""
    dialect: str = DEFAULT_DIALECT
    content: str | None = None
    publish: str = ALL
    project: Project | None = None


def read_settings(source: Source) -> Settings:
    text = source.control_text(SETTINGS_FILE, _declared_encoding(source))
    table = Table.parse(text or "", f"{source.layout.name(SETTINGS_FILE)} in {source.label}")
    _refuse_second_file(source, table)
    publish = _publish(table)
    table.require_version(VERSION)
    top_keys = ["mkdocs", *(each.name for each in fields(Settings) if each.name != "project")]
    table.refuse_unknown(["version", *top_keys])
    for key in top_keys:
        if key in table.table("site").values:
            raise table.wrong(key, "stands under [site]; move it above that line")
    project = _project(source, table)
    return Settings(
        publish_roots=tuple(root.casefold() for root in table.texts("publish_roots")),
        require_roots=tuple(root.casefold() for root in table.texts("require_roots")),
        reopen=table.texts("reopen"),
        ship=table.texts("ship", Settings.ship if publish == ALL else ()),
        hot_is_public=table.flag("hot_is_public"),
        legacy_encoding=_encoding(table),
        deny_terms=table.texts("deny_terms"),
        retelling=table.flag("retelling"),
        retelling_model=table.text("retelling_model"),
        site=_site(table.table("site"), project.site if project else SiteSettings()),
        dialect=_dialect(table),
        content=source.layout.content,
        publish=publish,
        project=project,
    )


def read_dialect(source: Source) -> str:
    """How a root's pages are written. Its other settings count only where it is the primary."""
    try:
        text = source.control_text(SETTINGS_FILE, _declared_encoding(source))
        return _dialect(Table.parse(text or "", SETTINGS_FILE))
    except KbError:
        return DEFAULT_DIALECT


def is_opt_in(source: Source) -> bool:
    """A root that is published beside the primary keeps this setting of its own."""
    text = source.control_text(SETTINGS_FILE, _declared_encoding(source))
    return _publish(Table.parse(text or "", f"The settings file of {source.label}")) == OPT_IN


def _project(source: Source, table: Table) -> Project | None:
    layout = source.layout
    if table.text("mkdocs") and not layout.mkdocs:
        raise table.wrong("mkdocs", 'must name a file inside the canon, such as "mkdocs.yml"')
    taken = layout.folder + SITE_FOLDER.removeprefix(KNOWLEDGE)
    if layout.beside and any(
        fold(source.own_name(e.name)).startswith(taken) for e in source.entries
    ):
        raise table.wrong(
            "mkdocs", f"needs the name {taken} for {layout.beside}; rename that folder"
        )
    return read_project(source, _encoding(table))


def _publish(table: Table) -> str:
    value = re.sub(r"[\W_]", "", table.text("publish").lower()) or ALL
    if value not in (ALL, "optin"):
        raise table.wrong("publish", f'must be "{OPT_IN}" or "{ALL}"')
    return ALL if value == ALL else OPT_IN


def _refuse_second_file(source: Source, table: Table) -> None:
    if source.layout.is_usual:
        if "content" in table.values:
            raise table.wrong("content", "counts only at the canon's top; move this file there")
        return
    names = map(source.layout.name, (*source.paths_near_top(), *(e.path for e in source.entries)))
    if SETTINGS_FILE in map(fold, names):
        raise ControlFileError(
            f"{source.label} has two settings files, {LAYOUT_FILE} and {SETTINGS_FILE}. Keep one."
        )


def _dialect(table: Table) -> str:
    name = table.text("dialect").casefold() or DEFAULT_DIALECT
    if name not in DIALECTS:
        raise table.wrong("dialect", "must be " + " or ".join(f'"{each}"' for each in DIALECTS))
    return name


def _declared_encoding(source: Source) -> str | None:
    """The settings file may itself be saved in the encoding that it names."""
    entry = source.find(SETTINGS_FILE)
    try:
        text = entry and readable_text(entry.path, source.read(entry), None)
    except UnreadableError:
        return None
    named = re.search(r"""^\s*legacy_encoding\s*=\s*["']([\w-]+)["']""", text or "", re.M)
    return named[1] if named and _is_text_encoding(named[1]) else None


def _is_text_encoding(name: str) -> bool:
    try:
        return b"---".decode(name) == "---"
    except (LookupError, ValueError):
        return False


def _encoding(table: Table) -> str | None:
    name = table.text("legacy_encoding")
    if name and not _is_text_encoding(name):
        raise table.wrong("legacy_encoding", 'must name an encoding such as "cp1251"')
    return name or None


def _site(table: Table, of_mkdocs: SiteSettings) -> SiteSettings:
    keys = [setting.name for setting in fields(SiteSettings)]
    table.refuse_unknown(keys)
    site, problems = SiteSettings(
        **{key: table.text(key) or getattr(of_mkdocs, key) for key in keys}
    ).checked()
    for key, fix in problems.items():
        raise table.wrong(key, fix)
    return site
