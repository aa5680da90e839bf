"""`kbpublic explain`."""

import click

from kbpublic.canon.resolver import Request, resolve
from kbpublic.canon.typed_paths import locate_file, locate_folder
from kbpublic.cli import options
from kbpublic.cli.terminal import print_json, say
from kbpublic.cut.queries import explain_files, named
from kbpublic.cut.run import cut

_VERDICTS = {
    "publish": ("published", "green"),
    "truncate": ("published in part", "yellow"),
    "withhold": ("withheld", "red"),
}


@click.command()
@click.argument("path")
@options.canon_options
@options.audience_option
@options.json_option
def explain(request: Request, path: str, audience: str, as_json: bool) -> int:
    """Say why a file, or each file of a folder, is in or out of the slice. ID:PATH picks a root."""
    canons = resolve(request).for_audience(audience)
    folder = locate_folder(canons, path)
    found = explain_files(cut(canons), folder or [locate_file(canons, path)])
    found = [named(canons, file) for file in found]
    if as_json:
        print_json({"files": found} if folder else found[0])
        return 0
    for file in found:
        verdict, colour = _VERDICTS[file.decision.verdict]
        say(f"{file.root}:{file.path} is {verdict}.", colour, bold=True)
        say(f"  {file.decision.rule}: {file.reason}")
    return 0
