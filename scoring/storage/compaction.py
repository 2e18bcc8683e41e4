"""Storage support for erasure: the key of the erasure digests, and rewriting the warehouse without deleted bytes."""

import secrets
from pathlib import Path

from scoring.errors import AlmonerError
from scoring.storage.database import Database
from scoring.storage.paths import PRIVATE_FILE_MODE, WorkspacePaths, replace_atomically, write_private_file

ERASED_REASON = "erased on request"


def has_erasures(db: Database) -> bool:
    return bool(db.fetch_value("select count(*) from outreach.erasures"))


def load_erasure_key(db: Database, paths: WorkspacePaths) -> str:
    """Return the key of the erasure digests. Create it if it is missing or empty, and nobody has been erased."""
    if not paths.erasure_key.exists() or not paths.erasure_key.read_bytes().strip():
        if has_erasures(db):
            raise AlmonerError(
                f"{paths.erasure_key} is missing or empty, so erased people could not be kept out. "
                "Restore it from a backup."
            )
        write_private_file(paths.erasure_key, secrets.token_hex(32).encode())
    return paths.erasure_key.read_text(encoding="ascii").strip()


def compact_warehouse(paths: WorkspacePaths, memory_mb: int | None) -> None:
    """Rewrite the closed warehouse. Deleted rows stay in a file's bytes through vacuum and checkpoint."""
    with replace_atomically(paths.warehouse) as temp_path:
        copy_warehouse(paths, temp_path, memory_mb)
        temp_path.chmod(PRIVATE_FILE_MODE)


def copy_warehouse(
    paths: WorkspacePaths, destination: Path, memory_mb: int | None, storage_version: str | None = None
) -> None:
    """Copy the closed warehouse row by row, replacing the empty file `destination`."""
    destination.unlink()
    options = t"(storage_version {storage_version})" if storage_version else t""
    with Database(Path(":memory:")) as db:
        db.execute(t"set temp_directory = {str(paths.temp_directory)}")
        db.execute(t"attach {str(paths.warehouse)} as original (read_only); use original")
        db.limit_memory(memory_mb)
        if storage_version:
            db.execute("reset force_compression")  # Older storage versions lack dict_fsst.
        db.execute(t"attach {str(destination)} as destination {options}")
        db.execute("copy from database original to destination")
        db.execute("checkpoint destination")
