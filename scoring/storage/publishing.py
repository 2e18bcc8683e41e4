"""Publishing read-only copies of the warehouse. In DuckDB an open reader blocks a writer, so analysts read a copy."""

import shutil
from datetime import datetime
from pathlib import Path

from scoring.errors import AlmonerError
from scoring.settings import PublishedSettings, Settings
from scoring.storage.compaction import copy_warehouse
from scoring.storage.database import Database
from scoring.storage.paths import PRIVATE_DIRECTORY_MODE, PRIVATE_FILE_MODE, WorkspacePaths, replace_atomically
from scoring.storage.statements import load_query
from scoring.storage.views import install_definition
lazy from scoring.storage.user_views import install_user_views

# The views name relations to query_table in a way that no earlier DuckDB understands.
DUCKDB_1_STORAGE_VERSION = "v1.2.0"


def set_permissions(paths: WorkspacePaths, settings: PublishedSettings) -> None:
    """Make the workspace private to its owner, except that `settings.group`, if set, can read published/."""
    paths.warehouse.chmod(PRIVATE_FILE_MODE)
    paths.published.mkdir(PRIVATE_DIRECTORY_MODE, exist_ok=True)
    for path, shared_mode in ((paths.root, 0o710), (paths.published, 0o750)):
        if settings.group:
            try:
                shutil.chown(path, group=settings.group)
            except (LookupError, PermissionError) as error:
                raise AlmonerError(
                    f'published/ cannot be opened to the group "{settings.group}" ({error}). '
                    "Under [published] in almoner.toml, name a group that you belong to."
                ) from error
        path.chmod(shared_mode if settings.group else PRIVATE_DIRECTORY_MODE)


def publish_copy(paths: WorkspacePaths, settings: Settings, max_copies: int, run_id: int, started_at: datetime) -> None:
    """Copy the closed warehouse, add the workspace's own views, and point latest.duckdb at the copy.

    Each copy has a unique name, because DuckDB would replay a reader's leftover .wal file onto a new copy that
    reused the name.
    """
    copy_path = paths.published / f"run_{run_id:06d}_{started_at:%Y_%m_%d_%H%M%S}.duckdb"
    with replace_atomically(copy_path) as temp_path:
        if settings.published.for_duckdb_1:
            _copy_for_duckdb_1(paths, temp_path, settings.memory_mb)
        else:
            shutil.copyfile(paths.warehouse, temp_path)
        if paths.views.is_dir():
            install_user_views(paths, temp_path, run_id)
        temp_path.chmod(0o444)
    link = paths.published / ".partial-link"
    link.symlink_to(copy_path.name)
    link.replace(paths.latest)
    _delete_old_copies(paths.published, copy_path, max_copies)


def _copy_for_duckdb_1(paths: WorkspacePaths, copy_path: Path, memory_mb: int | None) -> None:
    copy_warehouse(paths, copy_path, memory_mb, DUCKDB_1_STORAGE_VERSION)
    with Database(copy_path) as db:
        db.execute("create schema views")
        # A view of an attached copy looks for functions in its own schema, and not in main.
        for schema in db.fetch_column(
            "select schema_name from duckdb_schemas() where database_name = current_database()"
        ):
            install_definition(
                db, f"{schema}.if", load_query("storage/if_for_duckdb_1").replace("main.if", f"{schema}.if")
            )
        db.execute("checkpoint")


def _delete_old_copies(published: Path, newest: Path, max_copies: int) -> None:
    previous_copies = sorted(set(published.glob("run_*.duckdb")) - {newest}, reverse=True)
    for copy_path in previous_copies[max_copies - 1 :]:
        copy_path.unlink()
        copy_path.with_name(f"{copy_path.name}.wal").unlink(missing_ok=True)
