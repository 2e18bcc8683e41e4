"""Loading CSV and other delimited text.

The record index chooses between two loaders. DuckDB parses every well-formed record. Python's csv module parses the
malformed ones, so that each can be rejected with its cells and line number. Of a list's later export, only the records
that are not stored yet are parsed.
"""

import csv
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from numpy.typing import NDArray

from scoring.errors import AlmonerError
from scoring.readers import limits
from scoring.readers.bad_rows import drop_bad_rows
from scoring.readers.dialect import HEAD_BYTES, Dialect, detect_dialect
from scoring.readers.header_rules import HeaderRules
from scoring.readers.headers import LINE
from scoring.readers.loading import (
    INCOMING_TABLE,
    LoadResult,
    Record,
    assign_line_numbers,
    create_text_table,
    get_table_headers,
    insert_csv_files,
    load_records,
)
from scoring.readers.record_index import Chunk, Mask, RecordIndex, build_unclosed_quote_error, index_records
from scoring.readers.row_diff import diff_records, fetch_lines
from scoring.readers.text_file import TextFile
from scoring.storage import Database, Relation, Run

WELL_FORMED_LOADER = "duckdb"
MALFORMED_LOADER = "python"
_MALFORMED_TABLE = Relation("malformed_rows")

type Selection = list[tuple[Chunk, Mask]]


def load_delimited(
    run: Run, path: Path, table: Relation, rules: HeaderRules, stored_table: Relation | None
) -> LoadResult:
    """Fill `table`, or fill INCOMING_TABLE with only the new records if `stored_table` has most of the records."""
    csv.field_size_limit(limits.MAX_LINE_BYTES)
    text = TextFile(path)
    with TemporaryDirectory(dir=run.paths.temp_directory) as directory, closing(text.read_blocks()) as blocks:
        head = _read_head(blocks)
        dialect = detect_dialect(head, rules)
        body = dialect.read_body(chain([head], blocks))
        headers = dialect.layout.headers
        index = index_records(body, dialect.separator, len(headers), dialect.lines_above, Path(directory))
        lines, hashes = index.get_field("line"), index.get_field("hash")
        skipped_count = dialect.layout.rows_above + index.empty_line_count
        line_hashes = np.zeros(index.line_count, np.uint64)
        line_hashes[lines - 1] = hashes
        result = LoadResult(
            notation="commas" if dialect.separator == "," else "text",
            open_line=int(lines[-1]) if len(lines) and not text.has_final_line_end else None,
            rows_skipped=skipped_count,
            line_hashes=line_hashes,
        )
        if stored_table and get_table_headers(run.db, stored_table) == headers:
            result.row_diff = diff_records(run.db, stored_table, hashes, lines)
        new_lines = result.row_diff.inserted_lines if result.row_diff else lines
        _load_records(run, INCOMING_TABLE if result.row_diff else table, dialect, index, new_lines, rules, result)
    result.rows_read = skipped_count + len(lines)
    return result


def _read_head(blocks: Iterator[bytes]) -> bytes:
    head = b""
    while len(head) < HEAD_BYTES and (block := next(blocks, b"")):
        head += block
    return head


def _load_records(
    run: Run,
    table: Relation,
    dialect: Dialect,
    index: RecordIndex,
    lines: NDArray[np.int32],
    rules: HeaderRules,
    result: LoadResult,
) -> None:
    """Fill `table` with the records that start on `lines`, and set `result.loader`."""
    db = run.db
    is_requested = np.zeros(index.line_count + 1, np.bool)
    is_requested[lines] = True
    well_formed: Selection = []
    malformed: Selection = []
    for chunk in index.chunks:
        is_selected = is_requested[chunk.records["line"]]
        well_formed.append((chunk, is_selected & chunk.records["is_well_formed"]))
        malformed.append((chunk, is_selected & ~chunk.records["is_well_formed"]))

    create_text_table(db, table, dialect.layout.headers, dialect.high_cardinality_headers)
    has_malformed = any(is_selected.any() for _, is_selected in malformed)
    # These come first, since loading the well-formed records removes the others from the chunks.
    row_lines = [_load_malformed(run, table, malformed, dialect, rules, result)] if has_malformed else []
    # A footer is short too, but is not data, so it does not make the file malformed.
    result.loader = MALFORMED_LOADER if result.rejected_rows or any(map(len, row_lines)) else WELL_FORMED_LOADER
    _load_well_formed(db, table, well_formed, dialect.separator)
    row_lines += [chunk.records["line"][is_selected] for chunk, is_selected in well_formed]
    assign_line_numbers(db, table, np.concatenate([lines[:0], *row_lines]))


def _load_malformed(
    run: Run, table: Relation, selection: Selection, dialect: Dialect, rules: HeaderRules, result: LoadResult
) -> NDArray[np.int32]:
    """Append the rows that have the right number of cells and return their lines. Reject the others in `result`."""
    # Bad rows are dropped in a table of their own: a delete from `table` would make its commit ten times as slow.
    load_records(run, _MALFORMED_TABLE, dialect.layout.headers, _parse_malformed(selection, dialect.separator), result)
    drop_bad_rows(run.db, _MALFORMED_TABLE, result, rules.is_name)
    run.db.execute(t"insert into {table} select * exclude ({LINE}) from {_MALFORMED_TABLE}")
    lines = fetch_lines(run.db, _MALFORMED_TABLE)
    run.db.drop_temp_tables(_MALFORMED_TABLE)
    return lines


def _load_well_formed(db: Database, table: Relation, selection: Selection, separator: str) -> None:
    paths, expected_count = [], 0
    for chunk, is_selected in selection:
        if is_selected.any():
            chunk.filter_file(is_selected)
            paths.append(chunk.path)
            expected_count += int(is_selected.sum())
    row_count = insert_csv_files(db, table, paths, separator) if paths else 0
    if row_count != expected_count:
        raise AlmonerError(
            f"DuckDB loaded {row_count:,} rows from its {expected_count:,} well-formed records. This is a bug in "
            "Almoner: please report it. Meanwhile, save the file as xlsx or Parquet."
        )


def _parse_malformed(selection: Iterable[tuple[Chunk, Mask]], separator: str) -> Iterator[Record]:
    """Yield the selected records. A stray quote is literal text in a one-line record, and an error in a longer one."""
    for chunk, is_selected in selection:
        for line, text in chunk.read_records(is_selected):
            reader = csv.reader([text], delimiter=separator, skipinitialspace=True, strict=text.count("\n") > 1)
            try:
                yield line, next(reader)
            except csv.Error:
                raise build_unclosed_quote_error(line) from None
