"""The continuity card after another command's report."""

from kbpublic.base.errors import KbError
from kbpublic.cli.terminal import log, say
from kbpublic.publishing.continuity.card import card_for
from kbpublic.publishing.continuity.store import Store
from kbpublic.session import Review


def show_card(review: Review) -> None:
    """Prints the card, if that is on. One that cannot be read does not fail the finished work."""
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
