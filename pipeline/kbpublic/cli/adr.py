"""`kbpublic adr`."""

import posixpath
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from itertools import groupby
from pathlib import Path

import click

from kbpublic.adr.folder import log_of, read_folder
from kbpublic.adr.log import DecisionLog
from kbpublic.adr.model import STATUSES, Record, Relation
from kbpublic.base.errors import KbError
from kbpublic.base.findings import Finding, blocks, in_reading_order
from kbpublic.base.paths import from_disk, is_markdown
from kbpublic.canon.resolver import Request, resolve
from kbpublic.canon.wording import with_names
from kbpublic.cli import options
from kbpublic.cli.summary import print_findings
from kbpublic.cli.terminal import counted, log, print_json, printable, say
from kbpublic.cut.run import cut
from kbpublic.cut.text import Text

_COLOURS = {"accepted": "green", "proposed": "blue", "rejected": "red", "deferred": "yellow"}
_COLOURS |= {"superseded": "magenta", "deprecated": "magenta", "draft": "cyan"}
# The last gives a path as its owner knows it.
_Read = tuple[DecisionLog, list[Finding], int, Callable[[str], str]]


@click.command()
@click.argument("folder", metavar="[DIR]", required=False)
@options.canon_options
@click.option("--legacy-encoding", metavar="NAME", help="For files in DIR that are not Unicode.")
@options.findings_options
def adr(
    request: Request,
    folder: str | None,
    legacy_encoding: str | None,
    strict: bool,
    verbose: bool,
    as_json: bool,
) -> int:
    """List the decision records of the public cut, or of any folder, and their problems."""
    if folder is not None:
        if request.canon is not None:
            raise click.UsageError("Give DIR or --canon, not both.")
        decisions, found, read, name_of = _read_folder(folder, legacy_encoding)
    elif legacy_encoding is not None:
        raise click.UsageError("--legacy-encoding needs DIR. A canon sets it in public-kb.toml.")
    else:
        decisions, found, read, name_of = _read_cut(request)

    findings = in_reading_order(found)
    records = list(decisions.records.values())
    summary = _summary(records, counted(read, "public page" if folder is None else "page"))
    if as_json:
        print_json({"records": records, "findings": findings, "read": read})
        log(summary)
    else:
        _print_records(decisions, name_of)
        print_findings(findings, verbose)
        say(summary)
    return int(blocks(findings, strict))


def _read_folder(name: str, legacy_encoding: str | None) -> _Read:
    folder = Path(name)
    if not name.strip() or not folder.is_dir():
        raise KbError(f"{name!r} is not a folder. Name the folder that holds the records.")
    try:
        b"a".decode(legacy_encoding or "ascii", "ignore")
    except (LookupError, ValueError):
        raise KbError(f"--legacy-encoding: {legacy_encoding} is unknown. Try cp1251.") from None
    pages, findings = read_folder(folder, legacy_encoding or None)
    decisions = log_of(pages, from_disk(folder.resolve().name))
    return decisions, findings + decisions.findings, len(pages), str


def _read_cut(request: Request) -> _Read:
    result = cut(canons := resolve(request))
    pages = {path: file.text for path, file in result.public.files.items() if is_markdown(path)}
    files = [result.public.files[path] for path in pages]
    decisions = log_of(
        pages, None, {f.path: f.dialect for f in files}, {f.path: f.roots for f in files}
    )
    findings = [finding for finding in result.findings if finding.rule == "unreadable"]
    for finding in decisions.findings:
        shipped = result.shipped[finding.path or ""]
        line = finding.line
        # The cut removes comments, so a line of the slice is not that of the source.
        if line and isinstance(shipped.content, Text):
            line = shipped.content.source_line(line)
        findings.append(replace(finding, root=shipped.file.root, line=line))
    return decisions, with_names(canons, findings), len(pages), canons.primary.name_of


def _summary(records: list[Record], read: str) -> str:
    if not records:
        return f"Read {read} and found no decision record."
    counts = Counter(record.standing for record in records)
    by_status = ", ".join(f"{counts[status]:,} {status}" for status in STATUSES if counts[status])
    return f"Read {read}. {counted(len(records), 'decision record')}: {by_status}."


def _print_records(decisions: DecisionLog, name_of: Callable[[str], str]) -> None:
    for folder, grouped in groupby(decisions.records.values(), lambda r: posixpath.dirname(r.path)):
        records = list(grouped)
        if folder:
            say(name_of(f"{folder}/") or "./", bold=True)
        width = max(3, *(len(record.name) for record in records))
        say(f"  {'No.':<{width}}  {'Status':<10}  {'Date':<10}  Title", bold=True)
        for record in records:
            status = click.style(f"{record.standing:<10}", fg=_COLOURS.get(record.standing))
            date = record.date or "-"
            name, title = printable(record.name) or "-", printable(record.title)
            click.echo(f"  {name:<{width}}  {status}  {date:<10}  {title}")
            if relations := _relations(record, decisions):
                click.secho(f"{'':<{width + 30}}{printable(relations)}", dim=True)
        say()


def _relations(record: Record, decisions: DecisionLog) -> str:
    """Only those that change what holds. `--json` has the rest."""

    def name(path: str) -> str:
        other = decisions.records[path]
        known = other.number is not None and decisions.by_number(record.path, other.number) is other
        return other.label if known else path

    def note(relation: Relation) -> str:
        effect = record.effect(relation, decisions.records[relation.path])
        return {"full": "", "partial": " (in part)"}.get(effect, f" ({effect})")

    parts = [
        f"{kind.replace('_', ' ')} " + ", ".join(name(each.path) + note(each) for each in relations)
        for kind, relations in groupby(record.relations, lambda relation: relation.kind)
        if kind not in ("related", "mentioned_in")
    ]
    if not set(record.in_force) <= set(record.paths("superseded_by")):
        parts.append(f"now in force: {', '.join(map(name, record.in_force))}")
    return "; ".join(parts)
