"""The errors that users read. Each message names the file and the fix."""

import traceback
from pathlib import Path


class KbError(Exception):
    """The job could not be done: exit code 2."""


class ControlFileError(KbError):
    """A file that steers the tool cannot be used."""


class UnreadableError(Exception):
    """One file cannot be read safely. The caller knows which, and whether that stops the job."""

    def __init__(self, message: str, line: int | None = None) -> None:
        super().__init__(message)
        self.line = line


class NotUnicodeError(UnreadableError):
    """A file is not Unicode, and no other encoding is named for it."""


class InputError(KbError):
    """A query or a cursor is wrong. The message names no file, so any caller may see it."""


def crash_message(problem: Exception) -> str:
    """Says where a bug struck. The error's own text could quote a private page or a token."""
    frames = traceback.extract_tb(problem.__traceback__)[-3:]
    places = ", ".join(f"{Path(frame.filename).name}:{frame.lineno}" for frame in frames)
    return f"Stopped by a bug in kbpublic: {type(problem).__name__} ({places}). Please report it."
