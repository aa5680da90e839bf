"""The continuity card after another command's report."""

from collections.abc import Sequence

from kbpublic.canon.resolver import Canons
from kbpublic.cli.terminal import log, say
from kbpublic.continuity.card import card_for
from kbpublic.continuity.store import Store
from kbpublic.errors import KbError
from kbpublic.findings import Finding
from kbpublic.slice.model import Slice


def show_card(canons: Canons, public: Slice, findings: Sequence[Finding]) -> None:
    """The command's work is done by now, so a card that cannot be read does not fail it."""
    try:
        if not Store(canons.primary.path).state().intercom:
            return
        card = card_for(canons, public, findings)
    except (KbError, OSError) as problem:
        log(f"No status card: {problem}")
        return
    say()
    for line in card.lines():
        say(line)
