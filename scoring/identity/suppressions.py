"""Records suppressions, from a list's own columns and from suppression files."""

from dataclasses import dataclass, field, replace
from functools import cache

from scoring.errors import AlmonerError, prefix_errors
from scoring.identity.erased_rows import drop_erased_rows
from scoring.identity.matching import match_all_donors, match_changed_donors
from scoring.lists.header_mapping import map_headers, matches_column
from scoring.lists.known_columns import load_known_columns
from scoring.lists.sources import drop_source, load_source
from scoring.lists.staging import build_contacts_query
from scoring.lists.value_parsing import get_source_headers, parse_cells
from scoring.readers.data_source import DataSource
from scoring.storage import Row, Run, load_query
from scoring.storage.statements import Relation


@dataclass(frozen=True)
class SuppressionSummary:
    source: str
    applied: int
    """The number of rows that identify someone to suppress."""
    willing: int
    """The number of rows that explicitly are not an opt-out."""
    unusable: list[Row]
    """The `line` and `reason` of each row that could not be applied in full."""
    donors_added: int
    unmatched: list[int] = field(default_factory=list)
    """The lines of the applied rows that match no donor on any list."""
    notes: list[str] = field(default_factory=list)
    """Notices of what was not read, such as a workbook's other sheets."""


@dataclass(frozen=True)
class _RowCounts:
    applied_count: int
    consenting_count: int


def record_list_flags(run: Run, source_id: int, changed_donors: Relation | None) -> None:
    """Record a list's opt-outs and deaths, so that they persist if its columns change, and match all suppressions.

    `changed_donors` has the only rows that changed, or is None if the whole list is new.
    """
    db = run.db
    if db.fetch_value(t"select count(*) from staged.columns where source_id = {source_id} and role = 'suppression'"):
        donors = changed_donors or db.materialize(
            "flagged_donors", load_query("identity/donors_with_suppression_flags"), source_id=source_id
        )
        source = db.fetch_value(t"select source from raw.sources where source_id = {source_id}")
        _record_suppressions(run, donors, source, is_from_file=False)
        if not changed_donors:
            db.drop_temp_tables(donors)
    if changed_donors:
        match_changed_donors(run, changed_donors)
    else:
        match_all_donors(run, since_run_id=0)


def import_suppressions(run: Run, data_source: DataSource, list_name: str | None, reason: str) -> SuppressionSummary:
    """Apply the valid rows of a suppression file, however many are invalid. `reason` is for rows that give none."""
    summary, staged_suppressions = _apply_file(run, data_source, list_name, reason)
    unmatched_lines = run.db.fetch_column(
        load_query("identity/unmatched_suppressions"), staged_suppressions=staged_suppressions
    )
    return replace(summary, unmatched=unmatched_lines, notes=run.pop_notes())


def import_configured_suppressions(run: Run) -> None:
    """Apply each file of the setting `suppressions.files`. Raise AlmonerError if one cannot be read."""
    for file in run.settings.suppressions.files:
        _apply_file(run, DataSource(run.paths.root / file), None, "opted_out")


def apply_staged_suppressions(run: Run, staged_suppressions: Relation, source: str) -> int:
    """Record and match `staged_suppressions`, from the file `source`. Return the count of newly suppressed donors."""
    if not _record_suppressions(run, staged_suppressions, source, is_from_file=True):
        return 0
    previous_count = _count_suppressed_donors(run)
    match_all_donors(run, since_run_id=run.run_id)
    return _count_suppressed_donors(run) - previous_count


def _count_suppressed_donors(run: Run) -> int:
    return int(run.db.fetch_value("select count(*) from outreach.suppressed"))


def _record_suppressions(run: Run, staged_suppressions: Relation, source: str, *, is_from_file: bool) -> int:
    """Return the number of suppressions that were not already recorded."""
    inserted_count = run.db.fetch_value(
        load_query("identity/record_suppressions"),
        staged_suppressions=staged_suppressions,
        source=source,
        is_from_file=is_from_file,
        run_id=run.run_id,
    )
    return int(inserted_count)


def _apply_file(
    run: Run, data_source: DataSource, list_name: str | None, reason: str
) -> tuple[SuppressionSummary, Relation]:
    """Return the summary, without `unmatched` or `notes`, and a temporary table of the file's cleaned rows."""
    db = run.db
    with prefix_errors(data_source.label):
        source_id, id_position = _load_file(run, data_source, list_name)
    contacts = db.create_temp_view("suppression_file", build_contacts_query(db, source_id))
    staged_suppressions = db.materialize(
        "staged_suppressions",
        load_query("identity/suppression_file_rows"),
        contacts=contacts,
        list_name=list_name,
        mark=reason,
    )
    counts = db.fetch_one(
        _RowCounts, load_query("identity/suppression_file_counts"), staged_suppressions=staged_suppressions
    )
    if id_position:
        db.execute(
            load_query("identity/stage_rejected_ids"),
            staged_suppressions=staged_suppressions,
            source_id=source_id,
            id_position=id_position,
            list_name=list_name,
            mark=reason,
        )
    unusable_rows = db.fetch_rows(
        load_query("identity/unusable_suppressions"), staged_suppressions=staged_suppressions, source_id=source_id
    )
    db.execute(t"drop view {contacts}")
    drop_source(db, source_id)
    added_count = apply_staged_suppressions(run, staged_suppressions, data_source.label)
    summary = SuppressionSummary(
        data_source.label, counts.applied_count, counts.consenting_count, unusable_rows, added_count
    )
    return summary, staged_suppressions


def _load_file(run: Run, data_source: DataSource, list_name: str | None) -> tuple[int, int | None]:
    """Load and parse a suppression file. Return its source_id and the 1-based position of its id column, if any."""
    columns = [column for column in load_known_columns().donor if column.kind != "date"]

    @cache
    def is_known_header(cell: str) -> bool:
        return any(matches_column(cell, column) for column in columns)

    source_id = load_source(run, data_source, "suppressions", None, is_known_header)
    headers = get_source_headers(run.db, source_id)
    mapping = map_headers(
        headers,
        columns,
        run.settings.suppressions.columns,
        lambda name, header: f'Say so under [suppressions.columns] in almoner.toml, as {name} = "{header}".',
    )
    headers_by_column = {column.name: header for header, column in mapping}
    if not headers_by_column.keys() & {"donor_id", "address"}:
        raise AlmonerError(
            "it needs a column of ids, or of addresses. "
            "Map a header to donor_id or address under [suppressions.columns] in almoner.toml."
        )
    parse_cells(run, source_id, mapping)
    drop_erased_rows(run, source_id, list_name)
    id_header = headers_by_column.get("donor_id")
    return source_id, None if id_header is None else headers.index(id_header) + 1
