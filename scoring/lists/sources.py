"""The entry point of every import: a data source becomes a raw table and a row of raw.sources."""

from msgspec import Struct

from scoring.errors import AlmonerError
from scoring.lists.header_rules import build_header_rules, is_name_header
from scoring.lists.staging import get_raw_table_name
from scoring.readers.bad_rows import reject_rows
from scoring.readers.data_source import DataSource
from scoring.readers.formats import detect_format, load_table
from scoring.readers.header_rules import HeaderPredicate
from scoring.readers.loading import LoadResult
from scoring.storage import Database, Relation, Run
from scoring.storage.compaction import ERASED_REASON, has_erasures
from scoring.storage.paths import PRIVATE_FILE_MODE

_PARSED_VALUE_TABLES = [
    Relation("raw.value_counts"),
    Relation("staged.columns"),
    Relation("staged.readings"),
    Relation("staged.recorded"),
]
LINE_TABLES = [Relation("staged.identities"), Relation("staged.kept_homes")]
"""The tables of values derived from a list's rows, keyed by source_id and line."""


class _ImportCounts(Struct, frozen=True):
    rows_loaded: int
    rows_rejected: int


class _RejectedRow(Struct, frozen=True):
    line: int
    reason: str


def load_source(
    run: Run, source: DataSource, kind: str, list_name: str | None, is_known: HeaderPredicate, table: str | None = None
) -> int:
    """Store the cells of `source` in `table`, by default a new raw table, and return its source_id."""
    source_id = run.db.get_next_id("raw.sources", "source_id")
    table = table or get_raw_table_name(source_id)
    result = read_rows(run, source, table, is_known, requires_every_table=kind == "suppressions")
    record_source(run, source, source_id, kind, list_name, table, result)
    return source_id


def read_rows(
    run: Run,
    source: DataSource,
    table: str,
    is_known: HeaderPredicate,
    stored_table: str | None = None,
    *,
    requires_every_table: bool = False,
) -> LoadResult:
    """Fill `table`. If `stored_table` has most of a text file's rows, fill INCOMING_TABLE with the others instead."""
    run.progress(f"Reading {source.label}", None)
    was_flagged = run.paths.compaction_flag.exists()
    if has_erasures(run.db):
        # Even if the import fails, an erased person's cells can remain in the warehouse's free blocks.
        run.paths.compaction_flag.touch(PRIVATE_FILE_MODE)
    digest_future = source.digest_future
    rules = build_header_rules(run.settings, is_known, requires_every_table=requires_every_table)
    result = load_table(run, source, Relation(table), rules, Relation(stored_table) if stored_table else None)
    run.db.raise_memory_limit(rows=result.rows_read)
    result.sha256 = digest_future.result() or result.sha256
    if result.row_diff and not result.rejected_rows and not was_flagged:
        run.paths.compaction_flag.unlink(missing_ok=True)
    return result


def record_source(
    run: Run, source: DataSource, source_id: int, kind: str, list_name: str | None, table: str, result: LoadResult
) -> None:
    """Remove the bad rows from `table`, and insert the import's row into raw.sources."""
    reject_rows(run.db, Relation(table), source_id, result, is_name_header)
    record = {
        "source_id": source_id,
        "kind": kind,
        "list_name": list_name,
        "source": source.label,
        "bytes": source.size,
        "loader": result.loader or detect_format(source),
    }
    properties = {name: getattr(result, name) for name in ("sha256", "notation", "ending", "rows_read", "rows_skipped")}
    run.db.insert_rows("raw.sources", [record | properties], is_current=True, imported_run_id=run.run_id)


def check_reject_fraction(db: Database, source_id: int) -> None:
    """Raise AlmonerError if no row was loaded, or if more were rejected than loaded, not counting erased people."""
    counts = db.fetch_one(_ImportCounts, t"from clean.imports where source_id = {source_id}")
    erased_count = db.fetch_value(
        t"select count(*) from raw.rejects where source_id = {source_id} and reason = {ERASED_REASON}"
    )
    if counts.rows_rejected - erased_count > counts.rows_loaded:
        first = db.fetch_one(_RejectedRow, t"from clean.rejects where source_id = {source_id} order by line limit 1")
        raise AlmonerError(
            f"{counts.rows_rejected:,} of its {counts.rows_rejected + counts.rows_loaded:,} rows cannot "
            f"be loaded, starting at line {first.line:,}: {first.reason}. Check that it is the right file."
        )
    if not counts.rows_loaded:
        raise AlmonerError("it has a header but no rows.")


def delete_parsed_values(db: Database, source_id: int) -> None:
    for table in _PARSED_VALUE_TABLES:
        db.execute(t"delete from {table} where source_id = {source_id}")


def drop_source(db: Database, source_id: int) -> None:
    """Delete an import's data. Its row in raw.sources remains, because scores and models refer to it."""
    delete_parsed_values(db, source_id)
    for table in (Relation("raw.rejects"), *LINE_TABLES):
        db.execute(t"delete from {table} where source_id = {source_id}")
    db.execute("update raw.sources set is_current = false where source_id = $source_id", source_id=source_id)
    db.execute(t"drop table if exists {get_raw_table_name(source_id)}")
