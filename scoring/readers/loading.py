"""Loading rows of text into a raw table."""

import csv
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import duckdb
import numpy as np
from numpy.typing import NDArray

from scoring.errors import AlmonerError
from scoring.formatting import format_count_noun
from scoring.readers.headers import INTERNAL_COLUMNS, LINE
from scoring.readers.row_diff import RowDiff
from scoring.storage import Database, Relation, Run, Sql, load_query
from scoring.storage.arrays import register_array_lookup
from scoring.storage.database import StatementError

INCOMING_TABLE = Relation("incoming_list")
"""The temporary table of incoming rows that may be merged into a stored table."""

type Record = tuple[int, Sequence[str]]
"""A row's line in its file, and its cells."""


@dataclass
class LoadResult:
    """The counts and properties of a source that a reader collects while it fills a raw table."""

    sha256: str = ""
    notation: str = "typed"
    """How numbers are written: typed by a program, or as text in a file separated by commas or otherwise."""
    loader: str | None = None
    """The parser of a text file, or None for another format."""
    open_line: int | None = None
    """The first line of a text file's last record, if that has no line end."""
    rows_read: int = 0
    rows_skipped: int = 0
    rejected_rows: dict[int, tuple[str, Sequence[str]]] = field(default_factory=dict)
    """The reason and the cells of each rejected row, by line."""
    line_hashes: NDArray[np.uint64] | None = None
    """By line of a text file, the hash of the record that starts on it."""
    row_diff: RowDiff | None = None
    """Set if the rows that are stored already were skipped, and the others are in INCOMING_TABLE."""

    @property
    def ending(self) -> str:
        """How a text file ends. Valid after `drop_bad_rows`, because a footer is a short row too."""
        return "short row" if self.open_line in self.rejected_rows else "open line" if self.open_line else "whole"


def create_text_table(
    db: Database, table: Relation, headers: list[str], uncompressed_headers: Collection[str] = ()
) -> None:
    """Create `table` with a varchar column for each header. It is temporary if its name has no schema.

    Compressing the high-cardinality columns in `uncompressed_headers` would take a quarter of the load time.
    """
    db.raise_memory_limit(columns=len(headers))
    columns = [
        t"{header:identifier} varchar{Sql(' using compression uncompressed' if header in uncompressed_headers else '')}"
        for header in headers
    ]
    db.execute(t"create {Sql('table' if '.' in table else 'temp table')} if not exists {table} ({columns})")


def get_table_headers(db: Database, table: str) -> list[str]:
    return [header for header in db.get_column_names(table) if header not in INTERNAL_COLUMNS]


def insert_csv_files(db: Database, table: Relation, paths: Sequence[Path], separator: str) -> int:
    """Append well-formed files of UTF-8 with LF line ends, in order, and return the row count."""
    patterns = [re.sub(r"[\[*?]", r"[\g<0>]", str(path)) for path in paths]  # DuckDB expands globs in paths.
    columns = dict.fromkeys(db.get_column_names(table), "varchar")
    statement = t"insert into {table}\n{load_query('readers/read_delimited')}"
    try:
        return int(db.fetch_value(statement, paths=patterns, columns=columns, separator=separator))
    except StatementError as error:
        if not isinstance(error.__cause__, duckdb.InvalidInputException | duckdb.DataError):
            raise
    # Raised outside the handler, because DuckDB's message quotes the row.
    raise AlmonerError(
        "DuckDB could not parse rows that were checked as well-formed. This is a bug in Almoner: please report it."
    )


def load_records(run: Run, table: Relation, headers: list[str], records: Iterable[Record], result: LoadResult) -> None:
    """Fill `table` through a temporary CSV file, which DuckDB loads several times faster than Python lists."""
    csv_path, width = run.paths.temp_directory / "rows.csv", len(headers)
    with csv_path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n", quoting=csv.QUOTE_ALL)
        for line, row in records:
            result.rows_read += 1
            if len(row) != width:
                result.rejected_rows[line] = (
                    f"{format_count_noun(len(row), 'cell')}, where the header has {width}",
                    row,
                )
                row = [*row, *[""] * width][:width]
            # Joining is much faster than the writer, and the same unless a cell holds a quotation mark.
            text = '","'.join(row)
            if text.count('"') == 2 * (width - 1):
                file.write(f'"{text}",{line}\n')
            else:
                writer.writerow([*row, line])
    create_text_table(run.db, table, [*headers, LINE])
    insert_csv_files(run.db, table, [csv_path], ",")
    run.db.execute(t"alter table {table} alter {LINE} type bigint")
    csv_path.unlink()


def assign_line_numbers(db: Database, table: Relation, lines: int | NDArray[np.integer]) -> None:
    """Add the line column. `lines` is each row's line in load order, or the first of consecutive lines.

    Numbering the rows during the load would limit it to one thread.
    """
    db.execute(t"alter table {table} add column {LINE} bigint")
    row_index = t"rowid - (select min(rowid) from {table})"
    if not isinstance(lines, int) and len(lines) and (np.diff(lines) == 1).all():
        lines = int(lines[0])
    if isinstance(lines, int):
        db.execute(t"update {table} set {LINE} = {row_index} + {lines}")
    else:
        with register_array_lookup(db, "get_line", lines):
            db.execute(t"update {table} set {LINE} = get_line({row_index})")


def drop_rejected_rows(db: Database, table: str, source_id: int) -> None:
    """Delete the rows of `table` whose lines are in raw.rejects for `source_id`."""
    rejected_lines = t"select line from raw.rejects where source_id = {source_id}"
    db.execute(t"delete from {Relation(table)} where {LINE} in ({rejected_lines})")
