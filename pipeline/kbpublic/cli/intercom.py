"""The continuity card after another command's report."""

from collections.abc import Sequence

from kbpublic.base.errors import KbError
from kbpublic.base.findings import Finding
from kbpublic.canon.resolver import Canons
from kbpublic.cli.terminal import log, say
from kbpublic.publishing.continuity.card import card_for
from kbpublic.publishing.continuity.store import Store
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
