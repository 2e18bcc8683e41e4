"""Encodes a past appeal's columns as model inputs. The appeal and the list share this, so their encodings are equal."""

from collections.abc import Sequence

from msgspec.structs import asdict, replace

from scoring.errors import prefix_errors
from scoring.giving.appeal_columns import AppealFeature
from scoring.lists.column import Column
from scoring.lists.feature_encoding import build_category_code_sql
from scoring.lists.known_columns import load_known_columns
from scoring.lists.lookup import get_current_list
from scoring.lists.sources import delete_parsed_values
from scoring.lists.staging import get_raw_table_name
from scoring.lists.value_parsing import HeaderMapping, get_source_headers, parse_cells
from scoring.readers.headers import LINE, normalize_header
from scoring.storage import Database, Relation, Run, Sql, join_sql, load_query, render_sql


def load_appeal_columns(db: Database, list_name: str) -> dict[str, str]:
    """Return the name of each feature of a list's past appeal, by normalized header."""
    return {normalize_header(feature.header): feature.column_name for feature in _load_features(db, list_name)}


def build_appeal_header_mapping(features: Sequence[AppealFeature]) -> HeaderMapping:
    """Return the mapping of the `features` that are parsed. A category is only normalized, so it is omitted."""
    known_columns: dict[str, Column] = {
        column.kind: column for column in load_known_columns().stand_in if column.kind == "birth_date"
    }
    mapping = []
    for feature in features:
        if feature.kind != "category":
            column = known_columns.get(feature.kind) or Column(name="", role="feature", kind=feature.kind)
            mapping.append((feature.header, replace(column, name=feature.column_name, fills=None)))
    return mapping


def build_inputs_query(run: Run, source_id: int, features: Sequence[AppealFeature]) -> Sql:
    """Return a select of each line's `features` as floats. The import's cells must have been parsed."""
    castable_names = run.db.fetch_column(load_query("giving/plain_number_columns"), source_id=source_id)
    table, select_list, joins = get_raw_table_name(source_id), [t"file.{LINE} as line"], []
    for index, feature in enumerate(features):
        cell, alias = t"file.{feature.header:identifier}::varchar", Sql(f"parsed_{index}")
        if feature.kind == "category":
            texts = t"select distinct {cell} as text from {table} as file"
            code = build_category_code_sql("clean.normalize_category(text)", feature.vocabulary)
            joins.append(t"left join (select text, {code} as code from ({texts})) as {alias} on {cell} = {alias}.text")
            value = t"{alias}.code"
        elif feature.column_name in castable_names:
            # A cast costs far less than a join, and most columns hold nothing that a cast would misread.
            value = t"try_cast({cell} as double)"
        else:
            parsed_values = (
                t"from staged.readings where source_id = {source_id} and column_name = {feature.column_name} "
                t"and status = 'read'"
            )
            joins.append(t"left join ({parsed_values}) as {alias} on {cell} = {alias}.text")
            value = t"{alias}.number"
            if feature.kind == "date":
                # The dates of an old appeal and of the list are comparable only as days before each file's latest.
                today = t"{run.today} - date '1970-01-01'"
                value = t"(select max(number) {parsed_values} and number <= {today}) - {value}"
        select_list.append(t"{value}::float as {feature.column_name:identifier}")
    return render_sql(t"select {select_list} from {table} as file {join_sql(' ', joins)}")


def materialize_list_inputs(run: Run, list_name: str) -> Relation:
    """Return a temporary table of donor_id and those features of the list's past appeal that the list has."""
    db, source = run.db, get_current_list(run.db, list_name)
    headers = {normalize_header(header): header for header in reversed(get_source_headers(db, source.source_id))}
    features = [
        replace(feature, header=headers[normalize_header(feature.header)])
        for feature in _load_features(db, list_name)
        if normalize_header(feature.header) in headers
    ]
    # The parsing views are keyed by import, so the list's table is registered as a second, temporary import.
    temp_source_id = db.get_next_id("raw.sources", "source_id")
    temp_view = get_raw_table_name(temp_source_id)
    db.insert_rows(
        "raw.sources", [asdict(source) | {"source_id": temp_source_id, "kind": "results", "is_current": False}]
    )
    db.execute(t"create view {temp_view} as from {get_raw_table_name(source.source_id)}")
    with prefix_errors(source.source, "Nothing was changed."):
        parse_cells(run, temp_source_id, build_appeal_header_mapping(features))
    list_inputs = db.materialize(
        "list_inputs",
        t"select contacts.donor_id, inputs.* from ({build_inputs_query(run, temp_source_id, features)}) as inputs "
        t"join clean.contacts using (line) "
        t"where contacts.source_id = {source.source_id} and not contacts.is_profiling_refused",
    )
    delete_parsed_values(db, temp_source_id)
    db.execute(t"drop view {temp_view}")
    db.execute("delete from raw.sources where source_id = $id", id=temp_source_id)
    return list_inputs


def _load_features(db: Database, list_name: str) -> list[AppealFeature]:
    query = "from results.columns where list_name = $name and place > 0 order by place"
    return db.fetch_records(AppealFeature, query, name=list_name)
