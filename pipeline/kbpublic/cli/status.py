"""`kbpublic status`."""

import click

from kbpublic.base.errors import KbError
from kbpublic.base.git import without_credentials
from kbpublic.canon.resolver import Request, locate
from kbpublic.cli import options
from kbpublic.cli.terminal import print_json, say
from kbpublic.publishing.continuity.card import card_for
from kbpublic.publishing.continuity.state import INTERCOM, NOTE, PARK, RESUME
from kbpublic.publishing.continuity.store import Store, draft
from kbpublic.session import Session


@click.command()
@options.canon_options
@click.option("--park", is_flag=True, help="Make `publish` refuse, until --resume.")
@click.option("--resume", is_flag=True, help="Allow publishing again.")
@click.option("--note", metavar="TEXT", help="Leave a handover note. An empty one clears it.")
@click.option("--log", "show_log", is_flag=True, help="Show the full event log.")
@click.option(
    "--intercom", type=click.Choice(["on", "off"]), help="Show the card after other commands."
)
@options.json_option
def status(
    request: Request,
    park: bool,
    resume: bool,
    note: str | None,
    show_log: bool,
    intercom: str | None,
    as_json: bool,
) -> int:
    """Show where publishing stands, without the network."""
    if park and resume:
        raise click.UsageError("Give --park or --resume, not both.")
    # Parking must work even while a root is missing.
    store = Store(locate(request).primary.path)
    events = [draft(PARK if park else RESUME)] if park or resume else []
    events += [draft(NOTE, _as_stored(note))] if note is not None else []
    events += [draft(INTERCOM, intercom)] if intercom else []
    if events:
        store.record(*events)
    if show_log and not as_json:
        logged = store.events()
        for event in logged:
            say(f"{event.at[:19]}Z  {event.event:<9}  {' '.join(event.text.split())}".rstrip())
        if not logged:
            say("The log is empty.")
        return 0
    try:
        card = card_for(Session.of(request).review())
    except KbError as problem:
        if not events:
            raise
        raise KbError(f"The change is recorded, but there is no card. {problem}") from None
    if as_json:
        log = {"log": store.events()} if show_log else {}
        print_json(card.to_json() | log)
    else:
        for line in card.lines():
            say(line)
    return 0


def _as_stored(note: str) -> str:
    """Under an ASCII locale, a UTF-8 argument arrives as escapes."""
    text = note.encode("utf-8", "surrogateescape").decode("utf-8", "replace")
    return without_credentials(text.strip())
