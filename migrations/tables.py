"""How a revision makes tables. Released revisions call this, so what it does must never change."""

from collections.abc import Mapping

from alembic import op


def create_tables(tables: Mapping[str, tuple[str, str]]) -> None:
    """`tables` gives each SCHEMA.NAME its comment and its columns.

    No table has a primary key: its index would slow bulk inserts fivefold, and one process writes at a time.
    """
    connection = op.get_bind()
    for table, (comment, columns) in tables.items():
        connection.exec_driver_sql(f"create schema if not exists {table.partition('.')[0]}")
        connection.exec_driver_sql(f"create table {table} ({columns})")
        connection.exec_driver_sql(f"comment on table {table} is $${comment}$$")
