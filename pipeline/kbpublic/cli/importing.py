"""`kbpublic import`."""

import click

from kbpublic.canon.imports import IMPORTS_FILE
from kbpublic.canon.resolver import Request
from kbpublic.cli import options
from kbpublic.cli.terminal import counted, log, print_json, say
from kbpublic.exchange.importing import Step, plan_import
from kbpublic.session import Session

_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


@click.command("import")
@click.argument("paths", metavar="[ID:PATH]...", nargs=-1)
@click.option("--write", is_flag=True, help="Copy the files, and record their text as reviewed.")
@options.canon_options
@options.json_option
def importing(request: Request, paths: tuple[str, ...], write: bool, as_json: bool) -> int:
    """Copy another canon's pages into the primary; a dry run until --write.

    With no path, it takes those that group-kb.import lists. That file lies in
    knowledge/work/local/, or at the top if `content` is set.
    """
    canons = Session.of(request).canons()
    plan = plan_import(canons, paths)
    written = write and bool(plan.changes) and not plan.blocked
    if written:
        plan.write()
    if as_json:
        steps = [step.described(canons) for step in plan.steps]
        print_json({"dry_run": not write, "written": written, "files": steps, "notes": plan.notes})
        return int(plan.blocked)
    for note in plan.notes:
        log(note)
    for step in plan.changes:
        _show(step, *step.names(canons), with_text=not written)
    files = counted(len(plan.changes), "file")
    if plan.blocked:
        say("Nothing was changed. Settle the conflicts, and import again.")
    elif not plan.changes:
        say("Nothing new to import.")
    elif written:
        say(f"Imported {files}. Commit {plan.primary.name_of(IMPORTS_FILE)} too.")
    else:
        say(f"Dry run: {files} to import. Read the text above, then add --write.")
    return int(plan.blocked)


def _show(step: Step, path: str, source: str, with_text: bool) -> None:
    record = step.record
    say(f"{step.action}: {path} from {record.root}:{source}", bold=True)
    if record.withheld:
        say(f"  `{record.root}` withholds it ({record.withheld}), so it will not be published.")
    if step.problem:
        say(f"  {step.problem}", "red")
    if with_text and record.sha256:
        say("  A binary file: open it at its source to review it.")
    for line in step.diff.split("\n") if with_text and step.diff else ():
        say(line, _COLOURS.get(line[:1]))
