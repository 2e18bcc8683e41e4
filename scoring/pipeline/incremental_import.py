"""Loads a new version of a list by storing only the rows that differ, and tracks which lines those are."""

from dataclasses import dataclass

import numpy as np

from scoring.identity.erased_rows import drop_erased_rows
from scoring.lists.sources import LINE_TABLES, drop_source, read_rows, record_source
from scoring.lists.staging import get_raw_table_name
from scoring.readers.data_source import DataSource
from scoring.readers.formats import is_text_file
from scoring.readers.header_rules import HeaderPredicate
from scoring.readers.headers import LINE, LINE_HASH
from scoring.readers.loading import INCOMING_TABLE, LoadResult, get_table_headers
from scoring.readers.row_diff import RowDiff, diff_rows
from scoring.storage import Database, Run, load_query
from scoring.storage.arrays import register_array_lookup, to_arrow_table
from scoring.storage.changes import ListChanges
from scoring.storage.memory import INCREMENTAL_ROWS_PER_MB
from scoring.storage.records import SourceRecord
from scoring.storage.statements import Relation


@dataclass(frozen=True)
class _ReparsedCells:
    header: str
    texts: list[str]


def load_list(
    run: Run,
    data_source: DataSource,
    list_name: str,
    is_known_header: HeaderPredicate,
    previous_source: SourceRecord | None,
    *,
    has_same_rules: bool,
) -> int:
    """Return the source_id of the list's new version, which is that of `previous_source` if the content is equal.

    `has_same_rules` is True if `previous_source` was parsed by the current rules, so its derived rows are still valid.
    """
    db, previous_id = run.db, previous_source.source_id if previous_source else 0
    if previous_source and data_source.has_same_content(previous_source):
        return previous_id
    source_id = db.get_next_id("raw.sources", "source_id")
    raw_table, previous_table = get_raw_table_name(source_id), None
    if previous_source:
        db.raise_memory_limit(rows_per_mb=INCREMENTAL_ROWS_PER_MB)
        if has_same_rules and db.has_memory(previous_source.rows_read // INCREMENTAL_ROWS_PER_MB):
            previous_table = get_raw_table_name(previous_id)
    # A text file can be compared before it is parsed. Any other source is first loaded into a temporary table.
    is_staged = bool(previous_source) and not is_text_file(data_source)
    result = read_rows(run, data_source, INCOMING_TABLE if is_staged else raw_table, is_known_header, previous_table)
    if previous_source and result.sha256 == previous_source.sha256:
        db.execute(t"drop table {INCOMING_TABLE}")
        return previous_id
    loaded_table = INCOMING_TABLE if is_staged or result.row_diff else raw_table
    record_source(run, data_source, source_id, "list", list_name, loaded_table, result)
    _store_line_hashes(db, loaded_table, result)
    row_diff, headers = result.row_diff, get_table_headers(db, loaded_table)
    if is_staged and previous_table and get_table_headers(db, previous_table) == headers:
        row_diff = diff_rows(db, previous_table, INCOMING_TABLE, headers)
    if row_diff and previous_source:
        _apply_row_diff(run, previous_source, source_id, row_diff)
    elif is_staged:
        db.execute(t"create table {raw_table} as from {INCOMING_TABLE}")
    db.execute(t"drop table if exists {INCOMING_TABLE}")
    if previous_source:
        drop_source(db, previous_id)
    return source_id


def begin_change_tracking(
    run: Run, previous_source: SourceRecord, deleted_lines: Relation | None = None
) -> ListChanges:
    """Snapshot a list before it changes, and add it to `run.changes`. `deleted_lines` are about to be deleted."""
    db, source_id = run.db, previous_source.source_id
    changes = run.changes[previous_source.list_name or ""] = ListChanges(previous_source)
    no_lines = db.materialize(changes.lines, "select 0::bigint as line limit 0")
    db.materialize(
        changes.previous_rows,
        load_query("pipeline/previous_rows"),
        source_id=source_id,
        deleted_lines=deleted_lines or no_lines,
    )
    db.materialize(_get_previous_values_table(changes), t"from staged.readings where source_id = {source_id}")
    return changes


def record_reparsed_lines(db: Database, source_id: int, changes: ListChanges) -> None:
    """Add to `changes.lines` each unedited row with a cell whose parsed value has changed.

    For example, an age changes on a birthday, and other rows can determine a date's day and month order.
    """
    changed_lines, previous_values = changes.lines, _get_previous_values_table(changes)
    query = load_query("pipeline/reparsed_cells")
    for cells in db.fetch_records(_ReparsedCells, query, source_id=source_id, previous_values=previous_values):
        db.execute(
            t"insert into {changed_lines} select {LINE} from {get_raw_table_name(source_id)} "
            t"where coalesce({cells.header:identifier}, '') in (select unnest($texts))",
            texts=cells.texts,
        )


def _get_previous_values_table(changes: ListChanges) -> Relation:
    """Return the temporary table of the list's rows of staged.readings from before `changes`."""
    return Relation(f"previous_values_{changes.previous_source.source_id}")


def _store_line_hashes(db: Database, table: Relation, result: LoadResult) -> None:
    if result.line_hashes is None:
        return
    db.execute(t"alter table {table} add column {LINE_HASH} ubigint")
    with register_array_lookup(db, "get_line_hash", result.line_hashes):
        db.execute(t"update {table} set {LINE_HASH} = get_line_hash({LINE} - 1)")


def _apply_row_diff(run: Run, previous_source: SourceRecord, source_id: int, row_diff: RowDiff) -> None:
    """Turn the raw table of `previous_source` into that of `source_id`, in place."""
    db, previous_id = run.db, previous_source.source_id
    previous_table = get_raw_table_name(previous_id)
    with db.register_table("deleted_line_array", to_arrow_table(line=row_diff.deleted_lines)) as lines:
        deleted_lines = db.materialize("deleted_lines", t"from {lines}")
    changes = begin_change_tracking(run, previous_source, deleted_lines)
    with db.register_table("inserted_line_array", to_arrow_table(line=row_diff.inserted_lines)) as lines:
        inserted_rows = db.materialize("inserted_rows", t"from {INCOMING_TABLE} where {LINE} in (from {lines})")
    drop_erased_rows(run, source_id, previous_source.list_name or "", inserted_rows, previous_id)
    db.execute(t"delete from {previous_table} where {LINE} in (from {deleted_lines})")
    for table in map(Relation, LINE_TABLES):
        db.execute(t"delete from {table} where source_id = {previous_id} and line in (from {deleted_lines})")
    _renumber_lines(db, previous_id, source_id, row_diff)
    common_columns = {*db.get_column_names(inserted_rows)} & {*db.get_column_names(previous_table)}
    db.execute(t"insert into {previous_table} by name select {common_columns:identifier} from {inserted_rows}")
    db.execute(t"insert into {changes.lines} select {LINE} from {inserted_rows}")
    db.drop_temp_tables(inserted_rows, deleted_lines)
    unqualified_name = get_raw_table_name(source_id).rpartition(".")[2]
    db.execute(t"alter table {previous_table} rename to {unqualified_name:identifier}")


def _renumber_lines(db: Database, previous_id: int, source_id: int, row_diff: RowDiff) -> None:
    """Give each unchanged row its line in the new version, and move its derived rows to `source_id`."""
    new_lines = np.zeros(row_diff.old_lines.max(initial=0) + 1, np.int32)
    new_lines[row_diff.old_lines] = row_diff.new_lines
    first_moved_line = int(row_diff.old_lines[row_diff.old_lines != row_diff.new_lines].min(initial=len(new_lines)))
    with register_array_lookup(db, "get_new_line", new_lines):
        db.execute(
            t"update {get_raw_table_name(previous_id)} set {LINE} = get_new_line({LINE}) "
            t"where {LINE} >= {first_moved_line}"
        )
        for table in map(Relation, LINE_TABLES):
            db.execute(
                t"update {table} set source_id = {source_id}, line = get_new_line(line) where source_id = {previous_id}"
            )
