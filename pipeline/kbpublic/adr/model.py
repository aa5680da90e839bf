"""A decision record: what its own file declares, and what it is once connected to the others."""

from dataclasses import dataclass
from typing import Literal, get_args

from kbpublic.adr.dates import ParsedDate

Status = Literal[
    "proposed", "accepted", "rejected", "deprecated", "superseded", "deferred", "draft", "unknown"
]
STATUSES: tuple[Status, ...] = get_args(Status)
# A record with one of these statuses never took effect, so it has replaced nothing.
NOT_IN_EFFECT: tuple[Status, ...] = ("proposed", "draft", "deferred", "rejected")
Effect = Literal["full", "partial", "proposed", "rejected"]

Kind = Literal["supersedes", "superseded_by", "extends", "extended_by", "related", "mentioned_in"]
KINDS: tuple[Kind, ...] = get_args(Kind)
ACTIVE: tuple[Kind, ...] = ("supersedes", "extends")
PASSIVE: tuple[Kind, ...] = ("superseded_by", "extended_by")
TYPED, SUPERSESSION = ACTIVE + PASSIVE, ("supersedes", "superseded_by")
INVERSE: dict[Kind, Kind] = dict(zip(TYPED, PASSIVE + ACTIVE, strict=True))
INVERSE["related"] = "related"


@dataclass(frozen=True)
class Relation:
    """`partial`: only a part is superseded. `note`: the role that this record gives the link."""

    kind: Kind
    path: str
    partial: bool = False
    note: str = ""


@dataclass(frozen=True)
class Record:
    """Its identity is its path. All text is plain, not HTML or Markdown.

    `label` is the number as the file name spells it (`012`), or empty. `qualifier` is what follows
    the status word ("Implemented"). `relations` include the inverses, and each target stands once,
    under its strongest kind. `in_force` holds the records that replace this one today, at the end
    of any chain; it is empty while this one holds, and for a cycle. `also` holds the weaker
    relations that were declared as well, which the JSON lists too.
    """

    path: str
    number: int | None
    label: str
    title: str
    status: Status
    qualifier: str
    date: str | None
    relations: tuple[Relation, ...]
    in_force: tuple[str, ...]
    also: tuple[Relation, ...] = ()
    series: str = ""
    replaced: bool = False

    @property
    def standing(self) -> Status:
        """What is true of it today, whatever its own page says. It is in force if `accepted`."""
        retired = self.replaced and self.status not in ("rejected", "deprecated")
        return "superseded" if retired else self.status

    @property
    def name(self) -> str:
        """The number, after its series if it has one."""
        return f"{self.series}-{self.label}" if self.series else self.label

    def effect(self, relation: Relation, other: "Record") -> Effect:
        """How far its supersession or extension with `other` counts today."""
        newer = other if relation.kind.endswith("_by") else self
        if newer.status in NOT_IN_EFFECT:
            return "rejected" if newer.status == "rejected" else "proposed"
        return "partial" if relation.partial else "full"

    def paths(self, kind: Kind) -> list[str]:
        return [relation.path for relation in self.relations if relation.kind == kind]

    def to_json(self) -> dict[str, object]:
        stated = (*self.relations, *self.also)
        return {
            "path": self.path,
            "number": self.number,
            "title": self.title,
            "status": self.status,
            "date": self.date,
            **{kind: sorted(each.path for each in stated if each.kind == kind) for kind in KINDS},
            "series": self.series,
            "standing": self.standing,
            "qualifier": self.qualifier,
            "partial": sorted({each.path for each in stated if each.partial}),
            "in_force": list(self.in_force),
        }


@dataclass(frozen=True)
class Reference:
    """Names a record by `href` (a path or a file name) or by `number`.

    `kind` is None for a mention in the text. `quoted`: a file name that is not a link, and may
    be only an example. `width`: the digits of a mentioned number, with its leading zeros.
    `aside`: words in brackets after a superseded target, which are its title or else a scope.
    `implied`: the header names it, which counts unless either record gives the pair a stronger
    kind. `unread`: the warning to give if neither does, or if it names nothing.
    """

    kind: Kind | None
    line: int
    href: str = ""
    number: int | None = None
    partial: bool = False
    note: str = ""
    quoted: bool = False
    width: int = 0
    series: str = ""
    aside: str = ""
    implied: bool = False
    unread: str = ""


@dataclass(frozen=True)
class Declared:
    """`withheld` has the numbers that mean a withheld record in it."""

    path: str
    number: int | None
    label: str
    title: str
    status: Status
    qualifier: str
    status_line: int | None
    date: ParsedDate | None
    references: tuple[Reference, ...]
    series: str = ""
    withheld: frozenset[int] = frozenset()
