"""Runs the parsing views of sql/clean/ over an import's distinct cells, and raises on ambiguous values."""

import msgspec
lazy from babel import Locale, UnknownLocaleError
lazy from babel.numbers import get_decimal_symbol

from scoring.errors import AlmonerError
from scoring.formatting import format_list
from scoring.lists.column import Column
from scoring.lists.sources import delete_parsed_values
from scoring.lists.staging import get_raw_table_name
from scoring.readers import limits
from scoring.readers.loading import get_table_headers
from scoring.storage import Database, Run, join_sql, load_query

HeaderMapping = list[tuple[str, Column]]
"""Headers, each with the column that it is mapped to."""


class _FreeTextColumn(msgspec.Struct, frozen=True):
    header: str
    column_name: str
    distinct_count: int


class _AmbiguousCell(msgspec.Struct, frozen=True):
    header: str
    text: str


def get_source_headers(db: Database, source_id: int) -> list[str]:
    return get_table_headers(db, get_raw_table_name(source_id))


def count_distinct_cells(run: Run, source_id: int, mapping: HeaderMapping) -> int:
    """Store `mapping` and the value counts of each header that is not plain text. Return the number of values."""
    db, table = run.db, get_raw_table_name(source_id)
    delete_parsed_values(db, source_id)
    rows = [
        {**msgspec.to_builtins(column), "position": position, "header": header, "column_name": column.name}
        for position, (header, column) in enumerate(mapping)
    ]
    defaults = _get_format_defaults(run, source_id)
    db.insert_rows("staged.columns", rows, source_id=source_id, as_of_date=run.today, **defaults)
    selects = [
        t"select {source_id}, {header}, coalesce({header:identifier}, '') as text, count(*) "
        t"from {table} group by {header:identifier}"
        for header in dict.fromkeys(header for header, column in mapping if column.kind != "text")
    ]
    if not selects:
        return 0
    return int(db.fetch_value(t"insert into raw.value_counts {join_sql(' union all ', selects)}"))


def parse_cells(run: Run, source_id: int, mapping: HeaderMapping) -> None:
    """Replace the import's rows of staged.readings with the parsed values of the headers in `mapping`."""
    if count_distinct_cells(run, source_id, mapping) > limits.MAX_DISTINCT_TEXTS:
        _check_free_text_columns(run.db, source_id)
    run.db.execute(load_query("lists/store_parsed_values"), source_id=source_id)
    _check_ambiguous_cells(run.db, source_id, mapping)
    if coded_headers := run.db.fetch_column(load_query("lists/coded_columns"), source_id=source_id):
        raise AlmonerError(
            f"{format_list(coded_headers)} hold number codes where the census has words. Export the words, or map "
            'each code under [values] in almoner.toml, as "4" = "Private".'
        )


def _get_format_defaults(run: Run, source_id: int) -> dict[str, str | None]:
    """Return the decimal_mark and date_order for a column whose own values do not determine them."""
    notation = run.db.fetch_value("select notation from raw.sources where source_id = $id", id=source_id)
    decimal_mark, date_order = {"commas": "not comma"}.get(notation), None
    if run.settings.locale:
        try:
            locale = Locale.parse(run.settings.locale.replace("-", "_"))
        except (UnknownLocaleError, ValueError, OSError) as error:
            raise AlmonerError(
                f'locale = "{run.settings.locale}" in almoner.toml is not a locale. Write one as "en_US" or "de_DE".'
            ) from error
        pattern = locale.date_formats["short"].pattern
        decimal_mark = get_decimal_symbol(locale)
        date_order = "day first" if pattern.index("d") < pattern.index("M") else "month first"
    return {"decimal_mark": "." if notation == "typed" else decimal_mark, "date_order": date_order}


def _check_free_text_columns(db: Database, source_id: int) -> None:
    query = load_query("lists/free_text_columns")
    if column := db.fetch_record(_FreeTextColumn, query, source_id=source_id, max_count=limits.MAX_DISTINCT_TEXTS):
        raise AlmonerError(
            f'its column "{column.header}" has {column.distinct_count:,} different texts; the limit is '
            f"{limits.MAX_DISTINCT_TEXTS:,}. If it is not the {column.column_name} column, rename it, or set "
            f'{column.column_name} = "" among the list\'s columns in almoner.toml.'
        )


def _check_ambiguous_cells(db: Database, source_id: int, mapping: HeaderMapping) -> None:
    query = "from clean.unread_values where source_id = $id and status = 'ambiguous' order by header, text limit 1"
    if not (cell := db.fetch_record(_AmbiguousCell, query, id=source_id)):
        return
    if dict(mapping)[cell.header].kind.endswith("date"):
        problem, locales = "could have the day or the month first", '"en_US" or "en_GB"'
    else:
        problem, locales = "could have a decimal mark or a thousands mark", '"en_US" or "de_DE"'
    raise AlmonerError(
        f'in the column "{cell.header}", {cell.text} {problem}. Set locale = {locales} in almoner.toml.',
        private=[cell.text],
    )
