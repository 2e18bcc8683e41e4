"""The gateway that runs all SQL."""

import hashlib
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace
from typing import Any, Self
from uuid import uuid4

import duckdb
import msgspec
lazy import pyarrow
lazy from duckdb.func import PythonUDFType

from scoring.errors import DISK_FULL_MESSAGE, OUT_OF_MEMORY_MESSAGE, AlmonerError
from scoring.storage.memory import ROWS_PER_MB, MemoryLimit
from scoring.storage.statements import (
    Relation,
    Sql,
    Statement,
    bind_relations,
    join_sql,
    load_query,
    render_sql,
)

Row = dict[str, Any]

CONFIG: dict[str, Any] = {"autoinstall_known_extensions": False, "python_enable_replacements": False}
# Trying every compression method on every column takes a fifth of the load time, and on text dict_fsst always wins.
_SET_DEFAULT_COMPRESSION = "set force_compression = 'dict_fsst'"


class StatementError(AlmonerError):
    """DuckDB rejected a statement. The statement is attached as a note."""


class _MemoryLimitInputs(msgspec.Struct, frozen=True):
    core_count: int
    row_count: int


def compute_fingerprint(*parts: object) -> str:
    """Return a SHA-256 digest of `parts` that is the same for equal values in any process."""
    return hashlib.sha256(msgspec.json.encode(parts, enc_hook=_encode_sql, order="sorted")).hexdigest()


def _encode_sql(value: object) -> str:
    if not isinstance(value, Sql):
        raise TypeError(f"A {type(value).__name__} cannot be part of a fingerprint.")
    return str(value)


@contextmanager
def attach_statement_to_errors(statement: str) -> Iterator[None]:
    try:
        yield
    except duckdb.Error as error:
        statement_error = StatementError(_describe_resource_error(error) or str(error))
        statement_error.add_note(statement)
        raise statement_error from error


def _describe_resource_error(error: duckdb.Error) -> str | None:
    """Return a message if `error` means that disk or memory ran out. A commit reports both under other classes."""
    if not isinstance(error, duckdb.OperationalError | duckdb.FatalException):
        return None
    if re.search("No space left|quota exceeded|File too large|max_temp_directory_size", str(error)):
        return DISK_FULL_MESSAGE
    if re.search("bad allocation|Allocation failure", str(error)):
        return OUT_OF_MEMORY_MESSAGE
    if re.search("Out of Memory|failed to (pin|allocate)|could not allocate", str(error)):
        return "DuckDB needs more memory than it is allowed. Raise memory_mb in almoner.toml, as memory_mb = 4000."
    return None


class Database:
    def __init__(self, path: Path, *, read_only: bool = False) -> None:
        with attach_statement_to_errors(f"open {path}"):
            self._connection = duckdb.connect(":memory:" if read_only else path, config=CONFIG)
        self._memory_limit: MemoryLimit | None = None
        self.execute(_SET_DEFAULT_COMPRESSION)
        # Setting it, even to the false that it has there, is an error in a notebook that lacks ipywidgets.
        if self.fetch_value("select current_setting('enable_progress_bar')"):
            self.execute("set enable_progress_bar = false")
        if read_only:
            # Attached, because DuckDB refuses to open a file that the caller's own code has open with other
            # settings. And it runs users' own SQL, which must not be able to write files either.
            self.execute(t"attach {str(path)} as published (read_only); use published")
            self.execute(t"set temp_directory = {f'{path}.{uuid4().hex}.tmp'}")
            self.execute("set enable_external_access = false")

    def limit_memory(self, megabytes: int | None) -> None:
        """Set the memory limit to `megabytes`, or from the data's size if None. DuckDB's default is most of the RAM."""
        inputs = self.fetch_one(_MemoryLimitInputs, load_query("storage/memory_limit_inputs"))
        self._memory_limit = MemoryLimit(megabytes, inputs.core_count, inputs.row_count)
        self.raise_memory_limit()

    def raise_memory_limit(self, *, rows: int = 0, columns: int = 0, rows_per_mb: int = ROWS_PER_MB) -> None:
        """Raise the memory limit, if one is set, to what a table of `rows` and `columns` needs."""
        if self._memory_limit:
            self._memory_limit = self._memory_limit.grow_to_fit(rows, columns, rows_per_mb)
            size = f"{self._memory_limit.megabytes}MB"
            self.execute(t"set memory_limit = {size}; set threads = {self._memory_limit.thread_count}")

    def has_memory(self, megabytes: int) -> bool:
        """Return True if the memory limit is at least `megabytes`, or if none is set."""
        return not self._memory_limit or self._memory_limit.megabytes >= megabytes

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._connection.close()

    def execute(self, statement: Statement, /, **params: object) -> None:
        text, params = bind_relations(statement, params)
        with attach_statement_to_errors(text):
            self._connection.execute(text, params)

    def execute_script(self, statements: Statement, /, **params: object) -> None:
        """Run several statements, each with the parameters that it names."""
        text, params = bind_relations(statements, params)
        for statement in self._connection.extract_statements(text):
            self.execute(statement.query, **{name: params[name] for name in statement.named_parameters})

    def fetch_rows(self, statement: Statement, /, **params: object) -> list[Row]:
        text, params = bind_relations(statement, params)
        with attach_statement_to_errors(text):
            result = self._connection.execute(text, params)
            names = [column[0] for column in result.description]
            return [dict(zip(names, row, strict=True)) for row in result.fetchall()]

    def fetch_row(self, statement: Statement, /, **params: object) -> Row:
        """Return the first row, or an empty dict if there is none."""
        return next(iter(self.fetch_rows(statement, **params)), {})

    def fetch_records[Record](
        self, record_type: type[Record], statement: Statement, /, **params: object
    ) -> list[Record]:
        """Return each row as a dataclass or Struct, checked against its field types. Other columns are ignored."""
        return [msgspec.convert(row, record_type) for row in self.fetch_rows(statement, **params)]

    def fetch_record[Record](
        self, record_type: type[Record], statement: Statement, /, **params: object
    ) -> Record | None:
        """Return the first row as a `record_type`, or None if there is none."""
        return next(iter(self.fetch_records(record_type, statement, **params)), None)

    def fetch_one[Record](self, record_type: type[Record], statement: Statement, /, **params: object) -> Record:
        """Return the row of a statement that gives exactly one, as a `record_type`."""
        [record] = self.fetch_records(record_type, statement, **params)
        return record

    def fetch_column(self, statement: Statement, /, **params: object) -> list[Any]:
        text, params = bind_relations(statement, params)
        with attach_statement_to_errors(text):
            return [row[0] for row in self._connection.execute(text, params).fetchall()]

    def fetch_value(self, statement: Statement, /, **params: object) -> Any:
        return next(iter(self.fetch_column(statement, **params)), None)

    def fetch_arrow(self, statement: Statement, /, batch_rows: int = 1_000_000, **params: object) -> pyarrow.Table:
        with self.open_relation(statement, **params) as relation:
            return relation.to_arrow_table(batch_rows)

    @contextmanager
    def open_relation(self, statement: Statement, /, **params: object) -> Iterator[duckdb.DuckDBPyRelation]:
        """Yield a result that is computed as it is fetched."""
        text, params = bind_relations(statement, params)
        with attach_statement_to_errors(text):
            relation = self._connection.sql(text, params=params or None)
            if relation is None:
                raise AlmonerError("That statement returns no rows. Give a query, such as a select.")
            yield relation

    def get_column_names(self, relation: str) -> list[str]:
        with self.open_relation(t"from {Sql(relation)}") as rows:
            return rows.columns

    @contextmanager
    def register_table(self, name: str, data: object) -> Iterator[Relation]:
        """Register `data`, an Arrow table or a DataFrame, as the view `name` for the duration of the block."""
        with attach_statement_to_errors(f"register {name}"):
            self._connection.register(name, data)
        yield Relation(name)
        self._connection.unregister(name)

    @contextmanager
    def register_batch(self, table: pyarrow.Table) -> Iterator[Relation]:
        """Register `table` as a view, and free it after the block.

        DuckDB references a registered object until the commit, so it is given a proxy that can be emptied.
        """
        stream_proxy = SimpleNamespace(__arrow_c_stream__=table.__arrow_c_stream__)
        with self.register_table("batch", stream_proxy) as batch:
            yield batch
        vars(stream_proxy).clear()

    @contextmanager
    def register_function(
        self, name: str, function: Callable[[Any], Any], parameter_type: str, return_type: str
    ) -> Iterator[None]:
        """Register `function`, which maps one Arrow column to another, as the SQL function `name` in the block."""
        self._connection.create_function(name, function, [parameter_type], return_type, type=PythonUDFType.ARROW)
        yield
        self._connection.remove_function(name)

    def materialize(self, name: str, select: Statement, /, **params: object) -> Relation:
        """Store the result of `select` in the temporary table `name`, and return its handle."""
        table = Relation(name)
        self.execute(t"create or replace temp table {table} as\n{render_sql(select)}", **params)
        return table

    def create_temp_view(self, name: str, select: Statement, /, **relations: Relation) -> Relation:
        """Define `select` as the temporary view `name`, and return its handle."""
        view = Relation(name)
        self.execute(t"create or replace temp view {view} as\n{render_sql(select)}", **relations)
        return view

    @contextmanager
    def disable_compression(self) -> Iterator[None]:
        """Store the data that the block writes uncompressed."""
        self.execute("set force_compression = 'uncompressed'")
        yield
        self.execute(_SET_DEFAULT_COMPRESSION)

    def drop_temp_tables(self, *names: str) -> None:
        """Drop the temporary tables `names`, if they exist, to free their memory."""
        self.execute(join_sql("; ", (t"drop table if exists temp.{Relation(name)}" for name in names)))

    def insert_rows(self, table: str, rows: Sequence[Mapping[str, object]], **common_values: object) -> None:
        """Insert `rows`, each merged over `common_values`. Keys that are not columns of `table` are ignored."""
        target = Relation(table)
        types = {row["column_name"]: row["column_type"] for row in self.fetch_rows(t"describe {target}")}
        structure = msgspec.json.encode([types]).decode()
        self.execute(
            t"insert into {target} select unnest(record) "
            t"from unnest(from_json($rows, {structure})) as records (record)",
            rows=msgspec.json.encode([{**common_values, **row} for row in rows]).decode(),
        )

    def get_next_id(self, table: str, column: str) -> int:
        return int(self.fetch_value(t"select coalesce(max({Sql(column)}), 0) + 1 from {Relation(table)}"))
