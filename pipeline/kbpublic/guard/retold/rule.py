"""`org-retold`: finds newly public paragraphs that retell an organisation's unpublished text."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import mode

from kbpublic.base.findings import Finding, Match, warning
from kbpublic.base.git import Repo
from kbpublic.base.paths import fold
from kbpublic.canon.resolver import Canons
from kbpublic.cut.model import Cut
from kbpublic.cut.run import cut_around, cut_if_possible
from kbpublic.cut.text import Text
from kbpublic.guard.accepted import Accepted, as_reported
from kbpublic.guard.checked import CheckedFile, read_file
from kbpublic.guard.commits.repository import Change
from kbpublic.guard.context import Context
from kbpublic.guard.copies import org as org_copy
from kbpublic.guard.copies.beside import Beside
from kbpublic.guard.copies.common import common_texts
from kbpublic.guard.copies.findings import accept_hint
from kbpublic.guard.copies.fingerprints import Fingerprint, Token
from kbpublic.guard.copies.matching import EDITED_WORDS
from kbpublic.guard.copies.reviewed import public_tokens
from kbpublic.guard.retold.model import model_folder
from kbpublic.guard.retold.paragraphs import Paragraph, paragraphs_in

RULE = "org-retold"
# What is public already: the files of a mirror, or those of the slice before a change.
Public = Mapping[str, bytes]


@dataclass(frozen=True)
class Place:
    file: CheckedFile
    paragraph: Paragraph

    @property
    def lines(self) -> tuple[int | None, int | None]:
        """The first and the last in the source file. A document has none."""
        content, lines = self.file.content, self.paragraph.lines
        if not isinstance(content, Text):
            return None, None
        return content.source_line(lines.start + 1), content.source_line(lines.stop)

    @property
    def tokens(self) -> set[Token]:
        return set(self.paragraph.shingles)

    @property
    def passage(self) -> str:
        """The name by which it is accepted."""
        file = self.file
        words = (0, len(file.words)) if file.is_binary else file.words_on(self.paragraph.lines)
        return file.name_passage(*words)

    def is_within(self, tokens: Collection[Token]) -> bool:
        shingles = self.paragraph.shingles
        return 2 * sum(shingle in tokens for shingle in shingles) > len(shingles)


class Retellings:
    """Making one fails at once if the extra or the model is absent."""

    def __init__(self, context: Context, log: Callable[[str], None]) -> None:
        self._context, self._log = context, log
        self._folder = model_folder(context.on_disk.with_settings(context.canons.settings))

    @classmethod
    def on_disk(cls, canons: Canons, log: Callable[[str], None]) -> "Retellings":
        repo = Repo.holding(canons.primary.path)
        return cls(Context(canons, canons, Accepted.read(canons), repo), log)

    def find(
        self,
        result: Cut,
        public: Sequence[Public],
        known: Sequence[Finding],
        wanted: Callable[[str], bool] = lambda path: True,
    ) -> list[Finding]:
        """A paragraph is new if any of `public` lacks it. `known` are the other rules' findings."""
        context = self._context
        findings = list(self._not_compared())
        if all(root.is_sealed for root in context.canons.organisations):
            return findings
        shipping = {path: CheckedFile.shipping(file) for path, file in result.shipped.items()}
        copies = [f for f in known if f.rule == org_copy.RULE and f.severity == "error"]
        new = [
            place
            for place in self._new(result, shipping, public)
            if wanted(place.file.path) and not self._is_settled(place, copies)
        ]
        if not new:
            return findings
        # What is public by now comes in only after the scores, so that they are the same for each
        # command, and `accept` finds what any of them found.
        theirs = self._theirs()
        # Text that the slice has word for word is published, or else a copy.
        shipped = _tokens(file.fingerprint for file in shipping.values())
        sources = [place for place in theirs if not place.is_within(shipped)]
        matched = dict(self._matches(new, sources)) | dict(self._quoted(new, theirs, public))
        pairs = self._not_ours([*matched.items()], public)
        pairs = list(_smallest(pairs, self._accepted({place.file for place, _ in pairs})))
        found = context.accepted.unaccepted(_finding(*pair) for pair in pairs)
        return findings + as_reported(context.canons, found)

    def _not_compared(self) -> Iterator[Finding]:
        for root in self._context.canons.organisations:
            if root.is_sealed:
                message = (
                    f"Retellings of `{root.id}` were not looked for: a fingerprint file holds no "
                    "meanings. Mount its clone to compare them."
                )
                yield warning("not-compared", root.id, None, message)

    def _new(
        self, result: Cut, shipping: Mapping[str, CheckedFile], public: Sequence[Public]
    ) -> Iterator[Place]:
        primary, new = self._context.canons.primary, dict[Place, None]()
        for files in public:
            changed = [
                file
                for path, file in shipping.items()
                if file.root == primary.id and not self._context.is_reviewed(file.path)
                if files.get(path) != result.public.files[path].content
            ]
            texts = (self._as_file(*file) for file in files.items() if changed)
            old = {place.paragraph.words for place in _places(texts)}
            new |= {place: None for place in _places(changed) if place.paragraph.words not in old}
        return iter(new)

    def _as_file(self, path: str, data: bytes) -> CheckedFile:
        primary = self._context.canons.primary
        text = primary.readable_text(path, data)
        return CheckedFile(primary.id, path, data if text is None else Text(text))

    def _is_settled(self, place: Place, copies: Iterable[Finding]) -> bool:
        """Whether `org-copy` reports it, or has been told that it may stay."""
        first, last = place.lines
        return any(
            copy.path == place.file.path
            and (copy.line or 0) <= (last or 0)
            and (first or 0) <= (copy.end_line or copy.line or 0)
            for copy in copies
        ) or place.is_within(
            self._context.accepted.own_passages(place.file, org_copy.RULE).shingles
        )

    def _accepted(self, files: Iterable[CheckedFile]) -> Iterator[Place]:
        for place in _places(files):
            entries = self._context.accepted.entries.get((fold(place.file.path), RULE), ())
            if any(entry.hash == place.passage for entry in entries):
                yield place

    def _theirs(self) -> list[Place]:
        """The organisations' paragraphs, but for common and imported text."""
        context, places = self._context, list[Place]()
        for root, org in zip(context.canons.organisations, context.organisations, strict=True):
            if not root.is_sealed:
                # Of equal paragraphs, a finding names the first.
                parts = (root, replace(root, source=Beside(root.path, root.source)))
                paths = sorted(org.files, key=org.is_old_version)
                files = (read_file(part, part.source.find(p)) for p in paths for part in parts)
                imports = map(context.reviewed.public, context.reviewed.covering(org.id))
                free = _tokens([*common_texts(org), *imports])
                places += (p for p in _places(filter(None, files)) if not p.is_within(free))
        return places

    def _quoted(
        self, new: list[Place], theirs: list[Place], public: Sequence[Public]
    ) -> Iterator[tuple[Place, Place]]:
        """Withheld text, mostly word for word, that is too short for `org-copy`."""
        short = [place for place in new if len(place.paragraph.words) < EDITED_WORDS]
        wanted = {token for place in short for token in place.tokens}
        for org in self._context.organisations:
            own = (place for place in reversed(theirs) if place.file.root == org.id)
            holders = {token: place for place in own for token in place.tokens & wanted}
            if not (quotes := [place for place in short if place.is_within(holders)]):
                continue
            telling = holders.keys() & {token for place in quotes for token in place.tokens}
            telling -= public_tokens(org, telling) | self._public_everywhere(public)
            for place in quotes:
                if place.is_within(telling):
                    held = (holders[t] for t in place.paragraph.shingles if t in telling)
                    yield place, mode(held)

    def _matches(self, new: list[Place], sources: list[Place]) -> list[tuple[Place, Place]]:
        theirs = _tokens(f for org in self._context.organisations for f in org.files.values())
        # What they have word for word is a copy, and `org-copy` has judged whose it is.
        new = [place for place in new if not place.tokens <= theirs]
        if not new or not sources:
            return []
        from kbpublic.guard.retold.encoder import Encoder  # These need the extra.
        from kbpublic.guard.retold.index import Index

        distinct = list({p.paragraph.words: p for p in reversed(sources)}.values())
        texts = [place.paragraph.text for place in distinct]
        index = Index(Encoder(self._folder), texts, self._log)
        found = index.sources_of([place.paragraph.text for place in new])
        return [(p, distinct[n]) for p, n in zip(new, found, strict=True) if n is not None]

    def _not_ours(
        self, pairs: list[tuple[Place, Place]], public: Sequence[Public]
    ) -> list[tuple[Place, Place]]:
        """Drops those whose source is public or the owner's, or is younger than the retelling."""
        if not pairs:
            return []
        pairs = [pair for pair in pairs if not self._is_listed(*pair)]
        free = self._public_everywhere(public)
        left: list[tuple[Place, Place]] = []
        for org in self._context.organisations:
            history = self._context.history(org)
            asked = [(a, b) for a, b in pairs if b.file.root == org.id and not b.is_within(free)]
            ours = history.origins({token for _, b in asked for token in b.tokens}).ours
            earlier = history.earlier([(a.tokens, b.tokens) for a, b in asked])
            left += (
                (place, source)
                for (place, source), is_earlier in zip(asked, earlier, strict=True)
                if not is_earlier and not source.is_within(ours)
            )
        return left

    def _is_listed(self, place: Place, source: Place) -> bool:
        """A line of the old import list covers all but what the organisation withholds."""
        org = next(org for org in self._context.organisations if org.id == source.file.root)
        return self._context.is_old_import(place.file.path) and source.is_within(
            _tokens(org.public_texts([source.file.path]).values())
        )

    def _public_everywhere(self, public: Sequence[Public]) -> set[Token]:
        each = (_tokens(self._as_file(*f).fingerprint for f in files.items()) for files in public)
        return _tokens(self._context.already_public()) | set.intersection(*each)


def retold_in_change(
    change: Change, known: Sequence[Finding], log: Callable[[str], None]
) -> list[Finding]:
    accepted = Accepted.read(change.after)
    context = Context(change.after, change.on_disk, accepted, change.repo, change.prefix)
    retellings = Retellings(context, log)
    before = cut_if_possible(change.before, None).public.files
    public = {path: file.content for path, file in before.items()}
    return retellings.find(cut_around(change.after, None), [public], known)


def _places(files: Iterable[CheckedFile]) -> Iterator[Place]:
    return (Place(file, each) for file, found in paragraphs_in(files).items() for each in found)


def _tokens(texts: Iterable[Fingerprint]) -> set[Token]:
    return {shingle for text in texts for shingle in text.shingles}


def _smallest(
    pairs: list[tuple[Place, Place]], accepted: Iterable[Place]
) -> Iterator[tuple[Place, Place]]:
    """A list is not reported for one of its own items, be that found now or accepted before."""
    lines: dict[CheckedFile, list[set[int]]] = {}
    for place in (*accepted, *(place for place, _ in pairs)):
        lines.setdefault(place.file, []).append(set(place.paragraph.lines))
    for place, source in pairs:
        if not any(other < set(place.paragraph.lines) for other in lines[place.file]):
            yield place, source


def _finding(place: Place, source: Place) -> Finding:
    file, (first, last), line = place.file, place.lines, source.lines[0]
    root, path = source.file.root, source.file.path
    what = f"The text on lines {first}-{last}" if first != last else "A paragraph"
    message = (
        f"{what} says what {root}:{path}{f':{line}' if line else ''} says. Replace it with a thin "
        f"pointer (a line that names {path} in `{root}`), or {accept_hint(file.path, RULE)}"
    )
    return Finding(
        RULE,
        "error",
        file.root,
        file.path,
        first,
        message,
        end_line=last,
        passage=place.passage,
        match=Match(root, path, len(place.paragraph.words)),
    )
