"""The cut, from the published roots to a slice."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import partial
from urllib.parse import unquote

from kbpublic.base.errors import ControlFileError, UnreadableError
from kbpublic.base.findings import warning
from kbpublic.base.paths import fold, fold_text
from kbpublic.base.pure import in_memory, shared
from kbpublic.canon.resolver import Canons
from kbpublic.canon.settings import SETTINGS_FILE
from kbpublic.cut import attachments
from kbpublic.cut.candidate import Candidate, Decision, candidates, read_ahead, withhold
from kbpublic.cut.cleaning import cleaned
from kbpublic.cut.design import cut_design, design_files
from kbpublic.cut.doubts import doubts, without_hidden
from kbpublic.cut.flags import withholding_flag
from kbpublic.cut.hidden import hidden_edits
from kbpublic.cut.links import LinkChecker, MovedPages
from kbpublic.cut.model import Cut, Shipped
from kbpublic.cut.old_names import old_names
from kbpublic.cut.overlay import Overlay, group_versions
from kbpublic.cut.page_links import PageLinks
from kbpublic.cut.pointers import Destinations, Stubs, dead_pointers, has_pointers
from kbpublic.cut.policy import policy_findings, read_policies
from kbpublic.cut.record_links import RecordLinks
from kbpublic.cut.repoint import from_any_layout, repoint_edits, repointed
from kbpublic.cut.router import is_router, router_edits
from kbpublic.cut.rules import CONTENT_RULES, PATH_RULES, first_withholding, unreadable
from kbpublic.cut.scopes import renamed, scope_edits
from kbpublic.cut.short_links import ShortLinks
from kbpublic.cut.site_folder import DesignFiles, across_folders, clean_sheet
from kbpublic.cut.snippets import Sources, located
from kbpublic.cut.text import Edit, Text, text_above
from kbpublic.cut.translations import Translations
from kbpublic.cut.vault_links import VaultLinks
from kbpublic.cut.verdicts import as_page, case_clashes, decision_findings, overridden
from kbpublic.cut.wikilinks import Names
from kbpublic.markdown.dialects import DIALECTS
from kbpublic.markdown.targets import PathSet, Target
from kbpublic.slice.model import PUBLIC, PublicFile, Slice

_NAMES_WORTH_SEARCHING = 50
_UNREFERENCED = withhold(
    "unreferenced", f"no published page links to it, and `ship` in {SETTINGS_FILE} does not list it"
)


def cut(canons: Canons) -> Cut:
    for name in canons.settings.publish_roots:
        canons.to_publish(name, f"`publish_roots` in {SETTINGS_FILE}")
    return _Cutter(canons, None).run()


def cut_around(canons: Canons, paths: Collection[str] | None) -> Cut:
    """A quick cut for the guard: only these files and the pages that name them, and no dates.

    None stands for all files.
    """
    if paths is None:
        return _Cutter(canons, lambda file: True).run()
    folded = {fold(path) for path in paths}
    names = {posixpath.basename(path) for path in folded}

    def is_near(file: Candidate) -> bool:
        if fold(file.path) in folded or len(names) > _NAMES_WORTH_SEARCHING:
            return True
        text = _as_searched(file.text) if file.is_page else ""
        return any(name in text for name in names)

    return _Cutter(canons, is_near, follows_renames=False).run()


@in_memory
def _as_searched(text: str) -> str:
    return fold_text(unquote(text))


def cut_if_possible(canons: Canons, paths: Collection[str] | None) -> Cut:
    """Cuts an earlier state. With an unreadable control file, nothing of it would ship."""
    try:
        return cut_around(canons, paths)
    except ControlFileError:
        return Cut(Slice(canons.settings.site, {}), {}, {}, [])


class _Cutter:
    def __init__(
        self,
        canons: Canons,
        wanted: Callable[[Candidate], bool] | None,
        follows_renames: bool = True,
    ) -> None:
        self.follows_renames = follows_renames and canons.audience == PUBLIC
        self.old_names: dict[str, Candidate] = {}
        self.canons = canons
        self.wanted = wanted
        self._beside = canons.primary.source.layout.beside
        policies = read_policies(canons)
        self.policies = policies
        self.scopes = policies[0].scopes
        self.files = [file for policy in policies for file in candidates(policy)]
        self.overlay = Overlay(self.files)
        self.records = RecordLinks(self.files)
        self.findings = list(policy_findings(policies))
        self.decisions: dict[Candidate, Decision] = {}
        self.texts: dict[Candidate, Text] = {}
        self.attachments: dict[Candidate, Text | bytes] = {}
        self.skipped: set[Candidate] = set()
        self.dropped: dict[Candidate, list[tuple[int, Target]]] = {}

    def run(self) -> Cut:
        self._withhold_by_path()
        self._read_pages()
        stubs = self._settle_stubs()
        winners = [versions[0] for versions in group_versions(self.texts)]
        self._prune_routers(winners)
        self._resolve_names()
        self._complete_paths()
        self._choose_attachments(winners)
        self._follow_renames([file for file in winners if file not in stubs.moves])
        self._follow_pointers(winners, stubs)
        self._drop_empty_snippets(winners)
        checker = self._relink(winners)
        self._rename_scopes()
        self._renumber_snippets()
        shipped, public = self._overlay_versions()
        decisions = {file: self.decisions[file] for file in self.files}
        findings = [*self.findings, *decision_findings(decisions), *case_clashes(shipped)]
        if next(self._admitted(), None) is None:
            message = "Every file is withheld, so the slice is empty. See `kbpublic explain`."
            findings.append(warning("empty-slice", self.canons.primary.id, None, message))
        at_top = self.canons.settings.content is not None and not self._beside
        paths = [file.public_path for file in self._admitted()]
        known = [file.public_path for file in self.files]
        design, of_design = cut_design(self.canons, paths, known, at_top, checker.is_public)
        findings += of_design
        return Cut(
            Slice(self.canons.settings.site, public, self.canons.audience, at_top, design),
            shipped,
            decisions,
            findings,
        )

    def _withhold_by_path(self) -> None:
        for file in self.files:
            if decision := first_withholding(PATH_RULES, file):
                self.decisions[file] = decision

    def _read_pages(self) -> None:
        if not self.policies[0].is_opt_in:  # There, most pages are never judged.
            read_ahead(f for f in self.files if f.is_page and f not in self.decisions)
        for file in self.files:
            if file.is_page and file not in self.decisions and self._admit(file):
                self.decisions[file] = as_page(file)
                self.texts[file] = text_above(file.text, file.marker, file.dialect)
                if self.wanted and not self.wanted(file):
                    self.skipped.add(file)
        self._withhold_translations()
        pages = {file: text for file, text in self.texts.items() if file not in self.skipped}
        for file, text in zip(pages, Text.scanned(list(pages.values())), strict=True):
            self.findings += doubts(file, text)
            self._update(file, partial(self._without_hidden, file))
            if file.policy.exclusions.has_top:
                # Once only: a link that is rewritten no longer reads as its writer's did.
                text = self.texts[file]
                edits = repoint_edits(file.public_path, partial(across_folders, file), text)
                self.texts[file] = text.edited(edits) if edits else text
            elif (
                self.canons.settings.content is not None
                or not file.policy.root.source.layout.is_usual
            ):
                self._rewrite(
                    file, partial(repoint_edits, file.public_path, partial(from_any_layout, file))
                )

    def _withhold_translations(self) -> None:
        translations = Translations(self.files, self.policies[0].languages)
        ships = self.texts.__contains__
        found = {
            file: translations.doubt(file, ships) for file in filter(ships, translations.translated)
        }
        for file, decision in found.items():
            if decision:
                self.decisions[file] = decision
                del self.texts[file]

    def _without_hidden(self, file: Candidate, text: Text) -> Text:
        text, findings = without_hidden(file, text)
        self.findings += findings
        return text

    def _settle_stubs(self) -> Stubs:
        stubs = Stubs(self.canons, self.overlay, self.texts)
        self.findings += stubs.findings
        self.decisions |= stubs.withheld
        self.texts = {file: text for file, text in self.texts.items() if file not in stubs.withheld}
        self.texts.update(stubs.redirects())
        return stubs

    def _prune_routers(self, winners: list[Candidate]) -> None:
        pages = PathSet(file.public_path for file in winners)
        for file in self.texts:
            if is_router(file.path) and file not in self.skipped:
                self._rewrite(file, lambda text: hidden_edits(text) or router_edits(text, pages))

    def _resolve_names(self) -> None:
        pages = [
            f for f in self.texts if DIALECTS[f.dialect].links_by_name and f not in self.skipped
        ]
        if not pages:
            return
        links = VaultLinks(self.files, dict(self.texts))
        resolved = {file: links.resolved(file) for file in pages}
        texts = Text.scanned([text for text, _ in resolved.values()])
        for file, text in zip(pages, texts, strict=True):
            self.texts[file], self.dropped[file] = text, resolved[file][1]

    def _complete_paths(self) -> None:
        may_ship = (f for f in self.files if f in self.texts or f not in self.decisions)
        links = shared(ShortLinks, _paths(may_ship), _paths(self.files))
        for file in [file for file in self.texts if file not in self.skipped]:
            meant = links.by_address if DIALECTS[file.dialect].links_by_address else links.from_file
            self._update(file, partial(repointed, file.public_path, meant))
        for file in self._with_snippets():
            self.texts[file] = located(file, self.texts[file], links.every)

    def _choose_attachments(self, winners: list[Candidate]) -> None:
        pages = {file: self.texts[file] for file in winners if file not in self.skipped}
        wanted = attachments.referenced(pages, self.overlay, self.decisions)
        of_design = DesignFiles(design_files(self.canons), self.overlay, self.decisions)
        wanted |= of_design.wanted
        for file in self.files:
            if file not in self.decisions:
                because = wanted.get(file) or attachments.listed(file)
                if because is None:
                    self.decisions[file] = _UNREFERENCED
                elif self._admit(file):
                    self.decisions[file] = because
                    self._clean_attachment(file)
                self.findings += attachments.notices(file, self.decisions[file])
        public = PathSet(file.public_path for file in self.attachments)
        for file in filter(self.attachments.__contains__, of_design.sheets):
            self.attachments[file] = clean_sheet(file, public)

    def _clean_attachment(self, file: Candidate) -> None:
        try:
            self.attachments[file] = cleaned(file)
        except UnreadableError as problem:
            self.decisions[file] = unreadable(file, problem)

    def _follow_renames(self, pages: list[Candidate]) -> None:
        if self.follows_renames:
            taken = {fold(file.public_path) for file in self.files}
            for policy in reversed(self.policies):
                self.old_names |= old_names(self.canons, policy, pages, taken)
        moves = tuple((old, file.public_path) for old, file in self.old_names.items())
        moved = shared(MovedPages, moves)
        for file in self.texts if moves else ():
            self._update(file, partial(repointed, file.public_path, moved.of))

    def _follow_pointers(self, winners: list[Candidate], stubs: Stubs) -> None:
        pages = [file for file in self.texts if file not in self.skipped]
        pointing = {file for file in pages if has_pointers(self.texts[file])}
        for file in filter(pointing.__contains__, winners):
            self.findings += dead_pointers(self.canons, file, self.texts[file])
        if pointing or stubs.moves:
            versions = {file: self._version(file).content for file in self._admitted()}
            destinations = Destinations(self.overlay, stubs, versions)
            for file in pages if stubs.moves else filter(pointing.__contains__, pages):
                self._rewrite(file, partial(repoint_edits, file.public_path, destinations.of))

    def _drop_empty_snippets(self, winners: list[Candidate]) -> None:
        if pages := self._with_snippets():
            sources, reported = self._snippet_sources(), set(winners)
            for file in pages:
                self.findings += (
                    sources.warnings(file, self.texts[file]) if file in reported else ()
                )
                self._rewrite(file, partial(sources.removals, file))

    def _renumber_snippets(self) -> None:
        if pages := self._with_snippets():
            sources = self._snippet_sources()
            self.texts |= {file: sources.renumbered(file, self.texts[file]) for file in pages}

    def _with_snippets(self) -> list[Candidate]:
        return [f for f in self.texts if DIALECTS[f.dialect].has_snippets and f not in self.skipped]

    def _snippet_sources(self) -> Sources:
        winners = (versions[0] for versions in group_versions(self._admitted()))
        return Sources((file, self._version(file).content) for file in winners)

    def _relink(self, winners: list[Candidate]) -> LinkChecker:
        checker = LinkChecker(
            {file: self.texts[file] for file in winners},
            [file.public_path for file in self._admitted() if not file.is_page],
            [file.public_path for file in self.files],
        )
        # An attachment that only a wikilink uses does not ship, but its name is no secret.
        is_open = {
            file: decision.verdict != "withhold" or decision is _UNREFERENCED
            for file, decision in self.decisions.items()
        }
        names = shared(
            Names,
            _paths(file for file in self.files if is_open[file]),
            _paths(file for file in self.files if not is_open[file]),
        )
        reported, links = set(winners), PageLinks(checker, names, self.records)

        def relink(file: Candidate, text: Text) -> Text:
            text, findings = links.relinked(file, text, self.dropped.get(file, ()))
            self.findings += findings if file in reported else ()
            return text

        for file in [file for file in self.texts if file not in self.skipped]:
            self._update(file, partial(relink, file))
        return checker

    def _rename_scopes(self) -> None:
        for file, text in self.texts.items() if self.canons.audience != PUBLIC else ():
            self.texts[file] = text.edited(scope_edits(file, text, self.scopes))

    def _overlay_versions(self) -> tuple[dict[str, Shipped], dict[str, PublicFile]]:
        dates = {
            root.id: {} if self.wanted else root.source.dates() for root in self.canons.published
        }
        shipped: dict[str, Shipped] = {}
        public = {}
        formerly = defaultdict(list)
        for old, file in sorted(self.old_names.items()):
            formerly[file].append(old)
        for winner, *others in sorted(group_versions(self._admitted()), key=_winning_path):
            if winner in self.skipped:
                continue
            path, version = renamed(winner.public_path, self.scopes), self._version(winner)
            if path in shipped:
                reason = (
                    f"the contour map gives it and {shipped[path].file.path} one path; rename one"
                )
                self.decisions[winner] = withhold("unreadable", reason)
                continue
            content = version.encoded()
            roots = [winner.root]
            for other in others:
                if self._version(other).encoded() == content:
                    roots.append(other.root)
                else:
                    self.decisions[other] = overridden(other, winner)
            whole = self.decisions[winner].verdict == "publish"
            updated = dates[winner.root].get(winner.path) if whole else None
            shipped[path] = version
            public[path] = PublicFile(
                path,
                content,
                tuple(dict.fromkeys(roots)),
                updated,
                winner.dialect,
                tuple(formerly[winner]),
            )
        return shipped, public

    def _admit(self, file: Candidate) -> bool:
        if withheld := first_withholding(CONTENT_RULES, file) or self.overlay.veto(file):
            self.decisions[file] = withheld
        return withheld is None

    def _admitted(self) -> Iterator[Candidate]:
        return (file for file in self.files if self.decisions[file].verdict != "withhold")

    def _version(self, file: Candidate) -> Shipped:
        return Shipped(file, self.texts[file] if file.is_page else self.attachments[file])

    def _rewrite(self, file: Candidate, find_edits: Callable[[Text], list[Edit]]) -> None:
        self._update(file, lambda text: text.settled(find_edits))

    def _update(self, file: Candidate, step: Callable[[Text], Text]) -> None:
        try:
            text = step(old := self.texts[file])
            # A marker can end front matter early, and a removal can bring some to the top.
            changed = text.content != old.content or file.marker is not None
            if changed and (
                flag := withholding_flag(file.policy.audience.as_it_reads(text.content))
            ):
                raise UnreadableError(
                    f"front matter with `{flag[0]}` is not at its very top; move it there", 1
                )
            self.texts[file] = text
        except UnreadableError as problem:
            self.decisions[file] = unreadable(file, problem)
            self.texts[file] = Text("")


def _paths(files: Iterable[Candidate]) -> tuple[str, ...]:
    return tuple([file.public_path for file in files])


def _winning_path(versions: list[Candidate]) -> str:
    return versions[0].public_path
