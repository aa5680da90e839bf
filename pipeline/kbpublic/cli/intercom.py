"""The continuity card after another command's report."""

from kbpublic.base.errors import KbError
from kbpublic.cli.terminal import log, say
from kbpublic.publishing.continuity.card import card_for
from kbpublic.publishing.continuity.store import Store
from kbpublic.session import Review


def show_card(review: Review) -> None:
    """The command's work is done by now, so a card that cannot be read does not fail it."""
    try:
        if not Store(review.canons.primary.path).state().intercom:
            return
        card = card_for(review)
    except (KbError, OSError) as problem:
        log(f"No status card: {problem}")
        return
    say()
    for line in card.lines():
        say(line)
