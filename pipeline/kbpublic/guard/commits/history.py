"""`in-history`: what one commit of a range added and a later one took out again.

It only warns: it will not ship, and no further commit could clear it.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache

from kbpublic.base.findings import Finding, warning
from kbpublic.canon.snapshot import Snapshot
from kbpublic.canon.source import Entry
from kbpublic.cut.candidate import Candidate
from kbpublic.cut.policy import read_policies
from kbpublic.cut.queries import unprotected_text
from kbpublic.guard.checked import read_file
from kbpublic.guard.commits.repository import Change
from kbpublic.guard.context import Context
from kbpublic.guard.copies.fingerprints import Fingerprint, root_fingerprints
from kbpublic.guard.copies.org import added_copies
from kbpublic.guard.copies.outbound import added_private_copies
from kbpublic.guard.detectors.secrets import find_secrets

# A long range holds more text than fits in memory.
_FILES_AT_ONCE = 200


def left_in_history(change: Change, context: Context) -> Iterator[Finding]:
    if change.head is None:
        return
    versions, commits = Snapshot.of_range(change.repo, change.prefix, change.base, change.head)
    ends = (change.before.primary.source, change.after.primary.source)
    at_an_end = {(entry.name, entry.stamp) for source in ends for entry in source.entries}
    passing = [entry for entry in versions.entries if (entry.name, entry.stamp) not in at_an_end]
    seen = set()
    for entry, what in _leaks(change, context, versions, passing):
        if (entry.path, what) not in seen:
            seen.add((entry.path, what))
            message = (
                f"Commit {commits[entry.name, entry.stamp][:10]} holds {what}. A later commit "
                "removed it, but the history keeps it. Squash or rewrite these commits, and revoke "
                "any secret."
            )
            yield warning("in-history", change.after.primary.id, entry.path, message)


def _leaks(
    change: Change, context: Context, versions: Snapshot, passing: list[Entry]
) -> Iterator[tuple[Entry, str]]:
    canons, ends = change.after, (change.before.primary, change.after.primary)
    root = replace(canons.primary, source=versions)
    policy = read_policies(canons)[0]

    @cache
    def text_at_an_end() -> list[Fingerprint]:
        return [found for end in ends for found in root_fingerprints(end).values()]

    @cache
    def secrets_at_an_end(path: str) -> set[str]:
        files = (read_file(end, end.source.find(path)) for end in ends)
        return {hit.passage for file in files if file for hit in find_secrets(file.text)}

    for start in range(0, len(passing), _FILES_AT_ONCE):
        for entry in (batch := passing[start : start + _FILES_AT_ONCE]):
            gone = not any(end.source.find(entry.path) for end in ends)
            if gone and change.in_closed_zone(entry.path):
                yield entry, "this file, in a folder that this repository may not have"
        read = {file: entry for entry in batch if (file := read_file(root, entry))}
        for source, copy in added_copies(context, read, text_at_an_end):
            if not copy.boilerplate:
                yield read[copy.file], f"a copy from {source}:{copy.source}"
        for source, copy in added_private_copies(context, read, text_at_an_end):
            if not copy.boilerplate:
                yield read[copy.file], f"private text from {source}:{copy.source}"
        for file, entry in read.items():
            text = file.text
            if not change.in_organisation:  # The owner may keep secrets where nothing ships.
                text = unprotected_text(Candidate(policy, entry, text))
            for hit in find_secrets(text):
                if hit.passage not in secrets_at_an_end(file.path):
                    yield entry, hit.what
