"""Writing a list's scores to a table in another database."""

from typing import Any

import sqlalchemy as sa
from duckdb import DuckDBPyRelation

from scoring.errors import AlmonerError
from scoring.formatting import format_list
from scoring.storage.query_output import fetch_batches
from scoring.storage.remote import open_connection

_SQLALCHEMY_TYPES: dict[str, sa.types.TypeEngine[Any]] = {
    "varchar": sa.Unicode(255),
    "double": sa.Double(),
    "bigint": sa.BigInteger(),
    "boolean": sa.Boolean(),
}
_REASON_COLUMNS = {"reason_1", "reason_2", "reason_3"}


def write_table(result: DuckDBPyRelation, url: str, table_name: str, list_name: str) -> None:
    """Replace the rows of `list_name` in one transaction. The table is created if it does not exist."""
    schema, _, name = table_name.rpartition(".")
    column_names = result.columns
    columns = [
        sa.Column(column, _SQLALCHEMY_TYPES[column_type.id])
        for column, column_type in zip(column_names, result.types, strict=True)
    ]
    table = sa.Table(name, sa.MetaData(), *columns, schema=schema or None)
    with open_connection(url) as connection, connection.begin():
        table.create(connection, checkfirst=True)
        existing_names = [column["name"] for column in sa.inspect(connection).get_columns(name, table.schema)]
        _validate_columns(table_name, existing_names, column_names)
        connection.execute(table.delete().where(table.c.list_name == list_name))
        for rows in fetch_batches(result):
            connection.execute(table.insert(), [dict(zip(column_names, row, strict=True)) for row in rows])


def _validate_columns(table_name: str, existing_names: list[str], required_names: list[str]) -> None:
    """Raise unless the table has the required columns and no others, apart from the reason columns."""
    # An extra column suggests a table of other data, so this message must not advise dropping it.
    if extra_names := [name for name in existing_names if name not in {*required_names, *_REASON_COLUMNS}]:
        raise AlmonerError(
            f'the table "{table_name}" has other columns than Almoner\'s scores: {format_list(extra_names)}. '
            "Name a new table with --table."
        )
    if missing_names := [name for name in required_names if name not in existing_names]:
        raise AlmonerError(
            f'the table "{table_name}" has no column for {format_list(missing_names)}. '
            "Add what is missing, drop the table so that it is created again, or name a new one with --table."
        )
