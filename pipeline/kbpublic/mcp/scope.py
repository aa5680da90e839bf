"""What a server serves. It is fixed at the start, and no request can widen it."""

from dataclasses import dataclass
from pathlib import Path

from kbpublic.canon.resolver import Canons, Request, resolve
from kbpublic.mcp.errors import ToolError
from kbpublic.mcp.library import Library, canon_library, slice_library
from kbpublic.mcp.tracker.issues import Tracker


@dataclass(frozen=True)
class Scope:
    """`served` names the canons, or is a slice's folder. The methods resolve the providers.

    They read afresh for each call, so that an edit or a new mark counts at once.
    """

    project: str
    served: Request | Path
    issues: Tracker | None

    def library(self) -> Library:
        if isinstance(self.served, Path):
            return slice_library(self.served)
        return canon_library(self.canons())

    def canons(self) -> Canons:
        if isinstance(self.served, Path):
            raise ToolError("DENIED", "This server serves a public slice, and reaches no canon.")
        return resolve(self.served)

    def tracker(self) -> Tracker:
        if self.issues is None:
            raise ToolError("NOT_CONFIGURED", "This server was started without an issue tracker.")
        return self.issues
