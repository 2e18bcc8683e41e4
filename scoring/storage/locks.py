"""Locks that prevent two commands from changing one workspace."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

lazy import filelock

from scoring.errors import AlmonerError
from scoring.storage.paths import PRIVATE_DIRECTORY_MODE, PRIVATE_FILE_MODE


class BusyError(AlmonerError):
    """Another command holds the lock."""


@contextmanager
def acquire_lock(lock_file: Path, activity: str) -> Iterator[None]:
    """Hold `lock_file` until the block or the process ends, or raise BusyError naming `activity` if it is held.

    DuckDB's own lock is not enough: it is released before the warehouse is copied.
    """
    lock_file.parent.mkdir(PRIVATE_DIRECTORY_MODE, exist_ok=True)
    # A soft lock is a marker file, which would outlive a killed process.
    lock = filelock.FileLock(lock_file, mode=PRIVATE_FILE_MODE, blocking=False, fallback_to_soft=False)
    try:
        acquired_lock = lock.acquire()
    except filelock.Timeout:
        raise BusyError(f"Another Almoner command is {activity}. Try again when it has finished.") from None
    with acquired_lock:
        yield
