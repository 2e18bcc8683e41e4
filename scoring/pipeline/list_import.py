"""Imports a donor list: loads it, parses its cells, resolves its ids and matches suppressions."""

from dataclasses import dataclass, replace
from functools import cache

from scoring.errors import AlmonerError, prefix_errors, validate_name
from scoring.giving.appeal_features import load_appeal_columns
from scoring.identity.donor_ids import resolve_donor_ids
from scoring.identity.erased_rows import drop_erased_rows
from scoring.identity.households import update_household_keys
from scoring.identity.suppressions import record_list_flags
from scoring.lists.column import Column
from scoring.lists.header_mapping import get_configured_headers, map_headers, matches_column
from scoring.lists.import_summary import ImportSummary, summarize_import
from scoring.lists.known_columns import load_known_columns
from scoring.lists.parse_keys import compute_list_parse_key, has_current_parse_rules, store_parse_key
from scoring.lists.population import load_population_columns
from scoring.lists.sources import check_reject_fraction
from scoring.lists.staging import build_values_query, refresh_staging_views
from scoring.lists.value_parsing import HeaderMapping, get_source_headers, parse_cells
from scoring.pipeline.incremental_import import begin_change_tracking, load_list, record_reparsed_lines
from scoring.pipeline.input_checks import check_replacement, read_baseline
from scoring.readers.data_source import DataSource
from scoring.readers.headers import normalize_header
from scoring.settings_errors import format_table_header
from scoring.storage import Database, Run, load_query
from scoring.storage.changes import ListChanges
from scoring.storage.records import SourceRecord
from scoring.storage.statements import Relation, join_sql


@dataclass(frozen=True)
class _NonNullCount:
    column_name: str
    donor_count: int
    is_exact: bool


def import_list(run: Run, data_source: DataSource, list_name: str, *, accept: bool, accept_hint: str) -> ImportSummary:
    """Replace the contents of the list `list_name` with the rows of `data_source`.

    `accept` skips the input checks. Their errors end with `accept_hint`, which says how to set it.
    """
    db = run.db
    validate_name(list_name, "A list's name")
    columns = _load_list_columns(db)
    appeal_columns = load_appeal_columns(db, list_name)
    configured_headers = get_configured_headers(run.settings.get_list_settings(list_name).columns)
    explicit_headers = (configured_headers | appeal_columns.keys()) - {""}

    @cache
    def is_known_header(cell: str) -> bool:
        return normalize_header(cell) in explicit_headers or any(matches_column(cell, column) for column in columns)

    previous_source = db.fetch_record(SourceRecord, t"from raw.sources where is_current and list_name = {list_name}")
    with prefix_errors(data_source.label):
        baseline = None if accept else read_baseline(db, data_source, list_name)
        has_same_rules = has_current_parse_rules(run, previous_source)
        source_id = load_list(
            run, data_source, list_name, is_known_header, previous_source, has_same_rules=has_same_rules
        )
        was_parsed = reparse_list(run, source_id, list_name)
        check_reject_fraction(db, source_id)
        if baseline:
            check_replacement(run, data_source, list_name, baseline, accept_hint)
    summary = summarize_import(db, source_id, is_unchanged=not was_parsed)
    appeal_mapping = {
        header: appeal_columns[normalize_header(header)]
        for header in summary.unused
        if normalize_header(header) in appeal_columns
    }
    return replace(
        summary,
        columns=[*summary.columns, *appeal_mapping.items()],
        unused=[header for header in summary.unused if header not in appeal_mapping],
        near_misses={header: column for header, column in summary.near_misses.items() if header not in appeal_mapping},
        notes=run.pop_notes(),
    )


def reparse_list(run: Run, source_id: int, list_name: str) -> bool:
    """Parse the raw cells of `source_id` and return True, or return False if its parse key is current."""
    db = run.db
    source = db.fetch_one(SourceRecord, t"from raw.sources where source_id = {source_id}")
    if source.reading_key == compute_list_parse_key(run, source_id, list_name):
        return False
    run.progress(f"Cleaning the list {list_name}", None)
    if has_current_parse_rules(run, source):
        begin_change_tracking(run, source)
    changes = run.changes.get(list_name)
    mapping = map_list_headers(run, get_source_headers(db, source_id), list_name)
    parse_cells(run, source_id, mapping)
    changed_donors = None
    if changes:
        changed_donors = _apply_changes(db, source_id, changes)
    else:
        db.execute(t"delete from staged.kept_homes where source_id = {source_id}")
        refresh_staging_views(db)
        if drop_erased_rows(run, source_id, list_name):
            parse_cells(run, source_id, mapping)
        resolve_donor_ids(db, source_id)
    record_list_flags(run, source_id, changed_donors)
    _store_non_null_counts(db, source_id)
    store_parse_key(run, source_id, compute_list_parse_key(run, source_id, list_name))
    return True


def _apply_changes(db: Database, source_id: int, changes: ListChanges) -> Relation:
    """Update the ids and household keys that `changes` affects. Return the cleaned contacts of the changed lines."""
    changed_lines, previous_rows = changes.lines, changes.previous_rows
    refresh_staging_views(db)
    record_reparsed_lines(db, source_id, changes)
    add_resolved_lines = t"insert into {changed_lines} select line from staged.identities where source_id = {source_id}"
    db.execute(add_resolved_lines)
    if ambiguous_ids := resolve_donor_ids(db, source_id, changed_lines):
        db.execute(add_resolved_lines)
        db.execute(t"insert into {previous_rows} by name select donor_id from {ambiguous_ids}")
    changed_donors = db.materialize(
        "changed_donors",
        t"from staged.cleaned_contacts where source_id = {source_id} and line in (from {changed_lines})",
    )
    db.execute(t"insert into {previous_rows} by name select donor_id from {changed_donors}")
    update_household_keys(db, source_id, changes, changed_donors)
    return changed_donors


def _store_non_null_counts(db: Database, source_id: int) -> None:
    """Fill staged.recorded. Rows are scanned only for features whose distinct cells give no exact count."""
    features = [column.name for column in _load_feature_columns(db)]
    estimates = db.fetch_records(_NonNullCount, load_query("pipeline/non_null_counts"), source_id=source_id)
    estimates = [estimate for estimate in estimates if estimate.column_name in features]
    counts = dict.fromkeys(features, 0) | {estimate.column_name: estimate.donor_count for estimate in estimates}
    if inexact_features := [estimate.column_name for estimate in estimates if not estimate.is_exact]:
        feature_values = db.create_temp_view("feature_values", build_values_query(db, source_id, inexact_features))
        aggregates = join_sql(", ", (t"count({name:identifier}) as {name:identifier}" for name in inexact_features))
        counts |= db.fetch_row(t"select {aggregates} from staged.apply_resolved_ids({feature_values})")
    row_count = db.fetch_value(t"select rows_loaded from clean.imports where source_id = {source_id}")
    rows = [{"column_name": name, "people": count} for name, count in counts.items()]
    db.insert_rows("staged.recorded", rows, source_id=source_id, out_of=row_count)


def _load_feature_columns(db: Database) -> list[Column]:
    return [column for column in load_population_columns(db) if column.role in ("feature", "alias")]


def _load_list_columns(db: Database) -> list[Column]:
    """Return every column that a list's header can map to."""
    known_columns, features = load_known_columns(), _load_feature_columns(db)
    numeric_features = {column.name for column in features if column.kind == "number"}
    substitutes = [column for column in known_columns.stand_in if column.fills in numeric_features]
    return [*known_columns.donor, *features, *substitutes]


def map_list_headers(run: Run, headers: list[str], list_name: str) -> HeaderMapping:
    settings_location = f"under {format_table_header('lists', list_name, 'columns')} in almoner.toml"
    mapping = map_headers(
        headers,
        _load_list_columns(run.db),
        run.settings.get_list_settings(list_name).columns,
        lambda column, header: f'Say so {settings_location}, as {column} = "{header}".',
    )
    if not mapping and load_appeal_columns(run.db, list_name).keys().isdisjoint(map(normalize_header, headers)):
        raise AlmonerError(f"Almoner knows none of its columns. Name them {settings_location}.")
    return mapping
