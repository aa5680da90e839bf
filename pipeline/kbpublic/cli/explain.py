"""`kbpublic explain`."""

import click

from kbpublic.canon.resolver import Request, resolve
from kbpublic.cli import options
from kbpublic.cli.terminal import print_json, say
from kbpublic.cut.explain import explain as explain_file
from kbpublic.cut.run import cut

_VERDICTS = {
    "publish": ("published", "green"),
    "truncate": ("published in part", "yellow"),
    "withhold": ("withheld", "red"),
}


@click.command()
@click.argument("path")
@options.canon_options
@options.json_option
def explain(request: Request, path: str, as_json: bool) -> int:
    """Say why a file is in or out of the slice. ID:PATH picks a root."""
    canons = resolve(request)
    found = explain_file(canons, cut(canons), path)
    made = found.decision
    if as_json:
        print_json(
            {
                "root": found.root,
                "path": found.path,
                "verdict": made.verdict,
                "rule": made.rule,
                "reason": found.reason,
                "file": made.file,
                "line": made.line,
            }
        )
    else:
        verdict, colour = _VERDICTS[made.verdict]
        say(f"{found.root}:{found.path} is {verdict}.", colour, bold=True)
        say(f"  {made.rule}: {found.reason}")
    return 0
