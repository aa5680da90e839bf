"""The errors that users read. Each message names the file and the fix."""


class KbError(Exception):
    """The job could not be done: exit code 2."""


class UnreadableError(Exception):
    """One file cannot be read safely. The caller knows which, and whether that stops the job."""

    def __init__(self, message: str, line: int | None = None) -> None:
        super().__init__(message)
        self.line = line


class NotUnicodeError(UnreadableError):
    """A file is not Unicode, and no other encoding is named for it."""


class InputError(KbError):
    """A query or a cursor is wrong. The message names no file, so any caller may see it."""
