"""The summary of a list or population import."""

from dataclasses import dataclass, field
from difflib import get_close_matches

from msgspec import Struct

from scoring.lists.known_columns import load_known_columns
from scoring.lists.mapped_columns import MappedColumn, load_mapped_columns
from scoring.lists.population import load_population_columns
from scoring.lists.value_parsing import get_source_headers
from scoring.storage import Database, Row, load_query

MAX_REJECTS_SHOWN = 5


class ImportRecord(Struct, frozen=True):
    """A row of clean.imports."""

    source: str
    kind: str
    list_name: str | None
    rows_read: int
    rows_loaded: int
    rows_rejected: int
    rows_skipped: int


@dataclass(frozen=True)
class ImportSummary:
    source: str
    kind: str
    """census, held_out or list."""
    list_name: str | None
    rows_read: int
    rows_loaded: int
    rows_rejected: int
    rows_skipped: int
    is_unchanged: bool
    columns: list[tuple[str, str]]
    """Each mapped header, with the name of its column."""
    unused: list[str]
    """The unmapped headers."""
    near_misses: dict[str, str]
    """Each unmapped header that resembles the name of a missing column, with that name."""
    protected: list[str]
    coverage: dict[str, float]
    """For each population column that a list has, the fraction of donors with a usable value."""
    unread: list[Row]
    """The rows of lists/unparsed_values.sql."""
    first_rejects: list[Row]
    ids: dict[str, int]
    """Row counts by outcome of id resolution, such as missing, or shared by different names."""
    doubtful_postal_codes: int
    notes: list[str] = field(default_factory=list)
    """Notices of input that was not read, such as a workbook's other sheets."""


def get_import_record(db: Database, source_id: int) -> ImportRecord:
    return db.fetch_one(ImportRecord, "from clean.imports where source_id = $id", id=source_id)


def summarize_import(db: Database, source_id: int, *, is_unchanged: bool = False) -> ImportSummary:
    record = get_import_record(db, source_id)
    mapped_columns = load_mapped_columns(db, source_id)
    mapped_names = {name for column in mapped_columns for name in (column.column_name, column.fills)}
    mapped_headers = {column.header for column in mapped_columns}
    unmapped_headers = [header for header in get_source_headers(db, source_id) if header not in mapped_headers]
    population = load_population_columns(db)
    expected_columns = [*load_known_columns().donor, *(column for column in population if column.role == "feature")]
    missing_names = [
        column.name for column in expected_columns if column.name not in mapped_names and record.kind == "list"
    ]
    id_counts = t"select (outcome, count(*)) from staged.identities where source_id = {source_id} group by outcome"
    doubtful_count = t"select count(*) from clean.doubtful_postal_codes where list_name = {record.list_name}"
    return ImportSummary(
        source=record.source,
        kind=record.kind,
        list_name=record.list_name,
        rows_read=record.rows_read,
        rows_loaded=record.rows_loaded,
        rows_rejected=record.rows_rejected,
        rows_skipped=record.rows_skipped,
        is_unchanged=is_unchanged,
        columns=[(column.header, column.column_name) for column in mapped_columns],
        unused=unmapped_headers,
        near_misses={
            header: name
            for header in unmapped_headers
            for name in get_close_matches(header.lower(), missing_names, 1, cutoff=0.75)
        },
        protected=[column.name for column in population if column.is_protected and column.name in mapped_names],
        coverage=_load_coverage(db, source_id, mapped_columns),
        unread=db.fetch_rows(load_query("lists/unparsed_values"), source_id=source_id),
        first_rejects=db.fetch_rows(
            t"from clean.rejects where source_id = {source_id} order by line limit {MAX_REJECTS_SHOWN}"
        ),
        ids=dict(db.fetch_column(id_counts)),
        doubtful_postal_codes=db.fetch_value(doubtful_count) if "postal_code" in mapped_names else 0,
    )


def _load_coverage(db: Database, source_id: int, mapped_columns: list[MappedColumn]) -> dict[str, float]:
    """Return each column's fraction of usable values. An alias has the fraction of the column that it fills."""
    fractions = dict(
        db.fetch_column(t"select (column_name, people / out_of) from staged.recorded where source_id = {source_id}")
    )
    return {
        column.column_name: fractions[name]
        for column in mapped_columns
        if (name := column.column_name if column.column_name in fractions else column.fills) in fractions
    }
