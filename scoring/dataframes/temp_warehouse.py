"""An in-memory warehouse with the workspace's schema and none of its donors, for parsing a DataFrame's cells."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import pyarrow as pa

from scoring.lists.sources import load_source
from scoring.lists.staging import get_raw_table_name
from scoring.readers.data_source import DataSource
from scoring.readers.typed_sources import cast_to_text
from scoring.storage import Database, Relation, Run, Sql, quote_identifier


@contextmanager
def open_memory_database() -> Iterator[tuple[Database, Path]]:
    """Yield an empty in-memory database and its private temporary directory."""
    with TemporaryDirectory(prefix="almoner-") as temp_directory, Database(Path(":memory:")) as db:
        db.execute(t"set temp_directory = {temp_directory}")
        db.execute("set preserve_insertion_order = true")  # Rows are identified by index.
        # Spark sets this to the cores that one task may use.
        if (thread_count := os.environ.get("OMP_NUM_THREADS", "")).isdigit() and int(thread_count):
            db.execute(t"set threads = {int(thread_count)}")
        yield db, Path(temp_directory)


@contextmanager
def open_temp_warehouse(published_path: Path, tables: Mapping[str, str]) -> Iterator[Database]:
    """Yield a copy of the published schema. `tables` maps each table to fill to the SQL condition on its rows."""
    with open_memory_database() as (db, _):
        db.execute(t"attach {str(published_path)} as published (read_only)")
        db.execute("copy from database published to memory (schema)")
        db.execute("drop schema if exists views cascade")  # User views could contain personal data.
        for table, condition in tables.items():
            db.execute(t"insert into {Relation(table)} from published.{Relation(table)} where {Sql(condition)}")
        omitted_sources_select = "select source_id from published.raw.sources except select source_id from raw.sources"
        for source_id in db.fetch_column(omitted_sources_select):
            db.execute(t"drop table if exists {get_raw_table_name(source_id)}")
        db.execute("detach published")
        yield db


def cast_table_to_text(db: Database, table: pa.Table) -> pa.Table:
    """Cast every column of `table` to text, as an import does."""
    cells = [
        t"{Sql(cast_to_text(quote_identifier(column.name), column.type))} as {column.name:identifier}"
        for column in table.schema
    ]
    with db.register_table("typed_rows", table) as typed_rows:
        return db.fetch_arrow(t"select {cells} from {typed_rows}")


def load_headers(run: Run, headers: list[str], list_name: str) -> int:
    """Create an import that has `headers` and no rows, and return its source_id. The one all-null row is skipped."""
    source_id = load_source(
        run, DataSource(pd.DataFrame([[None] * len(headers)], columns=headers)), "list", list_name, bool
    )
    # Error messages name the source "it", because prefix_errors prepends the DataFrame's label.
    run.db.execute("update raw.sources set source = 'it', rows_skipped = 0 where source_id = $id", id=source_id)
    return source_id


def replace_source_rows(db: Database, source_id: int, text_rows: pa.Table) -> None:
    """Replace the import's rows with `text_rows`, numbered from 0. Columns that they lack are null."""
    table = get_raw_table_name(source_id)
    db.execute(t"delete from {table}")
    db.execute("update raw.sources set rows_read = $rows where source_id = $id", rows=len(text_rows), id=source_id)
    with db.register_table("input_rows", text_rows) as input_rows:
        db.execute(t"insert into {table} by name select *, row_number() over () - 1 as _line from {input_rows}")


@dataclass(frozen=True)
class RulesSnapshot:
    """A temporary warehouse's parse rules and parsed values, serialized for transfer to another machine."""

    source_id: int
    database_bytes: bytes = field(repr=False)

    @classmethod
    def capture(cls, db: Database, source_id: int) -> RulesSnapshot:
        """Serialize `db`, in which `source_id` is the DataFrame's import."""
        with TemporaryDirectory(prefix="almoner-") as temp_directory:
            path = Path(temp_directory, "rules")
            db.execute(t"attach {str(path)} as rules_snapshot (block_size 16384)")
            db.execute("copy from database memory to rules_snapshot; detach rules_snapshot")
            return cls(source_id, path.read_bytes())

    @contextmanager
    def open_database(self) -> Iterator[Database]:
        with open_memory_database() as (db, temp_directory):
            path = temp_directory / "rules"
            path.write_bytes(self.database_bytes)
            db.execute(t"attach {str(path)} as rules_snapshot (read_only)")
            db.execute("copy from database rules_snapshot to memory; detach rules_snapshot")
            yield db
