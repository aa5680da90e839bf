"""The rules that withhold a whole file, in the order they are tried."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from kbpublic.base.errors import UnreadableError
from kbpublic.base.paths import HOT_FILE, KNOWLEDGE, SITE_FOLDER, fold, for_each_path
from kbpublic.base.regex import regex
from kbpublic.canon.accepted import DOUBT
from kbpublic.canon.accepted import Entry as Reviewed
from kbpublic.canon.housekeeping import housekeeping_kind
from kbpublic.canon.imports import IMPORTS_FILE
from kbpublic.canon.layout import MKDOCS_FILE
from kbpublic.canon.resolver import Root
from kbpublic.canon.settings import SETTINGS_FILE
from kbpublic.canon.source import Entry
from kbpublic.cut.candidate import Candidate, Decision, withhold
from kbpublic.cut.contour_map import scope_of
from kbpublic.cut.flags import has_permission
from kbpublic.cut.opt_in import doubt_hash, not_opted_in
from kbpublic.cut.patterns import Pattern
from kbpublic.cut.signs.places import Sign, signs_in_path
from kbpublic.cut.text import Text
from kbpublic.cut.zones import HARD_ZONES, past_language, top_of, zone_of
from kbpublic.markdown.front_matter import read_front_matter
from kbpublic.markdown.weight import refuse_if_heavy
from kbpublic.slice.manifest import is_slice_path

Rule = Callable[[Candidate], Decision | None]

_TEMPLATES = regex(r"(?:template|шаблон)[^/]*/")
_PLACEHOLDER = regex(r"\{\{|<%|\{%")
_is_slice_path = for_each_path(is_slice_path)


def outside(file: Candidate) -> Decision | None:
    if not file.path.startswith(KNOWLEDGE) and file.policy.settings.content is not None:
        return withhold("not-a-candidate", "it lies outside the folder that `content` names")
    return None


def hard_zone(file: Candidate) -> Decision | None:
    if zone := zone_of(past_language(file.path, file.policy.languages), HARD_ZONES):
        return withhold("hard-zone", f"{_top(file)}{zone} is never published")
    return None


def zone(file: Candidate) -> Decision | None:
    if closed := file.policy.closed_zone(file.path):
        reason = (
            f"{_top(file)}{closed} is private unless `reopen` in {SETTINGS_FILE} names the path"
        )
        if (contour_map := file.policy.audience.contour_map) and scope_of(file.path):
            reason = f"{contour_map} does not give its scope to the group, or it is ignored"
        return withhold("zone", reason)
    return None


def _top(file: Candidate) -> str:
    """Where its zones start."""
    inside = past_language(file.path, file.policy.languages).removeprefix(top_of(file.path))
    return file.path.removesuffix(inside)


def housekeeping(file: Candidate) -> Decision | None:
    kind = clutter(file.policy.root, file.entry)
    return withhold("housekeeping", f"it is {kind}") if kind else None


def clutter(root: Root, entry: Entry) -> str | None:
    if entry.kind == "symlink":
        return "a symlink, and symlinks are never followed"
    kind = housekeeping_kind(entry.path)
    if kind is None and entry.path in root.source.ignored:
        return "ignored by git (see `git check-ignore -v`)"
    return kind


def ignore(file: Candidate) -> Decision | None:
    if found := file.policy.ignoring(file.path):
        root, pattern = found
        reason = f"`{pattern.typed}` in the ignore file of `{root}` matches it"
        return withhold("ignore", reason, _file_of(file, pattern), pattern.line)
    if found := file.policy.renamed.get(file.path):
        root, pattern = found
        reason = f"`{pattern.typed}` in the ignore file of `{root}` seems to be its old path"
        return withhold("ignore", reason, _file_of(file, pattern), pattern.line)
    return None


def _file_of(file: Candidate, line: Pattern) -> str:
    return next(each.path for each in file.policy.ignore_files if line in each.patterns.patterns)


def excluded(file: Candidate) -> Decision | None:
    exclusions = file.policy.exclusions
    if key := exclusions.key_for(file.path):
        return withhold("ignore", f"`{key}` in {MKDOCS_FILE} matches it", MKDOCS_FILE)
    if exclusions.shadows_canon(file.path):
        return withhold("not-a-candidate", "the canon's own pages have this place on the site")
    if file.path.startswith(SITE_FOLDER) and exclusions.has_top and not file.policy.root.is_primary:
        return withhold("not-a-candidate", "only the primary gives the site's own pages")
    return None


def template(file: Candidate) -> Decision | None:
    try:
        if file.is_page and _TEMPLATES.search(fold(file.path)):
            read_front_matter(file.text)
    except UnreadableError as problem:
        if problem.line and _PLACEHOLDER.search(file.text):
            reason = "it is a template, and its placeholders are not valid front matter. Ignore it"
            return withhold("template", reason, file.path, problem.line)
    return None


def mark(file: Candidate) -> Decision | None:
    if line := file.marks.line:
        return withhold("mark", "it is marked as not for publication", file.path, line)
    if not file.is_page and file.marker is not None:
        reason = "it holds a public-cut marker, and only Markdown can be published in part"
        return withhold("mark", reason, file.path, file.marker_line)
    return None


def front_matter(file: Candidate) -> Decision | None:
    if flag := file.flag:
        key, line = flag
        return withhold(
            "front-matter", f"`{key}` in its front matter withholds it", file.path, line
        )
    return None


def doubt(file: Candidate) -> Decision | None:
    signs = [*signs_in_path(file.path), *file.signs]
    plain = past_language(file.path, file.policy.languages, guessing=True)
    closed = plain != file.path and file.policy.closed_zone(plain)
    if closed and not zone_of(past_language(file.path, file.policy.languages)):
        signs.append(Sign(f"it seems to lie in the private zone {closed} of a language's folder"))
    return in_doubt(file, signs)


def in_doubt(file: Candidate, signs: list[Sign], mend: str = "") -> Decision | None:
    """Withholds the file for these signs, unless the owner has overruled them."""
    is_opt_in = file.policy.is_opt_in
    if signs and not is_opt_in and file.has_flags and has_permission(file.writing):
        signs = [sign for sign in signs if sign.contrary]
    if not signs:
        return None
    sign = signs[0]
    line = (
        sign.line if file.is_page or file.text.startswith(file.writing) else None
    )  # A document has no lines.
    mend = mend or (f"mend line {line}" if line else "reword that" if sign.line else "rename it")
    overrule = " and put" if sign.contrary else ", or put"
    passage = doubt_hash(file, signs) if is_opt_in and not any(s.contrary for s in signs) else None
    if passage:
        if Reviewed(file.path, DOUBT, passage) in file.policy.accepted:
            return None
        mend += ", or run `kbpublic accept` on it"
    elif file.is_page and not is_opt_in:
        mend += f"{overrule} `publish: true` in front matter at its very top"
    reason = f"{sign.what}. If it is private, mark it clearly or ignore it. If it is public, {mend}"
    return replace(withhold(DOUBT, reason, file.path, line), passage=passage)


def light_enough(file: Candidate) -> Decision | None:
    if file.is_page:
        refuse_if_heavy(file.text[: file.marker])
    return None


def withheld_import(file: Candidate) -> Decision | None:
    imported = file.policy.imported
    if not imported.private:
        return None
    if found := imported.withheld_at(file.path, file.content):
        reason = f"it is imported from {found.root}:{found.source}, which `{found.root}` withholds"
        return withhold("import", f"{reason} ({found.withheld})", IMPORTS_FILE)
    text = Text(file.text[: file.marker], dialect=file.dialect)
    if found := imported.shown_by(file.path, text, file.is_page):
        reason = f"it shows text of {found.root}:{found.source} that `{found.root}` withholds"
        return withhold("withheld-import", f"{reason}; hide that text to publish the rest")
    return None


def no_marker(file: Candidate) -> Decision | None:
    if (
        fold(file.name) == HOT_FILE
        and not file.policy.settings.hot_is_public
        and file.marker is None
    ):
        return withhold(
            "no-marker",
            "the hot file has no <!-- public-cut --> marker; add one below its public part, or "
            f"set hot_is_public = true in {SETTINGS_FILE}",
        )
    return None


def portable_name(file: Candidate) -> Decision | None:
    if not _is_slice_path(file.public_path):
        raise UnreadableError(
            "its name is not UTF-8, or holds a backslash or a control character; rename it"
        )
    return None


PATH_RULES: tuple[Rule, ...] = (outside, hard_zone, zone, housekeeping, ignore, excluded)
# What the writer says in the file itself.
WRITERS_RULES: tuple[Rule, ...] = (mark, front_matter, doubt)
CONTENT_RULES: tuple[Rule, ...] = (
    not_opted_in,
    template,
    *WRITERS_RULES,
    light_enough,
    withheld_import,
    no_marker,
    portable_name,
)
RULES_FOR_ALL_ROOTS: tuple[Rule, ...] = (ignore, excluded, *WRITERS_RULES)


def first_withholding(rules: Iterable[Rule], file: Candidate) -> Decision | None:
    try:
        for rule in rules:
            if decision := rule(file):
                return decision
    except UnreadableError as problem:
        return unreadable(file, problem)
    return None


def unreadable(file: Candidate, problem: UnreadableError) -> Decision:
    return withhold("unreadable", str(problem), file.path, problem.line)
