"""Parses a gift export, and classifies each row as money received, a refund, a pledge, a reject and so on."""

from dataclasses import dataclass

import msgspec

from scoring.giving.gift_columns import (
    load_gift_headers,
    map_contact_headers,
    map_gift_headers,
    map_suppression_headers,
)
from scoring.identity.erased_rows import drop_erased_rows
from scoring.lists.staging import get_raw_table_name
from scoring.lists.value_parsing import get_source_headers, parse_cells
from scoring.readers.headers import LINE
from scoring.settings_errors import format_table_header
from scoring.storage import Database, Relation, Run, Sql, load_query, quote_identifier

# With the is_* flags, the columns whose cells determine a row's kind.
_DESCRIPTOR_COLUMNS = ("record_type", "type", "subtype", "status", "method", "credit")


@dataclass(frozen=True)
class ParsedGifts:
    headers: dict[str, str]
    """The header of each mapped gift column and suppression flag, by column name."""
    rows: Relation
    """The result of giving/classify_gift_rows.sql."""
    descriptor_meanings: Relation
    """The result of giving/classify_gift_descriptors.sql."""


def parse_gifts(run: Run, source_id: int, list_name: str, list_id_header: str | None) -> ParsedGifts:
    db, table = run.db, get_raw_table_name(source_id)
    settings_location = f"under {format_table_header('lists', list_name, 'gift_columns')} in almoner.toml"
    headers = get_source_headers(db, source_id)
    overrides = run.settings.get_list_settings(list_name).gift_columns
    gift_mapping = map_gift_headers(headers, overrides, list_id_header, settings_location)
    flag_mapping = map_suppression_headers(headers, overrides)
    cells = {column.name: quote_identifier(header) for header, column in gift_mapping}
    # Parsing runs once per distinct cell, and with its time of day every date would be distinct.
    date_cell = cells["gift_date"]
    db.execute(
        rt"update {table} set {date_cell} = regexp_replace({date_cell}, '[ T]\d\d?:\d\d.*', '') "
        t"where contains({date_cell}, ':')"
    )
    parse_cells(run, source_id, gift_mapping + flag_mapping + map_contact_headers(headers))
    drop_erased_rows(run, source_id, list_name)

    gift_cells = _create_cells_view(db, table, cells)
    configured_meanings = {word.strip().lower(): meaning for word, meaning in run.settings.gift_words.items()}
    meanings = db.materialize(
        "gift_descriptor_meanings",
        load_query("giving/classify_gift_descriptors"),
        gift_cells=gift_cells,
        configured_meanings=msgspec.json.encode(configured_meanings).decode(),
    )
    rows = db.materialize(
        "gift_rows",
        load_query("giving/classify_gift_rows"),
        gift_cells=gift_cells,
        descriptor_meanings=meanings,
        source_id=source_id,
        has_currency="currency" in cells,
    )
    return ParsedGifts({column.name: header for header, column in gift_mapping + flag_mapping}, rows, meanings)


def _create_cells_view(db: Database, table: Relation, cells: dict[str, Sql]) -> Relation:
    """Return a view of `table` with every gift column, null unless it is in `cells`, and `descriptors`."""
    columns = [t"{cells.get(name, Sql('null::varchar'))} as {name:identifier}" for name in load_gift_headers()]
    descriptors = [
        t"{name + '='} || {cell}"
        for name, cell in cells.items()
        if name in _DESCRIPTOR_COLUMNS or name.startswith("is_")
    ]
    return db.create_temp_view(
        "gift_cells",
        t"select {LINE} as line, {columns}, concat_ws(chr(31), {descriptors or None}) as descriptors from {table}",
    )
