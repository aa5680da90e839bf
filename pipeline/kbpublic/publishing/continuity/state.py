"""The resume state: the few events that still matter. The log can rebuild it."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from textwrap import shorten

from kbpublic.publishing.continuity.events import FORMAT, Event, as_event, parse_record

PARK, RESUME, NOTE, INTERCOM = "park", "resume", "note", "intercom"
STARTED, BLOCKED = "started", "blocked"
_COMPLETE = ("published", "unchanged")
_ENDINGS = (*_COMPLETE, "stopped", "failed", BLOCKED)
_INTENT_WIDTH = 300


@dataclass
class State:
    """Each slot holds the last event of its kind."""

    slots: dict[str, Event] = field(default_factory=dict)

    def apply(self, event: Event) -> None:
        self.slots["last"] = event
        if event.event in (PARK, RESUME):
            self.slots[PARK] = event
        elif event.event in (NOTE, INTERCOM):
            self.slots[event.event] = event
        elif event.event in (STARTED, *_ENDINGS):
            self.slots["intent"] = self.slots[f"mirror:{event.mirror}"] = event
            if event.event == STARTED:
                self.slots[f"{STARTED}:{event.mirror}"] = event
            if event.event in _COMPLETE:
                self.slots[f"complete:{event.mirror}"] = event
            if event.event == "published" or (event.event in _COMPLETE and not self.publication):
                self.slots["publication"] = event

    @property
    def number(self) -> int:
        return self.slots["last"].number if "last" in self.slots else 0

    @property
    def parked(self) -> bool:
        return PARK in self.slots and self.slots[PARK].event == PARK

    @property
    def intercom(self) -> bool:
        return INTERCOM not in self.slots or self.slots[INTERCOM].text != "off"

    @property
    def note(self) -> str | None:
        """A handover stays until it is replaced. Without one, what `publish` last set out to do."""
        if NOTE in self.slots and self.slots[NOTE].text:
            return self.slots[NOTE].text
        # git's account of a failure can fill a screen, and the log has it whole.
        intent = self.slots.get("intent")
        return shorten(intent.text, _INTENT_WIDTH, placeholder=" ...") if intent else None

    @property
    def publication(self) -> Event | None:
        return self.slots.get("publication")

    @property
    def unfinished(self) -> list[Event]:
        return [event for event in self._group("mirror") if event.event == STARTED]

    @property
    def mirrors(self) -> list[str]:
        """The last mirror to be brought up to date, and those that were named with it."""
        latest = max(self._group("complete"), key=lambda event: event.number, default=None)
        if latest is None:
            return []
        start = self.slots.get(f"{STARTED}:{latest.mirror}", latest)
        together = [e.mirror for e in self._group(STARTED) if e.at == start.at]
        return sorted({latest.mirror, *together})

    def commit_of(self, mirror: str) -> str:
        """The mirror's tip when it was last brought up to date from here, or nothing."""
        event = self.slots.get(f"complete:{mirror}")
        return event.commit if event else ""

    def heads_of(self, mirror: str) -> str:
        """The canons' commits at that time, or nothing."""
        event = self.slots.get(f"complete:{mirror}")
        return event.heads if event else ""

    def _group(self, name: str) -> list[Event]:
        return [event for slot, event in self.slots.items() if slot.startswith(f"{name}:")]

    def dump(self) -> bytes:
        slots = {name: event.to_json() for name, event in self.slots.items()}
        return (json.dumps({"format": FORMAT, "slots": slots}, indent=1) + "\n").encode()


def read_state(file: Path) -> State | None:
    """None if the file is damaged."""
    if not file.exists():
        return State()
    slots = (parse_record(file.read_bytes(), file) or {}).get("slots")
    if not isinstance(slots, dict):
        return None
    events = {name: event for name, record in slots.items() if (event := as_event(record))}
    return State(events) if len(events) == len(slots) else None
