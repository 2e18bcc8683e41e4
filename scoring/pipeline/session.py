"""Opening a workspace: to change the warehouse in one transaction, or to read the published copy."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime

from msgspec.structs import asdict

from scoring.storage.database import Database
from scoring.storage.locks import acquire_lock
from scoring.storage.paths import PRIVATE_DIRECTORY_MODE, WorkspacePaths
from scoring.storage.query_output import StreamingDatabase
from scoring.storage.revisions import needs_migration
from scoring.storage.run import Progress, Run
from scoring.storage.views import comment_raw_tables, has_current_views
lazy from scoring.identity.matching import match_all_donors
lazy from scoring.lists.population_counts import materialize_population_counts
lazy from scoring.lists.staging import refresh_population_views
lazy from scoring.pipeline.schema import install_views, refresh_score_macro
lazy from scoring.settings import load_settings
lazy from scoring.storage.compaction import compact_warehouse
lazy from scoring.storage.migration import migrate_warehouse
lazy from scoring.storage.publishing import publish_copy, set_permissions
lazy from scoring.storage.run_records import record_run


@contextmanager
def open_write_session(
    paths: WorkspacePaths, command: str, progress: Progress, *, dry_run: bool = False, error: str | None = None
) -> Iterator[Run]:
    """Run the block in one transaction, then publish a copy. If `error` is set, the run is recorded as failed."""
    settings = load_settings(paths.settings)
    with acquire_lock(paths.lock, f"changing {paths.root}"), _create_temp_directory(paths):
        started_at = datetime.now(UTC)
        with _open_migrated_warehouse(paths) as db:
            set_permissions(paths, settings.published)
            db.limit_memory(settings.memory_mb)
            db.execute("begin")
            has_stale_views = not has_current_views(db)
            if has_stale_views:
                install_views(db)
            run = Run(
                db.get_next_id("meta.runs", "run_id"), db, paths, settings, started_at.astimezone().date(), progress
            )
            db.execute("delete from outreach.rules")
            db.insert_rows("outreach.rules", [asdict(settings.outreach)], today=run.today)
            if has_stale_views:  # The name and address rules may have changed.
                match_all_donors(run, since_run_id=0)
            yield run
            if dry_run:
                return
            progress("Publishing", None)
            if materialize_population_counts(db):
                refresh_population_views(db)
            refresh_score_macro(db)
            record_run(run, command, started_at, error)
            db.execute("commit")
            comment_raw_tables(db)  # DuckDB cannot commit a table whose rows and comment both changed.
            # Closing would checkpoint too, but ignores a failure, and the copy would lack this run.
            db.execute("checkpoint")
        needs_compaction = paths.compaction_flag.exists()
        if needs_compaction:
            compact_warehouse(paths, settings.memory_mb)
        publish_copy(paths, settings, 1 if needs_compaction else settings.published.keep, run.run_id, started_at)
        paths.compaction_flag.unlink(missing_ok=True)


@contextmanager
def open_read_session(paths: WorkspacePaths, progress: Progress) -> Iterator[StreamingDatabase]:
    """Yield the published copy for Almoner's own queries, with a memory limit if DuckDB can spill to its directory."""
    with open_published_copy(paths, progress) as db:
        if os.access(paths.published, os.W_OK):
            db.limit_memory(load_settings(paths.settings).memory_mb)
        yield db


@contextmanager
def open_published_copy(paths: WorkspacePaths, progress: Progress) -> Iterator[StreamingDatabase]:
    """Yield the published copy, republishing it first if it is missing or from an earlier release."""
    if paths.latest.exists():
        with StreamingDatabase(paths.latest.resolve(), read_only=True) as db:
            if not needs_migration(db) and has_current_views(db):
                yield db
                return
    with open_write_session(paths, "upgrade", progress):
        pass
    with StreamingDatabase(paths.latest.resolve(), read_only=True) as db:
        yield db


@contextmanager
def _create_temp_directory(paths: WorkspacePaths) -> Iterator[None]:
    """Create the temporary directory for the block, and delete the partial files of any killed run.

    Only Almoner's own directories are searched, because other subdirectories belong to the user.
    """
    for directory in (paths.root, paths.published, paths.reports, paths.outbox):
        for partial_file in directory.glob(".partial-*"):
            partial_file.unlink()
    paths.temp_directory.mkdir(PRIVATE_DIRECTORY_MODE, exist_ok=True)
    try:
        yield
    finally:
        shutil.rmtree(paths.temp_directory)


@contextmanager
def _open_migrated_warehouse(paths: WorkspacePaths) -> Iterator[Database]:
    with Database(paths.warehouse) as db:
        if not needs_migration(db):
            yield db
            return
    migrate_warehouse(paths.warehouse)
    with Database(paths.warehouse) as db:
        yield db
