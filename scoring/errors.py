"""The exception for errors that are shown to users."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

DISK_FULL_MESSAGE = "The disk is full, or a quota is used up. Free some disk space, and run the command again."
OUT_OF_MEMORY_MESSAGE = (
    "The machine is out of memory. Free some, lower memory_mb in almoner.toml, or use a smaller file."
)


class AlmonerError(Exception):
    """An error that the user can correct. The message names the cause and the fix.

    `private` lists the parts of the message that come from a user's data. A terminal shows them, and they are removed
    from whatever is stored or mailed. So is the text of an exception that was being handled.
    """

    def __init__(self, message: str, *, private: Iterable[str] = ()) -> None:
        super().__init__(message)
        self.private = tuple(private)


@contextmanager
def prefix_errors(label: str, outcome: str = "Nothing was imported.") -> Iterator[None]:
    """Re-raise an AlmonerError from the block with `label` before its message and `outcome` after it."""
    try:
        yield
    except AlmonerError as error:
        raise AlmonerError(f"{label}: {error} {outcome}") from error


def validate_name(name: str, subject: str) -> None:
    """Raise AlmonerError, naming `subject`, unless `name` is usable in file names and email subjects."""
    if not name.strip() or not name.isprintable() or len(name.encode()) > 60:
        raise AlmonerError(f"{subject} must be one line of 1 to 60 characters.")
