"""Planning over all of a DataFrame's rows: how its columns are parsed, its model, and who is suppressed."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import datetime

import pyarrow as pa

from scoring.dataframes.partition_tasks import SUPPRESSION_GROUP, PartitionEncoder, PartitionScorer, PartitionSource
from scoring.dataframes.partitions import GROUP_COLUMN, ROW_COUNT_COLUMN
from scoring.dataframes.suppression_matching import find_suppressed_keys
from scoring.dataframes.temp_warehouse import RulesSnapshot, load_headers, open_temp_warehouse, replace_source_rows
from scoring.errors import AlmonerError, prefix_errors, validate_name
from scoring.identity.suppressions import import_configured_suppressions
from scoring.lists.header_mapping import find_header
from scoring.lists.parse_keys import compute_census_parse_key
from scoring.lists.staging import refresh_staging_views
from scoring.lists.value_parsing import HeaderMapping, count_distinct_cells, parse_cells
from scoring.models.spec import ModelSpec, Predictor
from scoring.pipeline.list_import import map_list_headers
from scoring.pipeline.reparse import reparse_stale_sources
from scoring.pipeline.session import open_read_session, open_write_session
from scoring.settings import load_settings
from scoring.storage import Database, Progress, Relation, Run, WorkspacePaths, load_query
from scoring.storage.compaction import has_erasures, load_erasure_key
from scoring.training.model_planning import build_model_spec
from scoring.training.predictor_storage import load_predictor
from scoring.training.registry import Model, find_model, is_compatible, load_model
lazy from scoring.training.population_fitting import fit_and_store_model

RESULT_COLUMNS = ("score", "is_recommended", "unscored_reason", "basis", "model_id")

_COPIED_TABLES = {
    "raw.sources": "is_current and kind = 'census'",
    "staged.readings": "category is not null and source_id in (select source_id from raw.sources)",
    **dict.fromkeys(["staged.population_columns", "clean.vocabulary", "outreach.rules"], "true"),
    **dict.fromkeys(["models.promotions", "results.columns"], "true"),
}


@dataclass(frozen=True)
class ScoringPlan:
    scorer: PartitionScorer
    model: Model
    columns: list[tuple[str, str]]
    """Each mapped header, with the name of its column."""

    @property
    def constants(self) -> dict[str, str]:
        return {"basis": self.model.basis, "model_id": self.model.model_id}


def build_scoring_plan(
    paths: WorkspacePaths,
    progress: Progress,
    partitions: PartitionSource,
    list_name: str,
    passthrough_columns: Sequence[str] | None,
) -> ScoringPlan:
    """Plan the scoring of `partitions`, which are parsed with the settings of the list `list_name`.

    `passthrough_columns` defaults to the id column or, if there is none, to every column.
    """
    validate_name(list_name, "A list's name")
    with _open_refreshed_run(paths, progress) as published, prefix_errors(partitions.label, "Nothing was scored."):
        published_path = paths.latest.resolve()
        with open_temp_warehouse(published_path, _COPIED_TABLES) as db:
            run = replace(published, db=db)
            mapping = map_list_headers(run, partitions.headers, list_name)
            source_id = load_headers(run, partitions.headers, list_name)
            passthrough_headers = _resolve_passthrough_columns(partitions.headers, mapping, passthrough_columns)
            encoder = _build_encoder(run, published.db, source_id, mapping, passthrough_headers)
            if not encoder.groups.keys() - {SUPPRESSION_GROUP}:
                build_model_spec(run, list_name)  # Raises NoFeaturesError before any row is read.
            progress(f"Reading {partitions.label}", None)
            cells = partitions.encode_partitions(encoder)
            if not len(cells):
                raise AlmonerError("it has no rows.")
            parsed_mapping = [(header, column) for header, column in mapping if header in encoder.parsed_headers]
            _parse_distinct_cells(run, source_id, parsed_mapping, cells)
            spec = build_model_spec(run, list_name)
            _emit_warnings(published.db, db, source_id, list_name)
            for table in ("raw.value_counts", "outreach.erasures", "clean.vocabulary", "results.columns"):
                db.execute(t"delete from {Relation(table)}")
            rules = RulesSnapshot.capture(db, source_id)
        suppressed_keys = (
            find_suppressed_keys(published, published_path, partitions, rules, list_name) if encoder.contacts else None
        )
        model, predictor = _select_model(published, spec, list_name)
    scorer = PartitionScorer(rules, model.features, predictor, model.cut, suppressed_keys)
    return ScoringPlan(scorer, model, [(header, column.name) for header, column in mapping])


@contextmanager
def _open_refreshed_run(paths: WorkspacePaths, progress: Progress) -> Iterator[Run]:
    """Yield a run on the published copy. Lock and update the workspace first only if the settings require it."""
    settings, today = load_settings(paths.settings), datetime.now().astimezone().date()
    with open_read_session(paths, progress) as db:
        run = Run(0, db, paths, settings, today, progress)
        keys = db.fetch_column("select distinct reading_key from raw.sources where is_current and kind = 'census'")
        if keys == [compute_census_parse_key(run)] and not settings.suppressions.files:
            yield run
            return
    with open_write_session(paths, "refresh", progress) as write_run:
        reparse_stale_sources(write_run)
        import_configured_suppressions(write_run)
    with open_read_session(paths, progress) as db:
        yield replace(run, db=db)


def _resolve_passthrough_columns(
    headers: list[str], mapping: HeaderMapping, requested_names: Sequence[str] | None
) -> list[str]:
    id_headers = [header for header, column in mapping if column.role == "id"]
    passthrough_columns = (
        id_headers or headers if requested_names is None else [find_header(name, headers) for name in requested_names]
    )
    for header in passthrough_columns:
        if header.lower() in RESULT_COLUMNS:
            raise AlmonerError(
                f'the column "{header}" has the name of an output column. Rename it, or omit it from keep.'
            )
    return list(dict.fromkeys(passthrough_columns))


def _build_encoder(
    run: Run, published: Database, source_id: int, mapping: HeaderMapping, passthrough_columns: list[str]
) -> PartitionEncoder:
    """Return an encoder that reads only the model's columns and those that suppression matching requires."""
    groups = {
        name: [header for header, column in mapping if name in (column.name, column.fills)]
        for name in build_model_spec(run, None).blank_shares
    }
    groups[SUPPRESSION_GROUP] = [header for header, column in mapping if column.role == "suppression"]
    groups = {name: list(dict.fromkeys(headers)) for name, headers in groups.items() if headers}
    column_names = {column.name for _, column in mapping}
    identity_mapping = [
        (header, column)
        for header, column in mapping
        if column.role == "id" or (column.role == "contact" and column.kind == "text" and "address" in column_names)
    ]
    secret = load_erasure_key(published, run.paths) if identity_mapping and has_erasures(published) else None
    if not identity_mapping or not (
        secret or SUPPRESSION_GROUP in groups or published.fetch_value("select count(*) from outreach.suppressions")
    ):
        return PartitionEncoder(passthrough_columns, groups)
    with run.db.register_table("erasure_digests", published.fetch_arrow("from outreach.erasures")) as digests:
        run.db.execute(t"insert into outreach.erasures from {digests}")
    count_distinct_cells(run, source_id, identity_mapping)
    refresh_staging_views(run.db)
    return PartitionEncoder(
        passthrough_columns, groups, list(dict(identity_mapping)), RulesSnapshot.capture(run.db, source_id), secret
    )


def _parse_distinct_cells(run: Run, source_id: int, mapping: HeaderMapping, cells: pa.Table) -> None:
    """Parse the distinct cells as an import would, and count each column's non-null rows."""
    db = run.db
    group, row_count = t"{GROUP_COLUMN:identifier}", t"{ROW_COUNT_COLUMN:identifier}"
    with db.register_table("partition_cells", cells) as partition_cells:
        cell_counts = db.materialize(
            "cell_counts",
            t"select * exclude ({row_count}), sum({row_count})::bigint as {row_count} "
            t"from {partition_cells} group by all",
        )
    replace_source_rows(db, source_id, db.fetch_arrow(t"select * exclude ({group}, {row_count}) from {cell_counts}"))
    db.execute_script(load_query("dataframes/update_cell_counts"), cell_counts=cell_counts)
    parse_cells(run, source_id, mapping)
    refresh_staging_views(db)
    names = db.fetch_column(t"select distinct {group} from {cell_counts} where {group} != {SUPPRESSION_GROUP}")
    flags = [t"{name:identifier} is not null as {name:identifier}" for name in names]
    non_null_flags = db.materialize("non_null_flags", t"select line as _line, {flags} from clean.donors")
    db.execute(
        load_query("dataframes/count_non_null_values"),
        source_id=source_id,
        cell_counts=cell_counts,
        non_null_flags=non_null_flags,
    )
    replace_source_rows(db, source_id, cells.drop_columns([GROUP_COLUMN, ROW_COUNT_COLUMN]).slice(0, 0))


def _emit_warnings(published: Database, db: Database, source_id: int, list_name: str) -> None:
    messages = [
        f'In the column "{row["header"]}", {row["people"]:,} cells are {row["status"]}, so they count as '
        f"{'a yes' if row['status'] == 'unclear' else 'not recorded'}. Most often: {row['examples']}."
        for row in db.fetch_rows(load_query("lists/unparsed_values"), source_id=source_id)
    ]
    statement = "select results_model_id from scores.current_scorings where list_name = $name"
    if published.fetch_value(statement, name=list_name):
        messages.append(
            f'These are census scores. The response model of the list "{list_name}" scores only its imported donors.'
        )
    for message in messages:
        warnings.warn(message, stacklevel=5)


def _select_model(published: Run, spec: ModelSpec, list_name: str) -> tuple[Model, Predictor]:
    """Return the newest compatible model, or the list's champion if it beat that model. Train one if none exists."""
    db = published.db
    if model_id := find_model(db, spec):
        statement = load_query("dataframes/champion_model")
        champion_id = db.fetch_value(statement, list_name=list_name, challenger_id=model_id)
        if champion_id and is_compatible(db, champion_id, spec):
            model_id = champion_id
        return _load_model_and_predictor(db, model_id)
    with open_write_session(published.paths, "train", published.progress) as run:
        return _load_model_and_predictor(run.db, fit_and_store_model(run, spec))


def _load_model_and_predictor(db: Database, model_id: str) -> tuple[Model, Predictor]:
    model = load_model(db, model_id)
    return model, load_predictor(db, model)
