"""Reading the TOML that users write, with errors that name the key and the fix."""

import difflib
import tomllib
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from kbpublic.base.errors import ControlFileError


@dataclass(frozen=True)
class Table:
    file: str
    prefix: str
    values: dict[str, Any]

    @classmethod
    def parse(cls, text: str, file: str) -> "Table":
        try:
            return cls(file, "", tomllib.loads(text))
        except (ValueError, RecursionError) as problem:
            if text.lstrip().startswith("```"):
                fix = "Remove the code fence around it."
            elif "\\" in text:
                fix = "Write paths with `/`, or in 'single quotes'."
            elif any(char in text for char in "“”«»\u00a0"):
                fix = 'Use plain "quotes" and plain spaces.'
            else:
                fix = 'Correct that line; text goes in "quotes".'
            raise ControlFileError(f"{file} is not valid TOML: {problem}. {fix}") from None

    def wrong(self, key: str, fix: str) -> ControlFileError:
        return ControlFileError(f"{self.file}: `{self.prefix}{key}` {fix}.")

    def text(self, key: str) -> str:
        value = self.values.get(key, "")
        if not isinstance(value, str):
            raise self.wrong(key, 'must be text in "quotes"')
        return value.strip()

    def flag(self, key: str) -> bool:
        value = self.values.get(key, False)
        if not isinstance(value, bool):
            raise self.wrong(key, "must be true or false, without quotes")
        return value

    def texts(self, key: str, default: tuple[str, ...] = ()) -> tuple[str, ...]:
        value = self.values.get(key, list(default))
        if not isinstance(value, list) or not all(isinstance(v, str) and v.strip() for v in value):
            raise self.wrong(key, 'must be a list of non-empty texts, like ["a", "b"]')
        return tuple(item.strip() for item in value)

    def table(self, key: str) -> "Table":
        value = self.values.get(key, {})
        if not isinstance(value, dict):
            raise self.wrong(key, f"must be a table: [{self.prefix}{key}]")
        return Table(self.file, f"{self.prefix}{key}.", value)

    def tables(self, key: str) -> list["Table"]:
        value = self.values.get(key, [])
        if not isinstance(value, list) or not all(isinstance(item, dict) for item in value):
            raise self.wrong(key, f"must be written as [[{self.prefix}{key}]]")
        return [Table(self.file, f"{self.prefix}{key}.", item) for item in value]

    def require_version(self, supported: int) -> None:
        if str(self.values.get("version", supported)) != str(supported):
            raise self.wrong("version", f"must be {supported}; a later one needs a newer kbpublic")

    def refuse_unknown(self, known: Collection[str]) -> None:
        for key in self.values:
            if key not in known:
                hint = _suggestion(key, known, 0.6) or f"the keys are {', '.join(known)}"
                raise self.wrong(key, f"is not a setting; {hint}")

    def refuse_misspelt(self, known: Collection[str]) -> None:
        """For a file shared with other tools, whose own keys are none of our business."""
        for key in self.values:
            if key not in known and (hint := _suggestion(key, known, 0.85)):
                raise self.wrong(key, f"is not a setting; {hint}")


def _suggestion(key: str, known: Collection[str], likeness: float) -> str | None:
    close = difflib.get_close_matches(key.lower(), list(known), 1, likeness)
    return f"did you mean `{close[0]}`" if close else None
