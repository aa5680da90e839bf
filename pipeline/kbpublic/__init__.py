"""Publish the public part of private Markdown knowledge bases.

The names in `__all__` are the Python API. The modules below are internal.
"""

import sys
from importlib import import_module
from typing import TYPE_CHECKING

from kbpublic.released import Finder

__all__ = ["ApprovedSlice", "Finding", "KbError", "Review", "Session"]

# First in line: else a module of a moved package would be loaded again under its old name.
sys.meta_path.insert(0, Finder())

if TYPE_CHECKING:
    from kbpublic.base.errors import KbError
    from kbpublic.base.findings import Finding
    from kbpublic.session import ApprovedSlice, Review, Session
else:

    def __getattr__(name: str) -> object:
        """Import the API on first use, so that the command line starts quickly."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        module = {"Finding": "base.findings", "KbError": "base.errors"}.get(name, "session")
        return getattr(import_module(f"{__name__}.{module}"), name)
