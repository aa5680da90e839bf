"""`get_continuity_card`: the answer of `kbpublic status --json`."""

from typing import Any, Literal

from pydantic import Field

from kbpublic.base.cache import name_for
from kbpublic.canon.resolver import Canons
from kbpublic.mcp.contract import Answer, Arguments, Cursor, Json, Tool
from kbpublic.mcp.parts import page_of, split_text
from kbpublic.mcp.scope import Scope
from kbpublic.publishing.continuity.card import StateName, read_card
from kbpublic.search.answer import Source, now

_NOTE_CHARACTERS = 8000


class CardArguments(Arguments):
    cursor: Cursor = ""


class CardAnswer(Answer):
    state: StateName
    reason: str
    pulse: dict[str, Any]
    note: str | None = Field(max_length=_NOTE_CHARACTERS)
    intercom: Literal["on", "off"]
    stale_imports: list[dict[str, str]]


def _card(canons: Canons, asked: CardArguments) -> Json:
    card = read_card(canons)
    parts = split_text(card.note or "", _NOTE_CHARACTERS)
    shown = page_of(parts, 1, _NOTE_CHARACTERS, asked.cursor, card.note)
    url = f"kb://{canons.primary.id}/?card"
    return {
        **card.to_json(),
        "note": "".join(parts[shown.start : shown.end]) or None,
        "source": Source("continuity", url, name_for(card.to_json()), now()),
        **shown.to_json(),
    }


TOOL = Tool(
    "get_continuity_card",
    "Where publishing stands: the state, what waits to be published, blocking findings, and the "
    "owner's handover note. It checks the whole knowledge base, which takes seconds.",
    CardArguments,
    CardAnswer,
    Scope.canons,
    _card,
)
