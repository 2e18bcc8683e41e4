"""Connections to other databases by SQLAlchemy URL. Messages from this module contain no password."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from sqlalchemy.exc import ArgumentError, DataError, SQLAlchemyError

from scoring.errors import AlmonerError

BATCH_ROWS = 100_000


def redact_url(url: str) -> str:
    """Return `url` without its user, password and options, any of which can hold a secret."""
    parsed_url = _parse_url(url)
    return sa.URL.create(
        parsed_url.drivername, None, None, parsed_url.host, parsed_url.port, parsed_url.database
    ).render_as_string()


def stream_rows(url: str, table: str | None, query: str | None) -> Iterator[tuple[list[str], Sequence[Any]]]:
    """Yield the column names and a batch of rows of `table` or `query`, exactly one of which must be set."""
    if (table is None) == (query is None):
        raise AlmonerError("specify what to read from it with exactly one of --table and --query.")
    parsed_url = _parse_url(url)
    if (
        parsed_url.get_backend_name() == "sqlite"
        and not parsed_url.query
        and not Path(parsed_url.database or "").is_file()
    ):
        raise AlmonerError("there is no such database file.")  # Connecting would create an empty one.
    with open_connection(url) as connection:
        if parsed_url.get_backend_name() == "duckdb":
            connection.exec_driver_sql("set timezone = 'UTC'")  # Its session would take the machine's zone.
        connection.execution_options(stream_results=True, no_parameters=True)
        if table is not None:
            schema, _, name = table.rpartition(".")
            result = connection.execute(sa.select(sa.text("*")).select_from(sa.table(name, schema=schema or None)))
        else:
            result = connection.exec_driver_sql(str(query))
        names = list(result.keys())
        for rows in result.partitions(BATCH_ROWS):
            yield names, rows


@contextmanager
def open_connection(url: str) -> Iterator[sa.Connection]:
    """Yield a connection that rolls back unless the caller commits."""
    parsed_url = _parse_url(url)
    try:
        with sa.create_engine(parsed_url, poolclass=sa.NullPool, hide_parameters=True).connect() as connection:
            yield connection
    except ImportError as error:
        raise AlmonerError(f"its driver is not installed. Install the Python package {error.name}.") from None
    except DataError as error:
        # The driver's message quotes the value.
        raise AlmonerError(
            f"the database could not convert or store a value ({type(error.orig).__name__}). "
            "Check the column types, and any casts in the query."
        ) from None
    except SQLAlchemyError as error:
        message = " ".join(str(getattr(error, "orig", None) or error).split())
        options = [value for values in parsed_url.normalized_query.values() for value in values]
        for secret in filter(None, [parsed_url.password, *options]):
            message = message.replace(secret, "***")
        # Not chained: a traceback would show the driver's unredacted message.
        raise AlmonerError(f"the database said: {message.rstrip('.')}.") from None


def _parse_url(url: str) -> sa.URL:
    advice = "Write it as dialect://user:password@host/database, with any @ in the password as %40."
    try:
        parsed_url = sa.make_url(url)
    except ArgumentError, ValueError:
        raise AlmonerError(f"The database URL cannot be read. {advice}") from None
    if parsed_url.host and "@" in f"{parsed_url.host}{parsed_url.database}":
        raise AlmonerError(f"The database URL has more than one @. {advice}")
    return parsed_url
