"""What one file says about itself, before any other file is known."""

from dataclasses import dataclass

from kbpublic.adr.dates import ParsedDate
from kbpublic.adr.model import Kind, Status


@dataclass(frozen=True)
class Reference:
    """Names a record by `href` (a path or a file name) or by `number`.

    `kind` is None for a mention in the text. `quoted`: a file name that is not a link, and may
    be only an example. `width`: the digits of a mentioned number, with its leading zeros.
    """

    kind: Kind | None
    line: int
    href: str = ""
    number: int | None = None
    partial: bool = False
    note: str = ""
    quoted: bool = False
    width: int = 0


@dataclass(frozen=True)
class Declared:
    path: str
    number: int | None
    label: str
    title: str
    status: Status
    qualifier: str
    status_line: int | None
    date: ParsedDate | None
    references: tuple[Reference, ...]
