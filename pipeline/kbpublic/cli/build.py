"""`kbpublic build` and `kbpublic cut`."""

import json
from collections.abc import Callable
from pathlib import Path

import click

from kbpublic.base import output
from kbpublic.base.errors import KbError
from kbpublic.base.findings import Finding, blocks, in_reading_order
from kbpublic.base.paths import KNOWLEDGE, is_markdown
from kbpublic.canon.resolver import Canons, Request, resolve
from kbpublic.cli import options
from kbpublic.cli.annotations import annotate
from kbpublic.cli.intercom import show_card
from kbpublic.cli.summary import (
    blocked_by,
    compared_with,
    not_published,
    print_counts,
    print_findings,
)
from kbpublic.cli.terminal import counted, log, print_json, progress, say
from kbpublic.cut.model import Cut
from kbpublic.cut.run import cut as cut_canons
from kbpublic.guard.detectors.secrets import warm_up
from kbpublic.guard.whole import guard
from kbpublic.slice.store import write_slice, write_zip


class _BlockedError(Exception):
    """Leaves the staging folder without putting it in place."""


@click.command()
@options.canon_options
@options.out_option
@options.strict_option
@options.verbose_option
@options.json_option
def build(request: Request, out: Path, strict: bool, verbose: bool, as_json: bool) -> int:
    """Cut the canons, then build the site: OUT/public-kb and OUT/site."""
    return _make(request, out, (output.SITE,), strict, verbose, as_json)


@click.command()
@options.canon_options
@options.out_option
@click.option("--zip", "zipped", is_flag=True, help="Also write OUT/public-kb.zip.")
@options.strict_option
@options.verbose_option
@options.json_option
def cut(
    request: Request, out: Path, zipped: bool, strict: bool, verbose: bool, as_json: bool
) -> int:
    """Make the public slice alone: OUT/public-kb."""
    return _make(request, out, (output.ZIP,) if zipped else (), strict, verbose, as_json)


def _make(
    request: Request, out: Path, extras: tuple[str, ...], strict: bool, verbose: bool, as_json: bool
) -> int:
    canons = resolve(request)
    off_limits = [canons.primary.path / KNOWLEDGE, *(root.path for root in canons.read_only)]
    output.check_output_folder(out, off_limits)
    for root in canons.roots:
        if root.path.is_relative_to(out.resolve()):
            raise KbError(f"The root `{root.id}` lies in the output folder. Choose another --out.")
    warm_up()
    with progress() as step:
        step("Cutting")
        result = cut_canons(canons)
        step("Checking for leaks")
        findings = guard(canons, result)
        if not blocks(findings, strict):
            findings = _write(canons, result, findings, out, extras, strict, step)
    blocked = blocks(findings, strict)
    annotate(canons, findings)
    if as_json:
        print_json(_report(canons, result, findings))
        for root in canons.read_only:
            if not root.published:
                log(f"{root.id}: {not_published(root.id)}")
        return int(blocked)
    print_findings(findings, verbose)
    if blocked:
        say(f"{blocked_by(findings)} Nothing was written to {out}.", "red", bold=True)
        show_card(canons, result.public, findings)
        return 1
    pages = sum(map(is_markdown, result.public.files))
    others = counted(len(result.public.files) - pages, "other file")
    say(f"Published {counted(pages, 'page')} and {others}.", "green", bold=True)
    print_counts(canons, result)
    say(f"  {compared_with(canons)}")
    say()
    labels = {
        output.SLICE: "Slice",
        output.SITE: "Site",
        output.ZIP: "Zip",
        output.REPORT: "Report",
    }
    for name in (output.SLICE, *extras, output.REPORT):
        note = " (private: it names withheld files)" if name == output.REPORT else ""
        say(f"  {labels[name]:<7} {out / name}{note}")
    show_card(canons, result.public, findings)
    return 0


def _write(
    canons: Canons,
    result: Cut,
    findings: list[Finding],
    out: Path,
    extras: tuple[str, ...],
    strict: bool,
    step: Callable[[str], None],
) -> list[Finding]:
    """Returns the findings, with those of the site."""
    try:
        with output.replacing(out, output.EVERYTHING) as staging:
            write_slice(result.public, staging / output.SLICE)
            if output.ZIP in extras:
                write_zip(result.public, staging / output.ZIP)
            if output.SITE in extras:
                from kbpublic.site.build import build_site

                of_site = build_site(staging / output.SLICE, staging / output.SITE, step)
                findings = in_reading_order([*findings, *of_site])
            if blocks(findings, strict):
                raise _BlockedError
            report = _report(canons, result, findings) | {"withheld_files": _withheld(result)}
            text = json.dumps(report, ensure_ascii=False, indent=1) + "\n"
            (staging / output.REPORT).write_bytes(text.encode("utf-8", "backslashreplace"))
    except _BlockedError:
        pass
    return findings


def _report(canons: Canons, result: Cut, findings: list[Finding]) -> dict[str, object]:
    return {
        "published": len(result.public.files),
        "withheld": len(result.withheld),
        "findings": [finding.to_json() for finding in findings],
        "unpublished_roots": [root.id for root in canons.roots if not root.published],
    }


def _withheld(result: Cut) -> list[dict[str, str]]:
    return [
        {"root": file.root, "path": file.path, "rule": result.decisions[file].rule}
        for file in result.withheld
    ]
