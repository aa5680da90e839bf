"""Regular expressions that compile on first use.

There are hundreds, and a hook needs a fifth of them. Compiling all took a fifth of its time.
"""

import re
from functools import cached_property
from typing import AnyStr, cast


class _Lazy:
    def __init__(self, pattern: str | bytes, flags: int) -> None:
        self.pattern, self._flags = pattern, flags

    @cached_property
    def _compiled(self) -> object:
        return re.compile(self.pattern, self._flags)

    def __getattr__(self, name: str) -> object:
        vars(self)[name] = found = getattr(self._compiled, name)
        return found


def regex(pattern: AnyStr, flags: int = 0) -> re.Pattern[AnyStr]:
    """As `re.compile`, for a constant. Call its methods: the functions of `re` do not take it."""
    return cast(re.Pattern[AnyStr], _Lazy(pattern, flags))
