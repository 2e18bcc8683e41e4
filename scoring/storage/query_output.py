"""Writing a query's result as text while it is fetched."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, redirect_stdout
from io import StringIO
from itertools import islice
from string.templatelib import Template
from typing import Any, Literal, TextIO
lazy import csv

from duckdb import DuckDBPyRelation, token_type, tokenize
lazy import pandas

from scoring.storage.database import Database
from scoring.storage.statements import join_sql, render_sql

OutputFormat = Literal["table", "csv", "json"]
Batches = Iterator[list[tuple[Any, ...]]]
BatchFetcher = Callable[[DuckDBPyRelation], Batches]

BATCH_ROWS = 50_000
STREAMED_ROWS = 4096
MAX_TABLE_ROWS = 200

_UNQUOTED_TYPES = ("boolean", "tinyint", "smallint", "integer", "bigint", "float", "double", "decimal", "date")


class StreamingDatabase(Database):
    """A database that can write out a result of any length in bounded memory."""

    def write_result(self, script: str, output_format: OutputFormat, out: TextIO) -> None:
        """Run a script, and write the result of its last statement."""
        with self.open_relation(strip_statement_terminator(script)) as result:
            match output_format:
                case "table":
                    _write_table(result, out)
                case "csv":
                    write_csv(result, out, fetch=self._stream_batches)
                case "json":
                    _write_json(result, out, self._stream_batches)

    def _stream_batches(self, result: DuckDBPyRelation) -> Batches:
        """Yield the rows in batches. A relation retains all rows unless read through Arrow, which imports slowly."""
        rows = self._connection.execute(result.sql_query())
        while batch := rows.fetchmany(STREAMED_ROWS):
            yield batch


def strip_statement_terminator(script: str) -> str:
    """Remove trailing semicolons and comments. DuckDB cannot extend a select with a comment after its semicolon."""
    text = script.encode(errors="replace")
    for start, token_kind in reversed(tokenize(text.decode())):
        if token_kind != token_type.comment and not text.startswith(b";", start):
            break
        text = text[:start]
    return text.decode()


def fetch_batches(result: DuckDBPyRelation) -> Batches:
    rows = iter(result.iter_rows())
    while batch := list(islice(rows, BATCH_ROWS)):
        yield batch


def write_csv(result: DuckDBPyRelation, out: TextIO, line_end: str = "\n", fetch: BatchFetcher = fetch_batches) -> None:
    """Write `result` as CSV with formulas escaped.

    DuckDB formats whole lines in parallel. Its COPY statement would need file access, which is disabled.
    """
    csv.writer(out, lineterminator=line_end).writerow(_escape_column_names(result))
    type_ids = dict(enumerate((column_type.id for column_type in result.types), start=1))
    texts = [
        (t"outreach.escape_formula(#{index}::varchar)" if type_id in ("varchar", "enum") else t"#{index}::varchar")
        + t" as c{index}"
        for index, type_id in type_ids.items()
    ]
    cells = [
        t"#{index}" if type_id in _UNQUOTED_TYPES else _quote_csv_cell(t"#{index}")
        for index, type_id in type_ids.items()
    ]
    line = join_sql(", ',', ", cells)
    if len(cells) == 1:  # CSV readers skip an empty line.
        line = render_sql(t"""coalesce(nullif({line}, ''), '""')""")
    for rows in fetch(_project(_project(result, t"{texts}"), t"concat({line}, {line_end})")):
        out.write("".join([row[0] for row in rows]))


def _project(result: DuckDBPyRelation, expressions: Template) -> DuckDBPyRelation:
    # DuckDB parses only an exact str as SQL. It reads a subclass, such as Sql, as a column name.
    return result.project(str(render_sql(expressions)))


def _escape_column_names(result: DuckDBPyRelation) -> Sequence[str]:
    """Return the column names with formulas escaped. A pivot, or a header in a user's file, can produce such a name."""
    if all(name[:1].isalnum() for name in result.columns):
        return result.columns
    names = [t"outreach.escape_formula({name})" for name in result.columns]
    return result.limit(0).aggregate(str(render_sql(t"count(*), {names}"))).fetchall()[0][1:]


def format_csv(result: DuckDBPyRelation) -> str:
    with StringIO() as text:
        write_csv(result, text)
        return text.getvalue()


def _quote_csv_cell(cell: Template) -> Template:
    needs_quotes = join_sql(" or ", (t"contains({cell}, chr({ord(character)}))" for character in ',"\r\n'))
    return t"""case when {needs_quotes} then '"' || replace({cell}, '"', '""') || '"' else {cell} end"""


def _write_table(result: DuckDBPyRelation, out: TextIO) -> None:
    with redirect_stdout(out):
        result.show(max_rows=MAX_TABLE_ROWS, max_width=None if out.isatty() else 10_000)


def _write_json(result: DuckDBPyRelation, out: TextIO, fetch: BatchFetcher) -> None:
    # JSON has no NaN or infinity.
    cells = [
        (t"if(isfinite(#{index}), #{index}, null)" if column_type.id in ("float", "double") else t"#{index}")
        + t" as {name:identifier}"
        for index, (name, column_type) in enumerate(zip(result.columns, result.types, strict=True), start=1)
    ]
    objects = _project(result, t"{cells}").set_alias("_row").project("to_json(_row)")
    out.write("[")
    for index, rows in enumerate(fetch(objects)):
        out.write((",\n" if index else "") + ",\n".join([row[0] for row in rows]))
    out.write("]\n")


def fetch_dataframe(db: Database, script: str, params: Mapping[str, object]) -> pandas.DataFrame:
    """Return the result of the last statement. A DataFrame or Arrow table in `params` is registered under its key."""
    tables = {name: value for name, value in params.items() if hasattr(value, "columns")}
    scalars = {name: value for name, value in params.items() if name not in tables}
    with ExitStack() as registrations:
        for name, table in tables.items():
            registrations.enter_context(db.register_table(name, table))
        with db.open_relation(strip_statement_terminator(script), **scalars) as result:
            frame: pandas.DataFrame = result.df()
    return frame
