"""Imports the labelled population that census models are trained on."""

import dataclasses
from collections.abc import Sequence
from functools import cache

from msgspec import Struct

from scoring.errors import AlmonerError, prefix_errors
from scoring.formatting import format_list
from scoring.lists.column import LABEL, Column
from scoring.lists.column_inference import infer_population_columns
from scoring.lists.header_mapping import find_header, map_headers, matches_column
from scoring.lists.import_summary import ImportSummary, summarize_import
from scoring.lists.known_columns import load_known_columns
from scoring.lists.mapped_columns import load_mapped_columns
from scoring.lists.parse_keys import compute_census_parse_key, store_parse_key
from scoring.lists.population import load_population_columns, store_population_columns
from scoring.lists.sources import check_reject_fraction, delete_parsed_values, drop_source, load_source
from scoring.lists.staging import get_raw_table_name, refresh_staging_views
from scoring.lists.value_parsing import HeaderMapping, get_source_headers, parse_cells
from scoring.lists.vocabulary import store_vocabulary
from scoring.readers.data_source import DataSource
from scoring.readers.headers import LINE, normalize_header
from scoring.readers.loading import drop_rejected_rows
from scoring.storage import Database, Run, load_query
from scoring.storage.records import SourceRecord


class _DuplicateCounts(Struct, frozen=True):
    """The row of lists/count_duplicate_rows.sql."""

    row_count: int
    duplicate_count: int
    expected_duplicate_count: float


def import_census(
    run: Run,
    training_sources: Sequence[DataSource],
    holdout_source: DataSource | None = None,
    *,
    replace: bool = False,
    label: str | None = None,
    above: float | None = None,
) -> list[ImportSummary]:
    """Add the sources to the population or, with `replace`, make them the whole population."""
    db = run.db
    if replace:
        for source in _load_population_sources(db):
            drop_source(db, source.source_id)
        store_population_columns(db, [])
    else:
        reparse_population(run)
        if above not in (None, load_population_columns(db)[-1].above):
            raise AlmonerError(f"--above {above:.10g} changes the definition of the label, so it needs --replace.")
    summaries = []
    for data_source in [*training_sources, *filter(None, [holdout_source])]:
        kind = "held_out" if data_source is holdout_source else "census"
        with prefix_errors(data_source.label):
            source_id = _import_source(run, data_source, kind, label, above)
        summaries.append(dataclasses.replace(summarize_import(db, source_id), notes=run.pop_notes()))
    return summaries


def reparse_population(run: Run) -> None:
    """Parse the population's text again if its vocabulary or the parse rules have changed."""
    db, parse_key = run.db, compute_census_parse_key(run)
    sources = _load_population_sources(db)
    if all(source.reading_key == parse_key for source in sources):
        return
    store_vocabulary(run)
    columns = {column.name: column for column in load_population_columns(db)}
    mappings = [
        [(mapped.header, columns[mapped.column_name]) for mapped in load_mapped_columns(db, source.source_id)]
        for source in sources
    ]
    for source in sources:
        delete_parsed_values(db, source.source_id)
    for source, mapping in zip(sources, mappings, strict=True):
        with prefix_errors(source.source, "Nothing was changed."):
            parse_cells(run, source.source_id, mapping)
        store_parse_key(run, source.source_id, parse_key)


def _load_population_sources(db: Database) -> list[SourceRecord]:
    return db.fetch_records(SourceRecord, "from raw.sources where is_current and list_name is null order by source_id")


def _import_source(run: Run, data_source: DataSource, kind: str, label: str | None, above: float | None) -> int:
    """Import one file of the population, and return its source_id."""
    db = run.db
    columns = load_population_columns(db)

    @cache
    def is_known_header(cell: str) -> bool:
        is_label = label is not None and normalize_header(cell) == normalize_header(label)
        return is_label or any(matches_column(cell, column) for column in columns or load_known_columns().census)

    source_id = load_source(run, data_source, kind, None, is_known_header)
    check_reject_fraction(db, source_id)
    if not columns:
        columns = infer_population_columns(run, source_id, label, above)
        store_population_columns(db, columns)
        store_vocabulary(run)
    mapping = _map_population_headers(get_source_headers(db, source_id), columns, label)
    label_header, _ = mapping[-1]
    parse_cells(run, source_id, mapping)
    _reject_unlabelled_rows(db, source_id, label_header)
    store_parse_key(run, source_id, compute_census_parse_key(run))
    refresh_staging_views(db)
    _require_both_classes(db, source_id, label_header)
    _check_duplicate_rows(db, source_id, columns)
    return source_id


def _map_population_headers(headers: list[str], columns: list[Column], label: str | None) -> HeaderMapping:
    """Return the mapping, with the label last. Every column but a survey weight is required."""
    overrides: dict[str, str | list[str]] = {LABEL: find_header(label, headers)} if label else {}
    mapping = map_headers(headers, columns, overrides, lambda *_: "Rename or remove the others.")
    mapped_names = {name for _, column in mapping for name in (column.name, column.fills)}
    missing_names = [column.name for column in columns if column.name not in mapped_names and column.role != "weight"]
    if missing_names:
        raise AlmonerError(
            f"it lacks {format_list(missing_names)}, which the population has. To start a new population from it, add "
            "--replace; if it is a donor list, use `almoner import list`."
        )
    return mapping


def _reject_unlabelled_rows(db: Database, source_id: int, label_header: str) -> None:
    table = get_raw_table_name(source_id)
    label_cells = db.create_temp_view(
        "label_cells",
        t"select {LINE} as line, coalesce({label_header:identifier}, '') as text, "
        t"[{get_source_headers(db, source_id):identifier}] as cells from {table}",
    )
    db.execute(load_query("lists/reject_unlabelled"), source_id=source_id, label_cells=label_cells)
    drop_rejected_rows(db, table, source_id)
    try:
        check_reject_fraction(db, source_id)
    except AlmonerError as error:
        raise AlmonerError(f'{error} If "{label_header}" is an amount, give the threshold with --above.') from error


def _require_both_classes(db: Database, source_id: int, label_header: str) -> None:
    classes = db.fetch_column(t"select distinct {LABEL:identifier} from staged.census where source_id = {source_id}")
    if len(classes) < 2:
        raise AlmonerError(
            f'by its column "{label_header}", {"everyone" if classes[0] else "no one"} in it has a high income. '
            "A model needs rows of both classes: check the file, --label and --above."
        )


def _check_duplicate_rows(db: Database, source_id: int, columns: list[Column]) -> None:
    """Raise if the import repeats the population, which would skew every metric and leak test rows into training."""
    sources = _load_population_sources(db)
    if len(sources) == 1:
        return
    mapped_names = {column.column_name for column in load_mapped_columns(db, source_id)}
    names = [column.name for column in columns if column.name in mapped_names]
    counts = db.fetch_one(_DuplicateCounts, load_query("lists/count_duplicate_rows"), source_id=source_id, names=names)
    is_same_file = len({source.sha256 for source in sources}) < len(sources)
    if is_same_file or counts.duplicate_count > (counts.row_count + counts.expected_duplicate_count) / 2:
        raise AlmonerError(
            f"{counts.duplicate_count:,} of its {counts.row_count:,} rows are in the population already. "
            "To make it the whole population, add --replace."
        )
