"""`kbpublic site`."""

from pathlib import Path

import click

from kbpublic.base import output
from kbpublic.base.errors import KbError
from kbpublic.base.findings import in_reading_order
from kbpublic.base.paths import KNOWLEDGE
from kbpublic.cli import options
from kbpublic.cli.summary import print_findings
from kbpublic.cli.terminal import print_json, progress, say


@click.command()
@click.argument("folder", metavar="SLICE", type=click.Path(path_type=Path))
@options.out_option
@options.verbose_option
@options.json_option
def site(folder: Path, out: Path, verbose: bool, as_json: bool) -> int:
    """Build OUT/site from a slice alone, with no canon in reach."""
    from kbpublic.site.build import build_site

    output.check_output_folder(out, [folder / KNOWLEDGE])
    if folder.resolve().is_relative_to((out / output.SITE).resolve()):
        raise KbError(f"The site would replace the slice {folder}. Choose another --out.")
    with progress() as step, output.replacing(out, [output.SITE]) as staging:
        found = build_site(folder, staging / output.SITE, step, like=out / output.SITE)
    findings = in_reading_order(found)
    if as_json:
        print_json({"site": str(out / output.SITE), "findings": findings})
    else:
        print_findings(findings, verbose)
        say(f"The site is in {out / output.SITE}.", "green", bold=True)
    return 0
